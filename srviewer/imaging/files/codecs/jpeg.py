"""JPEG. libjpeg-turbo codes the pixels; the segments before them are passed through."""

import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import imagecodecs
import numpy as np
import simplejpeg

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.contents import FormatReader, Frame, Output, full_range, unsupported
from srviewer.imaging.files.metadata import Metadata, Text, photoshop
from srviewer.imaging.files.metadata.exif import INCH, NO_UNIT, Exif
from srviewer.imaging.limits import lenient_pillow
from srviewer.imaging.profiles import inks_to_srgb

_JFIF, _EXIF, _XMP = (0xE0, b"JFIF\0"), (0xE1, b"Exif\0\0"), (0xE1, b"http://ns.adobe.com/xap/1.0/\0")
_ICC, _PICTURES, _PHOTOSHOP = (0xE2, b"ICC_PROFILE\0"), (0xE2, b"MPF\0"), (0xED, b"Photoshop 3.0\0")
_ADOBE, _COMMENT = (0xEE, b"Adobe"), (0xFE, b"")
_UNREMARKABLE = (
    _JFIF,
    _EXIF,
    _XMP,
    _ICC,
    _PICTURES,
    _PHOTOSHOP,
    _ADOBE,
    _COMMENT,
    (0xE0, b"JFXX"),
    (0xEC, b"Ducky"),
)
_NAMES = {
    b"urn:iso:std:iso:ts:21496": "gain map",
    b"http://ns.adobe.com/xmp/ext": "extended XMP",
    b"JP": "content credentials",
}
_LOSSLESS, _START_OF_SCAN, _ROOM = 0xC3, 0xDA, 65533
_DAMAGE = re.compile(r"(?i)premature end|bad (huffman|arithmetic)|instead of RST|before marker 0xd[0-7]")


