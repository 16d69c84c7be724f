"""LR–HR pairs from a Laplacian pyramid (section 2): I0 is HR, I1 is LR, and I2 is I1 shrunk again."""

from itertools import cycle, product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.kernels import BILINEAR, Kernel
from srviewer.imaging.resampling import enlarge, shrink
from srviewer.imaging.tiling import Region, spread
from srviewer.methods.common.sampling import contrast_weights, weighted_places
from srviewer.methods.core.interface import Problem
from srviewer.runtime.parallel import Progress, map_parallel

BLOCK = 4
"""A block of L1 is 4×4. The block of L0 that it predicts lies under its central 2×2."""
SELF_PAIRS = 32768


class Pairs(NamedTuple):
    blocks: Array
    """Examples × 16, from L1."""
    details: Array
    """Examples × (2 × scale)², from L0."""

    @classmethod
    def joined(cls, parts: "list[Pairs]") -> "Pairs":
        return cls(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def low_band(plane: Plane, scale: int, kernel: Kernel) -> Plane:
    """bilinear(I2), with I2 from Eq. 1. The LR plane less this is L1."""
    return enlarge(shrink(plane, scale, kernel), scale, BILINEAR, Region.whole(plane.shape))


def low_band_margin(scale: int, kernel: Kernel) -> int:
    return int(kernel.radius(scale)) + scale + 1


def draw_positions(lr: Plane, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Rows and columns of up to ``count`` blocks, by the contrast of their central 2×2."""
    return weighted_places(contrast_weights(lr[1:-1, 1:-1], flat=0.05, full=0.2), count, random)


def cut_blocks(lr: Plane, at: tuple[Array, Array], scale: int, kernel: Kernel) -> Array:
    difference = lr - low_band(lr, scale, kernel)  # L1
    return sliding_window_view(difference, (BLOCK, BLOCK))[at].reshape(-1, BLOCK * BLOCK)


def cut_details(hr: Plane, lr: Plane, at: tuple[Array, Array], scale: int) -> Array:
    windows = sliding_window_view(hr - enlarge(lr, scale, BILINEAR), (2 * scale, 2 * scale))  # of L0
    return windows[(at[0] + 1) * scale, (at[1] + 1) * scale].reshape(-1, 4 * scale * scale)


def self_pairs(problem: Problem, pyramid_kernel: Kernel, augment: bool, progress: Progress) -> Pairs:
    """Set A: the input plays the HR image, and is shrunk once more to make the LR one."""
    scale = problem.scale
    planes = [problem.most_detailed(region) for region in spread(problem.shape, side=96 * scale, most=16)]
    phases = list(product(range(scale if augment else 1), repeat=2))
    # A large input has enough blocks to choose from without shrinking each part on every grid.
    grids = min(-(-3 * SELF_PAIRS * scale**2 // sum(plane.size for plane in planes)), len(phases))
    jobs = list(enumerate(zip([plane for plane in planes for _ in range(grids)], cycle(phases))))

    def draw(job: tuple[int, tuple[Plane, tuple[int, ...]]]) -> Pairs:
        seed, (plane, (top, left)) = job
        height, width = ((side - skip) // scale for side, skip in zip(plane.shape, (top, left), strict=True))
        if min(height, width) < BLOCK:
            return Pairs(
                np.empty((0, BLOCK * BLOCK), np.float32), np.empty((0, 4 * scale * scale), np.float32)
            )
        hr = plane[Region(0, 0, height, width).scaled(scale).moved(top, left).slices]
        lr = shrink(hr, scale, problem.kernel)
        at = draw_positions(lr, SELF_PAIRS // len(jobs), np.random.default_rng(seed))
        return Pairs(cut_blocks(lr, at, scale, pyramid_kernel), cut_details(hr, lr, at, scale))

    return Pairs.joined(map_parallel(draw, jobs, progress))
