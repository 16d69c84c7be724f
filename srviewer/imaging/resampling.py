"""Separable resampling of planes, with mirrored borders. One pair of loops serves every kernel and ratio."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.kernels import BICUBIC, Kernel
from srviewer.imaging.tiling import Region, mirrored
from srviewer.runtime.compiler import compiled
from srviewer.runtime.simd import LANES, fma, load, peek, splat, store


class Band(NamedTuple):
    """A banded matrix that maps one axis to another, cut into groups of consecutive outputs."""

    starts: Array
    """The first source pixel of each group."""
    weights: Array
    """Groups × source pixels × outputs in a group."""
    length: int


class Axis(NamedTuple):
    """One linear map in two layouts: rows are made one at a time, and columns eight at a time."""

    down: Band
    across: Band


def axis_from_taps(indices: Array, weights: Array, source_length: int) -> Axis:
    """The map whose output ``i`` is ``sum(weights[i] * source[indices[i]])``, with the source mirrored."""
    sizes = np.abs(weights)
    kept = sizes > 1e-12
    kept[np.arange(len(kept)), sizes.argmax(axis=1)] = True  # even an output that is always zero needs a tap
    outputs, taps = np.nonzero(kept)
    sources = mirrored(indices[outputs, taps], source_length)

    def band(size: int) -> Band:
        groups, lanes = np.divmod(outputs, size)
        starts = np.minimum.reduceat(sources, np.flatnonzero(np.diff(groups, prepend=-1)))
        span = int((sources - starts[groups]).max()) + 1
        starts = np.minimum(starts, source_length - span)
        places = (groups * span + sources - starts[groups]) * size + lanes
        table = np.bincount(places, weights[outputs, taps], minlength=len(starts) * span * size)
        return Band(starts.astype(np.intp), table.astype(np.float32).reshape(-1, span, size), len(indices))

    return Axis(band(1), band(LANES))


@lru_cache(maxsize=512)
def axis(filter_kernel: Kernel, source_length: int, step: float, first: float, count: int) -> Axis:
    """The map to ``count`` outputs, from number ``first`` on, each ``step`` source pixels wide."""
    return axis_from_taps(*filter_kernel.taps(step, first, count), source_length)


def resample(planes: Plane, rows: Axis, columns: Axis) -> Plane:
    """Apply a map to each of the last two axes."""
    stack = np.require(planes, np.float32, ["C", "W"]).reshape(-1, *planes.shape[-2:])
    down, across = rows.down, columns.across
    result = np.empty((len(stack), down.length, across.length), np.float32)
    _resample(stack, across.starts, across.weights, down.starts, down.weights, result)
    return result.reshape(*planes.shape[:-2], down.length, across.length)


def resize(
    planes: Plane, shape: tuple[int, int], filter_kernel: Kernel = BICUBIC, region: Region | None = None
) -> Plane:
    """Resize the last two axes to ``shape``, as MATLAB's ``imresize`` does; or make only a region of that."""
    region = region or Region.whole(shape)
    height, width = planes.shape[-2:]
    return resample(
        planes,
        axis(filter_kernel, height, height / shape[0], region.top, region.shape[0]),
        axis(filter_kernel, width, width / shape[1], region.left, region.shape[1]),
    )


def enlarge(
    planes: Plane, scale: int, filter_kernel: Kernel = BICUBIC, region: Region | None = None
) -> Plane:
    return resize(planes, (planes.shape[-2] * scale, planes.shape[-1] * scale), filter_kernel, region)


def shrink(planes: Plane, scale: int, filter_kernel: Kernel = BICUBIC) -> Plane:
    """Shrink by a whole factor. A side that is no multiple of it is mirrored up to the next one."""
    rows, columns = (axis(filter_kernel, side, scale, 0, -(-side // scale)) for side in planes.shape[-2:])
    return resample(planes, rows, columns)


@compiled
def _resample(
    stack: Plane, across_starts: Array, across: Array, down_starts: Array, down: Array, result: Plane
) -> None:
    """``result = down @ stack @ across.T``, for the banded matrices that the starts and weights stand for."""
    # Spare rows, because the second pass reads four groups at a time, past the end of the last row.
    between = np.empty((stack.shape[1] + 3, len(across_starts) * LANES), np.float32)
    for plane in range(len(stack)):
        _resample_across(stack[plane], across_starts, across, between)
        _resample_down(between, down_starts, down, result[plane])


@compiled
def _resample_across(source: Plane, starts: Array, weights: Array, target: Plane) -> None:
    """``target[:, 8 * g : 8 * g + 8] = source[:, starts[g] : starts[g] + span] @ weights[g]``"""
    height, width = source.shape
    span, pitch = weights.shape[1], target.shape[1]
    for y0 in range(0, height, 4):  # four rows at once share the weights, and hide each other's latency
        y1, y2, y3 = min(y0 + 1, height - 1), min(y0 + 2, height - 1), min(y0 + 3, height - 1)
        for group in range(len(starts)):
            sum0 = sum1 = sum2 = sum3 = splat(0)
            for tap in range(span):
                weight = load(weights, (group * span + tap) * LANES)
                x = starts[group] + tap
                sum0 = fma(weight, splat(peek(source, y0 * width + x)), sum0)
                sum1 = fma(weight, splat(peek(source, y1 * width + x)), sum1)
                sum2 = fma(weight, splat(peek(source, y2 * width + x)), sum2)
                sum3 = fma(weight, splat(peek(source, y3 * width + x)), sum3)
            store(target, y0 * pitch + group * LANES, sum0)
            store(target, y1 * pitch + group * LANES, sum1)
            store(target, y2 * pitch + group * LANES, sum2)
            store(target, y3 * pitch + group * LANES, sum3)


@compiled
def _resample_down(source: Plane, starts: Array, weights: Array, target: Plane) -> None:
    """``target[y] = weights[y, :, 0] @ source[starts[y] : starts[y] + span]``"""
    height, width = target.shape
    span, pitch = weights.shape[1], source.shape[1]
    run = 4 * LANES
    tail = np.empty(run, np.float32)
    for y in range(height):
        for x in range(0, width, run):
            sum0 = sum1 = sum2 = sum3 = splat(0)
            for tap in range(span):
                weight = splat(peek(weights, y * span + tap))
                at = (starts[y] + tap) * pitch + x
                sum0 = fma(weight, load(source, at), sum0)
                sum1 = fma(weight, load(source, at + LANES), sum1)
                sum2 = fma(weight, load(source, at + 2 * LANES), sum2)
                sum3 = fma(weight, load(source, at + 3 * LANES), sum3)
            # A run may spill into rows that are still to come, but not past the end of the plane.
            at = y * width + x
            if at + run <= target.size:
                store(target, at, sum0)
                store(target, at + LANES, sum1)
                store(target, at + 2 * LANES, sum2)
                store(target, at + 3 * LANES, sum3)
            else:
                store(tail, 0, sum0)
                store(tail, LANES, sum1)
                store(tail, 2 * LANES, sum2)
                store(tail, 3 * LANES, sum3)
                for lane in range(min(run, width - x)):
                    target[y, x + lane] = tail[lane]
