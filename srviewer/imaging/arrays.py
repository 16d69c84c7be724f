"""What counts as an image."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from srviewer.errors import SrviewerError

Array = NDArray[Any]
Image = NDArray[Any]
"""Rows × columns, with an optional last axis: grey, grey + alpha, RGB or RGBA. Alpha is straight."""
Plane = NDArray[np.float32]
"""Working pixels: contiguous, black at 0 and white at 1. A stack of planes has the channel first."""


class Levels(NamedTuple):
    """The pixel values that stand for 0 and 1 in the planes, and for black and white on the screen."""

    black: float
    white: float

    @classmethod
    def of_type(cls, image: Image) -> "Levels":
        return cls(0.0, type_white(image.dtype))


def as_image(image: Any, name: str = "image") -> Image:
    """Return ``image`` as an array in native byte order, or say why it is no image."""
    if getattr(image, "mode", None) in ("P", "PA", "CMYK", "LAB", "HSV", "YCbCr"):  # a Pillow image
        raise SrviewerError(
            f'The {name} is in mode {image.mode}. Call .convert("RGBA") or .convert("RGB") first.'
        )
    array = np.asarray(image)
    if array.dtype.kind != "f" and not (array.dtype.kind == "u" and array.itemsize <= 2):
        raise SrviewerError(
            f"The {name} holds {array.dtype} values. Convert it to uint8, uint16 or floats with white at 1."
        )
    if array.ndim not in (2, 3) or array.size == 0 or channel_count(array) > 4:
        raise SrviewerError(
            f"The {name} has shape {array.shape}. Pass rows × columns, with up to four channels last."
        )
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def channel_count(image: Image) -> int:
    return 1 if image.ndim == 2 else int(image.shape[2])


def has_alpha(image: Image) -> bool:
    return channel_count(image) in (2, 4)


def colour_count(image: Image) -> int:
    """1 for grey and 3 for RGB, with or without alpha."""
    return channel_count(image) - has_alpha(image)


def type_white(dtype: np.dtype[Any]) -> float:
    """The value of white, and of full opacity, in this type."""
    return 1.0 if dtype.kind == "f" else float(np.iinfo(dtype).max)
