"""BMP, through Pillow.

Masks that pack a colour into a word are applied here: Pillow refuses most, and imagecodecs garbles some.
"""

import io
import struct
from typing import BinaryIO

import numpy as np
from PIL.BmpImagePlugin import BmpImageFile

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.codecs.pillow import as_pillow
from srviewer.imaging.files.contents import FormatReader, Frame, Output, full_range
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.files.metadata.exif import INCH, NO_UNIT
from srviewer.imaging.limits import lenient_pillow

_MASKS, _MASKS_WITH_ALPHA = 3, 6
_HEADER = struct.Struct("<10xIIiixxHI4xii8x4I4s52xII")


class Reader(FormatReader):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        fields = _HEADER.unpack(stream.read(_HEADER.size).ljust(_HEADER.size, b"\0"))
        self._start, length, width, self._height, self._bits, compression, across, down = fields[:8]
        self._masks = []
        if length >= 40:
            embedded = length >= 124 and fields[12] == b"DEBM"
            blocks = Metadata(self.bytes_at(14 + fields[13], fields[14]) if embedded else None)
            self.blocks = blocks.with_resolution(round(across * 0.0254, 1), round(down * 0.0254, 1), INCH)
        if length >= 40 and compression in (_MASKS, _MASKS_WITH_ALPHA) and self._bits in (16, 32):
            alpha = fields[11] * (length >= 56 or compression == _MASKS_WITH_ALPHA)
            self._masks = list(fields[8 : 12 if alpha else 11])
            self._width = max(width, 0)
            if alpha and not (self._words() & alpha).any():  # programs declare an alpha, and leave it empty
                self._masks.pop()
            deep = max(mask.bit_count() for mask in self._masks) > 8
            self.frames = [
                Frame((abs(self._height), self._width, len(self._masks)), "uint16" if deep else "uint8")
            ]
            return
        stream.seek(0)
        with lenient_pillow():
            self._image = BmpImageFile(stream)
        self.frames = [Frame((*self._image.size[::-1], 1 if self._image.mode in ("1", "L") else 3))]

    def decode(self, index: int) -> Array:
        (height, width, channels), sample_type = self.frames[0][:2]
        if not self._masks:
            with lenient_pillow():
                return np.array(self._image.convert("L" if channels == 1 else "RGB"))
        words = self._words()
        pixels = np.zeros((height, width, channels), sample_type)
        for channel, mask in enumerate(self._masks):
            if mask:
                shift = (mask & -mask).bit_length() - 1 + max(mask.bit_count() - 16, 0)
                values = full_range((words & mask) >> shift, mask >> shift)
                pixels[..., channel] = values if values.dtype == pixels.dtype else values * np.uint16(257)
        return pixels

    def _words(self) -> Array:
        height, row_bytes = abs(self._height), (self._width * self._bits + 31) // 32 * 4
        rows = np.frombuffer(self.bytes_at(self._start, height * row_bytes), f"<u{self._bits // 8}")
        return rows.reshape(height, -1)[:: -1 if self._height > 0 else 1, : self._width]


def write(stream: BinaryIO, output: Output) -> None:
    picture = next(output.pictures)
    metadata, file = picture.metadata, io.BytesIO()
    dpi = metadata.resolution if metadata.resolution and metadata.resolution_unit != NO_UNIT else (0, 0)
    as_pillow(picture.pixels).save(file, "BMP", dpi=dpi)
    stream.write(file.getbuffer())
