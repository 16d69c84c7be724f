"""One module for each format, imported when it is met. Each has a ``Reader``, and all but one a ``write``."""

import logging

# They log what they work around. With no handler at all, Python would print that.
for _library in ("imagecodecs", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())
