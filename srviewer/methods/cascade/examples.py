"""Training examples for one stage: fresh crops, taken through the stages before it.

Each stage gets crops of its own, at other sizes and on other grids. On the crops that they were fitted to,
the earlier stages would look better than they are.
"""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from srviewer.imaging.arrays import Array, Image, Plane
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.kernels import LANCZOS
from srviewer.imaging.planes import Levels, from_planes, to_planes
from srviewer.imaging.resampling import enlarge, resize
from srviewer.imaging.tiling import Region
from srviewer.methods.cascade.conditions import Condition
from srviewer.methods.cascade.patches import Footprint, Guide, block_places, patches_at
from srviewer.methods.cascade.stage import Stage
from srviewer.methods.common.sampling import contrast_weights, weighted_places
from srviewer.methods.core.interface import SMALLEST_TRAINING_SIDE, TrainingSet
from srviewer.runtime.lazy import cached_property

CROP_SIDE = 160
"""In input pixels."""
_SMALLEST_SIZE = 0.4
_WARPED_SHARE = 0.75
_BORDER = 8
"""Mirrored pixels around a crop. Without them a stage would learn to mend the rim that the last one left."""
_EASY_ERROR = 3e-5
_TYPICAL_ERROR = 3e-4


class Examples(NamedTuple):
    features: Array
    targets: Array
    weights: Array
    """What each example is multiplied by before least squares."""


@dataclasses.dataclass(frozen=True, eq=False)
class Crop:
    """A degraded crop, as the earlier stages leave it."""

    small: Plane
    guide: Guide
    error: Plane
    random: np.random.Generator

    @property
    def scale(self) -> int:
        return len(self.error) // len(self.small)

    @cached_property
    def weight(self) -> float:
        """Mean PSNR counts each image's error relative to its own, so hard images count for less."""
        return _TYPICAL_ERROR / (float(np.square(self.inside(self.error)).mean()) + _EASY_ERROR)

    def inside(self, plane: Plane) -> Plane:
        return plane[Region.whole(self.small.shape).grown(-_BORDER).scaled(self.scale).slices]

    def correction(self, stage: Stage) -> Plane:
        change = np.zeros_like(self.error)
        stage.add_correction(self.guide, change)
        return change

    def missing(self, stage: Stage | None) -> Plane:
        return self.error if stage is None else self.error - self.correction(stage)

    def examples(self, footprint: Footprint, side: int, so_far: Stage | None, kept_share: float) -> Examples:
        rows, columns = _positions(self.small, kept_share, self.random)
        patches, pitch = patches_at(self.guide, footprint, rows, columns), self.error.shape[1]
        places = block_places(side, pitch).take(patches.orientations, axis=0)
        places += ((rows * pitch + columns) * self.scale)[:, None]
        # The power 1 would be the error in the picture; a little less keeps the strongest edges from ruling.
        weights = np.abs(16 * patches.gains) ** np.float32(0.85) * self.weight**0.5
        return Examples(patches.features, self.missing(so_far).take(places) / patches.gains[:, None], weights)


def draw_crop(
    image: Image, training_set: TrainingSet, kind: str, stages: Sequence[Stage], random: np.random.Generator
) -> Crop:
    degradation = _degradation(training_set.degradation, kind, random)
    truth = _crop(image, training_set.scale, random)
    damaged = dataclasses.replace(training_set, degradation=degradation)
    small, large = damaged.luma_pair(truth, int(random.integers(2**31)))
    small = np.pad(small, _BORDER, "symmetric")
    large = np.pad(large, _BORDER * training_set.scale, "symmetric")
    guide = Guide.of(small, Condition.of_degradation(degradation).softness)
    estimate = enlarge(small, training_set.scale)
    guide.show(estimate)
    for stage in stages:
        stage.add_correction(guide, estimate)
        guide.show(estimate)
    return Crop(small, guide, large - estimate, random)


def _degradation(base: Degradation, kind: str, random: np.random.Generator) -> Degradation:
    """One model serves every strength of its damage, because patches are measured against that strength."""
    if kind == "jpeg":
        return dataclasses.replace(base, jpeg=int(random.integers(35, 95)))
    if kind == "noisy":
        return dataclasses.replace(base, noise=float(np.exp(random.uniform(np.log(2.5), np.log(16)))))
    return base


def _crop(image: Image, scale: int, random: np.random.Generator) -> Image:
    """A random place, at a random size, and mostly stretched and slanted too, so that no edge can be learned
    by heart. Swapping the colours gives the same scene another luma."""
    warped = random.random() < _WARPED_SHARE
    sizes = random.uniform(_SMALLEST_SIZE, 1.15) * np.exp(random.uniform(-0.25, 0.25, 2) * warped)
    height, width = (
        int(np.clip(side * size, SMALLEST_TRAINING_SIDE * scale, side))
        for side, size in zip(image.shape[:2], sizes, strict=True)
    )
    region = Region(0, 0, *(min(CROP_SIDE, side // scale) * scale for side in (height, width)))
    region = region.moved(
        int(random.integers(height - region.bottom + 1)), int(random.integers(width - region.right + 1))
    )
    levels = Levels.of_type(image)
    planes = resize(to_planes(image, levels), (height, width), LANCZOS, region)
    if warped:
        planes = _slanted(planes, random.uniform(-0.6, 0.6))
    return from_planes(random.permutation(planes), image, levels)


def _slanted(planes: Plane, slope: float) -> Plane:
    """Each row slid sideways by ``slope`` pixels more than the last."""
    height, width = planes.shape[1:]
    shifts = slope * (np.arange(height) - height / 2)
    starts = np.floor(shifts).astype(int)
    pad = int(np.abs(starts).max()) + 3
    rows = sliding_window_view(np.pad(planes, [(0, 0), (0, 0), (pad, pad)], "symmetric"), width + 5, axis=2)
    rows = rows[:, np.arange(height), starts + pad - 2]
    weights = LANCZOS.weights(np.arange(-2, 4) - (shifts - starts)[:, None], 1)
    weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return np.einsum("cytx,yt->cyx", sliding_window_view(rows, width, axis=2), weights)


def _positions(small: Plane, kept_share: float, random: np.random.Generator) -> tuple[Array, Array]:
    weights = contrast_weights(small[_BORDER - 1 : -_BORDER, _BORDER - 1 : -_BORDER], flat=0.15, full=1 / 64)
    rows, columns = weighted_places(weights, math.ceil(kept_share * weights.sum()), random)
    return rows + _BORDER, columns + _BORDER
