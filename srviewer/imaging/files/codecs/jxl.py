"""JPEG XL, through libjxl.

OpenImageIO's binding is the one outside the GPL that tells which colour space the decoded pixels are in.
Without that, a lossy file with a profile comes out dark.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
import OpenImageIO as oiio

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, type_white
from srviewer.imaging.colour_spaces import is_hdr
from srviewer.imaging.files.codecs.boxes import box, boxes
from srviewer.imaging.files.codecs.jxl_header import Header
from srviewer.imaging.files.contents import FormatReader, Frame, Output, straighten
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.files.metadata.exif import Exif
from srviewer.runtime.lazy import cached_property

_CONTAINER = box(b"JXL ", b"\r\n\x87\n") + box(b"ftyp", b"jxl \0\0\0\0jxl ")
_NAMES = {b"jhgm": "gain map", b"jumb": "content credentials"}
_TYPES = {"uint8": "uint8", "uint16": "uint16", "float32": "float"}
_PADDING = box(b"free", bytes(128))
"""OpenImageIO does not recognise a file of under 128 bytes."""
_SRGB = (1, 13)


class Reader(FormatReader):
    """libjxl turns the pixels upright itself, as the header says. Exif's orientation only repeats that."""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self._data = data = stream.read()
        self._boxes: dict[bytes, bytes] = {b"jxlc": data[:4096]}
        if data.startswith(_CONTAINER[:12]):
            for kind, start, end in reversed(list(boxes(data))):
                self._take(kind, data[start : start + 4096 if kind in (b"jxlc", b"jxlp") else end])
        self._header = header = Header(self._boxes[b"jxlc"])
        self.frames = [Frame(header.shape, header.sample_type)]
        self.left_out += ["further frames"] * header.animated

    def _take(self, kind: bytes, contents: bytes) -> None:
        if kind == b"brob":
            import imagecodecs

            kind, contents = contents[:4], bytes(imagecodecs.brotli_decode(contents[4:]))
        if kind == b"jxlp":
            kind, contents = b"jxlc", contents[4:]
        self._boxes[kind] = contents
        self.left_out += [_NAMES[kind]] if kind in _NAMES else []

    @cached_property
    def _decoded(self) -> tuple[Array, Any]:
        oiio.attribute("limits:imagesize_MB", 0)  # our own limit says what would fit
        with _scratch_file() as path:
            path.write_bytes(self._data + _PADDING * (len(self._data) < len(_PADDING)))
            if (file := oiio.ImageInput.open(str(path))) is None:
                raise ValueError(oiio.geterror())
            pixels, spec = file.read_image(_TYPES[self._header.sample_type]), oiio.ImageSpec(file.spec())
            complaint = file.geterror()
            file.close()
        if pixels is None:
            raise ValueError(complaint)
        if self._header.premultiplied:
            straighten(pixels, type_white(pixels.dtype))
        return pixels, spec

    def decode(self, index: int) -> Array:
        return self._decoded[0].copy()

    def metadata(self, index: int) -> Metadata:
        spec, exif = self._decoded[1], self._boxes.get(b"Exif", b"")
        metadata = Metadata(
            exif=Exif.parse(exif[4 + int.from_bytes(exif[:4]) :]),
            xmp=self._boxes.get(b"xml ", b""),
            lossy=self._header.lossy or b"jbrd" in self._boxes,
        )
        cicp = bytes(spec.getattribute("CICP") or (2, 2))
        if is_hdr(cicp):
            return metadata.with_code_points(cicp[0], cicp[1], grey=spec.nchannels < 3)
        profile = spec.getattribute("ICCProfile")  # libjxl makes one up for a colour space that is only named
        if (
            profile is None
            or tuple(cicp[:2]) == _SRGB
            or spec["ICCProfile:profile_description"].endswith("_SRG")
        ):
            return metadata
        return replace(metadata, icc_profile=np.asarray(profile, np.uint8).tobytes())


def write(stream: BinaryIO, output: Output) -> None:
    picture = next(output.pictures)
    pixels, metadata = picture.pixels, picture.metadata
    spec = oiio.ImageSpec(pixels.shape[1], len(pixels), pixels.shape[2], _TYPES[pixels.dtype.name])
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("compression", f"jpegxl:{output.quality or 100}")
    spec.attribute("jpegxl:effort", 2 if output.quality is None else 3)
    if is_hdr(metadata.cicp):
        spec.attribute("CICP", "int[4]", tuple(metadata.cicp))
    elif profile := metadata.profile:
        spec.attribute("ICCProfile", f"uint8[{len(profile)}]", np.frombuffer(profile, np.uint8))
    with _scratch_file() as path:
        file: Any = oiio.ImageOutput.create("jpegxl")
        if not all([file.open(str(path), spec) and file.write_image(pixels), file.close()]):
            raise SrviewerError(f"JPEG XL could not be encoded: {file.geterror()}.")
        data = path.read_bytes()
    if not data.startswith(_CONTAINER[:12]):
        data = _CONTAINER + box(b"jxlc", data)
    exif = bytes(metadata.exif)
    stream.write(data[: len(_CONTAINER)])
    first, _, end = next(boxes(data, len(_CONTAINER)))
    start = end if first == b"jxll" else len(_CONTAINER)  # the level must come first
    stream.write(data[len(_CONTAINER) : start])
    stream.write(box(b"Exif", bytes(4) + exif) if exif else b"")
    stream.write(box(b"xml ", metadata.xmp) if metadata.xmp else b"")
    stream.write(data[start:])


@contextmanager
def _scratch_file() -> Iterator[Path]:
    """OpenImageIO takes no streams from Python."""
    with TemporaryDirectory(prefix="srviewer-") as folder:
        yield Path(folder, "picture.jxl")
