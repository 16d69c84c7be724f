"""The paper figure: each image with coloured boxes, and a row of enlarged crops for each box."""
