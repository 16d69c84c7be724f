"""Running someone else's network in tiles, each with as much context as the network sees."""

import math
from collections.abc import Callable

import numpy as np

from srviewer.imaging.arrays import Plane
from srviewer.imaging.planes import luma
from srviewer.imaging.tiling import Region, cut, split
from srviewer.methods.core.interface import Enlarger, Problem
from srviewer.methods.core.records import Step, Trace
from srviewer.methods.external.network import MAX_REACH, WHOLE_SIDE, Network, Reading


class NetworkEnlarger(Enlarger):
    def __init__(self, network: Network, problem: Problem, reading: Reading) -> None:
        self._network, self._problem, self._reading = network, problem, reading
        self.works_on = "rgb" if network.channels == 3 else "luma"
        fixed_sides = [side for side in network.fixed_shape if side]
        # Two pixels to spare, for an influence so faint that the probe missed it.
        reach, self._trim = network.reach(reading), network.trim
        self._context = max(min(reach + 2, MAX_REACH, *(side // 4 for side in fixed_sides)), self._trim)
        # A strided network gives the same pixels only if every tile starts in the same phase.
        self._phase = math.lcm(8, network.size_step)
        self.margin = self._context + self._phase
        self.tile_side = network.tile_side if reach <= self._context else WHOLE_SIDE
        self._piece_side = self.tile_side + problem.scale  # the engine may start a tile a little early
        for side, length in zip(network.fixed_shape, problem.shape, strict=True):
            if 0 < side < length + 2 * self._trim:
                self._piece_side = min(self._piece_side, side - 2 * self._context)
                self.tile_side = max(1, self._piece_side - problem.scale)
        self.note = f"{network.name}, {'RGB' if network.channels == 3 else 'luma'} from {reading.words}"
        if reach > self._context and max(problem.shape) > self.tile_side:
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
        return NetworkEnlarger(self._network, problem, self._reading)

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
            enlarged = network.run(planes[:3], self._reading)
            core = piece.moved(-top - self._trim, -left - self._trim).scaled(scale)
            result[:, *part.scaled(scale).slices] = enlarged[:, *core.slices]
        return result

    def _span(self, start: int, stop: int, length: int, fixed: int) -> tuple[int, int]:
        """Along one axis, what the network must see to make ``start`` to ``stop``."""
        first, last, step = start - self._context, stop + self._context, self._network.size_step
        if not self._problem.wraps:  # only a network that crops its borders is given what lies past the edge
            first, last = (
                max(-self._trim, min(first, length + self._trim - fixed)),
                min(length + self._trim, last),
            )
        if fixed:
            return first, first + fixed
        first = (first + self._trim) // self._phase * self._phase - self._trim
        return first, first - (first - last) // step * step

    @staticmethod
    def _like(tile: Plane, result: Plane) -> Plane:
        """Grey went through an RGB network as three equal channels, and comes back as one."""
        if tile.ndim == 2:
            return result[0]
        return result if len(tile) == 3 else luma(result)[None]
