"""Resampling a whole image to any size, a tile at a time."""

from collections.abc import Callable

from srviewer.imaging.arrays import Plane
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.resampling import axis_from_taps, resample
from srviewer.imaging.tiling import Region, mirrored


def resized_tile(
    read: Callable[[Region], Plane],
    source_shape: tuple[int, ...],
    shape: tuple[int, ...],
    tile: Region,
    kernel: Kernel,
    wrap: bool = False,
) -> Plane:
    """One tile of a source resized to ``shape``. Only the part of the source under it is read.

    To ``wrap``, it is read past its borders, where ``read`` has to repeat it.
    """
    axes, starts, stops = [], [], []
    for length, wanted, first, count in zip(source_shape[:2], shape, tile, tile.shape, strict=False):
        indices, weights = kernel.taps(length / wanted, first, count)
        indices = indices if wrap else mirrored(indices, length)
        starts.append(int(indices.min()))
        stops.append(int(indices.max()) + 1)
        axes.append(axis_from_taps(indices - starts[-1], weights, stops[-1] - starts[-1]))
    return resample(read(Region(*starts, *stops)), *axes)
