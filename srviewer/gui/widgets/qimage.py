"""Between arrays and the images that Qt's clipboard holds."""

import numpy as np
from PySide6.QtGui import QImage

from srviewer.imaging.arrays import Array, type_white
from srviewer.imaging.files import Metadata, Picture

_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}


def image_from(shown: Array) -> QImage:
    """A copy of 8-bit rows × columns × channels, such as a pyramid's layer."""
    shown = np.ascontiguousarray(shown)
    height, width, channels = shown.shape
    return QImage(shown.data, width, height, width * channels, _FORMATS[channels]).copy()


def picture_from(image: QImage) -> Picture:
    deep = image.depth() > 32 or image.format() == QImage.Format.Format_Grayscale16
    profile = bytes(image.colorSpace().iccProfile().data()) or None
    rgba = image.convertToFormat(QImage.Format.Format_RGBA64 if deep else QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(rgba.constBits(), np.uint16 if deep else np.uint8)
    pixels = pixels.reshape(rgba.height(), rgba.width(), 4)
    # The clipboard adds alpha and colour to images that had none.
    if pixels[..., 3].min() == type_white(pixels.dtype):
        pixels = pixels[..., 0] if profile is None and image.isGrayscale() else pixels[..., :3]
    return Picture(pixels.copy(), Metadata(icc_profile=profile), [])
