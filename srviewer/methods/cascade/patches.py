"""Cutting patches, each folded into one pose before it is classified.

Patches are centred on the corners between input pixels. They are cut from a *guide* of two planes, each twice
the input's size whatever the scale: the current estimate, and the input in every other row and column.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.resampling import resize
from srviewer.methods.common.symmetry import ORIENTATIONS, fold_pose, oriented, oriented_offsets
from srviewer.runtime.compiler import compiled
from srviewer.runtime.simd import LANES, fma, gather, load, peek, poke, splat, store, total

LEADING_FEATURES = 32
"""A patch's contrast is measured, and its class chosen, on this many of its innermost points."""
RING_SIZES = (0, 4, 12, 16, 24, 32, 44, 52, 60, 68)
"""The numbers of innermost points that look the same in every pose."""
_WINDOW = np.array([0, 1, 3, 4, 4, 3, 1, 0], np.float32) / 16
_SLOPE = np.array([0, -2, -3, -1.5, 1.5, 3, 2, 0], np.float32) / 16
_CENTRE = np.array([0, 0, 0, 1, 1, 0, 0, 0], np.float32) / 4
_SIDE = 12


class Footprint(NamedTuple):
    """How many points a patch takes from each plane: those nearest its centre, in whole rings."""

    estimate: int
    source: int

    @property
    def size(self) -> int:
        return self.estimate + self.source

    @property
    def is_possible(self) -> bool:
        rings = self.estimate in RING_SIZES and self.source in RING_SIZES[:6]
        return rings and self.size % LANES == 0 and self.size >= LEADING_FEATURES

    @property
    def points(self) -> Array:
        """Orientations × points × (plane, row, column), in guide pixels from the patch's centre."""
        return _points(self)

    @property
    def reach(self) -> int:
        """The most input pixels from the centre that it touches."""
        return 3 if self.estimate > 60 or self.source > 16 else 2

    def offsets(self, guide: "Guide") -> Array:
        return (self.points @ (guide.planes[0].size, guide.planes.shape[2], 1)).astype(np.int32)


@lru_cache
def _points(footprint: Footprint) -> Array:
    rows, columns = np.indices((_SIDE, _SIDE)) - _SIDE // 2
    rings = np.argsort(np.hypot(rows + 0.5, columns + 0.5).round(6), axis=None, kind="stable")
    return np.stack(
        [
            [
                (
                    plane,
                    (plane + 1) * oriented(rows, orientation).flat[at],
                    (plane + 1) * oriented(columns, orientation).flat[at],
                )
                for plane, count in enumerate(footprint)
                for at in rings[:count]
            ]
            for orientation in range(ORIENTATIONS)
        ]
    )


def block_places(side: int, pitch: int) -> Array:
    """Orientations × outputs: where a block lands, from the patch's centre, in rows of ``pitch`` pixels."""
    return oriented_offsets(side, pitch, side // 2)


class Guide(NamedTuple):
    planes: Plane
    softness: np.float32
    """Patches are divided by their contrast plus this, so that faint ones stay faint."""

    @classmethod
    def of(cls, source: Plane, softness: float) -> "Guide":
        planes = np.empty((2, 2 * source.shape[0], 2 * source.shape[1]), np.float32)
        planes[1, ::2, ::2] = source
        return cls(planes, np.float32(softness))

    @property
    def shape(self) -> tuple[int, int]:
        """In input pixels."""
        return self.planes.shape[1] // 2, self.planes.shape[2] // 2

    def show(self, estimate: Plane) -> None:
        """Above ×2 a resized estimate tells as much as the whole one, in far fewer numbers."""
        shape = self.planes.shape[1], self.planes.shape[2]
        self.planes[0] = estimate if estimate.shape == shape else resize(estimate, shape)


class Patches(NamedTuple):
    features: Array
    orientations: Array
    gains: Array
    """What a prediction is multiplied by: the softened contrast, negative if the patch was negated."""


def patches_at(guide: Guide, footprint: Footprint, rows: Array, columns: Array) -> Patches:
    """The patches centred on the top left corners of these input pixels."""
    count = len(rows)
    patches = Patches(
        np.empty((count, footprint.size), np.float32), np.empty(count, np.intp), np.empty(count, np.float32)
    )
    centres = (4 * rows * guide.shape[1] + 2 * columns).astype(np.intp)
    cut_patches(*guide, footprint.offsets(guide), centres, *patches)
    return patches


@compiled
def cut_patches(
    guide: Plane,
    softness: np.float32,
    offsets: Array,
    centres: Array,
    features: Array,
    orientations: Array,
    gains: Array,
) -> None:
    """``features = (guide.flat[centres + offsets[orientations]] - mean) / (sign * (contrast + softness))``

    The innermost point tells least once the mean is gone, so feature 0 holds the contrast in its place. That
    lets the tree split on contrast, and gives the predictors a bias that fades away on flat ground.
    """
    pitch, size = guide.shape[2], offsets.shape[1]
    window, slope, centre = load(_WINDOW, 0), load(_SLOPE, 0), load(_CENTRE, 0)
    means = np.empty(len(centres), np.float32)
    for patch in range(len(centres)):
        at = peek(centres, patch) - 4 * pitch - 4
        level = tilt = splat(0)
        for row in range(1, 7):
            pixels = load(guide, at + row * pitch)
            level, tilt = fma(pixels, splat(_WINDOW[row]), level), fma(pixels, splat(_SLOPE[row]), tilt)
        mean, across, down = total(level * window), total(level * slope), total(tilt * window)
        middle = total((load(guide, at + 3 * pitch) + load(guide, at + 4 * pitch)) * centre)
        sign, orientation = fold_pose(middle - mean, across, down, 0)
        poke(orientations, patch, orientation)
        poke(gains, patch, sign)
        poke(means, patch, mean)
    for patch in range(len(centres)):
        at, order, row = peek(centres, patch), peek(orientations, patch) * size, patch * size
        for first in range(0, size, LANES):
            store(
                features, row + first, gather(guide, at, offsets, order + first) - splat(peek(means, patch))
            )
    for patch in range(len(centres)):
        row, energy = patch * size, splat(0)
        for first in range(0, LEADING_FEATURES, LANES):
            energy = fma(load(features, row + first), load(features, row + first), energy)
        contrast = np.sqrt(total(energy) * np.float32(1 / LEADING_FEATURES))
        gain = peek(gains, patch) * (contrast + softness)
        inverse = np.float32(1) / gain
        for first in range(0, size, LANES):
            store(features, row + first, load(features, row + first) * splat(inverse))
        poke(features, row, contrast * abs(inverse))
        poke(gains, patch, gain)
