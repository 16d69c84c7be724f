"""What the formats that go through Pillow have in common."""

from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np
import PIL.Image

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.contents import FormatReader, Frame
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.files.metadata.exif import Exif
from srviewer.imaging.limits import lenient_pillow


class PillowReader(FormatReader):
    plugin: Callable[[BinaryIO], Any]

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        with lenient_pillow():
            self.image = image = self.plugin(stream)
        info, count = image.info, getattr(image, "n_frames", 1)
        self.frames = [Frame((image.height, image.width, len(image.getbands())))] * count
        self.blocks = Metadata(
            info.get("icc_profile"),
            exif=Exif.parse(info.get("exif")),
            xmp=info.get("xmp", b""),
            plays=info.get("loop", 0) if count > 1 else None,
        )

    def decode(self, index: int) -> Array:
        with lenient_pillow():
            self.image.seek(index)
            return np.array(self.image)


def as_pillow(pixels: Array) -> PIL.Image.Image:
    return PIL.Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
