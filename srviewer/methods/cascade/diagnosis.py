"""What has happened to an input, judged from its pixels: a JPEG saved again as PNG is still a JPEG."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from srviewer.imaging.arrays import Array, Plane, colour_count
from srviewer.imaging.planes import LUMA_WEIGHTS, luma, to_planes
from srviewer.imaging.tiling import Region, spread
from srviewer.methods.core.interface import Problem

_JPEG_BLOCK = 8
_TESTED_STEPS = {
    (0, 1): 11,
    (1, 0): 12,
    (1, 1): 12,
    (0, 2): 10,
    (2, 0): 14,
    (1, 2): 14,
    (2, 1): 13,
    (2, 2): 16,
}
_TESTED_STEPS |= {
    (1, 3): 19,
    (3, 1): 17,
    (2, 3): 24,
    (3, 2): 22,
    (3, 3): 29,
    (0, 4): 24,
    (4, 0): 18,
    (2, 4): 40,
}
"""Low frequencies, and their steps in the JPEG standard's luma table, which is quality 50."""
_STEPS = np.arange(2, 200)
_BINS_PER_LEVEL, _HIGHEST_LEVEL = 4, 384
_CERTAINTY = 4.5
"""In standard deviations of what chance would give."""
_NOISE_PATCH, _NOISE_PATCHES = 4, 3000
_LEAST_NOISE = {1: 2.0, 3: 1.3}
"""By number of colours. Three colours that disagree give noise away sooner than grey does."""
_WHITENESS = {1: 1.55, 3: 2.2}
"""The most by which the middle third of the components may outweigh the weakest third."""
_LINES = 96


class Sample:
    """Some crops of the input on a scale of 0 to 255, each starting on JPEG's usual grid."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        regions = spread(problem.shape, side=64, most=16)
        height, width = (min(region.shape[axis] for region in regions) for axis in (0, 1))
        corners = [(top - top % _JPEG_BLOCK, left - left % _JPEG_BLOCK) for top, left, _, _ in regions]
        crops = [problem.planes(Region(0, 0, height, width).moved(*corner)) for corner in corners]
        self.colours = 255 * np.stack([crop[: colour_count(problem.image)] for crop in crops])
        self.luma = np.stack([luma(crop) for crop in self.colours])


def jpeg_quality(sample: Sample) -> int:
    """The quality that the input was once compressed at, or 0 if there is no sign of that.

    The cosine coefficients of a JPEG's blocks sit at multiples of a step, and nothing else's do.
    """
    crops = sample.luma
    if min(crops.shape[1:]) < 2 * _JPEG_BLOCK:
        return 0
    coarseness = _coarseness_on_grid(crops, 0, 0)
    coarseness = coarseness or _coarseness_on_grid(
        crops, _grid_phase(crops.transpose(0, 2, 1)), _grid_phase(crops)
    )
    return round(50 / coarseness if coarseness > 1 else 100 - 50 * coarseness) if coarseness else 0


def coarseness_of_quality(quality: float) -> float:
    """The size of the quantisation steps, where 1 is quality 50. This is libjpeg's rule."""
    return 50 / quality if quality < 50 else 2 - quality / 50


@cache
def _cosines() -> Array:
    frequencies, places = np.indices((_JPEG_BLOCK, _JPEG_BLOCK))
    basis = np.cos(np.pi * frequencies * (places + 0.5) / _JPEG_BLOCK)
    return (basis / np.linalg.norm(basis, axis=1, keepdims=True)).astype(np.float32)


@cache
def _combs() -> Array:
    """Steps × histogram bins: 1 at a multiple of the step and -1 between. Small values fit every step."""
    levels = (np.arange(_HIGHEST_LEVEL * _BINS_PER_LEVEL)) / _BINS_PER_LEVEL
    # Counting starts between two multiples: starting near one would favour it, as small values are commonest.
    counted = levels > _STEPS[:, None] * np.where(_STEPS[:, None] < 5, 1.5, 0.5)
    return np.stack([counted * np.cos(2 * np.pi * levels / _STEPS[:, None]), counted]).astype(np.float32)


def _grid_phase(crops: Plane) -> int:
    """Where blocks start along the rows, after a crop or a turn: there the finest cosine is weakest."""
    width = crops.shape[2] - _JPEG_BLOCK + 1
    finest = sum(weight * crops[:, ::2, tap : tap + width] for tap, weight in enumerate(_cosines()[-1]))
    strength = np.log(np.abs(finest) + np.float32(0.3)).mean(axis=(0, 1))
    return int(np.argmin([strength[phase::_JPEG_BLOCK].mean() for phase in range(_JPEG_BLOCK)]))


