"""Squared error, SSIM and MS-SSIM between two images, tile by tile."""

import math
from functools import lru_cache

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, Image, Plane, colour_count, has_alpha, type_white
from srviewer.imaging.planes import LUMA_WEIGHTS
from srviewer.imaging.resampling import Axis, axis_from_taps, resample
from srviewer.imaging.tiling import Region, cut, split
from srviewer.runtime.compiler import compiled
from srviewer.runtime.parallel import Progress, map_parallel, nth_share
from srviewer.runtime.simd import peek, poke

WHITE = 255.0
"""Every type is scored on this scale, so that MSE means the same for all."""
Whites = tuple[float, float]
"""The values that stand for white in the result and in the truth."""
_RADIUS, _SIGMA = 5, 1.5
_C1, _C2 = (0.01 * WHITE) ** 2, (0.03 * WHITE) ** 2
_TILE_SIDE = 256
_SCALE_WEIGHTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)


def mean_error_and_ssim(
    result: Image, truth: Image, channel: str, whites: Whites, with_ssim: bool, progress: Progress
) -> tuple[float, float]:
    """SSIM takes most of the time, and is NaN unless it is asked for."""
    margin = _RADIUS if with_ssim else 0
    # SSIM is averaged over the windows that lie wholly inside, unless the image is too small to hold one.
    windows = Region.whole(truth.shape).grown(-_RADIUS if min(truth.shape[:2]) > 2 * _RADIUS else 0)

    def totals(tile: Region) -> tuple[float, int, float, int]:
        around = tile.grown(margin)
        ours, true = scored_planes(cut(result, around), cut(truth, around), channel, whites)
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


def multiscale_ssim(ours: Plane, true: Plane, progress: Progress) -> float:
    """Wang, Simoncelli and Bovik, 2003, equation 7. Odd sides are halved as pytorch-msssim halves them."""
    count = len(_SCALE_WEIGHTS)
    if min(ours.shape[1:]) <= (least := 2 * _RADIUS * 2 ** (count - 1)):
        raise SrviewerError(f"MS-SSIM needs over {least} pixels a side, not {ours.shape[2]}×{ours.shape[1]}.")
    product = np.ones(len(ours))
    for number, weight in enumerate(_SCALE_WEIGHTS):
        means = _channel_means(ours, true, number == count - 1, nth_share(progress, number, count))
        product *= means.clip(0) ** weight
        ours, true = _halved(ours), _halved(true)
    return float(product.mean())


def _channel_means(ours: Plane, true: Plane, with_luminance: bool, progress: Progress) -> Array:
    windows = Region.whole(ours.shape[1:]).grown(-_RADIUS).shape

    def totals(tile: Region) -> Array:
        around = (slice(None), *tile.moved(_RADIUS, _RADIUS).grown(_RADIUS).slices)
        return _similarity(ours[around], true[around], with_luminance).sum((1, 2), dtype=np.float64)

    return np.sum(map_parallel(totals, split(windows, _TILE_SIDE), progress), axis=0) / math.prod(windows)


def _halved(planes: Plane) -> Array:
    even = np.pad(planes, [(0, 0), *((side % 2, 0) for side in planes.shape[1:])])
    return (even[:, ::2, ::2] + even[:, ::2, 1::2] + even[:, 1::2, ::2] + even[:, 1::2, 1::2]) / 4


def ssim_map(result: Image, truth: Image, channel: str = "y", whites: Whites | None = None) -> Plane:
    """The structural similarity around each pixel, rows × columns."""
    similarity = np.empty(truth.shape[:2], np.float32)

    def fill(tile: Region) -> None:
        around = tile.grown(_RADIUS)
        pair = scored_planes(cut(result, around), cut(truth, around), channel, whites)
        similarity[tile.slices] = _similarity(*pair).mean(axis=0)

    map_parallel(fill, split(truth.shape, _TILE_SIDE))
    return similarity


def scored_planes(
    result: Image, truth: Image, channel: str = "y", whites: Whites | None = None
) -> tuple[Plane, Plane]:
    """What the scores compare: channels × rows × columns, 0 to 255. The truth is NaN where it is not finite.

    Transparent parts are put on grey. If only one image is grey, it is compared with the other's brightness.
    """
    our_white, true_white = whites or (type_white(result.dtype), type_white(truth.dtype))
    both_colour = colour_count(result) == colour_count(truth) == 3
    rounded = result.dtype == truth.dtype == np.uint8 and channel == "y"
    ours = _planes(result, our_white, channel, both_colour, rounded)
    true = _planes(truth, true_white, channel, both_colour, rounded)
    if result.dtype.kind == "f":
        ours[~np.isfinite(ours)] = 0
    if truth.dtype.kind == "f":
        true[np.isinf(true)] = np.nan
    return ours, true


@np.errstate(invalid="ignore", over="ignore")
def _planes(image: Image, white: float, channel: str, both_colour: bool, rounded: bool) -> Plane:
    # BasicSR reads a grey file as three equal colours, and so gives it the studio range too.
    black, span = (16.0, 219.0) if channel == "basicsr" or (both_colour and channel == "y") else (0.0, WHITE)
    values = np.atleast_3d(image)
    if has_alpha(image):
        values = values.astype(np.float64)
        values = white / 2 + (values[..., :-1] - white / 2) * (values[..., -1:] / type_white(image.dtype))
    if values.shape[2] == 1 or (both_colour and channel == "rgb"):
        planes = np.multiply(np.moveaxis(values, 2, 0), span / white, order="C", dtype=np.float64)
        return (planes + black).astype(np.float32)
    luma = np.empty((1, *image.shape[:2]), np.float32)
    colours = np.require(values, np.uint8 if values.dtype == np.uint8 else np.float64, ["C", "W"])
    _weigh(colours.reshape(-1), np.array(LUMA_WEIGHTS) * span / white, black, rounded, luma.reshape(-1))
    return luma


@compiled
def _weigh(colours: Array, weights: Array, black: float, rounded: bool, luma: Array) -> None:
    """``luma = colours.reshape(-1, 3) @ weights + black``. Rounding sends halves up, as MATLAB does."""
    red, green, blue = weights[0], weights[1], weights[2]
    for at in range(luma.size):
        value = red * peek(colours, 3 * at) + green * peek(colours, 3 * at + 1)
        value += blue * peek(colours, 3 * at + 2) + black
        poke(luma, at, np.float32(np.floor(value + (0.5 + 1e-9)) if rounded else value))


def _similarity(ours: Plane, true: Plane, with_luminance: bool = True) -> Plane:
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
    structure = (total_variance - gap_variance) / (total_variance + gap_variance)
    if not with_luminance:
        return structure
    total = np.square(total + level) + 2 * _C1
    return (total - gap) / (total + gap) * structure


@lru_cache(maxsize=64)
def _window(length: int) -> Axis:
    offsets = np.arange(-_RADIUS, _RADIUS + 1)
    weights = np.exp(-0.5 * (offsets / _SIGMA) ** 2)
    indices = np.arange(_RADIUS, length - _RADIUS)[:, None] + offsets
    return axis_from_taps(indices, np.broadcast_to(weights / weights.sum(), indices.shape), length)


def _total(values: Array, known: Array) -> tuple[float, int]:
    counted = values if known.all() else values[known]
    return float(counted.sum(dtype=np.float64)), counted.size
