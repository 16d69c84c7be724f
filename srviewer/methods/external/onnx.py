"""Someone else's super-resolution network as a method, run in tiles through ONNX Runtime."""

import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from srviewer.imaging.arrays import Plane
from srviewer.imaging.planes import luma
from srviewer.imaging.tiling import Region, cut, split
from srviewer.methods.core.interface import Enlarger, Problem
from srviewer.methods.core.method import Method
from srviewer.methods.core.model import ModelFormat
from srviewer.methods.core.parameters import parameter
from srviewer.methods.core.records import Step, Trace
from srviewer.methods.external.network import MAX_REACH, Network, load_network
from srviewer.runtime.parallel import Progress

ONNX_SUFFIX = ".onnx"
_LIGHT_MODEL_BYTES = 300_000


@dataclass(frozen=True)
class OnnxParameters:
    model: str = parameter(
        "", "Model", "An ONNX network that enlarges one or three channels.", file_pattern=f"*{ONNX_SUFFIX}"
    )
    white: str = parameter(
        "auto",
        "White level",
        "The value that the network takes for white. Auto tries both on a test pattern.",
        choices=("auto", "1", "255"),
        advanced=True,
    )


def model_scale(path: str | os.PathLike[str]) -> int:
    """The factor by which a model enlarges. An unsuitable model raises an error that says why."""
    return load_network(path).scale


class OnnxEnlarger(Enlarger):
    def __init__(self, network: Network, problem: Problem, white: float) -> None:
        self._network, self._problem, self._white = network, problem, white
        self.works_on = "rgb" if network.channels == 3 else "luma"
        fixed_sides = [side for side in network.fixed_shape if side]
        # Two pixels to spare, for an influence so faint that the probe missed it.
        self._context = min(network.reach + 2, MAX_REACH, *(side // 4 for side in fixed_sides))
        # A strided network gives the same pixels only if every tile starts in the same phase.
        self._phase = max(8, network.size_step)
        self.margin = self._context + self._phase
        # A network's time per pixel grows with its weights, and a cancel waits for one tile.
        self.tile_side = 256 if network.file_size < _LIGHT_MODEL_BYTES else 96
        self._piece_side = self.tile_side + problem.scale  # the engine may start a tile a little early
        for side, length in zip(network.fixed_shape, problem.shape, strict=True):
            if 0 < side < length:
                self._piece_side = min(self._piece_side, side - 2 * self._context)
                self.tile_side = max(1, self._piece_side - problem.scale)
        self.note = f"{network.name}, {'RGB' if network.channels == 3 else 'luma'} from 0 to {white:g}"
        if network.reach > self._context and max(problem.shape) > self.tile_side:
            self.note += f"; it sees past the {self._context} pixels around a tile, so tiles may show"

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        pixels = np.moveaxis(tile.reshape(-1, *tile.shape[-2:]), 0, -1)
        whole = Region.whole(pixels.shape)
        result = self._cover(whole, whole.shape, lambda window: np.moveaxis(cut(pixels, window), -1, 0))
        result = self._like(tile, result)
        if trace is not None:
            trace.parts["network"] = result
            caption = "The network's output. Its inner steps cannot be shown."
            trace.steps.append(Step("Network", caption, result, "estimate"))
        return result

    def enlarge_at(self, tile: Plane, place: Region) -> Plane:
        """Reads the input itself, so that the network pads the image's edges as it did in training."""
        problem, scale = self._problem, self._network.scale
        wanted = place.grown(-self.margin)
        wanted = wanted if problem.wraps else wanted.overlap(Region.whole(problem.shape)) or wanted
        result = np.zeros((*tile.shape[:-2], *place.scaled(scale).shape), np.float32)
        core = wanted.moved(-place.top, -place.left).scaled(scale)
        result[..., *core.slices] = self._like(tile, self._cover(wanted, problem.shape, problem.planes))
        return result

    def reading(self, problem: Problem) -> Enlarger:
        return OnnxEnlarger(self._network, problem, self._white)

    def _cover(self, wanted: Region, shape: tuple[int, int], read: Callable[[Region], Plane]) -> Plane:
        """One region of an image's result, from as many runs of the network as that takes."""
        network, scale = self._network, self._network.scale
        result = np.empty((network.channels, *wanted.scaled(scale).shape), np.float32)
        for part in split(wanted.shape, self._piece_side):
            piece = part.moved(wanted.top, wanted.left)
            top, bottom = self._span(piece.top, piece.bottom, shape[0], network.fixed_shape[0])
            left, right = self._span(piece.left, piece.right, shape[1], network.fixed_shape[1])
            planes = read(Region(top, left, bottom, right))
            if network.channels == 1 or len(planes) < 3:
                planes = np.repeat(luma(planes)[None], network.channels, axis=0)
            enlarged = network.run(planes[:3], self._white)
            core = piece.moved(-top, -left).scaled(scale)
            result[:, *part.scaled(scale).slices] = enlarged[:, *core.slices]
        return result

    def _span(self, start: int, stop: int, length: int, fixed: int) -> tuple[int, int]:
        """Along one axis, what the network must see to make ``start`` to ``stop``."""
        first, last, step = start - self._context, stop + self._context, self._network.size_step
        if not self._problem.wraps:
            first, last = max(0, min(first, length - fixed)), min(length, last)
        if fixed:
            return first, first + fixed
        return first // self._phase * self._phase, -(-last // step) * step

    @staticmethod
    def _like(tile: Plane, result: Plane) -> Plane:
        """Grey went through an RGB network as three equal channels, and comes back as one."""
        if tile.ndim == 2:
            return result[0]
        return result if len(tile) == 3 else luma(result)[None]


def _fit(problem: Problem, parameters: OnnxParameters, progress: Progress) -> Enlarger:
    network = load_network(parameters.model)
    progress(0.3)
    white = network.white if parameters.white == "auto" else float(parameters.white)
    progress(0.6)
    return OnnxEnlarger(network, problem, white)


ONNX = Method(
    "onnx",
    "ONNX model",
    "Runs a network from an .onnx file.",
    OnnxParameters,
    _fit,
    cost=200,
    model_format=ModelFormat(ONNX_SUFFIX, model_scale),
)
