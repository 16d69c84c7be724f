"""Someone else's super-resolution network as a method, run through ONNX Runtime."""

import os
from dataclasses import dataclass

from srviewer.errors import SrviewerError
from srviewer.methods.core.interface import Enlarger, Problem
from srviewer.methods.core.method import Method
from srviewer.methods.core.model import ModelFormat
from srviewer.methods.core.parameters import AUTO, parameter
from srviewer.methods.external.enlarger import NetworkEnlarger
from srviewer.methods.external.network import Reading, load_file
from srviewer.methods.external.onnx_network import OnnxNetwork
from srviewer.methods.external.ranges import RANGES
from srviewer.runtime.parallel import Progress

_SUFFIX = ".onnx"


@dataclass(frozen=True)
class OnnxParameters:
    model: str = parameter(
        "", "Model", "An ONNX network that enlarges one or three channels.", file_pattern=f"*{_SUFFIX}"
    )
    white: str = parameter(
        AUTO,
        "White level",
        "The value that the network takes for white. Auto tries each range on a photograph.",
        choices=(AUTO, *RANGES),
    )
    output_white: str = parameter(
        AUTO,
        "Output's white",
        "The white of its output. Auto follows the white level if that is set, and is found with it if not.",
        choices=(AUTO, *RANGES),
        advanced=True,
    )


def model_scale(path: str | os.PathLike[str]) -> int:
    """The factor by which a model enlarges. An unsuitable model raises an error that says why."""
    return _load(path).scale


def _load(source: object) -> OnnxNetwork:
    if not (source and isinstance(source, str | os.PathLike)):
        raise SrviewerError("The onnx method needs a model. Set its model parameter to an .onnx file.")
    return load_file(OnnxNetwork, source, "model")


def _fit(problem: Problem, parameters: OnnxParameters, progress: Progress) -> Enlarger:
    network = _load(parameters.model)
    progress(0.3)
    takes, gives = network.reading if parameters.white == AUTO else (RANGES[parameters.white],) * 2
    progress(0.6)
    return NetworkEnlarger(network, problem, Reading(takes, RANGES.get(parameters.output_white, gives)))


ONNX = Method(
    "onnx",
    "ONNX model",
    "Runs a network from an .onnx file.",
    OnnxParameters,
    _fit,
    cost=200,
    model_format=ModelFormat(_SUFFIX, model_scale),
    runs_files=(_SUFFIX,),
)
