"""Any pixels as the 8-bit sRGB that a screen or a figure shows."""

import numpy as np

from srviewer.imaging.arrays import Image, Levels, colour_count, type_white
from srviewer.imaging.limits import strips
from srviewer.imaging.profiles import to_srgb


def to_display(pixels: Image, levels: Levels, profile: bytes | None = None) -> Image:
    """``uint8`` sRGB with the same channels. Ordinary 8-bit pixels come back as they are, not copied.

    Give every image of a comparison the same ``levels``, or their brightness would differ.
    """
    return to_srgb(to_whole_numbers(pixels, levels, np.dtype(np.uint8)), profile)


def to_whole_numbers(pixels: Image, levels: Levels, dtype: np.dtype[np.generic]) -> Image:
    """Stretch ``levels`` over the whole of an integer type, and clip what lies outside."""
    top = type_white(dtype)
    if pixels.dtype == dtype and levels == (0, top):
        return pixels
    source, colours = np.atleast_3d(pixels), colour_count(pixels)
    result = np.empty(source.shape, dtype)
    for strip in strips(source.shape):
        values = source[strip].astype(np.promote_types(source.dtype, np.float32))
        with np.errstate(over="ignore"):
            values[..., :colours] -= levels.black
            values[..., :colours] *= top / (levels.white - levels.black)
            values[..., colours:] *= top / type_white(source.dtype)
        result[strip] = np.fmin(np.fmax(values + 0.5, 0), top)  # unlike clip, these turn NaN into black
    return result.reshape(pixels.shape)
