"""Where the camera goes when the source changes."""

import numpy as np

from srviewer.comparison.camera import Camera
from srviewer.comparison.samples import is_sample
from srviewer.comparison.source import Source

_SAMPLE_ZOOM = 3.0
_BLOCK = 16
_BLOCKS_IN_VIEW = 7


def first_camera(source: Source) -> Camera | None:
    """A sample opens on its finest detail, where methods differ. The user's own image opens whole."""
    path, truth = source.request.path, source.truth_result
    if path is None or truth is None or not is_sample(path):
        return None
    grey = truth.pyramid.layers[0].mean(axis=2, dtype=np.float32)
    rows, columns = (grey.shape[0] - 1) // _BLOCK, (grey.shape[1] - 1) // _BLOCK
    if min(rows, columns) < _BLOCKS_IN_VIEW:
        return None
    edges = np.abs(grey[1:, :-1] - grey[:-1, :-1]) + np.abs(grey[:-1, 1:] - grey[:-1, :-1])
    blocks = (
        edges[: rows * _BLOCK, : columns * _BLOCK].reshape(rows, _BLOCK, columns, _BLOCK).sum(axis=(1, 3))
    )
    views = np.lib.stride_tricks.sliding_window_view(blocks, (_BLOCKS_IN_VIEW,) * 2).sum(axis=(2, 3))
    # The subject is usually near the middle, and a view at the edge would be half empty.
    views *= np.outer(*(np.hanning(side + 2)[1:-1] for side in views.shape))
    row, column = np.unravel_index(views.argmax(), views.shape)
    x, y = ((float(index) + _BLOCKS_IN_VIEW / 2) * _BLOCK for index in (column, row))
    return Camera(x, y, _SAMPLE_ZOOM)


def moved_camera(camera: Camera | None, old: Source, new: Source) -> Camera | None:
    """The same part of the same image, at the same size on the screen, after a change of mode or scale."""
    if camera is None or old.picture.pixels.shape[:2] != new.picture.pixels.shape[:2]:
        return None
    ratio = _growth(new) / _growth(old)
    return Camera(camera.x * ratio, camera.y * ratio, camera.zoom / ratio)


def _growth(source: Source) -> int:
    """Output pixels for each pixel of the file."""
    return 1 if source.request.degradation else source.scale
