"""JPEG. Pillow reads the segments. imagecodecs codes the pixels, faster and with no second copy of them."""

import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import imagecodecs
import numpy as np
import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.codecs.pillow import PillowReader
from srviewer.imaging.files.contents import Frame, Output, unsupported
from srviewer.imaging.files.metadata import Metadata, Text, photoshop
from srviewer.imaging.files.metadata.exif import CENTIMETRE, INCH, NO_UNIT, Exif
from srviewer.imaging.profiles import inks_to_srgb

_APP1, _APP13, _COMMENT, _ROOM = 0xE1, 0xED, 0xFE, 65533
_EXIF, _XMP, _ICC = b"Exif\0\0", b"http://ns.adobe.com/xap/1.0/\0", b"ICC_PROFILE\0"
_PHOTOSHOP = b"Photoshop 3.0\0"
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")
_START, _LOSSLESS, _END = b"\xff\xd8", b"\xff\xc3", b"\xff\xd9"
_UNREMARKABLE = (_EXIF, _XMP, _ICC, _PHOTOSHOP, b"JFIF\0", b"JFXX", b"MPF\0", b"Adobe\0", b"Ducky")
_NAMES = {
    b"urn:iso:std:iso:ts:21496": "gain map",
    b"http://ns.adobe.com/xmp/ext": "extended XMP",
    b"JP": "content credentials",
}
_DAMAGE = re.compile(r"(?i)premature end|bad (huffman|arithmetic)|instead of RST|before marker 0xd[0-7]")


