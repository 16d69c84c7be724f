"""A map's holes, where a value such as −9999 stands for no data. They must neither spread nor close."""

import numpy as np

from srviewer.imaging.arrays import Array, Image, colour_count
from srviewer.imaging.files import Picture
from srviewer.imaging.preparation import fill_unusable


def without_holes(picture: Picture) -> Image:
    """Each takes the value of the nearest pixel that has data."""
    if (holes := _holes(picture)) is None:
        return picture.pixels
    pixels = np.atleast_3d(picture.pixels).copy()
    colours = pixels[..., : colour_count(pixels)].astype(np.promote_types(pixels.dtype, np.float32))
    colours[holes] = np.nan
    pixels[..., : colours.shape[2]] = fill_unusable(colours)
    return pixels.reshape(picture.pixels.shape)


def restore_holes(result: Image, source: Picture) -> None:
    """In place. A pixel that only overshot to the mark is moved off it."""
    if (holes := _holes(source)) is None:
        return
    mark, colours = source.metadata.measurements.no_data, np.atleast_3d(result)[..., : colour_count(result)]
    if result.dtype.kind == "u" and mark is not None:
        colours[(colours == mark).all(axis=2)] = mark - 1 if mark else 1
    rows, columns = (
        ((np.arange(new) + 0.5) * old / new).astype(int)
        for old, new in zip(holes.shape, result.shape, strict=False)
    )
    colours[holes[rows][:, columns]] = mark


def _holes(picture: Picture) -> Array | None:
    if (mark := picture.metadata.measurements.no_data) is None:
        return None
    colours = np.atleast_3d(picture.pixels)[..., : colour_count(picture.pixels)]
    with np.errstate(over="ignore"):
        holes = (np.isnan(colours) if np.isnan(mark) else colours == mark).all(axis=2)
    return holes if holes.any() else None
