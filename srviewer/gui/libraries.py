"""Importing the libraries in the order that is quickest. This module itself loads none."""

import gc
from importlib import import_module


def load_libraries() -> None:
    """Call it before anything imports Qt, which inspects every module that is imported after it."""
    gc.disable()  # importing makes many objects and no garbage; ``app.launch`` turns it back on
    import_module("srviewer.comparison.state")
