"""Someone else's PyTorch weights as a method. PyTorch is imported only once such a file is opened."""

import os
from dataclasses import dataclass

from srviewer.errors import SrviewerError
from srviewer.methods.core.method import Method
from srviewer.methods.core.model import ModelFormat
from srviewer.methods.core.parameters import parameter
from srviewer.methods.external.enlarger import NetworkEnlarger
from srviewer.methods.external.network import Network, Reading, load_file
from srviewer.runtime.extras import require_torch

_SUFFIXES = (".pth", ".safetensors", ".pt", ".ckpt")


@dataclass(frozen=True)
class PytorchParameters:
    model: str = parameter(
        "",
        "Model",
        "The weights of a network that spandrel knows.",
        file_pattern=" ".join(f"*{suffix}" for suffix in _SUFFIXES),
    )


def _load(source: object) -> Network:
    if not (source and isinstance(source, str | os.PathLike)):
        raise SrviewerError("The pytorch method needs a model. Set its model parameter to a .pth file.")
    require_torch("Running PyTorch weights", "spandrel")
    from srviewer.methods.external.torch_network import TorchNetwork

    return load_file(TorchNetwork, source, "model")


PYTORCH = Method(
    "pytorch",
    "PyTorch weights",
    "Runs a network from a .pth or .safetensors file, through spandrel.",
    PytorchParameters,
    lambda problem, parameters, progress: NetworkEnlarger(_load(parameters.model), problem, Reading()),
    cost=400,
    model_format=ModelFormat(_SUFFIXES[0], lambda source: _load(source).scale),
    runs_files=_SUFFIXES,
)
