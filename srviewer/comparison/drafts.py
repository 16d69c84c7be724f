"""A result while it is being made."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.source import Source
from srviewer.imaging.arrays import Array
from srviewer.imaging.tiling import Region
from srviewer.methods.core.enlargement import Enlargement


class Draft:
    """A result that is still being filled in, tile by tile. Regions are in output pixels."""

    def __init__(self, enlargement: Enlargement, source: Source) -> None:
        self.pixels = enlargement.empty_output()
        self.pyramid = Pyramid(self.pixels, source.levels, source.profile)
        self.glimpse: Region | None = None
        """A part that was made ahead of the tiles that it lies in."""
        self._tiles = enlargement.tiles
        self._numbers = {tile: number for number, tile in enumerate(self._tiles)}
        self._boxes = np.array(self._tiles)
        self._filled = np.zeros(len(self._tiles), bool)

    @property
    def filled_share(self) -> float:
        return float(self._filled.mean())

    def take_in(self, tile: Region) -> None:
        self.pyramid.update(tile)
        self._filled[self._numbers[tile]] = True

    def take_glimpse(self, region: Region) -> None:
        self.pyramid.update(region)
        self.glimpse = region

    def covers(self, region: Region) -> bool:
        inside = region.overlap(Region.whole(self.pixels.shape))
        is_glimpsed = self.glimpse is not None and self.glimpse.overlap(region) == inside
        return is_glimpsed or bool(self._filled[self._touching(region)].all())

    def filled_parts(self, region: Region) -> list[Region]:
        tiles = [Region(*box) for box in self._boxes[self._filled & self._touching(region)].tolist()]
        return [*tiles, self.glimpse] if self.glimpse else tiles

    def tiled_area(self, region: Region) -> int:
        """The pixels in all the tiles that the region touches."""
        tops, lefts, bottoms, rights = self._boxes[self._touching(region)].T
        return int(((bottoms - tops) * (rights - lefts)).sum())

    def next_tiles(self, region: Region, count: int) -> list[Region]:
        """Unfilled tiles from the middle of the region outwards: those in it, or if none is, the others."""
        wanted = ~self._filled & self._touching(region)
        numbers = np.flatnonzero(wanted if wanted.any() else ~self._filled)
        offsets = self._boxes[numbers] - np.array(region)
        distances = np.hypot(offsets[:, 0] + offsets[:, 2], offsets[:, 1] + offsets[:, 3])
        return [self._tiles[number] for number in numbers[np.argsort(distances)[:count]]]

    def _touching(self, region: Region) -> Array:
        tops, lefts, bottoms, rights = self._boxes.T
        return (
            (tops < region.bottom) & (bottoms > region.top) & (lefts < region.right) & (rights > region.left)
        )


@dataclass(eq=False)
class JobState:
    """What a pane shows of its job."""

    draft: Draft | None = None
    done: float = 0.0
    found: Mapping[str, float] | None = None
    """As in the result, once the method is fitted."""
