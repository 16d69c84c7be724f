"""``pixel-art``: each staircase of pixels becomes a straight edge, and no new colour is made.

The edge runs through the middle of each step's riser. It cuts a triangle off one corner of a pixel, and the
triangle takes the colour from across the edge. Square corners, lone pixels, the ends of lines and chequered
dithering are no staircases, and stay as they were drawn.
"""

from dataclasses import dataclass

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.methods.common.sprites import cell_side, is_sprite
from srviewer.methods.core.interface import Copier, Enlarger, Problem
from srviewer.methods.core.method import Method
from srviewer.methods.core.parameters import parameter
from srviewer.runtime.compiler import compiled
from srviewer.runtime.parallel import Progress

_LONGEST_TREAD = 4
"""A longer run of pixels is a straight edge, of which only the end is bevelled."""
_ALIKE = 0.34
"""Two shades are one side of an edge if they differ by less than this share of the step across it."""
_CLEAR_LEAD = 5
"""Of the 16 pixels around a crossing, the ground has 8 more than a thin line, and dithering about none."""
_TIE = 1e-4
"""At even scales, pixels lie exactly on a diagonal. Shifting it a hair keeps each line's width."""


@dataclass(frozen=True)
class PixelArtParameters:
    block: int = parameter(
        0,
        "Block size",
        "The side of each drawn pixel, in art that was already enlarged by repeating its pixels.",
        low=1,
        high=64,
        zero_means="auto",
        advanced=True,
    )


class PixelArt(Copier):
    margin = _LONGEST_TREAD + 3

    def choose(self, tile: Plane, rows: Array, columns: Array) -> Array:
        if len(tile) in (2, 4):  # hidden colours are all one
            tile = np.concatenate([tile[:-1] * tile[-1], tile[-1:]])
        chosen = super().choose(tile, rows, columns)
        _cut_corners(np.ascontiguousarray(np.moveaxis(tile, 0, -1)), rows, columns, chosen)
        return chosen


@compiled
def _cut_corners(pixels: Plane, rows: Array, columns: Array, chosen: Array) -> None:
    """Each place in a triangle gets the pixel that faces it across the triangle's longer leg."""
    height, width = pixels.shape[:2]
    first_rows = np.searchsorted(rows, np.arange(height + 1))
    first_columns = np.searchsorted(columns, np.arange(width + 1))
    for y in range(_LONGEST_TREAD, height - _LONGEST_TREAD):
        for x in range(_LONGEST_TREAD, width - _LONGEST_TREAD):
            for corner in range(4):
                dy, dx = corner // 2 * 2 - 1, corner % 2 * 2 - 1
                tall, wide = _legs(pixels, y, x, dy, dx)
                if not wide:
                    continue
                for row in range(first_rows[y - 1], first_rows[y + 2]):
                    for column in range(first_columns[x - 1], first_columns[x + 2]):
                        down = dy * (y + (dy > 0) - rows[row])
                        across = dx * (x + (dx > 0) - columns[column])
                        if down >= 0 and across >= 0 and down / tall + across / wide < 1 + dy * _TIE:
                            at_y, at_x = int(rows[row]), int(columns[column])
                            is_steep = tall > wide
                            chosen[row, column] = (
                                at_y * width + x + dx if is_steep else (y + dy) * width + at_x
                            )


@compiled
def _legs(pixels: Plane, y: int, x: int, dy: int, dx: int) -> tuple[float, float]:
    """The height and width of the triangle to cut off the pixel's corner towards (dy, dx), or zeros."""

    def gap(y0: int, x0: int, y1: int, x1: int) -> float:
        largest = 0.0
        for channel in range(pixels.shape[2]):
            largest = max(largest, abs(pixels[y0, x0, channel] - pixels[y1, x1, channel]))
        return largest

    alike = _ALIKE * min(gap(y, x, y + dy, x), gap(y, x, y, x + dx))
    if gap(y + dy, x, y, x + dx) >= alike:
        return 0.0, 0.0

    def is_across(at_y: int, at_x: int) -> bool:
        return min(gap(at_y, at_x, y + dy, x), gap(at_y, at_x, y, x + dx)) < alike

    if (
        gap(y, x, y + dy, x + dx) < alike
    ):  # two diagonals cross, and the rarer colour is the line that joins up
        lead = 0
        for at_y in range(min(y, y + dy) - 1, max(y, y + dy) + 2):
            for at_x in range(min(x, x + dx) - 1, max(x, x + dx) + 2):
                lead += int(gap(at_y, at_x, y, x) < alike) - int(is_across(at_y, at_x))
        if lead < _CLEAR_LEAD:
            return 0.0, 0.0
    tall = wide = 1
    while tall < _LONGEST_TREAD and is_across(y - tall * dy, x + dx) and not is_across(y - tall * dy, x):
        tall += 1
    while wide < _LONGEST_TREAD and is_across(y + dy, x - wide * dx) and not is_across(y, x - wide * dx):
        wide += 1
    # A riser is one pixel long, and the edge goes on beyond it rather than turn back.
    if (tall == 1 and not is_across(y - dy, x + dx)) or (wide == 1 and not is_across(y + dy, x - dx)):
        return tall / 2, wide / 2
    return 0.0, 0.0


def _fit(problem: Problem, parameters: PixelArtParameters, progress: Progress) -> Enlarger:
    enlarger = PixelArt(problem.scale)
    enlarger.cell = parameters.block or cell_side(problem.image)
    if enlarger.cell > 1 and not parameters.block:
        enlarger.note = f"blocks of {enlarger.cell} pixels"
    return enlarger


PIXEL_ART = Method(
    "pixel-art",
    "Pixel art",
    "Smooths a sprite's diagonals, and uses only its own colours.",
    PixelArtParameters,
    _fit,
    scales=(1, 2, 3, 4),
    cost=2,
    suits=is_sprite,
    warm_ups=({},),
)
