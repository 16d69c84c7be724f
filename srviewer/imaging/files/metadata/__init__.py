"""What travels with the pixels from one file to the next, as the blocks that it came in."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from srviewer.imaging.arrays import Image, Levels
from srviewer.imaging.colour_spaces import adobe_rgb_profile, cicp_profile
from srviewer.imaging.files.metadata import xmp
from srviewer.imaging.files.metadata.exif import CENTIMETRE, INCH, NO_UNIT, Exif
from srviewer.imaging.files.metadata.measurements import Measurements
from srviewer.imaging.profiles import profile_space

_CREDITS = {b"Description": 270, b"Author": 315, b"Copyright": 33432}
"""PNG's keywords, and the Exif tags that mean the same."""
_COPIES_OF_EXIF = rb"(?i)exif:(thumbnail:|Orientation|(Pixel[XY]Dimension|(Exif)?Image(Width|Length))$)"


class Text(NamedTuple):
    keyword: bytes
    value: bytes
    chunk: tuple[bytes, bytes] | None = None
    """The type and contents of the PNG chunk that it came in."""


@dataclass(frozen=True, repr=False)
class Metadata:
    icc_profile: bytes | None = None
    implied_profile: bytes | None = None
    """One that says what ``cicp`` or ``colour_chunks`` say."""
    cicp: bytes = b""
    """The code points of ITU-T H.273, as in PNG's chunk."""
    colour_chunks: tuple[tuple[bytes, bytes], ...] = ()
    exif: Exif = field(default_factory=Exif)
    xmp: bytes = b""
    iptc: bytes = b""
    photoshop: bytes = b""
    """Photoshop's other resources, such as clipping paths."""
    text: tuple[Text, ...] = ()
    measurements: Measurements = field(default_factory=Measurements)
    resolution: tuple[float, float] | None = None
    """Pixels to the inch, across and down; or, with ``NO_UNIT``, to a unit that may be named elsewhere."""
    resolution_unit: int = INCH
    zoom: tuple[float, float] = (1, 1)
    """How much larger the picture is than the one that the blocks describe, across and down."""
    sample_type: str = "uint8"
    """The file's. Signed and 32-bit integers are held as floats, and go back into a TIFF."""
    levels: Levels | None = None
    """The source's, for a format that cannot hold its type."""
    lossy: bool = False
    """Whether the source is a lossy WebP, AVIF, HEIC or JPEG XL."""
    plays: int | None = None
    """How often an animation is shown, with 0 for ever. None for anything else."""
    duration: float = 0
    """Of this frame of an animation, in milliseconds."""

    @property
    def profile(self) -> bytes | None:
        """The ICC profile to see the pixels through."""
        return self.icc_profile or self.implied_profile

    @property
    def orientation(self) -> int:
        """Exif's, or else XMP's."""
        return self.exif.orientation or xmp.orientation(self.xmp)

    @property
    def comments(self) -> list[bytes]:
        return [text.value for text in self.text if text.keyword == b"Comment"]

    def scaled(self, factor: float, down: float | None = None) -> "Metadata":
        """For the image enlarged by ``factor``, so that it prints, or lies on a map, at the same size."""
        down = down or factor
        resolution = self.resolution and (self.resolution[0] * factor, self.resolution[1] * down)
        return replace(self, resolution=resolution, zoom=(self.zoom[0] * factor, self.zoom[1] * down))

    def at_dpi(self, dpi: float) -> "Metadata":
        measurements = self.measurements.without_unit()
        return replace(self, resolution=(dpi, dpi), resolution_unit=INCH, measurements=measurements)

    def with_levels(self, pixels: Image, levels: Levels) -> "Metadata":
        """For pixels that were made from a source with these levels."""
        as_read = held_type(self.sample_type) == pixels.dtype
        return replace(self, levels=levels, sample_type=self.sample_type if as_read else pixels.dtype.name)

    def with_resolution(self, across: float, down: float, unit: int) -> "Metadata":
        """As a file states it. Without a unit, 1 is what writers put when they have nothing to say."""
        if not (0 < across < math.inf and 0 < down < math.inf) or (unit == NO_UNIT and across == down == 1):
            return self
        per_inch = 2.54 if unit == CENTIMETRE else 1
        return replace(self, resolution=(across * per_inch, down * per_inch), resolution_unit=unit)

    def with_code_points(self, primaries: int, transfer: int, *, grey: bool) -> "Metadata":
        """Unless they are sRGB's, or a profile overrules them."""
        cicp = bytes([primaries, transfer, 0, 1])  # RGB, over the full range
        profile = None if self.icc_profile else cicp_profile(cicp, grey=grey)
        return replace(self, cicp=cicp, implied_profile=profile) if profile else self

    def upright(self, orientation: int) -> "Metadata":
        """As a reader found it, completed from its Exif, for pixels that have been turned upright."""
        result = self
        if self.resolution is None or self.resolution_unit == NO_UNIT:
            result = result.with_resolution(*self.exif.resolution)
        if result.resolution and orientation > 4:
            result = replace(result, resolution=result.resolution[::-1])
        if profile_space(self.icc_profile) not in ("RGB", "GRAY"):  # as for inks, which have become RGB
            result = replace(result, icc_profile=None)
        if not (result.profile or self.cicp or self.colour_chunks) and self.exif.names_adobe_rgb:
            result = replace(result, icc_profile=adobe_rgb_profile())
        return replace(result, exif=self.exif.upright(orientation))

    def for_saving(self, shape: tuple[int, ...], *, keep_gps: bool) -> "Metadata":
        """With the blocks made true of a picture of this shape."""
        unit = NO_UNIT if self.resolution_unit == NO_UNIT else INCH
        stale = _COPIES_OF_EXIF if keep_gps else _COPIES_OF_EXIF + rb"|(\w+:)?GPS"
        return replace(
            self,
            exif=self.exif.edited(shape, self.zoom, self.resolution, unit, keep_gps=keep_gps),
            xmp=xmp.edited(self.xmp, shape, self.zoom, self.resolution, unit, keep_gps=keep_gps),
            text=tuple(text for text in self.text if not re.match(stale, text.keyword)),
        )

    def without_colour_space(self) -> "Metadata":
        exif = self.exif.as_srgb()
        return replace(self, icc_profile=None, implied_profile=None, cicp=b"", colour_chunks=(), exif=exif)

    def with_credits_in_exif(self) -> "Metadata":
        credits = {_CREDITS[text.keyword]: text.value for text in self.text if text.keyword in _CREDITS}
        others = tuple(text for text in self.text if text.keyword not in _CREDITS)
        return replace(self, exif=self.exif.with_defaults(credits), text=others)

    def inventory(self) -> list[tuple[str, str]]:
        """The kind of each block that there is, and its name for the user."""
        blocks = {
            "Exif": self.exif.has_content,
            "XMP": self.xmp,
            "IPTC": self.iptc,
            "resolution": self.resolution,
        }
        found = [(kind, kind) for kind, block in blocks.items() if block]
        found += [("IPTC", "Photoshop resources")] * bool(self.photoshop)
        found += [("TIFF tags", name) for name in self.measurements.names]
        for text in self.text:
            is_comment = text.keyword == b"Comment"
            found.append(("comment", "comment") if is_comment else ("text", "text chunks"))
        return found


def held_type(sample_type: str) -> np.dtype[Any]:
    """The type in which a file's samples are worked on."""
    return (
        np.dtype(sample_type)
        if sample_type in ("uint8", "uint16", "float16")
        else np.promote_types(sample_type, "f4")
    )
