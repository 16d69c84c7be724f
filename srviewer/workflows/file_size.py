"""How large a result's file will be, from encoding a few squares of the result."""

import math
from collections.abc import Callable

import numpy as np

from srviewer.imaging.arrays import Image
from srviewer.imaging.files import Format, Metadata, SaveOptions, encode_image
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress, map_parallel, no_progress

_SIDE, _ACROSS = 96, 6


def sample_of(
    render: Callable[[Region], Image], shape: tuple[int, int], progress: Progress = no_progress
) -> Image:
    """Squares from an even grid over the result, side by side; or all of a small result."""

    def spans(length: int) -> list[tuple[int, int]]:
        if length <= _SIDE * _ACROSS:
            return [(0, length)]
        starts = (round((number + 0.5) * length / _ACROSS - _SIDE / 2) for number in range(_ACROSS))
        return [(start, start + _SIDE) for start in starts]

    rows, columns = map(spans, shape)
    regions = [Region(top, left, bottom, right) for top, bottom in rows for left, right in columns]
    squares = map_parallel(render, regions, progress)
    return np.vstack(
        [np.hstack(squares[at : at + len(columns)]) for at in range(0, len(squares), len(columns))]
    )


def expected_bytes(
    sample: Image, pixels: int, target: Format, metadata: Metadata, options: SaveOptions
) -> int:
    """For a file of so many pixels, in all its frames."""
    overhead, encoded = (
        len(encode_image(part, target, metadata, options)) for part in (sample[:1, :1], sample)
    )
    return overhead + round(max(encoded - overhead, 0) * pixels / math.prod(sample.shape[:2]))


def bytes_text(count: int) -> str:
    """To two figures, which is all that an estimate is good for."""
    rounded = float(f"{max(count, 1000):.2g}")
    power = min(int(math.log10(rounded)) // 3, 3)
    return f"{rounded / 1000**power:g} {'kMG'[power - 1]}B"
