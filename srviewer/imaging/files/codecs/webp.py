"""WebP, through libwebp. Its writer of animations merges frames that repeat, so they are joined here."""

import io
import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import imagecodecs
from PIL.WebPImagePlugin import WebPImageFile

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.codecs.animation import Clock, Disposal, Patch, PatchReader, changed_part
from srviewer.imaging.files.codecs.pillow import PillowReader, as_pillow
from srviewer.imaging.files.contents import Output

_HAS_ALPHA, _ANIMATED = 0x10, 0x02
_CLEARS, _REPLACES = 1, 2
_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}
_PIXELS = (b"ALPH", b"VP8 ", b"VP8L")


class Reader(PatchReader, PillowReader):
    """Pillow gives the header and the blocks. To reach a frame, it would decode all those before."""

    plugin = WebPImageFile

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self.patches = []
        for kind, length in _chunks(stream):
            if kind == b"ANMF":
                header = stream.read(16)
                left, top, _, _, duration = _numbers(header[:15])
                decode = partial(self._pixels, header[6:12], stream.tell(), length - 16)
                disposal = Disposal.CLEAR if header[15] & _CLEARS else Disposal.KEEP
                blends = not header[15] & _REPLACES
                self.patches.append(Patch(decode, 2 * left, 2 * top, duration, blends, disposal))
            elif kind == b"VP8 ":
                self.blocks = replace(self.blocks, lossy=True)
            elif kind not in (b"VP8X", b"ANIM", *_FLAGS, *_PIXELS):
                self.left_out.append(f"{kind.decode('latin-1').strip()} chunk")
        still = Patch(lambda: imagecodecs.webp_decode(self.bytes_at(0), hasalpha=self.image.mode == "RGBA"))
        self.patches = self.patches or [still]

    def _pixels(self, size: bytes, at: int, length: int) -> Array:
        """From a WebP that holds nothing but one frame."""
        chunks = _chunk(b"VP8X", bytes([_HAS_ALPHA, 0, 0, 0]) + size) + self.bytes_at(at, length)
        return imagecodecs.webp_decode(_chunk(b"RIFF", b"WEBP" + chunks), hasalpha=True)


def write(stream: BinaryIO, output: Output) -> None:
    animated, clock, before = len(output.frames) > 1, Clock(1), None
    for picture in output.pictures:
        pixels, metadata = picture.pixels, picture.metadata
        if before is None:
            blocks = {b"ICCP": metadata.icc_profile, b"EXIF": bytes(metadata.exif), b"XMP ": metadata.xmp}
            chunks = {kind: _chunk(kind, block) for kind, block in blocks.items() if block}
            flags = sum(_FLAGS[kind] for kind in chunks) + _ANIMATED * animated
            flags += _HAS_ALPHA * (pixels.shape[2] == 4)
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
    file = io.BytesIO()
    lossless = quality is None
    as_pillow(pixels).save(
        file, "WEBP", exact=True, lossless=lossless, quality=quality or 0, method=0 if lossless else 2
    )
    return b"".join(_chunk(kind, file.read(length)) for kind, length in _chunks(file) if kind in _PIXELS)


def _chunks(stream: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """The type and length of each, with the stream at its contents. A frame is followed by its own."""
    stream.seek(4)
    start, end = 12, 8 + int.from_bytes(stream.read(4), "little")
    while start + 8 <= end:
        stream.seek(start)
        kind, length = struct.unpack("<4sI", stream.read(8))
        yield kind, length
        start += 8 + (16 if kind == b"ANMF" else length + length % 2)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return b"".join((kind, len(data).to_bytes(4, "little"), data, bytes(len(data) % 2)))


def _size(pixels: Array) -> bytes:
    return _triples(pixels.shape[1] - 1, len(pixels) - 1)


def _triples(*numbers: int) -> bytes:
    return b"".join(min(number, 2**24 - 1).to_bytes(3, "little") for number in numbers)


def _numbers(triples: bytes) -> list[int]:
    return [int.from_bytes(triples[start : start + 3], "little") for start in range(0, len(triples), 3)]
