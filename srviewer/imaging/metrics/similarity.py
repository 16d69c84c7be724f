"""Squared error and SSIM between two images, in one pass, tile by tile."""

import math
from functools import lru_cache

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, Image, Plane, colour_count, has_alpha, type_white
from srviewer.imaging.planes import LUMA_WEIGHTS
from srviewer.imaging.resampling import Axis, axis_from_taps, resample
from srviewer.imaging.tiling import Region, cut, split
from srviewer.runtime.parallel import Progress, map_parallel

WHITE = 255.0
"""Every type is scored on this scale, so that MSE means the same for all."""
_RADIUS, _SIGMA = 5, 1.5
_C1, _C2 = (0.01 * WHITE) ** 2, (0.03 * WHITE) ** 2
_TILE_SIDE = 256


def mean_error_and_ssim(
    result: Image, truth: Image, channel: str, with_ssim: bool, progress: Progress
) -> tuple[float, float]:
    """SSIM takes most of the time, and is NaN unless it is asked for."""
    margin = _RADIUS if with_ssim else 0
    # SSIM is averaged over the windows that lie wholly inside, unless the image is too small to hold one.
    windows = Region.whole(truth.shape).grown(-_RADIUS if min(truth.shape[:2]) > 2 * _RADIUS else 0)

    def totals(tile: Region) -> tuple[float, int, float, int]:
        ours, true = scored_planes(cut(result, tile.grown(margin)), cut(truth, tile.grown(margin)), channel)
        core = Region.whole(tile.shape).moved(margin, margin).slices
        known = ~np.isnan(true[:, *core])
        errors = _total(np.square(ours[:, *core] - true[:, *core], dtype=np.float64), known)
        if not with_ssim or (part := tile.overlap(windows)) is None:
            return *errors, 0, 0
        counted = (slice(None), *part.moved(-tile.top, -tile.left).slices)
        return *errors, *_total(_similarity(ours, true)[counted], known[counted])

    by_tile = map_parallel(totals, split(truth.shape, _TILE_SIDE), progress)
    squares, pixels, similarity, count = np.sum(by_tile, axis=0)
    if not pixels:
        raise SrviewerError("The truth has no finite pixels to score.")
    return float(squares / pixels), float(similarity / count) if count else math.nan


def ssim_map(result: Image, truth: Image, channel: str = "y") -> Plane:
    """The structural similarity around each pixel, rows × columns."""
    similarity = np.empty(truth.shape[:2], np.float32)

    def fill(tile: Region) -> None:
        pair = scored_planes(cut(result, tile.grown(_RADIUS)), cut(truth, tile.grown(_RADIUS)), channel)
        similarity[tile.slices] = _similarity(*pair).mean(axis=0)

    map_parallel(fill, split(truth.shape, _TILE_SIDE))
    return similarity


def scored_planes(result: Image, truth: Image, channel: str = "y") -> tuple[Plane, Plane]:
    """What the scores compare: channels × rows × columns, 0 to 255. The truth is NaN where it is not finite.

    Transparent parts are put on grey. If only one image is grey, it is compared with the other's brightness.
    """
    both_colour = colour_count(result) == colour_count(truth) == 3
    rounded = result.dtype == truth.dtype == np.uint8
    ours, true = (_planes(image, channel, both_colour, rounded) for image in (result, truth))
    if result.dtype.kind == "f":
        ours[~np.isfinite(ours)] = 0
    if truth.dtype.kind == "f":
        true[np.isinf(true)] = np.nan
    return ours, true


@np.errstate(invalid="ignore", over="ignore")
def _planes(image: Image, channel: str, both_colour: bool, rounded: bool) -> Plane:
    white = type_white(image.dtype)
    values = np.atleast_3d(image).astype(np.float64)
    if has_alpha(image):
        values = white / 2 + (values[..., :-1] - white / 2) * (values[..., -1:] / white)
    if values.shape[2] == 1 or (both_colour and channel == "rgb"):
        return np.multiply(np.moveaxis(values, 2, 0), WHITE / white, order="C").astype(np.float32)
    black, span = (16, 219) if both_colour else (0, WHITE)
    luma = values.reshape(-1, 3) @ (np.array(LUMA_WEIGHTS) * span / white) + black
    if rounded:
        luma = np.floor(luma + (0.5 + 1e-9))  # halves go up, as in MATLAB
    return luma.astype(np.float32).reshape(1, *image.shape[:2])


def _similarity(ours: Plane, true: Plane) -> Plane:
    """SSIM for all but the planes' margin.

    Written in their sum and difference, it needs four blurs, not five, and is exactly 1 for equal planes.
    """
    unknown = np.isnan(true)
    if unknown.any():
        true = np.where(unknown, ours, true)
    moments = np.empty((4, *ours.shape), np.float32)
    np.add(ours, true, out=moments[0])
    level = moments[0].mean()
    moments[0] -= level  # small numbers keep a variance accurate in single precision
    np.subtract(ours, true, out=moments[1])
    np.square(moments[:2], out=moments[2:])
    total, gap, total_square, gap_square = resample(moments, *map(_window, ours.shape[1:]))
    total_variance = total_square - total * total + 2 * _C2
    gap *= gap
    gap_variance = gap_square - gap
    total = np.square(total + level) + 2 * _C1
    return (total - gap) / (total + gap) * (total_variance - gap_variance) / (total_variance + gap_variance)


@lru_cache(maxsize=64)
def _window(length: int) -> Axis:
    offsets = np.arange(-_RADIUS, _RADIUS + 1)
    weights = np.exp(-0.5 * (offsets / _SIGMA) ** 2)
    indices = np.arange(_RADIUS, length - _RADIUS)[:, None] + offsets
    return axis_from_taps(indices, np.broadcast_to(weights / weights.sum(), indices.shape), length)


def _total(values: Array, known: Array) -> tuple[float, int]:
    counted = values if known.all() else values[known]
    return float(counted.sum(dtype=np.float64)), counted.size
