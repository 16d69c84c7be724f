"""Finding the places where results disagree most, and where one beats another."""

from collections.abc import Sequence

import numpy as np

from srviewer.comparison.analysis.pixels import brightness
from srviewer.comparison.source import Source
from srviewer.imaging.arrays import Array, Image, type_white
from srviewer.imaging.metrics import Protocol
from srviewer.imaging.metrics.peak import whites
from srviewer.imaging.metrics.similarity import scored_planes
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress, no_progress

REGION_SIDE = 48
_MAX_SAMPLES = 2**21
_STRIDES = (1, 5, 7, 11, 13, 17, 19, 23)
"""None shares a factor with a scale, so the samples fall on every position within an input pixel."""


def rivals(results: list[Image], source: Source) -> list[Image]:
    """What to set against each other: the results, or a lone result and the truth."""
    return results if len(results) > 1 or source.truth is None else [*results, source.truth]


def differing_regions(
    images: Sequence[Image], count: int = 8, progress: Progress = no_progress
) -> list[Region]:
    """Squares that do not overlap, in falling order of the variance of luma between the images."""
    if len(images) < 2:
        return []
    stride = _stride(images[0].shape)
    samples = (brightness(image[::stride, ::stride]) / type_white(image.dtype) for image in images)
    first = next(samples)
    total, squares = np.zeros((2, *first.shape))
    for done, sample in enumerate(samples, 1):
        total += sample - first
        squares += np.square(sample - first, dtype=np.float64)
        progress(done / len(images))
    variance = squares / len(images) - np.square(total / len(images))
    return _highest_squares(variance, images[0].shape, count)


def winning_regions(ours: Image, rival: Image, truth: Image, protocol: Protocol, count: int) -> list[Region]:
    """Squares that do not overlap, in falling order of how much less squared error ``ours`` has in them.

    A ratio, as in decibels, would choose flat places where neither has an error to see.
    """
    inside = Region.whole(truth.shape).grown(-protocol.border)
    stride = _stride(inside.shape)

    def errors(result: Image) -> Array:
        sample, true = (image[inside.slices][::stride, ::stride] for image in (result, truth))
        planes = scored_planes(sample, true, protocol.channel, whites(result, truth, protocol.peak))
        return np.nan_to_num(np.square(np.subtract(*planes), dtype=np.float64).mean(axis=0))

    squares = _highest_squares(errors(rival) - errors(ours), inside.shape, count, least=1e-9)
    return [square.moved(inside.top, inside.left) for square in squares]


def _stride(shape: tuple[int, ...]) -> int:
    return next((step for step in _STRIDES if shape[0] * shape[1] <= _MAX_SAMPLES * step**2), _STRIDES[-1])


def _highest_squares(
    samples: Array, shape: tuple[int, ...], count: int, least: float = 1e-15
) -> list[Region]:
    from scipy.ndimage import uniform_filter

    (height, width), stride = shape[:2], _stride(shape)
    side = min(REGION_SIDE, height, width)
    # Indexed by each square's top left sample.
    span = -(-side // stride)
    rows, columns = (height - side) // stride + 1, (width - side) // stride + 1
    means = uniform_filter(samples, span)[span // 2 :, span // 2 :][:rows, :columns]
    regions: list[Region] = []
    while len(regions) < count and means.max() > least:
        row, column = (int(index) for index in np.unravel_index(means.argmax(), means.shape))
        regions.append(Region(0, 0, side, side).moved(row * stride, column * stride))
        means[max(row - span + 1, 0) : row + span, max(column - span + 1, 0) : column + span] = 0
    return regions


def look_alike(first: Image, second: Image) -> bool:
    """Whether two images, of any sizes, are versions of one picture."""

    def thumbnail(image: Image) -> Array:
        rows, columns = (((np.arange(256) + 0.5) * side / 256).astype(np.intp) for side in image.shape[:2])
        sample = brightness(image[np.ix_(rows, columns)])
        blocks = sample.reshape(16, 16, 16, 16).mean(axis=(1, 3), dtype=float)
        return (blocks - blocks.mean()).ravel()

    ours, theirs = thumbnail(first), thumbnail(second)
    return bool(ours @ theirs > 0.95 * np.linalg.norm(ours) * np.linalg.norm(theirs))
