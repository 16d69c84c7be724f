"""What a method is given and what it gives back: it fits once, and then enlarges any tile."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from srviewer.imaging.arrays import Image, Plane
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.edges import most_detailed
from srviewer.imaging.kernels import BICUBIC, Kernel
from srviewer.imaging.planes import Levels, luma, to_planes
from srviewer.imaging.tiling import Region, cut
from srviewer.methods.core.records import History, Trace

SCALES = (2, 3, 4)
SMALLEST_TRAINING_SIDE = 12
"""In pixels of the shrunken image."""


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a method may see. The truth is not part of it."""

    image: Image
    levels: Levels
    scale: int
    known_kernel: Kernel | None = None
    history: History | None = None
    """Where to record training, if someone wants to watch it."""
    repaired: bool = False
    """Whether an earlier step of this enlargement made the image, so that nothing is left to repair."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.image.shape[0], self.image.shape[1]

    @property
    def kernel(self) -> Kernel:
        """How the input was shrunk, or the usual assumption."""
        return self.known_kernel or BICUBIC

    def planes(self, region: Region) -> Plane:
        return to_planes(cut(self.image, region), self.levels)

    def luma(self, region: Region) -> Plane:
        """Fitting should read a bounded number of regions, so that any image takes the same time."""
        return luma(self.planes(region))

    def most_detailed(self, region: Region) -> Plane:
        """The plane to learn from: luma, unless nearly all the region's edges are in chroma or alpha."""
        return most_detailed(self.planes(region))


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The user's images, read one at a time."""

    image: Callable[[int], Image]
    """Reads one by its number. Each is finite and opaque, spans its type's range, and is of bounded size."""
    count: int
    scale: int
    degradation: Degradation
    checkpoint: Path | None = None
    """Where a method that trains for long keeps its progress, and looks for that of an earlier run."""

    def luma_pair(self, truth: Image, seed: int) -> tuple[Plane, Plane]:
        """The luma of the degraded image, and of the truth that lies under it."""
        small = dataclasses.replace(self.degradation, seed=self.degradation.seed + seed).apply(
            truth, self.scale
        )
        large = truth[Region.whole(small.shape).scaled(self.scale).slices]
        return luma(to_planes(small, Levels.of_type(small))), luma(to_planes(large, Levels.of_type(large)))


class Enlarger(ABC):
    """A fitted method. It is called from several threads at once, so it keeps no state between tiles."""

    margin: int
    """The input pixels of context that it needs on each side. What it makes of them is thrown away."""
    works_on: Literal["luma", "rgb"] = "luma"
    """A luma tile is rows × columns. An RGB tile has a first axis of three channels, or of one for grey."""
    other_planes_kernel: Kernel = BICUBIC
    """Enlarges what the method does not see: alpha, and chroma if it works on luma."""
    enlarges_other_planes: bool = False
    """Whether those go through ``enlarge_plane`` instead, wherever they have edges that luma lacks."""
    colours_are_sharp: bool = False
    """Whether it enlarges each colour as it does grey, so that only alpha needs that."""
    tile_side: int = 256
    """Small enough that a tile takes well under 0.2 s, which is how long a cancel may wait."""
    note: str = ""
    """A choice that fitting made, in a few words for the user."""

    @abstractmethod
    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        """A new array, ``scale`` times the tile in both directions."""

    def enlarge_plane(self, tile: Plane) -> Plane:
        """Alpha or chroma, rows × columns, as a grey picture. Chroma may be negative."""
        return self.enlarge(tile) if self.works_on == "luma" else self.enlarge(tile[None])[0]

    def enlarge_at(self, tile: Plane, place: Region) -> Plane:
        """As ``enlarge``, for a method that must know where in the input the tile, margin included, lies."""
        return self.enlarge(tile)