class Reader(PillowReader):
    plugin = JpegImageFile

    def __init__(self, stream: BinaryIO) -> None:
        try:
            super().__init__(stream)
        except SyntaxError as error:  # a whole file with no size that Pillow can find, as JPEG-LS is
            whole = "not identified" in str(error) and self.bytes_at(self.length - 2) == _END
            raise unsupported("this rare kind of JPEG") if whole else error from None
        self._scan, image = stream.tell(), self.image
        self._header = list(_segments(self.bytes_at(0, self._scan)))
        # Asked to shrink a lossless file, libjpeg writes past the end of the smaller picture.
        self._scalable = not any(segment.startswith(_LOSSLESS) for segment in self._header)
        if image.mode == "CMYK":
            self.converted_from, self.frames = "CMYK", [Frame((image.height, image.width, 3))]
        profile = b"".join(piece[2:] for piece in sorted(self._all(_ICC)))  # Pillow misses a late one
        iptc, resources = photoshop.split(b"".join(self._all(_PHOTOSHOP)))
        comments = tuple(Text(b"Comment", data) for name, data in image.applist if name == "COM")
        across, down = image.info.get("jfif_density", (0, 0))
        unit = {1: INCH, 2: CENTIMETRE}.get(image.info.get("jfif_unit"), NO_UNIT)
        blocks = self.blocks.with_resolution(across, down, unit)
        self.blocks = replace(
            blocks, icc_profile=profile or None, iptc=iptc, photoshop=resources, text=comments
        )

    def _all(self, label: bytes) -> list[bytes]:
        return [data.removeprefix(label) for _, data in self.image.applist if data.startswith(label)]

    def _other_contents(self, file: bytes) -> Iterator[str]:
        for segment, data in self.image.applist:
            if segment != "COM" and not data.startswith(_UNREMARKABLE):
                yield next(
                    (_NAMES[label] for label in _NAMES if data.startswith(label)), f"{segment} segment"
                )
        if re.search(b"MotionPhoto|MicroVideo", self.blocks.xmp):
            yield "video"
        listing = Exif.parse(self.image.info.get("mp"))  # of previews, maps, or the other eye's picture
        entries = listing.tags[0xB002].items.tobytes() if 0xB002 in listing.tags else b""
        kinds = np.frombuffer(entries, listing.order + "u4", len(entries) // 4)[4::4]
        others = np.count_nonzero(kinds >> 16 & 0xFF != 1)
        if others and re.search(b"hdrgm:|HDRGainMap|ts:21496", file):
            others -= 1
            yield "gain map"
        if others:
            yield "second picture" if others == 1 else f"{others} further pictures"

    def decode(self, index: int) -> Array:
        data = b"".join((_START, *self._header, self.bytes_at(self._scan)))
        if data.find(_END, sum(map(len, self._header))) < 0:
            raise EOFError
        self.left_out = list(self._other_contents(data))
        if self._scalable:
            _require_whole(data, self.converted_from or "GRAY")
        pixels = imagecodecs.jpeg8_decode(data)
        if self.converted_from:
            return inks_to_srgb(~pixels, self.blocks.icc_profile)  # Adobe stores the inks inverted
        return pixels

    def preview(self, side: int) -> Array:
        if self.converted_from or not self._scalable:
            return self.decode(0)
        self.image.draft(None, (side, side))
        return super().decode(0)


def _segments(header: bytes) -> Iterator[bytes]:
    """Without the stray bytes that some cameras leave. libjpeg's warning of those would hide any other."""
    start = 0
    while marker := _MARKER.search(header, start):
        start = marker.end() + int.from_bytes(header[marker.end() : marker.end() + 2])
        yield header[marker.start() : start]


def _require_whole(data: bytes, colours: str) -> None:
    """libjpeg fills in what is missing with grey, and only warns. Pillow and imagecodecs drop the warning."""
    try:
        simplejpeg.decode_jpeg(data, colours, min_height=1, min_width=1, strict=True)
    except ValueError as complaint:
        if _DAMAGE.search(str(complaint)):
            raise


def write(stream: BinaryIO, output: Output) -> None:
    picture = next(output.pictures)
    pixels = picture.pixels[..., 0] if picture.pixels.shape[2] == 1 else picture.pixels
    data = memoryview(imagecodecs.jpeg8_encode(pixels, output.quality, subsampling="444"))
    stream.write(data[:2])
    stream.writelines(_segments_for(picture.metadata, output.notes))
    stream.write(data[4 + int.from_bytes(data[4:6]) :])  # all but the encoder's own JFIF segment


def _segments_for(metadata: Metadata, notes: list[str]) -> Iterator[bytes]:
    across, down = (round(number) for number in metadata.resolution or (0, 0))
    fits = min(across, down) > 0 and max(across, down) < 2**16
    density = (metadata.resolution_unit >= INCH, across, down) if fits else (0, 1, 1)
    yield _segment(0xE0, b"JFIF\0" + struct.pack(">BBBHH2x", 1, 1, *density))
    exact = metadata.resolution is None or (fits and np.allclose((across, down), metadata.resolution))
    exif = bytes(metadata.exif) if metadata.exif.has_content or not exact else b""
    xmp = metadata.xmp if len(metadata.xmp) < _ROOM - len(_XMP) else re.sub(rb">\s+<", b"><", metadata.xmp)
    blocks = [("Exif", _APP1, _EXIF, exif), ("XMP", _APP1, _XMP, xmp)]
    blocks += [("comment", _COMMENT, b"", comment) for comment in metadata.comments]
    for name, marker, label, block in blocks:
        if len(label + block) > _ROOM:
            notes.append(f"The {name} is too long for JPEG, and was left out. PNG and TIFF keep it.")
        elif block:
            yield _segment(marker, label + block)
    pieces = _pieces(metadata.icc_profile or b"", _ROOM - len(_ICC) - 2)
    for number, piece in enumerate(pieces, 1):
        yield _segment(0xE2, _ICC + bytes([number, len(pieces)]) + piece)
    for piece in _pieces(photoshop.joined(metadata.iptc, metadata.photoshop), _ROOM - len(_PHOTOSHOP)):
        yield _segment(_APP13, _PHOTOSHOP + piece)


def _pieces(block: bytes, length: int) -> list[bytes]:
    return [block[start : start + length] for start in range(0, len(block), length)]


def _segment(marker: int, data: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data
