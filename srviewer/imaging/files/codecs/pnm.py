"""PBM, PGM and PPM: a line of numbers, and then the samples. Pillow would cut 16-bit colour to 8 bits."""

import re
from typing import BinaryIO

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.contents import FormatReader, Frame, Output, full_range
from srviewer.imaging.limits import strips

_COMMENT = rb"#[^\r\n]*+"
_NUMBER = rb"(?:\s|%s)++(\d+)" % _COMMENT


class Reader(FormatReader):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        start = stream.read(2**16)
        self._kind = int(start[1:2])
        if not (header := re.match(b"P." + _NUMBER * (2 if self._kind in (1, 4) else 3) + rb"\s", start)):
            raise EOFError
        width, height, self._white, *_ = (*map(int, header.groups()), 1)
        if not 0 < self._white < 2**16:
            raise ValueError(self._white)
        self._start = header.end()
        self.frames = [
            Frame((height, width, 1 if self._kind % 3 else 3), "uint8" if self._white < 256 else "uint16")
        ]

    def decode(self, index: int) -> Array:
        shape = height, width, channels = self.frames[0].shape
        count = height * width * channels
        if self._kind == 4:
            rows = np.frombuffer(self.bytes_at(self._start, height * -(-width // 8)), np.uint8)
            samples = np.unpackbits(rows.reshape(height, -1), axis=1, count=width)
        elif self._kind > 4:
            dtype = np.dtype("u1" if self._white < 256 else ">u2")
            samples = np.frombuffer(self.bytes_at(self._start, count * dtype.itemsize), dtype).copy()
        else:
            text = re.sub(_COMMENT, b"", self.bytes_at(self._start))
            samples = np.array(re.findall(rb"\d" if self._kind == 1 else rb"\d+", text)[:count]).astype(
                np.uint16
            )
        return full_range(samples ^ 1 if self._kind in (1, 4) else samples, self._white).reshape(shape)


def write(stream: BinaryIO, output: Output) -> None:
    pixels = next(output.pictures).pixels
    height, width, channels = pixels.shape
    stream.write(b"P%d\n%d %d\n%d\n" % (5 if channels == 1 else 6, width, height, np.iinfo(pixels.dtype).max))
    for strip in strips(pixels.shape):
        output.progress(strip.start / height)
        stream.write(pixels[strip].astype(pixels.dtype.newbyteorder(">"), copy=False).data)
