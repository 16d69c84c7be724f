"""PyTorch weights as a network. spandrel knows the architecture from the names and shapes of the weights."""

import sys
import threading
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import torch
from safetensors.torch import load_file

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Plane
from srviewer.methods.core.interface import SCALES
from srviewer.methods.external.network import WHOLE_SIDE, Network

_running = threading.Lock()
"""PyTorch spreads one tile over the cores itself, and a transformer's tile can take gigabytes."""


class TorchNetwork(Network):
    tile_side = WHOLE_SIDE

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        weights = _read_weights(path)
        spandrel = import_spandrel()
        with warnings.catch_warnings(action="ignore"):  # some architectures use deprecated parts of PyTorch
            try:
                model = spandrel.ModelLoader().load_from_state_dict(spandrel.canonicalize_state_dict(weights))
            except Exception as error:  # each architecture fails in its own way on weights that nearly fit
                raise self.unsuitable(
                    "spandrel does not know its architecture. Export it as ONNX, or call it from a .py file"
                ) from error
        if not isinstance(model, spandrel.ImageModelDescriptor) or model.scale not in SCALES:
            raise self.unsuitable(f"it is a ×{model.scale} network, not ×2, ×3 or ×4")
        if not model.input_channels == model.output_channels in (1, 3):
            raise self.unsuitable(f"it turns {model.input_channels} channels into {model.output_channels}")
        self._model, self.scale, self.channels = model.eval(), model.scale, model.input_channels

    def forward(self, values: Plane) -> Plane:
        """spandrel pads to the size that the network needs."""
        with _running:
            return self._model(torch.from_numpy(values)[None])[0].numpy()


def _read_weights(path: Path) -> Any:
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        with warnings.catch_warnings(action="ignore"):
            return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # unpickling meets bad bytes in any number of ways
        raise SrviewerError(
            f"{path.name} is damaged, or holds more than weights. A pickled object could run any code, so it "
            "is not loaded. Save the network's state_dict() alone."
        ) from error


def import_spandrel() -> Any:
    """It imports torchvision for two architectures that do not enlarge.

    PyPI's torchvision fails beside PyTorch's CPU build, so there a stand-in lets the others load.
    """
    name, stand_ins = "torchvision.transforms.functional", {}
    try:
        import_module("torchvision")
    except (ImportError, RuntimeError):
        stand_ins[name] = ModuleType(name)
        vars(stand_ins[name]).update(InterpolationMode=None, rotate=None, normalize=None)
    sys.modules.update(stand_ins)
    try:
        with warnings.catch_warnings(action="ignore"):
            import spandrel
    finally:
        for key in stand_ins:
            sys.modules.pop(key, None)
    return spandrel
