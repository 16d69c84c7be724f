"""Where the camera goes when the source changes."""

from srviewer.comparison.camera import Camera
from srviewer.comparison.samples import SAMPLES, is_sample
from srviewer.comparison.source import Source

_SAMPLE_ZOOM = 3.0


def first_camera(source: Source) -> Camera | None:
    """A sample opens close up. The user's own image opens whole."""
    path = source.request.path
    sample = next((each for each in SAMPLES if path and each.name == path.stem and is_sample(path)), None)
    if sample is None:
        return None
    (x, y), growth = sample.detail, _growth(source)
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
