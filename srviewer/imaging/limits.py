"""How large an image may be, and keeping the working memory for a large one small."""

import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from srviewer.errors import SrviewerError

MAX_INPUT_PIXELS = 250_000_000
MAX_OUTPUT_PIXELS = 4_000_000_000
_SMALL_BYTES = 2**26
"""Not worth asking the system about."""
_STRIP_PIXELS = 2**19
_PILLOW_LOCK = threading.Lock()


def available_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().available)


def require_readable(name: str, shape: tuple[int, ...], sample_bytes: int) -> None:
    """Refuse an input that is too large. Turning or mending it takes a second copy."""
    if excess := _excess(shape, 2 * sample_bytes, MAX_INPUT_PIXELS):
        raise SrviewerError(f"Cannot open {name}: it is {excess} Crop it or cut it into parts.")


def require_room(shape: tuple[int, ...], sample_bytes: int) -> None:
    """Refuse a result that is too large, leaving as much again for the steps towards it."""
    if excess := _excess(shape, 2 * sample_bytes, MAX_OUTPUT_PIXELS):
        raise SrviewerError(f"The result would be {excess} Choose a smaller size.")


@contextmanager
def lenient_pillow() -> Iterator[None]:
    """For every file that Pillow opens: its own size limit is below ours, and it warns of harmless tags.

    Both settings belong to the whole process, so threads take turns, and a caller gets its own back.
    """
    import PIL.Image

    with _PILLOW_LOCK, warnings.catch_warnings(action="ignore"):
        limit, PIL.Image.MAX_IMAGE_PIXELS = PIL.Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            PIL.Image.MAX_IMAGE_PIXELS = limit


def _excess(shape: tuple[int, ...], sample_bytes: int, most_pixels: int) -> str:
    height, width = shape[:2]
    pixel_bytes = math.prod(shape[2:]) * sample_bytes
    if height * width * pixel_bytes < _SMALL_BYTES:
        return ""
    fitting = min(most_pixels, available_memory() // pixel_bytes)
    if height * width <= fitting:
        return ""
    limit = "the limit is" if fitting == most_pixels else "the free memory holds"
    ratio = math.sqrt(fitting / (height * width))
    return (
        f"{width}×{height} ({height * width / 1e6:,.0f} megapixels), and {limit} {fitting / 1e6:,.0f} "
        f"megapixels: about {int(width * ratio)}×{int(height * ratio)} would fit."
    )


def strips(shape: tuple[int, ...]) -> list[slice]:
    """Bands of whole rows, each small enough to copy freely. They start on a TIFF's own strips."""
    rows = max(_STRIP_PIXELS // shape[1] // 32, 1) * 32
    return [slice(top, min(top + rows, shape[0])) for top in range(0, shape[0], rows)]
