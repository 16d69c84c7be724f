"""Rectangles of pixels, and cutting an image into them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array, Image


class Region(NamedTuple):
    """Rows ``top`` to ``bottom`` and columns ``left`` to ``right``, the ends left out."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def whole(cls, shape: tuple[int, ...]) -> "Region":
        return cls(0, 0, shape[0], shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def scaled(self, scale: int) -> "Region":
        return Region(*(edge * scale for edge in self))

    def under(self, scale: int) -> "Region":
        """The smallest region that covers this one once it is ``scaled``."""
        return Region(
            self.top // scale, self.left // scale, -(-self.bottom // scale), -(-self.right // scale)
        )

    def grown(self, margin: int) -> "Region":
        return Region(self.top - margin, self.left - margin, self.bottom + margin, self.right + margin)

    def moved(self, down: int, across: int) -> "Region":
        return Region(self.top + down, self.left + across, self.bottom + down, self.right + across)

    def overlap(self, other: "Region") -> "Region | None":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Region(top, left, bottom, right) if top < bottom and left < right else None


def split(shape: tuple[int, ...], side: int) -> list[Region]:
    """Near-equal tiles of at most ``side`` pixels a side that cover the shape, in reading order."""

    def spans(length: int) -> list[tuple[int, int]]:
        count = -(-length // side)
        return list(pairwise(length * step // count for step in range(count + 1)))

    return [
        Region(top, left, bottom, right) for top, bottom in spans(shape[0]) for left, right in spans(shape[1])
    ]


def spread(shape: tuple[int, ...], side: int, most: int) -> list[Region]:
    """At most so many of the tiles, from all over the shape."""
    tiles = split(shape, side)
    if len(tiles) <= most:
        return tiles
    # One from each stretch of the list, at a random place in it: equal steps could fall down one column.
    places = (np.arange(most) + np.random.default_rng(0).random(most)) * len(tiles) / most
    return [tiles[place] for place in np.unique(places.astype(int))]


def mirrored(indices: Array, length: int) -> Array:
    """Fold indices into ``range(length)`` as symmetric padding does: -1 is 0, and so on without end."""
    folded = indices % (2 * length)
    return np.minimum(folded, 2 * length - 1 - folded)


def folded(indices: Array, length: int, wrap: bool) -> Array:
    return indices % length if wrap else mirrored(indices, length)


def cut(image: Image, region: Region, wrap: bool = False) -> Image:
    """The region's pixels. Past its borders the image is mirrored, or repeated if it is to ``wrap``."""
    inside = region.overlap(Region.whole(image.shape))
    if inside == region:
        return image[region.slices]
    rows = folded(np.arange(region.top, region.bottom), image.shape[0], wrap)
    columns = folded(np.arange(region.left, region.right), image.shape[1], wrap)
    # Picking pixels one by one is slow, so only the columns beyond the image are fetched that way.
    start, stop = (inside.left - region.left, inside.right - region.left) if inside else (0, 0)
    before, after = (image[rows[:, None], side] for side in (columns[:start], columns[stop:]))
    return np.hstack([before, image[rows, region.left + start : region.left + stop], after])
