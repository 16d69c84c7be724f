"""The table of formats: how each is recognised, what it can hold, and which module reads and writes it."""

import os
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from srviewer.errors import SrviewerError
from srviewer.imaging.files.contents import DEVELOP_FIRST, Unreadable, unsupported
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.limits import require_room

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class SaveOptions:
    quality: int | None = None
    lossless: bool | None = None
    """With neither, a format that can be either is lossy only if the source was a lossy file of that kind."""
    keep_gps: bool = False

    def __post_init__(self) -> None:
        if self.quality is not None and self.quality not in range(1, 101):
            raise SrviewerError(f"The quality must be a whole number from 1 to 100, not {self.quality!r}.")
        if self.lossless and self.quality is not None:
            raise SrviewerError("A lossless file has no quality to set. Ask for one or the other.")


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    suffixes: tuple[str, ...]
    module: str
    signature: bytes
    """A pattern that matches the start of a file."""
    types: tuple[str, ...] = ("uint8",)
    channels: tuple[int, ...] = (1, 2, 3, 4)
    holds: tuple[str, ...] = ()
    """The kinds of metadata, as ``conversion`` names them."""
    quality: int | None = None
    """The default for a lossy file, if it has such a thing."""
    lossless: bool = True
    """Whether it can do without a quality."""
    animates: bool = False
    has_pages: bool = False
    longest_side: int = 2**31 - 1
    working_bytes: int = 0
    """The encoder's memory for each pixel, where that is much more than the pixel."""

    @property
    def codec(self) -> Any:
        return import_module(f"{__package__}.codecs.{self.module}")

    def require_size(self, shape: tuple[int, ...]) -> None:
        if max(shape[:2]) > self.longest_side:
            raise SrviewerError(
                f"{self.name} holds at most {self.longest_side} pixels a side, and this image would be "
                f"{shape[1]}×{shape[0]}. Save it as PNG or TIFF."
            )
        require_room(shape[:2], self.working_bytes // 2)

    def require_possible(self, options: SaveOptions) -> None:
        if options.lossless and not self.lossless:
            raise SrviewerError(f"{self.name} is always lossy here. Choose PNG, TIFF, WebP or JPEG XL.")

    def quality_for(self, options: SaveOptions, metadata: Metadata) -> int | None:
        """None for a lossless file."""
        lossy = metadata.lossy if options.lossless is None else not options.lossless
        if self.quality is None or (self.lossless and not lossy and options.quality is None):
            return None
        return int(options.quality or self.quality)


_DEEP = ("uint8", "uint16")
_ANY = (*_DEEP, "uint32", "uint64", "int8", "int16", "int32", "int64", "float16", "float32", "float64")
_BLOCKS = ("profile", "Exif", "XMP", "resolution")
FORMATS = (
    Format("PNG", (".png", ".apng"), "png", rb"\x89PNG", _DEEP, animates=True, longest_side=10**6,
           holds=(*_BLOCKS, "IPTC", "text", "comment", "CICP", "colour chunks")),
    Format("JPEG", (".jpg", ".jpeg", ".jpe", ".jfif"), "jpeg", rb"\xff\xd8\xff", channels=(1, 3),
           holds=(*_BLOCKS, "IPTC", "comment"), quality=95, lossless=False, longest_side=65500),
    Format("TIFF", (".tif", ".tiff"), "tiff", rb"II[*+]\0(?!....CR\x02)|MM\0[*+]", _ANY, has_pages=True,
           holds=(*_BLOCKS, "IPTC", "TIFF tags")),
    Format("WebP", (".webp",), "webp", rb"RIFF....WEBP", channels=(3, 4), holds=_BLOCKS, quality=85,
           animates=True, longest_side=16383, working_bytes=24),
    Format("AVIF", (".avif",), "avif", rb"....ftyp(....){0,8}avi[fs]", channels=(1, 3, 4),
           holds=(*_BLOCKS, "CICP"), quality=80, lossless=False, animates=True, longest_side=16384,
           working_bytes=40),
    Format("JPEG XL", (".jxl",), "jxl", rb"\xff\x0a|\0\0\0\x0cJXL ", _DEEP, (1, 3, 4),
           holds=(*_BLOCKS, "CICP"), quality=90, working_bytes=40),
    Format("GIF", (".gif",), "gif", rb"GIF8[79]a", channels=(3, 4), holds=("comment",), animates=True,
           longest_side=65535, working_bytes=40),
    Format("BMP", (".bmp",), "bmp", rb"BM.{13}\0\0\0", channels=(1, 3), holds=("resolution",),
           longest_side=32767),
    Format("PGM", (".pgm",), "pnm", rb"P[25][\s#]", _DEEP, channels=(1,)),
    Format("PPM", (".ppm",), "pnm", rb"P[36][\s#]", _DEEP, channels=(3,)),
    Format("PNM", (".pnm",), "pnm", rb"P[14][\s#]", _DEEP, channels=(1, 3)),
)  # fmt: skip
"""The formats that can be written."""
_HEIC = Format("HEIC", (".heic", ".heif", ".hif"), "heic", rb"....ftyp(he[ivm][cxms]|m[is]f1)")

_BY_SUFFIX = {suffix: entry for entry in FORMATS for suffix in entry.suffixes}
WRITABLE_SUFFIXES = tuple(_BY_SUFFIX)
READABLE_SUFFIXES = (*WRITABLE_SUFFIXES, *_HEIC.suffixes, ".pbm")
RAW_SUFFIXES = (
    ".dng",
    ".cr2",
    ".cr3",
    ".crw",
    ".nef",
    ".nrw",
    ".arw",
    ".orf",
    ".rw2",
    ".raf",
    ".pef",
    ".srw",
)
_RAW_SIGNATURE = rb"II\*\0....CR\x02|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD|....ftypcrx |II....HEAPCCDR"
_OTHER_SIGNATURES = {
    "Photoshop's format": rb"8BPS",
    "OpenEXR": rb"v/1\x01",
    "JPEG 2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "PDF": rb"%PDF",
}


def is_image_name(path: PathLike) -> bool:
    return Path(path).suffix.lower() in READABLE_SUFFIXES


def format_for(path: PathLike) -> Format:
    """The format that a file of this name is written in."""
    suffix = Path(path).suffix.lower()
    if suffix not in _BY_SUFFIX:
        choices = ", ".join(entry.suffixes[0] for entry in FORMATS)
        raise SrviewerError(f"Cannot write {path}: its name must end in one of {choices}.")
    return _BY_SUFFIX[suffix]


def output_suffix(source: PathLike) -> str:
    """The source's own ending, or the nearest to it that can be written."""
    suffix = Path(source).suffix
    return suffix if suffix.lower() in _BY_SUFFIX else ".jpg" if suffix.lower() in _HEIC.suffixes else ".png"


def format_of(start: bytes, path: Path) -> Format:
    """The format of a file that starts with these bytes, whatever its name says."""
    if not start:
        raise Unreadable("the file is empty")
    found = next((entry for entry in (*FORMATS, _HEIC) if re.match(entry.signature, start, re.DOTALL)), None)
    # Most raw files are TIFFs whose first page is a thumbnail.
    named_raw = path.suffix.lower() in RAW_SUFFIXES and (found is None or found.has_pages)
    if named_raw or re.match(_RAW_SIGNATURE, start, re.DOTALL):
        raise Unreadable(DEVELOP_FIRST)
    if found:
        return found
    for name, signature in _OTHER_SIGNATURES.items():
        if re.match(signature, start):
            raise unsupported(name)
    if len(start) < 16 and is_image_name(path):
        raise EOFError
    raise Unreadable("it is not a PNG, JPEG, TIFF, WebP, AVIF, HEIC, JPEG XL, GIF, BMP or PGM/PPM image")
