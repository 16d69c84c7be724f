"""Reading panes by output pixel, whether they hold a result or the smaller input."""

import numpy as np

from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.results import Result
from srviewer.imaging.arrays import Array, Image, colour_count
from srviewer.imaging.planes import LUMA_WEIGHTS
from srviewer.imaging.tiling import Region

Point = tuple[float, float]
"""x and y, in output pixels."""


def brightness(pixels: Image) -> Array:
    """Full-range luma in the file's own units, with 0 where that is not finite."""
    channels = np.atleast_3d(pixels)
    if colour_count(pixels) == 1:
        values = channels[..., 0].astype(np.float32)
    else:
        with np.errstate(invalid="ignore", over="ignore"):
            values = channels[..., :3].astype(np.float32) @ np.array(LUMA_WEIGHTS, np.float32)
    return np.nan_to_num(values, copy=False, posinf=0, neginf=0) if pixels.dtype.kind == "f" else values


def shown_crop(pyramid: Pyramid, region: Region) -> Array:
    """The eight-bit pixels that a pane shows in a region of the output."""
    top, left, bottom, right = region
    return pyramid.layers[0][np.ix_(*pyramid.own_pixels(np.arange(top, bottom), np.arange(left, right)))]


def line_profile(result: Result, start: Point, end: Point) -> tuple[Array, Array]:
    """The distance along a line and the luma of each pixel on it. Nothing is interpolated."""
    first, last = np.floor(start), np.floor(end)
    count = int(np.abs(last - first).max()) + 1
    columns, rows = np.floor(np.linspace(first, last, count) + 0.5).T
    on_line = result.pixels[result.pyramid.own_pixels(rows, columns)]
    return np.linspace(0, np.hypot(*(last - first)), count), brightness(on_line[None])[0]
