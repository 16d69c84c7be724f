"""Pictures as the screen needs them: 8-bit sRGB, with halved copies for zooming out."""

import copy
import math
import threading

import numpy as np
from numpy.typing import ArrayLike

from srviewer.imaging.arrays import Array, Image, channel_count, colour_count, has_alpha
from srviewer.imaging.display import to_display
from srviewer.imaging.planes import Levels
from srviewer.imaging.tiling import Region, split
from srviewer.runtime.compiler import compiled
from srviewer.runtime.simd import peek, poke

_SMALLEST_SIDE = 64
_BLOCK_SIDE = 1024


class Pyramid:
    """``layers[n]`` is the picture halved n times. It starts blank, and ``update`` fills it part by part."""

    def __init__(
        self,
        pixels: Image,
        levels: Levels,
        profile: bytes | None = None,
        pixel_size: int = 1,
        origin: tuple[int, int] = (0, 0),
    ) -> None:
        self.pixel_size: float = pixel_size
        """The side of one of its pixels, in output pixels."""
        self.origin = origin
        """The output pixel at its top left, as row and column."""
        self._pixels, self._levels, self._profile = pixels, levels, profile
        probe = np.zeros_like(pixels[:1, :1])
        is_displayable = to_display(probe, levels, profile) is probe and channel_count(pixels) != 2
        self._shares_pixels = is_displayable and pixels.flags.carray
        self._lock = threading.Lock()
        height, width = pixels.shape[:2]
        channels = 4 if has_alpha(pixels) else colour_count(pixels)
        shape = (height, width, channels)
        self.layers = [pixels.reshape(shape) if self._shares_pixels else np.zeros(shape, np.uint8)]
        while max(height, width) > _SMALLEST_SIDE:
            height, width = (height + 1) // 2, (width + 1) // 2
            self.layers.append(np.zeros((height, width, channels), np.uint8))

    @classmethod
    def of(
        cls,
        pixels: Image,
        pixel_size: int = 1,
        origin: tuple[int, int] = (0, 0),
        levels: Levels | None = None,
        profile: bytes | None = None,
    ) -> "Pyramid":
        """The pyramid of a finished picture."""
        pyramid = cls(pixels, levels or Levels.of_type(pixels), profile, pixel_size, origin)
        for block in split(pixels.shape, _BLOCK_SIDE):
            pyramid.update(block)
        return pyramid

    def magnified(self, pixel_size: float) -> "Pyramid":
        """The same layers, with pixels of another size."""
        other = copy.copy(self)
        other.pixel_size = pixel_size
        return other

    @property
    def extent(self) -> Region:
        """The output pixels that it covers."""
        height, width = (round(side * self.pixel_size) for side in self.layers[0].shape[:2])
        return Region(0, 0, height, width).moved(*self.origin)

    def own_pixels(self, rows: ArrayLike, columns: ArrayLike) -> tuple[Array, Array]:
        """The rows and columns of its pixels that lie under these of the output, or are nearest to them."""
        down, across = (
            ((np.asarray(places) - start + 0.5) // self.pixel_size).astype(np.intp).clip(0, side - 1)
            for places, start, side in zip((rows, columns), self.origin, self.layers[0].shape, strict=False)
        )
        return down, across

    def update(self, region: Region) -> None:
        """Take in a part of the pixels that has just been written. Any thread may call this."""
        if not self._shares_pixels:
            shown = np.atleast_3d(to_display(self._pixels[region.slices], self._levels, self._profile))
            self.layers[0][region.slices] = shown[..., [0, 0, 0, 1]] if shown.shape[2] == 2 else shown
        top, left, bottom, right = region
        # Neighbouring parts share the pixels along their seam. In turn, the later one gets those right.
        with self._lock:
            for fine, coarse in zip(self.layers, self.layers[1:], strict=False):
                top, left = max(top - 1, 0) // 2, max(left - 1, 0) // 2
                bottom, right = min(bottom // 2 + 1, coarse.shape[0]), min(right // 2 + 1, coarse.shape[1])
                _halve(fine, coarse, top, left, bottom, right)

    def layer_for(self, zoom: float) -> int:
        """The coarsest layer that still has about a pixel for each pixel of the screen."""
        # A layer is stretched by up to a fifth rather than the finer one squeezed so far that it aliases.
        wanted = math.floor(math.log2(1.2 / (zoom * self.pixel_size)))
        return min(max(wanted, 0), len(self.layers) - 1)


@compiled
def _halve(fine: Array, coarse: Array, top: int, left: int, bottom: int, right: int) -> None:
    """``coarse = (convolve(fine, np.outer(w, w)) / 64)[::2, ::2]`` with w = 1 3 3 1; a mean leaves moiré."""
    height, width, channels = fine.shape
    pitch = width * channels
    first, last = max(2 * left - 1, 0), min(2 * right, width - 1)
    sums = np.empty((last + 1 - first) * channels, np.int32)
    for y in range(top, bottom):
        start = first * channels
        row0, row1 = max(2 * y - 1, 0) * pitch + start, 2 * y * pitch + start
        row2, row3 = min(2 * y + 1, height - 1) * pitch + start, min(2 * y + 2, height - 1) * pitch + start
        for at in range(len(sums)):
            inner = np.int32(peek(fine, row1 + at)) + np.int32(peek(fine, row2 + at))
            outer = np.int32(peek(fine, row0 + at)) + np.int32(peek(fine, row3 + at))
            poke(sums, at, np.int32(3 * inner + outer))
        for x in range(left, right):
            at0, at1 = (max(2 * x - 1, 0) - first) * channels, (2 * x - first) * channels
            at2, at3 = (min(2 * x + 1, last) - first) * channels, (min(2 * x + 2, last) - first) * channels
            target = (y * coarse.shape[1] + x) * channels
            for c in range(channels):
                middle = peek(sums, at1 + c) + peek(sums, at2 + c)
                poke(coarse, target + c, (3 * middle + peek(sums, at0 + c) + peek(sums, at3 + c) + 32) >> 6)