class Reader(FormatReader):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self._segments = list(self._walk())
        for marker, data in self._segments:
            if marker in (0xC5, 0xC6, 0xC7, 0xCB, 0xCD, 0xCE, 0xCF, 0xF7):
                raise unsupported("this rare kind of JPEG")
            if marker in (0xC0, 0xC1, 0xC2, 0xC3, 0xC9, 0xCA):
                self._bits, height, width, self._components = struct.unpack_from(">BHHB", data)
                # Asked to shrink a lossless file, libjpeg writes past the end of the smaller picture.
                self._scalable = self._bits == 8 and marker != _LOSSLESS
        if not height or self._components not in (1, 3, 4):
            raise unsupported("this rare kind of JPEG")
        self.frames = [
            Frame((height, width, min(self._components, 3)), "uint16" if self._bits > 8 else "uint8")
        ]
        self.converted_from = "CMYK" * (self._components == 4)
        self._exif = Exif.parse(b"".join(self._all(_EXIF)))
        self._xmp = b"".join(self._all(_XMP)[:1])
        self._profile = b"".join(piece[2:] for piece in sorted(self._all(_ICC))) or None

    def _walk(self) -> Iterator[tuple[int, bytes]]:
        """The segments before the first scan. Some cameras leave stray bytes between them."""
        self._scan = 2
        while True:
            flag, marker, length = struct.unpack(">BBH", self.bytes_at(self._scan, 4))
            if flag != 0xFF or marker in (0, 0xFF):
                self._scan += 1
            elif marker == _START_OF_SCAN:
                return
            else:
                yield marker, self.bytes_at(self._scan + 4, max(length - 2, 0))
                self._scan += 2 + length

    def _all(self, kind: tuple[int, bytes]) -> list[bytes]:
        return [
            data[len(kind[1]) :]
            for marker, data in self._segments
            if marker == kind[0] and data.startswith(kind[1])
        ]

    def orientation(self, index: int) -> int:
        return Metadata(exif=self._exif, xmp=self._xmp).orientation

    def metadata(self, index: int) -> Metadata:
        iptc, resources = photoshop.split(b"".join(self._all(_PHOTOSHOP)))
        metadata = Metadata(self._profile, exif=self._exif, xmp=self._xmp, iptc=iptc)
        comments = tuple(Text(b"Comment", comment) for comment in self._all(_COMMENT))
        for header in self._all(_JFIF)[:1]:
            unit, across, down = struct.unpack_from(">2xBHH", header.ljust(7, b"\0"))
            metadata = metadata.with_resolution(across, down, unit + 1 if unit < 3 else NO_UNIT)
        self.left_out = list(self._other_contents(metadata.xmp))
        return replace(metadata, photoshop=resources, text=comments)

    def _other_contents(self, xmp: bytes) -> Iterator[str]:
        for marker, data in self._segments:
            if marker >= 0xE0 and not any(
                marker == m and data.startswith(label) for m, label in _UNREMARKABLE
            ):
                names = (name for label, name in _NAMES.items() if data.startswith(label))
                yield next(names, f"APP{marker - 0xE0} segment")
        if re.search(b"MotionPhoto|MicroVideo", xmp):
            yield "video"
        for directory in self._all(
            _PICTURES
        ):  # previews, a gain map, a depth map, or the other eye's picture
            listing = Exif.parse(directory)
            entries = listing.tags[0xB002].items.tobytes() if 0xB002 in listing.tags else b""
            kinds = np.frombuffer(entries, listing.order + "u4", len(entries) // 4)[4::4]
            others = np.count_nonzero(kinds >> 16 & 0xFF != 1)
            if others and re.search(b"hdrgm:|HDRGainMap|ts:21496", self.bytes_at(0)):
                others -= 1
                yield "gain map"
            if others:
                yield "second picture" if others == 1 else f"{others} further pictures"

    def decode(self, index: int) -> Array:
        # These two of the labels say what the components are.
        needed = (
            _segment(marker, data) for marker, data in self._segments if marker <= 0xE0 or marker == 0xEE
        )
        scans = self.bytes_at(self._scan)
        if b"\xff\xd9" not in scans:
            raise EOFError
        data = b"".join((b"\xff\xd8", *needed, scans))
        if self._scalable:
            _require_whole(data, "CMYK" if self._components == 4 else "GRAY")
        pixels = full_range(imagecodecs.jpeg8_decode(data), 2**self._bits - 1)
        return (
            inks_to_srgb(~pixels, self._profile) if self._components == 4 else pixels
        )  # as Adobe stores them

    def preview(self, side: int) -> Array:
        from PIL.JpegImagePlugin import JpegImageFile

        if not self._scalable or self._components == 4:
            return self.decode(0)
        self.stream.seek(0)
        with lenient_pillow():
            image = JpegImageFile(self.stream)
            image.draft(None, (side, side))
            return np.array(image)


def _require_whole(data: bytes, colours: str) -> None:
    """libjpeg fills in what is missing and only warns. The other bindings drop the warning."""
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
    yield _segment(0xE0, _JFIF[1] + struct.pack(">BBBHH2x", 1, 1, *density))
    exact = metadata.resolution is None or (fits and np.allclose((across, down), metadata.resolution))
    exif = bytes(metadata.exif) if metadata.exif.has_content or not exact else b""
    xmp = metadata.xmp if len(metadata.xmp) < _ROOM - len(_XMP[1]) else re.sub(rb">\s+<", b"><", metadata.xmp)
    blocks = [("Exif", _EXIF, exif), ("XMP", _XMP, xmp)]
    blocks += [("comment", _COMMENT, text.value) for text in metadata.text if text.keyword == b"Comment"]
    for name, (marker, label), block in blocks:
        if len(label + block) > _ROOM:
            notes.append(f"The {name} is too long for JPEG, and was left out. PNG and TIFF keep it.")
        elif block:
            yield _segment(marker, label + block)
    pieces = _pieces(metadata.icc_profile or b"", _ROOM - len(_ICC[1]) - 2)
    for number, piece in enumerate(pieces, 1):
        yield _segment(_ICC[0], _ICC[1] + bytes([number, len(pieces)]) + piece)
    for piece in _pieces(photoshop.joined(metadata.iptc, metadata.photoshop), _ROOM - len(_PHOTOSHOP[1])):
        yield _segment(_PHOTOSHOP[0], _PHOTOSHOP[1] + piece)


def _pieces(block: bytes, length: int) -> list[bytes]:
    return [block[start : start + length] for start in range(0, len(block), length)]


def _segment(marker: int, data: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data
