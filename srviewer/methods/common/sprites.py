"""Recognising pixel art: few colours, which meet in hard steps."""

import math

import numpy as np
import PIL.Image

from srviewer.imaging.arrays import Array, Image, has_alpha
from srviewer.imaging.tiling import spread
from srviewer.methods.core.interface import Problem

_SAMPLE_SIDE, _SAMPLES = 64, 24
_FEWEST_CELLS = 8
"""Along the longer side. Fewer blocks than this are a drawing of rectangles, not repeated pixels."""
_SMALL_PALETTE, _LARGE_PALETTE = 24, 256
_ICON_PIXELS, _PAGE_PIXELS = 96**2, 1024**2
_CLEAR_STEP, _HARD_STEP = 24, 64
"""Out of 255. The steps of a photograph that was reduced to few colours are mostly between these."""


def cell_side(image: Image) -> int:
    """The side of the blocks of one colour that the image is made of: 1, unless its pixels were repeated."""
    side, pixels = math.gcd(*image.shape[:2]), np.atleast_3d(image)
    for lines in (pixels, pixels.swapaxes(0, 1)):
        for start in range(0, len(lines), _SAMPLE_SIDE):
            if side == 1:
                return 1
            band = lines[start : start + _SAMPLE_SIDE + 1]
            changes = np.flatnonzero((band[1:] != band[:-1]).any(axis=(1, 2))) + start + 1
            side = math.gcd(side, *changes.tolist())
    return side if max(image.shape[:2]) >= _FEWEST_CELLS * side else 1


def is_sprite(problem: Problem) -> bool:
    """A photograph is turned away after a small square or two of it."""
    image = problem.image
    if image.dtype != np.uint8 or problem.repaired or not all(map(_palette, _squares(image))):
        return False
    cell = cell_side(image)
    cells = image[::cell, ::cell]
    step, mixed, flat = _steps(cells)
    if step < _CLEAR_STEP or mixed > 0.15 or not (colours := _palette(cells)):
        return False
    area = cells.shape[0] * cells.shape[1]
    if colours == 2 and area > _PAGE_PIXELS:  # a scanned page, whose letters are better smooth
        return False
    if cell > 1 or (colours <= _SMALL_PALETTE and area <= _ICON_PIXELS):
        return True
    return step >= _HARD_STEP and mixed < 0.06 and flat > 0.5


def _steps(image: Image) -> tuple[float, float, float]:
    """Between neighbours: the median step, the share of steps that are to a mixture, and the share with none.

    Anti-aliasing and shrinking put a mixture of two colours between them.
    """
    squares = [square.astype(np.int32) for square in _squares(image)]
    if has_alpha(image):
        squares = [square * (square[..., -1:] > 0) for square in squares]
    lines = [line for square in squares for line in (square, square.swapaxes(0, 1))]
    before, middle, after = (
        np.concatenate([line[:, start : start - 2 or None].reshape(-1, line.shape[2]) for line in lines])
        for start in range(3)
    )
    rise = np.abs(middle - before).max(axis=1)
    if not (changes := rise > 0).any():
        return 0, 0, 1
    span, offset = (after - before)[changes], (middle - before)[changes]
    along = (offset * span).sum(axis=1) / np.maximum(np.square(span).sum(axis=1), 1)
    mixed = (np.abs(offset - along[:, None] * span).max(axis=1) < 6) & (along > 0) & (along < 1)
    return float(np.median(rise[changes])), float(mixed.mean()), float(1 - changes.mean())


def _squares(image: Image) -> list[Array]:
    return [np.atleast_3d(image)[tile.slices] for tile in spread(image.shape, _SAMPLE_SIDE, _SAMPLES)]


def _palette(image: Image) -> int:
    """The number of colours, or 0 if there are too many. The hidden pixels count as one."""
    pixels = np.atleast_3d(image)
    pixels = pixels * (pixels[..., -1:] > 0) if has_alpha(image) else pixels
    picture = PIL.Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    return len(picture.getcolors(_LARGE_PALETTE) or ())
