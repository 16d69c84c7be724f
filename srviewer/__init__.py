"""Explainable image super-resolution.

Arrays follow scikit-image: rows first, channels last, ``uint8``, ``uint16``, or floats with white at 1.
"""

import lazy_loader

# The names in __init__.pyi, loaded on first use, so that `srviewer --help` does not wait for numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
