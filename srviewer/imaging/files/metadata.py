"""What travels with the pixels from one file to the next."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

# A list of what to keep, since much of the rest (sizes, thumbnails, focus areas) is wrong after enlarging.
_KEPT_TAGS = (
    *("Artist", "Copyright", "DateTime", "DocumentName", "ImageDescription", "Keywords", "Make", "Model"),
    *("ExposureTime", "FNumber", "Exif:FocalLength", "Exif:LensModel", "Exif:ISOSpeedRatings"),
    *("Exif:PhotographicSensitivity", "Creation Time"),
    *("Exif:DateTimeOriginal", "Exif:DateTimeDigitized", "Exif:OffsetTimeOriginal"),
    *("Exif:SubsecTimeOriginal", "IPTC:CopyrightNotice", "IPTC:Creator", "IPTC:DateCreated"),
)
_UNITS_IN_AN_INCH = {"in": 1, "inch": 1, 2: 1, "cm": 2.54, 3: 2.54, "m": 0.0254}


@dataclass(frozen=True)
class Metadata:
    icc_profile: bytes | None = field(default=None, repr=False)
    resolution: tuple[float, float] | None = None
    """Pixels to the inch, across and down."""
    resolution_in_inches: bool = True
    """False if the file names no unit, or only in its description, as a microscope's TIFF does."""
    tags: Mapping[str, Any] = field(default_factory=dict)
    """Capture date, copyright and the like, under OpenImageIO's names."""
    gamma: float | None = None
    """A PNG's own, if it is not sRGB's."""
    integer_type: str | None = None
    """A signed or 32-bit type that the file had. Its values are held as floats, and go back into a TIFF."""

    def scaled(self, factor: float, down: float | None = None) -> "Metadata":
        """For the image enlarged by ``factor``, so that it prints at the same size."""
        if self.resolution is None:
            return self
        resolution = self.resolution[0] * factor, self.resolution[1] * (down or factor)
        return dataclasses.replace(self, resolution=resolution)

    @classmethod
    def from_spec(cls, spec: Any, plugin: str, *, turned: bool) -> "Metadata":
        profile = spec.getattribute("ICCProfile")
        unit = spec.getattribute("ResolutionUnit")
        across, down = (_number(spec, name) for name in ("XResolution", "YResolution"))
        resolution = None
        # Without a unit, 1 is what writers put when they have nothing to say.
        if across > 0 and down > 0 and (unit in _UNITS_IN_AN_INCH or min(across, down) != 1):
            per_inch = _UNITS_IN_AN_INCH.get(unit, 1)
            across, down = (down, across) if turned else (across, down)
            resolution = across * per_inch, down * per_inch
        tags = {name: _tag(spec, name) for name in _KEPT_TAGS}
        tags["ImageDescription"] = _lasting_description(str(tags["ImageDescription"] or ""))
        linear = spec.get_string_attribute("oiio:ColorSpace").startswith("lin")
        return cls(
            None if profile is None else np.asarray(profile, np.uint8).tobytes(),
            resolution,
            unit in _UNITS_IN_AN_INCH or unit is None or plugin == "jpeg",  # JFIF's "none" hides Exif's inch
            {name: value for name, value in tags.items() if value},
            (_number(spec, "oiio:Gamma") or (1.0 if linear else None)) if plugin == "png" else None,
        )

    def add_to_spec(self, spec: Any, plugin: str) -> None:
        for name, value in self.tags.items():
            spec.attribute(name, value)
        # The TIFF writer fails on an empty Exif directory.
        spec.attribute("tiff:write_exif", int(any(name.startswith("Exif:") for name in self.tags)))
        if self.icc_profile:
            profile = np.frombuffer(self.icc_profile, np.uint8)
            spec.attribute("ICCProfile", f"uint8[{profile.size}]", profile)
        if plugin == "png" and (self.icc_profile or self.gamma):
            # Left alone, the writer adds an sRGB chunk, which contradicts either.
            spec.attribute("oiio:ColorSpace", "unknown" if self.icc_profile else "Gamma")
            spec.attribute("oiio:Gamma", 0.0 if self.icc_profile else self.gamma)
        if self.resolution:
            across, down = map(float, self.resolution)
            spec.attribute("XResolution", across)
            spec.attribute("YResolution", down)
            spec.attribute("ResolutionUnit", "in" if self.resolution_in_inches else "none")
            if plugin == "tiff":  # this writer works the second resolution out from the ratio
                spec.attribute("PixelAspectRatio", down / across)


def _number(spec: Any, name: str) -> float:
    number = float(spec.get_float_attribute(name))
    return number if math.isfinite(number) else 0


def _tag(spec: Any, name: str) -> Any:
    value = spec.getattribute(name)
    if isinstance(value, str) and value.encode(errors="replace").decode() != value:
        return value.encode(errors="surrogateescape").decode("latin-1")  # PNG's text, and many a camera's ©
    return value if isinstance(value, str | int | float) else None


def _lasting_description(text: str) -> str:
    """Scientific TIFFs describe their own layout here, which would mislead readers of the enlarged file."""
    if text.startswith("ImageJ="):
        return "".join(line for line in text.splitlines(True) if line.startswith(("ImageJ=", "unit=")))
    return "" if text.startswith(("{", "<", "shape=")) else text
