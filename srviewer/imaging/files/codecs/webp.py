"""WebP, still or animated. libwebp codes each frame; the chunks around them are passed through."""

import io
import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import imagecodecs

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.codecs.animation import Clock, Disposal, Patch, PatchReader, changed_part
from srviewer.imaging.files.contents import Frame, Output
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.files.metadata.exif import Exif

_HAS_ALPHA, _ANIMATED = 0x10, 0x02
_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}
_PIXELS = (b"ALPH", b"VP8 ", b"VP8L")
_CLEARS, _REPLACES = 1, 2


class Reader(PatchReader):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        end = 8 + int.from_bytes(self.bytes_at(4, 4), "little")
        kind, start = self.bytes_at(12, 4), self.bytes_at(20, 5) + stream.read(5)
        if kind == b"VP8X":
            width, height = (1 + size for size in _numbers(start[4:]))
            alpha = bool(start[0] & _HAS_ALPHA)
        elif kind == b"VP8L":
            bits = int.from_bytes(start[1:5], "little")
            width, height, alpha = 1 + (bits & 0x3FFF), 1 + (bits >> 14 & 0x3FFF), bool(bits >> 28 & 1)
        else:
            (width, height), alpha = (size & 0x3FFF for size in struct.unpack("<HH", start[6:])), False
        self.blocks, self.patches = Metadata(), []
        for kind, at, length in _chunks(stream, 12, end):
            self._take(kind, at, length)
        still = Patch(lambda: imagecodecs.webp_decode(self.bytes_at(0, end), hasalpha=alpha))
        self.patches = self.patches or [still]
        self.frames = [Frame((height, width, 3 + alpha))] * len(self.patches)

    def _take(self, kind: bytes, at: int, length: int) -> None:
        if kind == b"ICCP":
            self.blocks = replace(self.blocks, icc_profile=self.bytes_at(at, length))
        elif kind == b"EXIF":
            self.blocks = replace(self.blocks, exif=Exif.parse(self.bytes_at(at, length)))
        elif kind == b"XMP ":
            self.blocks = replace(self.blocks, xmp=self.bytes_at(at, length))
        elif kind == b"ANIM":
            self.blocks = replace(self.blocks, plays=int.from_bytes(self.bytes_at(at + 4, 2), "little"))
        elif kind == b"ANMF":
            header = self.bytes_at(at, 20)
            left, top, _, _, duration = _numbers(header[:15])
            decode = partial(self._pixels, header[6:12], at + 16, length - 16)
            disposal = Disposal.CLEAR if header[15] & _CLEARS else Disposal.KEEP
            self.patches.append(
                Patch(decode, 2 * left, 2 * top, duration, not header[15] & _REPLACES, disposal)
            )
            self._take(header[16:], 0, 0)
        elif kind in _PIXELS:
            self.blocks = replace(self.blocks, lossy=self.blocks.lossy or kind != b"VP8L")
        elif kind != b"VP8X":
            self.left_out.append(f"{kind.decode('latin-1').strip()} chunk")

    def _pixels(self, size: bytes, at: int, length: int) -> Array:
        """From a WebP that holds nothing but one frame."""
        header = _chunk(b"VP8X", bytes([_HAS_ALPHA, 0, 0, 0]) + size)
        return imagecodecs.webp_decode(
            _chunk(b"RIFF", b"WEBP" + header + self.bytes_at(at, length)), hasalpha=True
        )


def write(stream: BinaryIO, output: Output) -> None:
    animated, clock, before = len(output.frames) > 1, Clock(1), None
    for picture in output.pictures:
        pixels, metadata = picture.pixels, picture.metadata
        if before is None:
            blocks = {b"ICCP": metadata.icc_profile, b"EXIF": bytes(metadata.exif), b"XMP ": metadata.xmp}
            chunks = {kind: _chunk(kind, block) for kind, block in blocks.items() if block}
            flags = (
                sum(map(_FLAGS.__getitem__, chunks))
                + _HAS_ALPHA * (pixels.shape[2] == 4)
                + _ANIMATED * animated
            )
            stream.write(b"RIFF\0\0\0\0WEBP" + _chunk(b"VP8X", bytes([flags, 0, 0, 0]) + _size(pixels)))
            stream.write(chunks.pop(b"ICCP", b""))
            if animated:
                stream.write(_chunk(b"ANIM", struct.pack("<4xH", min(metadata.plays or 0, 65535))))
        left, top, part = changed_part(pixels, before)
        data = _encoded(part, output.quality)
        if animated:
            place = _triples(left // 2, top // 2) + _size(part) + _triples(clock.ticks(metadata.duration))
            data = _chunk(b"ANMF", place + bytes([_REPLACES]) + data)
        stream.write(data)
        before = pixels
    stream.writelines(chunks.values())
    length = stream.tell() - 8
    stream.seek(4)
    stream.write(length.to_bytes(4, "little"))


def _encoded(pixels: Array, quality: int | None) -> bytes:
    """The chunks of one frame. Pillow's binding can keep the colour under transparent pixels."""
    import PIL.Image

    file = io.BytesIO()
    effort = (
        {"lossless": True, "quality": 0, "method": 0}
        if quality is None
        else {"quality": quality, "method": 2}
    )
    PIL.Image.fromarray(pixels).save(file, "WEBP", exact=True, **effort)
    data = file.getvalue()
    return b"".join(
        _chunk(kind, data[at : at + size])
        for kind, at, size in _chunks(file, 12, len(data))
        if kind in _PIXELS
    )


def _chunks(stream: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    while start + 8 <= end:
        stream.seek(start)
        kind, length = struct.unpack("<4sI", stream.read(8))
        yield kind, start + 8, length
        start += 8 + length + length % 2


def _chunk(kind: bytes, data: bytes) -> bytes:
    return b"".join((kind, len(data).to_bytes(4, "little"), data, bytes(len(data) % 2)))


def _size(pixels: Array) -> bytes:
    return _triples(pixels.shape[1] - 1, len(pixels) - 1)


def _triples(*numbers: int) -> bytes:
    return b"".join(min(number, 2**24 - 1).to_bytes(3, "little") for number in numbers)


def _numbers(triples: bytes) -> list[int]:
    return [int.from_bytes(triples[start : start + 3], "little") for start in range(0, len(triples), 3)]
