"""What a method is given and what it gives back: it fits once, and then enlarges any tile."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Literal

import numpy as np

from srviewer.imaging.arrays import Array, Image, Plane
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.edges import most_detailed
from srviewer.imaging.kernels import BICUBIC, NEAREST, Kernel
from srviewer.imaging.planes import Levels, luma, to_planes
from srviewer.imaging.resampling import enlarge
from srviewer.imaging.tiling import Region, cut
from srviewer.methods.core.records import History, Step, Trace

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
    wraps: bool = False
    """Whether it is a texture that repeats, so that past each border lies the opposite one."""
    given: Image | None = None
    """The image before its hidden colours were filled in."""
    sample: "Problem | None" = None
    """What to learn and estimate from, if the image is one of many frames that must be enlarged alike."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.image.shape[0], self.image.shape[1]

    @property
    def kernel(self) -> Kernel:
        """How the input was shrunk, or the usual assumption."""
        return self.known_kernel or BICUBIC

    def planes(self, region: Region) -> Plane:
        return to_planes(cut(self.image, region, self.wraps), self.levels)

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
    found: Mapping[str, float] = MappingProxyType({})
    """The values in use for parameters that can be left to the method, by their names."""

    @abstractmethod
    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        """A new array, ``scale`` times the tile in both directions."""

    def enlarge_plane(self, tile: Plane) -> Plane:
        """Alpha or chroma, rows × columns, as a grey picture. Chroma may be negative."""
        return self.enlarge(tile) if self.works_on == "luma" else self.enlarge(tile[None])[0]

    def enlarge_at(self, tile: Plane, place: Region) -> Plane:
        """As ``enlarge``, for a method that must know where in the input the tile, margin included, lies."""
        return self.enlarge(tile)

    def reading(self, problem: Problem) -> "Enlarger":
        """For another input than it was fitted to. This matters only if it reads more than its tiles."""
        return self


class Copier(Enlarger):
    """Makes no new colour: each pixel of its result is a copy of one of the input's, at any size.

    This one copies the nearest. A subclass may choose a neighbour instead.
    """

    margin = 0
    works_on = "rgb"
    other_planes_kernel = NEAREST
    cell = 1
    """The side of the blocks of one colour that the input is made of."""

    def __init__(self, scale: int) -> None:
        self.scale = scale

    def choose(self, tile: Plane, rows: Array, columns: Array) -> Array:
        """For each of these places in the tile, rows × columns, the flat index of the pixel to copy."""
        return rows.astype(np.intp)[:, None] * tile.shape[2] + columns.astype(np.intp)

    def copy(self, problem: Problem, shape: tuple[int, int], region: Region) -> Image:
        """One region of the input enlarged to ``shape``."""
        image = problem.image if problem.given is None or problem.image.dtype.kind == "f" else problem.given
        rows, columns = (
            (np.arange(region[axis], region[axis + 2]) + 0.5)
            * (problem.shape[axis] / shape[axis] / self.cell)
            for axis in (0, 1)
        )
        around = Region(int(rows[0]), int(columns[0]), int(rows[-1]) + 1, int(columns[-1]) + 1)
        around = around.grown(self.margin)
        pixels = cut(image[:: self.cell, :: self.cell], around, problem.wraps)
        chosen = self.choose(to_planes(pixels, problem.levels), rows - around.top, columns - around.left)
        return pixels.reshape(-1, *pixels.shape[2:]).take(chosen, axis=0)

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        result = enlarge(tile, self.scale, NEAREST)
        if trace is not None:
            trace.parts["nearest pixel"] = result
            trace.steps.append(Step("Nearest pixel", "Each pixel is repeated.", result, "estimate"))
        return result
