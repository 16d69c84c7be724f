"""Making any image safe to filter: finding its range, and replacing values that must not spread."""

import math

import numpy as np

from srviewer.imaging.arrays import Array, Image, Levels, colour_count, has_alpha
from srviewer.imaging.limits import strips
from srviewer.imaging.tiling import Region, cut, split
from srviewer.runtime.parallel import map_parallel

_NARROW = 1 / 8
"""Data that spans less of its range than this is stretched."""
_LARGEST = 1e30
"""Values beyond this mark missing data, and would overflow in any filter."""
_FEWER_BITS = 2**14
_REACH = 48
"""Further than any method looks."""


def data_levels(image: Image) -> Levels:
    """The range that the image's values really use. For 8-bit and ordinary images it is the type's own."""
    whole = Levels.of_type(image)
    if image.dtype == np.uint8:
        return whole
    low, high = _extremes(image)
    if image.dtype == np.uint16 and high == whole.white and np.percentile(_sample(image), 99) < _FEWER_BITS:
        unsaturated = _extremes(image, below=high)  # a few stuck pixels must not hide all the others
        low, high = unsaturated if 0 < unsaturated[1] < _FEWER_BITS else (low, high)
    if low >= high:  # nothing to see, but the value should still be near the planes' range
        return Levels(min(low, 0), max(high, whole.white)) if math.isfinite(low) else whole
    if image.dtype.kind == "u":
        if high < _FEWER_BITS and high - low >= _NARROW * high:  # a sensor with fewer bits
            return Levels(0.0, float(2 ** int(high).bit_length() - 1))
        return Levels(low, high) if high - low < _NARROW / 2 * whole.white else whole
    if high - low >= _NARROW and ((low >= -0.5 and high <= 1.5) or _has_only_highlights_outside(image)):
        return whole
    return Levels(0.0 if low > 0 and high - low >= high / 2 else low, high)


def _extremes(image: Image, below: float | None = None) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    pixels = np.atleast_3d(image)
    for strip in strips(pixels.shape):
        values = pixels[strip][..., : colour_count(image)]
        if has_alpha(image):
            values = values[pixels[strip][..., -1] > 0]
        if image.dtype.kind == "f" and not _all_usable(values):
            values = values[_usable(values)]
        if below is not None:
            values = values[values < below]
        if values.size:
            low, high = min(low, float(values.min())), max(high, float(values.max()))
    return low, high


def _has_only_highlights_outside(image: Image) -> bool:
    """Whether this is a picture with white at 1 and a few values beyond, such as the sun."""
    sample = _sample(image)
    if not sample.size:
        return False
    low, high = np.percentile(sample, [2, 98])
    return bool(low >= -0.5 and high <= 1.5 and high - low >= _NARROW and np.abs(sample).max() < 1e4)


def _sample(image: Image) -> Array:
    step = math.isqrt(image.shape[0] * image.shape[1] // 2**16) + 1
    values = np.atleast_3d(image)[::step, ::step, : colour_count(image)]
    return values[_usable(values)].astype(np.float64)


def _usable(values: Array) -> Array:
    return np.abs(values) < np.float64(_LARGEST)


def _all_usable(values: Array) -> bool:
    return not values.size or (float(values.min()) > -_LARGEST and float(values.max()) < _LARGEST)


def fill_unusable(image: Image, wrap: bool = False) -> Image:
    """The image with hidden colours and non-finite values replaced; the same array if it has none.

    Each takes the value of the nearest usable pixel, so that a filter finds no false edge there.
    """
    pixels = np.atleast_3d(image)
    has_hidden = has_alpha(image) and not pixels[..., -1].min() > 0
    if not has_hidden and (image.dtype.kind != "f" or _all_usable(image)):
        return image
    from scipy.ndimage import distance_transform_edt

    colours = colour_count(image)
    result = pixels.copy()
    remote_value = data_levels(image).black

    def fill(tile: Region) -> None:
        around = tile.grown(_REACH)
        around = around if wrap else around.overlap(Region.whole(image.shape)) or tile
        core = tile.moved(-around.top, -around.left).slices
        source, target = cut(pixels, around, wrap), result[tile.slices]
        unusable = ~(source[..., -1] > 0) if has_hidden else np.zeros(around.shape, bool)
        if image.dtype.kind == "f":
            unusable |= ~_usable(source[..., :colours]).all(axis=2)
            target[..., colours:] = np.nan_to_num(target[..., colours:]).clip(0, 1)
        holes = unusable[core]
        if unusable.all():
            target[..., :colours] = remote_value
        elif holes.any():
            rows, columns = distance_transform_edt(unusable, return_distances=False, return_indices=True)
            target[holes, :colours] = source[rows[core][holes], columns[core][holes], :colours]

    map_parallel(fill, split(image.shape, 512))
    return result.reshape(image.shape)
