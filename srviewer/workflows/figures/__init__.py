"""The paper figure: the whole image with coloured boxes, and a row of enlarged crops for each box."""
