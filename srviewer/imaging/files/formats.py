"""What each file format can hold, and which files count as images."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from srviewer.errors import SrviewerError
from srviewer.imaging.limits import require_room

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    suffixes: tuple[str, ...]
    plugin: str
    """OpenImageIO's name for it."""
    types: tuple[str, ...] = ("uint8",)
    """The sample types that it holds, the deepest last."""
    channels: tuple[int, ...] = (1, 2, 3, 4)
    holds_metadata: bool = True
    longest_side: int = 2**31 - 1
    working_bytes: int = 0
    """The encoder's memory for each pixel, if it cannot work in strips."""
    options: Mapping[str, str | int] = field(default_factory=dict)

    def require_size(self, shape: tuple[int, ...]) -> None:
        if max(shape[:2]) > self.longest_side:
            raise SrviewerError(
                f"{self.name} holds at most {self.longest_side} pixels a side, and this image would be "
                f"{shape[1]}×{shape[0]}. Save it as PNG or TIFF."
            )
        require_room(shape[:2], self.working_bytes // 2)

    def options_for(self, quality: int | None) -> Mapping[str, str | int]:
        """A quality makes a lossy file, in the formats that have such a thing."""
        check_quality(quality)
        if quality is None or self.plugin not in ("jpeg", "webp"):
            return self.options
        return {**self.options, "compression": f"{self.plugin}:{int(quality)}", "webp:method": 2}


_WHOLE_NUMBERS = ("uint8", "uint16")
FORMATS = (
    # Run-length deflate after a fixed filter is many times faster than libpng's search for the best one.
    Format("PNG", (".png",), "png", _WHOLE_NUMBERS, longest_side=10**6,
           options={"compression": "rle", "png:filter": 128}),
    Format("JPEG", (".jpg", ".jpeg", ".jpe", ".jfif"), "jpeg", channels=(1, 3), longest_side=65500,
           options={"compression": "jpeg:95", "jpeg:subsampling": "4:4:4"}),
    # Deflate takes longer than enlarging does, and many scientific readers lack LZW.
    Format("TIFF", (".tif", ".tiff"), "tiff", (*_WHOLE_NUMBERS, "float16", "float32", "float64"),
           options={"compression": "none", "tiff:half": 1}),
    Format("WebP", (".webp",), "webp", channels=(3, 4), longest_side=16383, working_bytes=24,
           options={"compression": "lossless:0", "webp:method": 0}),
    Format("BMP", (".bmp",), "bmp", channels=(1, 3), holds_metadata=False, longest_side=32767),
    Format("PGM", (".pgm",), "pnm", _WHOLE_NUMBERS, channels=(1,), holds_metadata=False),
    Format("PPM", (".ppm",), "pnm", _WHOLE_NUMBERS, channels=(3,), holds_metadata=False),
    Format("PNM", (".pnm",), "pnm", _WHOLE_NUMBERS, channels=(1, 3), holds_metadata=False),
)  # fmt: skip
"""The formats that can be written."""

_BY_SUFFIX = {suffix: entry for entry in FORMATS for suffix in entry.suffixes}
WRITABLE_SUFFIXES = tuple(_BY_SUFFIX)
READABLE_SUFFIXES = (*WRITABLE_SUFFIXES, ".pbm", ".gif")
# Listed with the rest, so that a folder of phone photographs gets an explanation instead of silence.
_UNREADABLE_SUFFIXES = (".heic", ".heif", ".avif")


def check_quality(quality: int | None) -> None:
    if quality is not None and quality not in range(1, 101):
        raise SrviewerError(f"The quality must be a whole number from 1 to 100, not {quality!r}.")


def format_for(path: PathLike) -> Format:
    """The format that a file of this name is written in."""
    suffix = Path(path).suffix.lower()
    if suffix not in _BY_SUFFIX:
        choices = ", ".join(entry.suffixes[0] for entry in FORMATS)
        raise SrviewerError(f"Cannot write {path}: its name must end in one of {choices}.")
    return _BY_SUFFIX[suffix]


def list_images(folder: PathLike, *, recursive: bool = False) -> list[Path]:
    """The image files in a folder, with 2 before 10. Hidden files and folders are left out."""
    try:
        entries = sorted(Path(folder).iterdir(), key=_natural_order)
    except OSError as error:
        raise SrviewerError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    images = []
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if not entry.is_dir():
            if entry.suffix.lower() in READABLE_SUFFIXES + _UNREADABLE_SUFFIXES:
                images.append(entry)
        elif recursive and not entry.is_symlink():
            images += list_images(entry, recursive=True)
    return images


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", path.name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], path.name
