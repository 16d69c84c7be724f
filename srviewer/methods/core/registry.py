"""Every method by name, and the one resolver from what a user gives to a ``MethodSpec``."""

import os
from pathlib import Path
from typing import Any

from srviewer.errors import SrviewerError
from srviewer.methods import backprojection, cascade, gmm, interpolation, neural, pixel_art, vq
from srviewer.methods.core.method import Method, Values
from srviewer.methods.core.model import SRMODEL, Model, load_model
from srviewer.methods.core.parameters import describe
from srviewer.methods.core.spec import MethodSpec
from srviewer.methods.external import onnx

METHODS: dict[str, Method] = {}
DEFAULT_METHOD = "neural"
DEFAULT_TRAINED_METHOD = "vq"
PLAIN_METHOD = "bicubic"
"""What an image editor would give, and so what the default is shown beside."""
BASELINE_METHOD = "bilinear"
"""Gains are measured from it, as in the VQ paper."""
PAPER_METHODS = ("vq", "gmm")
RESERVED_NAMES = frozenset(
    {"image", "images", "source", "output", "pixel", "scale", "width", "height", "method", "preset"}
    | {"strength", "kernel", "kernel_sigma", "degradation", "settings", "overwrite", "progress", "checkpoint"}
    | {"long_side", "paper", "dpi", "edges", "lossless", "keep_gps"}
)
"""The keywords of the public functions, which would swallow a parameter of the same name."""


def add(method: Method) -> None:
    """Register a method. Commands and Python have it at once, and so does any window that opens later."""
    if method.name in METHODS:
        raise SrviewerError(f"There is already a method {method.name!r}.")
    for name in RESERVED_NAMES & {entry.name for entry in describe(method.parameters)}:
        raise SrviewerError(
            f"{method.name} cannot have a parameter {name!r}: srviewer has that keyword. Rename it."
        )
    METHODS[method.name] = method


def get_method(name: str) -> Method:
    if name not in METHODS:
        raise SrviewerError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]


def resolve(name: str | None = None, values: Values | None = None) -> MethodSpec:
    """The method that is named; failing that, the one that the model is for; failing that, the default."""
    values = values or {}
    return MethodSpec.of(get_method(usual_method(values.get("model")) if name is None else name), values)


def usual_method(model: Any = None) -> str:
    """The one to use when none is named."""
    if not (model and isinstance(model, Model | str | os.PathLike)):
        return DEFAULT_METHOD
    runner = network_runner(model)
    return runner.name if runner else load_model(model).method


def network_runners() -> dict[str, Method]:
    """The methods that run other programs' model files, by the files' ending."""
    formats = ((method, method.model_format) for method in METHODS.values())
    return {kind.suffix: method for method, kind in formats if kind and kind.suffix != SRMODEL.suffix}


def network_runner(path: object) -> Method | None:
    return network_runners().get(Path(str(path)).suffix.lower())


def takes_setting(method: Method, name: str, value: str) -> bool:
    """Whether a setting that is given to several methods is meant for this one."""
    if name == "preset":
        return method.find_preset(value) is not None
    if name == "model" and method.model_format:
        runner = network_runner(value)
        return method is runner if runner else method.model_format.suffix == SRMODEL.suffix
    return any(entry.name == name for entry in method.fields)


for _method in (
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
    neural.NEURAL,
    pixel_art.PIXEL_ART,
    onnx.ONNX,
):
    add(_method)
