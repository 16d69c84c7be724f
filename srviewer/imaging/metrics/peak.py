"""Which value is white. PSNR rests on it, and only in 8-bit images does the type settle it."""

import math
from collections.abc import Iterable

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, Levels, colour_count, type_white
from srviewer.imaging.preparation import data_levels

_FEWER_BITS = 2**14
_SAME_BRIGHTNESS = 8
"""As a ratio. The nearest ranges that get mixed up, 12 and 16 bits, are twice as far apart."""
_NEARLY_BLACK = 0.004
_WHERE = "(--peak, peak=, or in the Scores panel)"


def whites(result: Image, truth: Image, peak: float | None) -> tuple[float, float]:
    """The result's and the truth's. Beside an image of another type, an 8-bit one keeps its 255."""
    if truth.dtype == np.uint8:
        true = peak if peak and result.dtype == np.uint8 else 255.0
    else:
        true = peak or _evident_white(truth)
    if result.dtype == np.uint8:
        return true if truth.dtype == np.uint8 else 255.0, true
    is_alike = result.dtype.kind == truth.dtype.kind and truth.dtype != np.uint8
    candidates = filter(None, (is_alike and true, type_white(result.dtype), peak))
    if (ours := matching_white(result, candidates, truth, true)) is None:
        raise SrviewerError(
            f"The result's values reach {_extremes(result)[1]:g} and the truth's {_extremes(truth)[1]:g}, "
            "so they are not on one scale. Convert the result, or set the peak to its white."
        )
    return ours, true


def matching_white(image: Image, candidates: Iterable[float], like: Image, white: float) -> float | None:
    """The first under which an image is about as bright as another version of the same picture."""
    ours, theirs = _brightness(image), _brightness(like) / white
    for candidate in candidates:
        ratio = (ours / candidate + _NEARLY_BLACK) / (theirs + _NEARLY_BLACK)
        is_blank = not ours or (not theirs and ours <= candidate)
        if is_blank or 1 / _SAME_BRIGHTNESS < ratio < _SAME_BRIGHTNESS:
            return candidate
    return None


def _evident_white(truth: Image) -> float:
    white, levels = type_white(truth.dtype), data_levels(truth)
    if truth.dtype.kind == "f":
        if levels == Levels.of_type(truth) or (levels.black >= -0.5 and levels.white <= 1.5):
            return white
        low, high = _extremes(truth)
        raise SrviewerError(
            f"The truth's values run from {low:g} to {high:g}, so its white is not known. "
            f"Set the peak {_WHERE} to the range that they could span, such as 255."
        )
    high = int(_extremes(truth)[1])
    if 0 < (used := int(min(high, levels.white))) < _FEWER_BITS:  # the levels pass over stuck pixels
        raise SrviewerError(
            f"The truth has 16 bits but its values stay under {2 ** used.bit_length()}, so its white is not "
            f"known. Set the peak {_WHERE}: 4095 for 12-bit data, or 65535 for a dark 16-bit image."
        )
    return white


def _colours(image: Image, step: int = 1) -> Image:
    values = np.atleast_3d(image)[::step, ::step, : colour_count(image)]
    return values[np.abs(values) < np.float64(1e30)] if image.dtype.kind == "f" else values


def _extremes(image: Image) -> tuple[float, float]:
    values = _colours(image)
    return (float(values.min()), float(values.max())) if values.size else (0, 0)


def _brightness(image: Image) -> float:
    values = _colours(image, math.isqrt(image.shape[0] * image.shape[1] // 2**16) + 1)
    return float(np.abs(values).mean(dtype=np.float64)) if values.size else 0
