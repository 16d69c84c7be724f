"""Every method by name, and the one resolver from what a user gives to a ``MethodSpec``."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from srviewer.errors import SrviewerError
from srviewer.methods import backprojection, cascade, gmm, interpolation, neural, pixel_art, vq
from srviewer.methods.core.method import Method, Values
from srviewer.methods.core.model import SRMODEL, Model, load_model
from srviewer.methods.core.parameters import describe
from srviewer.methods.core.spec import MethodSpec
from srviewer.methods.external import function, installed, onnx, pytorch

Choice = str | os.PathLike[str] | function.Function | Method
"""A method's name, the path of a model or a Python file, or a ``function(image, scale)``."""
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


@cache
def add_installed() -> tuple[str, ...]:
    """Register other packages' methods and the user's networks. Returns a sentence for each that failed.

    It waits until a name is unknown or all are listed, so that our own methods start no slower.
    """
    from importlib.metadata import entry_points

    problems = []
    networks = installed.networks_in(installed.models_folder(), file_runners())
    for found in (*entry_points(group=installed.ENTRY_POINTS), *networks):
        try:
            add(found if isinstance(found, Method) else installed.plugged_in(found))
        except SrviewerError as error:
            problems.append(f"An installed method is left out. {error}")
    return tuple(problems)


def get_method(name: str) -> Method:
    if name not in METHODS:
        problems = add_installed()
        if name not in METHODS:
            raise SrviewerError(
                " ".join([f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.", *problems])
            )
    return METHODS[name]


def resolve(choice: Choice | None = None, values: Values | None = None) -> MethodSpec:
    """The method that is chosen; failing that, the one that the model is for; failing that, the default."""
    values = values or {}
    method, own = method_for(usual_method(values.get("model")) if choice is None else choice)
    return MethodSpec.of(method, {**values, **own})


def method_for(choice: Choice) -> tuple[Method, Values]:
    """With the file that it is to read, if a file was chosen."""
    if isinstance(choice, Method):
        return choice, {}
    if callable(choice):
        return function.method_from(choice), {}
    if runner := file_runner(choice):
        return runner, {runner.fields[0].name: choice}
    if Path(str(choice)).suffix.lower() == SRMODEL.suffix:
        return get_method(load_model(choice).method), {"model": choice}
    return get_method(str(choice)), {}


def usual_method(model: Any = None) -> str:
    """The one to use when none is named."""
    if not (model and isinstance(model, Model | str | os.PathLike)):
        return DEFAULT_METHOD
    runner = file_runner(model)
    return runner.name if runner else load_model(model).method


def file_runners() -> dict[str, Method]:
    """The methods that run other programs' files, by the files' ending."""
    return {suffix: method for method in METHODS.values() for suffix in method.runs_files}


def file_runner(path: object) -> Method | None:
    return file_runners().get(Path(str(path)).suffix.lower())


def takes_setting(method: Method, name: str, value: str) -> bool:
    """Whether a setting that is given to several methods is meant for this one."""
    if name == "preset":
        return method.find_preset(value) is not None
    if name == "model" and method.model_format:
        runner = file_runner(value)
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
    pytorch.PYTORCH,
    function.PYTHON,
):
    add(_method)
