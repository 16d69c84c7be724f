"""Holding the network back where it is known to do harm: on faint grain, and beside flat colour."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.edges import along_edges, local_range
from srviewer.imaging.kernels import BILINEAR, Kernel
from srviewer.imaging.planes import to_planes
from srviewer.imaging.resampling import enlarge
from srviewer.imaging.tiling import Region
from srviewer.methods.common.damage import ramp
from srviewer.methods.core.interface import Problem

_LINES = 32
_FAINT_IMAGE, _FAINT_PLACE = (3.0, 4.0), (3.5, 7.5)
"""Fine detail, as the σ of white noise that would have as much, on a scale of 0 to 255."""
_AROUND = Kernel("gaussian", 1.4)


class Restraint(NamedTuple):
    """Each from 0, for none, to 1."""

    calm: float = 0
    halo_limit: float = 0

    def changes(self, result: Plane, tile: Plane, scale: int) -> Iterator[tuple[str, str, Plane]]:
        """Each with a name and a caption. Add it to the planes of ``result`` before asking for the next."""
        if self.calm:
            padded = np.pad(tile, [(0, 0), (1, 1), (1, 1)], "edge")
            variance = (_variance(padded[:, 1:-1], 2) + _variance(padded[..., 1:-1], 1)).mean(axis=0) / 2
            detail = 255 * np.sqrt(enlarge(variance, 1, _AROUND))
            share = enlarge(self.calm * (1 - ramp(detail, *_FAINT_PLACE)), scale, BILINEAR)
            caption = "Goes back to bicubic where there is only rounding or faint grain to sharpen."
            yield "calm", caption, share * (enlarge(tile, scale) - result)
        if self.halo_limit:  # on flat colour the eye finds the faintest halo
            limited = result
            if len(tile) == 3:  # nor may a new hue appear between two colours
                soft = enlarge(tile, scale, BILINEAR)
                limited = soft + along_edges(result - soft, tile, scale, Region.whole(soft.shape[1:]))
            change = self.halo_limit * (limited.clip(*local_range(tile, scale)) - result)
            yield "halo limit", "Takes back whatever overshoots the input pixels nearby.", change


def faintness(problem: Problem) -> float:
    """1 for an image with so little detail that its edges would not make up for sharpened grain."""
    variances = [
        _variance(to_planes(lines[:: -(-len(lines) // _LINES)], problem.levels), 2).ravel()
        for lines in (problem.image, problem.image.swapaxes(0, 1))
    ]
    mean = sum(part.sum() for part in variances) / max(sum(map(len, variances)), 1)
    return 1 - float(ramp(255 * np.sqrt(mean), *_FAINT_IMAGE))


def _variance(planes: Plane, axis: int) -> Array:
    return np.square(np.diff(planes, 2, axis)) / np.float32(6)
