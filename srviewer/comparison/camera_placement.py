"""Where the camera goes when the source changes."""

from srviewer.comparison.camera import Camera
from srviewer.comparison.samples import is_sample
from srviewer.comparison.source import Source

_SAMPLE_ZOOM = 3.0
_SAMPLE_DETAILS = {
    "astronaut": (226, 120),
    "cat": (180, 120),
    "coffee": (335, 255),
    "camera": (262, 160),
    "text": (224, 86),
    "brick": (256, 256),
    "cell": (425, 375),
    "chart": (128, 128),
}
"""The x and y of a place with fine edges, where methods differ."""


def first_camera(source: Source) -> Camera | None:
    """A sample opens close up. The user's own image opens whole."""
    path = source.request.path
    if path is None or not is_sample(path) or path.stem not in _SAMPLE_DETAILS:
        return None
    (x, y), growth = _SAMPLE_DETAILS[path.stem], _growth(source)
    return Camera(x * growth, y * growth, _SAMPLE_ZOOM / growth)


def moved_camera(camera: Camera | None, old: Source, new: Source) -> Camera | None:
    """The same part of the same image, at the same size on the screen, after a change of mode or scale."""
    if camera is None or old.picture.pixels.shape[:2] != new.picture.pixels.shape[:2]:
        return None
    ratio = _growth(new) / _growth(old)
    return Camera(camera.x * ratio, camera.y * ratio, camera.zoom / ratio)


def _growth(source: Source) -> int:
    """Output pixels for each pixel of the file."""
    return 1 if source.request.degradation else source.scale
