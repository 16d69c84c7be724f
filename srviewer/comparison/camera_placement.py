"""Where the camera goes when the source changes."""

import math

import numpy as np

from srviewer.comparison.camera import Camera, Size
from srviewer.comparison.samples import SAMPLES, is_sample
from srviewer.comparison.source import Source
from srviewer.imaging.arrays import Array

_SAMPLE_ZOOM = 3.0
_PROBES, _PROBE_SIDE = 20, 16
_TOO_SMALL_TO_SEE = 4
"""A sprite that fits so many times across the pane is magnified."""


def first_camera(source: Source, compares: bool) -> Camera | None:
    """Before and after open at 100% on detail. Compared, a sample opens close up, and other images whole."""
    path, growth = source.request.path, _growth(source)
    sample = next((each for each in SAMPLES if path and each.name == path.stem and is_sample(path)), None)
    if sample is None and compares:
        return None
    x, y = sample.detail if sample else detailed_place(source.input_result.pyramid.layers[0])
    return Camera(x * growth, y * growth, _SAMPLE_ZOOM / growth if compares else 1)


def moved_camera(camera: Camera | None, old: Source, new: Source, compares: bool) -> Camera | None:
    """The same part of the same image at another size: as large as it was if compared, or else as zoomed."""
    if camera is None or old.picture.pixels.shape[:2] != new.picture.pixels.shape[:2]:
        return None
    ratio = _growth(new) / _growth(old)
    return Camera(camera.x * ratio, camera.y * ratio, camera.zoom / ratio if compares else camera.zoom)


def settled_camera(camera: Camera, source: Source, viewport: Size) -> Camera:
    """For before and after: the picture fills as much of the pane as it can."""
    shape = source.shape
    room = min(viewport[0] / shape[1], viewport[1] / shape[0]) if source.suited else 1
    zoom = 2 ** math.floor(math.log2(room)) if camera.zoom == 1 and room >= _TOO_SMALL_TO_SEE else camera.zoom
    return Camera(camera.x, camera.y, zoom).filling(shape, viewport)


def detailed_place(shown: Array) -> tuple[float, float]:
    """The x and y of sharp detail, near the middle if there is a choice, from a few pixels at any size."""
    rows, columns = (
        (np.linspace(0, side, _PROBES + 2)[1:-1, None] + np.arange(_PROBE_SIDE) - _PROBE_SIDE // 2)
        .astype(np.intp)
        .clip(0, side - 1)
        for side in shown.shape[:2]
    )
    probes = shown[rows[:, None, :, None], columns[None, :, None, :]].astype(np.float32)
    if shown.shape[2] == 4:
        probes[..., :3] *= probes[..., 3:] / 255
    # Summed over colours and pairs of pixels, and then squared, an edge counts for far more than noise.
    sums = probes.reshape(_PROBES, _PROBES, _PROBE_SIDE // 2, 2, _PROBE_SIDE // 2, -1).mean(axis=(3, 5))
    detail = np.sqrt(sum(np.square(np.diff(sums, axis=axis)).mean(axis=(2, 3)) for axis in (2, 3)))
    places = np.linspace(-1, 1, _PROBES)
    blur = np.exp(-np.square((places[:, None] - places) / 0.15))
    central = np.exp(-1.2 * np.square(places))
    merit = blur @ (detail + 0.01) @ blur * np.outer(central, central)
    row, column = np.unravel_index(merit.argmax(), merit.shape)
    return float(columns[column].mean()), float(rows[row].mean())


def _growth(source: Source) -> float:
    """Output pixels for each pixel of the file."""
    return 1 if source.request.degradation else source.factor
