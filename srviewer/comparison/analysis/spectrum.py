"""Radial power spectra, by Welch's method: the mean over windowed squares."""

from typing import NamedTuple

import numpy as np

from srviewer.comparison.analysis.pixels import brightness
from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, Image, type_white
from srviewer.imaging.tiling import Region

_SIDE = 128
_SMALLEST_SIDE = 8
_MAX_SQUARES_ALONG = 10
"""So a spectrum reads at most 100 squares, spread evenly, however large the image."""


class Spectrum(NamedTuple):
    frequencies: Array
    """Cycles per output pixel, up to 0.5."""
    power: Array
    """Of luma from 0 to 255. White noise of variance v has power v at every frequency."""

    @property
    def decibels(self) -> Array:
        return 10 * np.log10(np.maximum(self.power, 1e-10))


def radial_spectrum(pixels: Image, region: Region | None = None, minus: Image | None = None) -> Spectrum:
    """With ``minus``, the spectrum of the difference between the two images."""
    region = region or Region.whole(pixels.shape)
    side = min(_SIDE, *region.shape)
    if side < _SMALLEST_SIDE:
        raise SrviewerError(f"A spectrum needs a region of at least {_SMALLEST_SIDE} pixels a side.")

    def starts(first: int, stop: int) -> Array:
        half_overlapping = -(-2 * (stop - first - side) // side) + 1
        return np.linspace(first, stop - side, min(half_overlapping, _MAX_SQUARES_ALONG)).astype(int)

    def squares(image: Image) -> Array:
        tops, lefts = starts(region.top, region.bottom), starts(region.left, region.right)
        stack = [brightness(image[y : y + side, x : x + side]) for y in tops for x in lefts]
        return np.array(stack, np.float64) * (255 / type_white(image.dtype))

    values = squares(pixels) if minus is None else squares(pixels) - squares(minus)
    window = np.outer(*[np.hanning(side + 1)[:-1]] * 2)
    values -= values.mean(axis=(1, 2), keepdims=True)
    power = np.square(np.abs(np.fft.fft2(values * window))).mean(axis=0) / np.square(window).sum()
    cycles = np.fft.fftfreq(side, 1 / side)
    rings = np.rint(np.hypot(cycles[:, None], cycles)).astype(np.intp).ravel()
    kept = np.arange(1, side // 2 + 1)
    return Spectrum(kept / side, np.bincount(rings, power.ravel())[kept] / np.bincount(rings)[kept])
