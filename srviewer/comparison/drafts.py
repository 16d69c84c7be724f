"""A result while it is being made."""

from dataclasses import dataclass

import numpy as np

from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.source import Source
from srviewer.imaging.arrays import Array
from srviewer.imaging.tiling import Region
from srviewer.methods.core.engine import Fitted


class Draft:
    """A result that is still being filled in. Tiles are in input pixels, and regions in output pixels."""

    def __init__(self, fitted: Fitted, source: Source) -> None:
        self.pixels = fitted.empty_output()
        self.pyramid = Pyramid(self.pixels, source.levels, source.profile)
        self._scale = source.scale
        self._tiles = fitted.tiles
        self._numbers = {tile: number for number, tile in enumerate(self._tiles)}
        self._boxes = np.array(self._tiles) * source.scale
        self._filled = np.zeros(len(self._tiles), bool)

    @property
    def filled_share(self) -> float:
        return float(self._filled.mean())

    def take_in(self, tile: Region) -> None:
        self.pyramid.update(tile.scaled(self._scale))
        self._filled[self._numbers[tile]] = True

    def covers(self, region: Region) -> bool:
        return bool(self._filled[self._touching(region)].all())

    def filled_parts(self, region: Region) -> list[Region]:
        return [Region(*box) for box in self._boxes[self._filled & self._touching(region)].tolist()]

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
