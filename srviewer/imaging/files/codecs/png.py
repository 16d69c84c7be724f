"""PNG and animated PNG. libpng decodes the pixels. Pillow would cut them to 8 bits, and drop chunks."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import BinaryIO

import imagecodecs
import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.codecs.animation import Disposal, Patch, PatchReader, changed_part
from srviewer.imaging.files.codecs.png_chunks import chunks_for, with_chunk, with_implied_profile
from srviewer.imaging.files.contents import Frame, Output, unsupported
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.limits import strips
from srviewer.runtime.parallel import Progress, map_parallel

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
"""By the number of channels. A palette is type 3."""
_FRAME_CONTROL = struct.Struct(">IIIIIHHBB")
_OF_THE_ENCODING = (b"bKGD", b"sBIT", b"hIST", b"sPLT", b"tIME", b"iDOT")
_PAETH, _CACHED_BYTES = 4, 2**16


class Reader(PatchReader):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self.blocks, self.patches, self._tables = Metadata(), [], b""
        if self.bytes_at(12, 4) == b"CgBI":
            raise unsupported("Apple's variant of PNG for apps")
        self._header = self.bytes_at(16, 13)
        width, height, depth, colour_type = struct.unpack_from(">IIBB", self._header)
        channels = {0: 1, 2: 3, 3: 3, 4: 2, 6: 4}[colour_type]
        still: list[tuple[int, int]] = []
        pieces, count = still, 0
        for kind, start, length in self._chunks():
            if kind in (b"IDAT", b"fdAT"):
                pieces.append((start, length) if kind == b"IDAT" else (start + 4, length - 4))
            elif kind == b"fcTL":
                pieces = []
                self.patches.append(self._patch(self.bytes_at(start, length), pieces))
            elif kind == b"acTL" and not still:
                count, plays = struct.unpack(">II", self.bytes_at(start, 8))
                self.blocks = replace(self.blocks, plays=plays)
            elif kind == b"PLTE" or (kind == b"tRNS" and colour_type < 4):
                self._tables += self.bytes_at(start - 8, length + 12)
                channels += kind == b"tRNS"
            elif kind not in (b"IHDR", b"tRNS", *_OF_THE_ENCODING):
                self._take(kind, self.bytes_at(start, length))
        if len(self.patches) < count:
            raise EOFError
        self.patches = self.patches[:count]
        if self.patches and still:
            self.left_out.append("picture for viewers that cannot animate")
        self.patches = self.patches or [Patch(partial(self._pixels, self._header[:8], still))]
        self.blocks = with_implied_profile(self.blocks, grey=channels < 3)
        frame = Frame((height, width, channels), "uint16" if depth == 16 else "uint8")
        self.frames = [frame] * len(self.patches)

    def _chunks(self) -> Iterator[tuple[bytes, int, int]]:
        start = len(_SIGNATURE)
        while start + 8 <= self.length:  # a file that lacks only its end mark is whole
            length, kind = struct.unpack(">I4s", self.bytes_at(start, 8))
            if kind == b"IEND":
                return
            yield kind, start + 8, length
            start += length + 12

    def _take(self, kind: bytes, data: bytes) -> None:
        with suppress(ValueError, IndexError, struct.error, zlib.error):  # a bad label spoils no pixel
            self.blocks = with_chunk(self.blocks, kind, data)
            return
        self.left_out.append(f"{kind.decode('latin-1')} chunk")

    def _patch(self, control: bytes, pieces: list[tuple[int, int]]) -> Patch:
        *_, left, top, delay, per_second, disposal, blends = _FRAME_CONTROL.unpack(control)
        decode, duration = partial(self._pixels, control[4:12], pieces), 1000 * delay / (per_second or 100)
        return Patch(decode, left, top, duration, bool(blends), list(Disposal)[disposal])

    def _pixels(self, size: bytes, pieces: list[tuple[int, int]]) -> Array:
        """From a PNG that holds nothing but one frame."""
        data = b"".join(self.bytes_at(*piece) for piece in pieces)
        parts = (
            _chunk(b"IHDR", size + self._header[8:]),
            self._tables,
            _chunk(b"IDAT", data),
            _chunk(b"IEND", b""),
        )
        return imagecodecs.png_decode(_SIGNATURE + b"".join(parts))


def write(stream: BinaryIO, output: Output) -> None:
    animated, number, before = len(output.frames) > 1, 0, None
    for picture in output.pictures:
        pixels, metadata = picture.pixels, picture.metadata
        if before is None:
            layout = 8 * pixels.itemsize, _COLOUR_TYPES[pixels.shape[2]]
            stream.write(_SIGNATURE + _chunk(b"IHDR", struct.pack(">IIBB3x", *pixels.shape[1::-1], *layout)))
            stream.writelines(_chunk(*chunk) for chunk in chunks_for(metadata))
            if animated:
                stream.write(_chunk(b"acTL", struct.pack(">II", len(output.frames), metadata.plays or 0)))
        left, top, part = changed_part(pixels, before)
        if animated:
            seconds = min(metadata.duration / 1000, 65535)
            delay = Fraction(seconds).limit_denominator(int(65535 / max(seconds, 1))).as_integer_ratio()
            stream.write(
                _chunk(b"fcTL", _FRAME_CONTROL.pack(number, *part.shape[1::-1], left, top, *delay, 0, 0))
            )
            number += 1
        for data in _deflated(part, output.progress):
            stream.write(
                _chunk(b"IDAT", data) if before is None else _chunk(b"fdAT", number.to_bytes(4) + data)
            )
            number += before is not None
        before = pixels
    stream.write(_chunk(b"IEND", b""))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return b"".join((len(data).to_bytes(4), kind, data, zlib.crc32(data, zlib.crc32(kind)).to_bytes(4)))


def _deflated(pixels: Array, progress: Progress) -> list[bytes]:
    """One zlib stream, made of strips, so that all cores share the work and it can be cancelled.

    libpng, with the same filter and run lengths, is about as fast on one core, and can use no more.
    """

    def deflate(strip: slice) -> tuple[bytes, int, int]:
        packer, pieces, checksum, length = zlib.compressobj(1, wbits=-15, strategy=zlib.Z_RLE), [], 1, 0
        step = max(_CACHED_BYTES // pixels[0].nbytes, 1)
        for top in range(strip.start, strip.stop, step):
            rows = _filtered(pixels, top, min(top + step, strip.stop))
            pieces.append(packer.compress(rows.data))
            checksum, length = zlib.adler32(rows.data, checksum), length + rows.size
        ending = zlib.Z_FINISH if strip.stop == len(pixels) else zlib.Z_SYNC_FLUSH
        return b"".join(pieces) + packer.flush(ending), checksum, length

    parts, low, high = [], 1, 0
    for data, checksum, length in map_parallel(deflate, strips(pixels.shape), progress):
        parts.append(data)
        low, high = (
            low + checksum % 2**16 - 1,
            high + (checksum >> 16) + length * (low - 1),
        )  # Adler's two sums
    parts[0] = b"\x78\x01" + parts[0]
    parts[-1] += struct.pack(">HH", high % 65521, low % 65521)
    return parts


def _filtered(pixels: Array, top: int, bottom: int) -> Array:
    """Each byte less the neighbour that lies nearest to left + above − corner, as Paeth's filter has it."""
    step, rows = pixels[0, 0].nbytes, pixels[max(top - 1, 0) : bottom]
    rows = rows.astype(rows.dtype.newbyteorder(">"), copy=False).reshape(len(rows), -1).view(np.uint8)
    padded = np.zeros((bottom - top + 1, step + rows.shape[1]), np.int16)
    padded[-len(rows) :, step:] = rows
    corner = padded[:-1, :-step]
    left, above = padded[1:, :-step] - corner, padded[:-1, step:] - corner
    off_left, off_above, off_corner = np.abs(above), np.abs(left), np.abs(left + above)
    takes_left = off_left <= np.minimum(off_above, off_corner)
    guess = corner + left * takes_left + above * ((off_above <= off_corner) > takes_left)
    result = np.full((bottom - top, 1 + rows.shape[1]), _PAETH, np.uint8)
    result[:, 1:] = padded[1:, step:] - guess
    return result
