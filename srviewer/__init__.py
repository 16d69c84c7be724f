"""Explainable image super-resolution.

Arrays follow scikit-image: rows first, channels last, ``uint8``, ``uint16``, or floats with white at 1.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from srviewer.errors import Cancelled as Cancelled
    from srviewer.errors import SrviewerError as SrviewerError
    from srviewer.imaging.degradation import Degradation as Degradation
    from srviewer.imaging.degradation import degrade as degrade
    from srviewer.imaging.files import read_image as read_image
    from srviewer.imaging.files import write_image as write_image
    from srviewer.imaging.metrics import mse as mse
    from srviewer.imaging.metrics import psnr as psnr
    from srviewer.imaging.metrics import ssim as ssim
    from srviewer.methods.core.model import load_model as load_model
    from srviewer.workflows.batch import upscale_file as upscale_file
    from srviewer.workflows.explanation import explain as explain
    from srviewer.workflows.training import train as train
    from srviewer.workflows.upscaling import upscale as upscale

# Loaded on first use, so that `srviewer --help` does not wait for numba.
_HOMES = {
    "Cancelled": "errors",
    "Degradation": "imaging.degradation",
    "SrviewerError": "errors",
    "degrade": "imaging.degradation",
    "explain": "workflows.explanation",
    "load_model": "methods.core.model",
    "mse": "imaging.metrics",
    "psnr": "imaging.metrics",
    "read_image": "imaging.files",
    "ssim": "imaging.metrics",
    "train": "workflows.training",
    "upscale": "workflows.upscaling",
    "upscale_file": "workflows.batch",
    "write_image": "imaging.files",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'srviewer' has no attribute {name!r}")
    return getattr(import_module(f"srviewer.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