def _coarseness_on_grid(crops: Plane, top: int, left: int) -> float:
    blocks = sliding_window_view(crops[:, top:, left:], (_JPEG_BLOCK, _JPEG_BLOCK), axis=(1, 2))
    patterns = np.stack(
        [np.outer(_cosines()[down], _cosines()[across]).ravel() for down, across in _TESTED_STEPS]
    )
    coefficients = blocks[:, ::_JPEG_BLOCK, ::_JPEG_BLOCK].reshape(-1, _JPEG_BLOCK**2) @ patterns.T
    bins = np.rint(np.abs(coefficients) * _BINS_PER_LEVEL).astype(np.int32)
    # A drawing repeats the same few blocks, which would pass for a comb, so each counts once.
    bins = bins[np.unique(bins @ 7 ** np.arange(bins.shape[1]), return_index=True)[1]]
    size = _HIGHEST_LEVEL * _BINS_PER_LEVEL
    histograms = np.stack([np.bincount(column[column < size], minlength=size) for column in bins.T], axis=1)
    agreement, counts = _combs() @ histograms.astype(np.float32)
    certainty = agreement / np.sqrt(counts / 2 + 1)
    # Half the true step fits almost as well, so take the largest step that comes close to the best.
    steps = (_STEPS[:, None] * (certainty >= 0.9 * certainty.max(axis=0))).max(axis=0)
    ratios = steps / np.array(list(_TESTED_STEPS.values()))
    sure = certainty.max(axis=0) > _CERTAINTY
    return float(np.median(ratios[sure])) if sure.sum() >= 3 else 0


def noise_level(sample: Sample) -> float:
    """The standard deviation of white noise in luma, on a scale of 0 to 255; or 0 if it is slight.

    Pictures vary in a few of the ways that a patch can vary, and noise in all of them alike. So the weakest
    principal components of the calmer patches hold only noise.
    """
    colours = sample.colours
    if min(colours.shape[2:]) < 4 * _NOISE_PATCH:
        return 0
    if (colours == colours[:, :1]).all():
        colours = colours[:, :1]
    windows = sliding_window_view(colours, (_NOISE_PATCH, _NOISE_PATCH), axis=(2, 3))
    step = int(np.clip(np.sqrt(sample.luma.size / _NOISE_PATCHES), 1, _NOISE_PATCH))
    windows = windows[:, :, ::step, ::step].transpose(0, 2, 3, 1, 4, 5)
    patches = windows.reshape(-1, colours.shape[1] * _NOISE_PATCH**2)
    patches = patches[((patches != 0) & (patches != 255)).all(axis=1)]  # clipping removes noise
    if len(patches) < 8 * patches.shape[1]:
        return 0
    detail = patches.reshape(len(patches), colours.shape[1], -1)
    detail = (detail - detail.mean(axis=2, keepdims=True)).reshape(patches.shape)
    calm = detail[
        np.argsort(np.einsum("ij,ij->i", detail, detail))[: max(len(detail) // 3, 8 * detail.shape[1])]
    ]
    variances = np.linalg.eigvalsh(calm.T @ calm / len(calm))[colours.shape[1] :]
    weakest, middle, _ = (float(third.mean()) for third in np.array_split(variances, 3))
    level = max(weakest, 0) ** 0.5 * luma_noise_share(colours.shape[1])
    # Sand, grass or a busy thumbnail leaves no component empty either; but its components are far from equal.
    is_white = middle < _WHITENESS[colours.shape[1]] * weakest
    return level if is_white and level > _LEAST_NOISE[colours.shape[1]] else 0


def luma_noise_share(colours: int) -> float:
    """How much of the noise in each colour shows in luma."""
    return float(np.linalg.norm(LUMA_WEIGHTS)) if colours == 3 else 1


def is_graphics(problem: Problem) -> bool:
    """Whether this is a screenshot or a drawing: mostly exactly flat, right up to its edges.

    A lens blurs an edge and a shrinking filter rings beside it. Pure black and white clip the ringing, so
    there an edge counts only if it is flat on both sides.
    """
    image = problem.image
    rows, columns = (-(-side // _LINES) for side in problem.shape)
    counts = np.zeros(4, int)
    for lines in (image[::rows], image[:, ::columns].swapaxes(0, 1)):
        values = luma(to_planes(lines, problem.levels))
        jumps = np.abs(np.diff(values, axis=1))
        flat, edge = jumps == 0, jumps[:, 1:-1] > 1 / 8
        unclipped = flat & (values[:, 1:] > 0) & (values[:, 1:] < 1)
        sudden = edge & (unclipped[:, :-2] | unclipped[:, 2:] | flat[:, :-2] & flat[:, 2:])
        counts += flat.size, np.count_nonzero(flat), np.count_nonzero(edge), np.count_nonzero(sudden)
    pixels, flats, edges, abrupt = counts
    return bool(flats > pixels / 2 and abrupt > edges / 20)
