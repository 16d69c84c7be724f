"""A result while it is being made."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.source import Source
from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.tiling import Region, split
from srviewer.methods.core.enlargement import Enlargement
from srviewer.runtime.parallel import Progress, map_parallel, thread_count

_WORTH_A_GLIMPSE = 1.5


class Draft:
    """A result that is still being filled in, tile by tile. Regions are in output pixels."""

    def __init__(self, enlargement: Enlargement, source: Source) -> None:
        self._enlargement = enlargement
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

    def fill(self, tiles: list[Region], progress: Progress) -> None:
        def fill_tile(tile: Region) -> None:
            self._make(tile)
            self.pyramid.update(tile)
            self._filled[self._numbers[tile]] = True

        map_parallel(fill_tile, tiles, lambda _: progress(self.filled_share))

    def take_glimpse(self, view: Region, progress: Progress) -> None:
        """Make the view by itself, if that is much quicker than making the tiles that it touches."""
        region = view.overlap(Region.whole(self.pixels.shape))
        tops, lefts, bottoms, rights = self._boxes[self._touching(view)].T
        if region and ((bottoms - tops) * (rights - lefts)).sum() > _WORTH_A_GLIMPSE * math.prod(
            region.shape
        ):
            map_parallel(self._make, _shared_out(region, max(self._tiles[0].shape)), lambda _: progress(0))
            self.pyramid.update(region)
            self.glimpse = region

    def finished(self, progress: Progress) -> Image:
        """For saving, which takes over from the pane's own job. A tile that both make comes out the same."""
        self.fill(
            [tile for tile, filled in zip(self._tiles, self._filled, strict=True) if not filled], progress
        )
        return self.pixels

    def covers(self, region: Region) -> bool:
        inside = region.overlap(Region.whole(self.pixels.shape))
        is_glimpsed = self.glimpse is not None and self.glimpse.overlap(region) == inside
        return is_glimpsed or bool(self._filled[self._touching(region)].all())

    def filled_parts(self, region: Region) -> list[Region]:
        tiles = [Region(*box) for box in self._boxes[self._filled & self._touching(region)].tolist()]
        return [*tiles, self.glimpse] if self.glimpse else tiles

    def next_tiles(self, region: Region, count: int) -> list[Region]:
        """Unfilled tiles from the middle of the region outwards: those in it, or if none is, the others."""
        wanted = ~self._filled & self._touching(region)
        numbers = np.flatnonzero(wanted if wanted.any() else ~self._filled)
        offsets = self._boxes[numbers] - np.array(region)
        distances = np.hypot(offsets[:, 0] + offsets[:, 2], offsets[:, 1] + offsets[:, 3])
        return [self._tiles[number] for number in numbers[np.argsort(distances)[:count]]]

    def _make(self, region: Region) -> None:
        self.pixels[region.slices] = self._enlargement.render(region)

    def _touching(self, region: Region) -> Array:
        tops, lefts, bottoms, rights = self._boxes.T
        return (
            (tops < region.bottom) & (bottoms > region.top) & (lefts < region.right) & (rights > region.left)
        )


def _shared_out(region: Region, largest_side: int) -> list[Region]:
    """In a piece for each thread, or more if those would be too large to cancel quickly."""
    side = min(largest_side, max(region.shape))
    while len(pieces := split(region.shape, side)) < thread_count() and side > 64:
        side = side * 7 // 8
    return [piece.moved(region.top, region.left) for piece in pieces]


@dataclass(eq=False)
class JobState:
    """What a pane shows of its job."""

    draft: Draft | None = None
    done: float = 0.0
    found: Mapping[str, float] | None = None
    """As in the result, once the method is fitted."""
