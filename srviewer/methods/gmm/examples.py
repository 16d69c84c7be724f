"""Training pairs (section 3.2.1). The input plays the HR image, and a blurrier copy of it the LR one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.resampling import resize
from srviewer.imaging.tiling import Region, split
from srviewer.methods.core.interface import Problem
from srviewer.methods.gmm.patches import Patches, PatchGrid

_PATCH_BUDGET = 80_000
_SOFT_VIEW = (1.4, 0, 0)
"""A smaller copy has steeper edges than the input. Without a larger one, soft edges are over-sharpened."""
_MOST_REGIONS = 64
_SMALLEST_SIDE = 6


@dataclass(frozen=True, eq=False)
class Example:
    """A piece of the input, and how far the rounds so far have got in restoring it."""

    truth: Plane
    source: Plane
    """The truth, shrunk."""
    estimate: Plane
    place: tuple[float, float, float]
    """Its top and left in the input, and the size of its pixels in the input's."""

    def _starts(self, grid: PatchGrid) -> list[Array]:
        # Patches that hang over the border hold mirrored pixels, which teach less.
        rims = [grid.side - 1 if side >= 3 * grid.side else 0 for side in self.truth.shape]
        return [grid.starts(rim, side - rim) for rim, side in zip(rims, self.truth.shape, strict=True)]

    def patches(self, grid: PatchGrid) -> Patches:
        padded = grid.pad(self.estimate)
        return grid.cut(padded, grid.corners(padded, *self._starts(grid)))

    def details(self, grid: PatchGrid, patches: Patches) -> Array:
        """What each LR patch lacks: its HR patch less itself."""
        return grid.cut_alike(grid.pad(self.truth - self.estimate), patches)

    def boxes(self, grid: PatchGrid) -> Array:
        """Each patch's top, left, bottom and right in the input."""
        top, left, size = self.place
        corners = np.stack(np.meshgrid(*self._starts(grid), indexing="ij"), axis=-1).reshape(-1, 2)
        return np.hstack([corners, corners + grid.side]) * size + (top, left, top, left)


def sample_truths(
    problem: Problem, scale: int, step: int, pyramid: bool
) -> Iterator[tuple[Plane, tuple[float, float, float]]]:
    """Pieces of the input with their places, until they hold enough patches at this step."""
    pieces = _detailed_pieces(problem)
    patches = 0
    for view in [_SOFT_VIEW, *_views(scale)] if pyramid else [(1, 0, 0)]:
        size, down, across = view
        for region, piece in pieces:
            if view is _SOFT_VIEW and patches >= _PATCH_BUDGET / 4:
                break
            height, width = (int(side * size) for side in piece.shape)
            rows, columns = (height - down) // scale * scale, (width - across) // scale * scale
            if min(rows, columns) < _SMALLEST_SIDE:
                continue
            if size != 1:
                piece = resize(piece, (height, width))
            truth = np.ascontiguousarray(piece[down : down + rows, across : across + columns])
            yield truth, (region.top + down / size, region.left + across / size, 1 / size)
            patches += truth.size // step**2
            if patches >= _PATCH_BUDGET:
                return


def _views(scale: int) -> list[tuple[float, int, int]]:
    """Sizes and shifts, the most useful first. Each shift meets the shrinking grid in another phase."""
    views = []
    for skew in range(scale):
        sizes = (1, 0.9, 0.8) if skew == 0 else (1, 0.7, 0.6) if skew == 1 else (1,)
        views += [(size, shift, (shift + skew) % scale) for size in sizes for shift in range(scale)]
    return views


def _detailed_pieces(problem: Problem) -> list[tuple[Region, Plane]]:
    """A bounded number of regions from all over the input, those with the most detail first."""
    height, width = problem.shape
    regions = split(problem.shape, 256 if height * width <= 2 * 256**2 else 128)
    chosen = np.sort(np.random.default_rng(0).permutation(len(regions))[:_MOST_REGIONS])
    pieces = [(regions[index], problem.most_detailed(regions[index])) for index in chosen]
    detail = [sum(np.abs(np.diff(piece, axis=axis)).sum() for axis in (0, 1)) for _, piece in pieces]
    return [pieces[index] for index in np.argsort(detail, kind="stable")[::-1] if detail[index] > 0]
