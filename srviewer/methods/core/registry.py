"""Every method, by name."""

import os
from typing import Any

from srviewer.errors import SrviewerError
from srviewer.methods import backprojection, cascade, gmm, interpolation, vq
from srviewer.methods.core.interface import Method
from srviewer.methods.core.model import Model, load_model
from srviewer.methods.external import onnx

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        interpolation.NEAREST_METHOD,
        interpolation.BILINEAR_METHOD,
        interpolation.BICUBIC_METHOD,
        interpolation.LANCZOS_METHOD,
        backprojection.BACKPROJECTION,
        vq.VQ,
        vq.VQ_LOOKUP,
        vq.SEARCH_PASTE,
        gmm.GMM,
        cascade.CASCADE,
        onnx.ONNX,
    )
}
DEFAULT_METHOD = "cascade"


def choose_method(name: str | None, model: Any = None) -> Method:
    """The method that is named; failing that, the one that the model is for; failing that, the default."""
    if name is None and model and isinstance(model, Model | str | os.PathLike):
        name = onnx.ONNX.name if str(model).lower().endswith(onnx.ONNX_SUFFIX) else load_model(model).method
    return get_method(DEFAULT_METHOD if name is None else name)


def get_method(name: str) -> Method:
    if name not in METHODS:
        raise SrviewerError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
