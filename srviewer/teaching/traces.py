"""Recording a bounded part of an image, tile by tile, so that the work can be cancelled at any size."""

from collections.abc import Callable, Sequence

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.imaging.tiling import Region, split
from srviewer.methods.core.engine import Fitted
from srviewer.methods.core.explanation import trace_region
from srviewer.methods.core.records import Trace
from srviewer.runtime.parallel import Progress, map_parallel


def window_around(shape: tuple[int, int], row: float, column: float, side: int) -> Region:
    """At most ``side`` pixels each way, around a point. It moves in jumps, so that most pans keep it."""

    def span(length: int, centre: float) -> tuple[int, int]:
        jump = side // 4
        start = max(min(round((centre - side / 2) / jump) * jump, length - side), 0)
        return start, min(start + side, length)

    (top, bottom), (left, right) = span(shape[0], row), span(shape[1], column)
    return Region(top, left, bottom, right)


def stitched(
    fitted: Fitted, region: Region, pick: Callable[[Trace], Sequence[Array]], progress: Progress
) -> list[Array]:
    """The pictures that ``pick`` takes from the record, over a region of the input."""
    tiles = split(region.shape, fitted.enlarger.tile_side)
    found = map_parallel(
        lambda tile: pick(trace_region(fitted, tile.moved(region.top, region.left))), tiles, progress
    )
    pictures = []
    for pieces in zip(*found, strict=True):
        zoom = len(pieces[0]) // tiles[0].shape[0]
        picture = np.empty(region.scaled(zoom).shape, pieces[0].dtype)
        for tile, piece in zip(tiles, pieces, strict=True):
            picture[tile.scaled(zoom).slices] = piece
        pictures.append(picture)
    return pictures
