"""What a scientific TIFF says of its axes and its pixels' size and place: ImageJ, OME and GeoTIFF."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from srviewer.imaging.files.metadata.exif import Directory, Value

_PIXEL_SCALE, _TIE_POINTS, _TRANSFORMATION, _GEO_KEYS, _RPC, _NO_DATA = (
    33550,
    33922,
    34264,
    34735,
    50844,
    42113,
)
MAP_TAGS = frozenset(
    (_PIXEL_SCALE, _TIE_POINTS, _TRANSFORMATION, _GEO_KEYS, 34736, 34737, _RPC, 42112, _NO_DATA)
)
_RASTER_TYPE, _PIXEL_IS_POINT, _DOUBLE = 1025, 2, 12
Shapes = Sequence[tuple[int, ...]]


@dataclass(frozen=True, eq=False)
class Measurements:
    description: str = ""
    """ImageJ's lines, OME's XML or tifffile's JSON. It speaks of the pages in their order, which is kept."""
    shapes: Shapes = ()
    """Of the frames that the description is of."""
    imagej: Mapping[str, Any] = field(default_factory=dict)
    """Labels, display ranges and colour tables."""
    map_tags: Directory = field(default_factory=dict)
    planar: bool = False
    """Whether the bands lie one after another."""

    @property
    def names(self) -> list[str]:
        """For the user."""
        described = self.description and not self.description.startswith("{")
        return ["axes and calibration"] * bool(described) + ["georeferencing"] * bool(self.map_tags)

    @property
    def no_data(self) -> float | None:
        """The value that marks a map's holes."""
        try:
            return float(self.map_tags[_NO_DATA].items.tobytes().strip(b"\0"))
        except (KeyError, ValueError):
            return None

    def without_unit(self) -> "Measurements":
        """ImageJ would take a resolution in inches for one in the unit that it names."""
        return replace(self, description=re.sub(r"(?m)^unit=.*\n?", "", self.description))

    def description_for(self, shapes: Shapes, zoom: tuple[float, float]) -> str:
        """For frames of these shapes. If they are not the source's, only the calibration still holds."""
        text = self.description
        whole = [shape[2] for shape in shapes] == [shape[2] for shape in self.shapes]
        sizes = {old[:2]: new[:2] for old, new in zip(self.shapes, shapes, strict=True)} if whole else {}
        if text.startswith("ImageJ="):
            lines = [
                line for line in text.splitlines() if whole or re.match(r"ImageJ=|.?unit=|.origin=", line)
            ]
            text = "\n".join(lines) + "\n"
            for axis, factor in zip("xy", zoom, strict=True):
                text = _multiplied(text, f"(?m)^{axis}origin=", factor)
            return text
        if text.startswith("{"):
            return _shaped(text, sizes)
        if not whole:
            return _lone_plane(text, shapes[0], zoom) if text and len(shapes) == 1 else ""
        text = re.sub(r"(?s)<((?:\w+:)?ROI(?:Ref)?)\b(?:[^<>]*/>|.*?</\1>)", "", text)
        if not refers_to_other_files(text):  # its name for itself would lead readers back to the source
            text = re.sub(r"(?s)<((?:\w+:)?UUID)\b.*?</\1>", "", text)
        return re.sub(r"<(?:\w+:)?Pixels\s[^>]*>", lambda found: _resized(found[0], sizes, zoom), text)

    def map_tags_for(self, zoom: tuple[float, float]) -> Directory:
        """Tags that put the enlarged picture on the same ground."""
        tags = dict(self.map_tags)
        numbers = {tag: value.items.astype(float) for tag, value in tags.items() if value.type == _DOUBLE}
        keys = (
            np.resize(tags[_GEO_KEYS].items, (len(tags[_GEO_KEYS].items) // 4, 4))
            if _GEO_KEYS in tags
            else ()
        )
        # Where coordinates are those of a pixel's centre, the first centre moves towards the corner.
        half = 0.5 * any(key[0] == _RASTER_TYPE and key[3] == _PIXEL_IS_POINT for key in keys)
        factors = np.array(zoom, float)
        first_centre = half / factors - half
        ties, scale = numbers.get(_TIE_POINTS, np.empty(0)), numbers.get(_PIXEL_SCALE, np.empty(0))
        ties = ties[: len(ties) // 6 * 6].reshape(-1, 6)
        if len(scale) >= 2:
            ties[:, :2] *= factors
            ties[:, 3:5] += first_centre * scale[:2] * (1, -1)
            scale[:2] /= factors
        else:
            ties[:, :2] = (ties[:, :2] - first_centre) * factors
        if len(matrix := numbers.get(_TRANSFORMATION, np.empty(0))) == 16:
            matrix = matrix.reshape(4, 4)
            matrix[:, 3] += matrix[:, :2] @ first_centre
            matrix[:, :2] /= factors
        if len(camera := numbers.get(_RPC, np.empty(0))) == 92:  # line and sample: offsets, then scales
            camera[2:4] = (camera[2:4] + 0.5) * factors[::-1] - 0.5
            camera[7:9] *= factors[::-1]
        return tags | {tag: Value(_DOUBLE, items) for tag, items in numbers.items()}


def is_ome(description: str) -> bool:
    return description.rstrip().endswith("OME>")


def refers_to_other_files(ome: str) -> bool:
    return len(set(re.findall(r"urn:uuid:[\w-]+(?=\s*</(?:\w+:)?UUID>)", ome))) > 1 or "BinaryOnly" in ome


def _multiplied(text: str, prefix: str, factor: float) -> str:
    number = r"(-?\d*\.?\d+(?:[eE][-+]?\d+)?)"
    return re.sub(prefix + number, lambda m: f"{m[0].removesuffix(m[1])}{float(m[1]) * factor:.12g}", text)


def _resized(pixels: str, sizes: Mapping[Any, Any], zoom: tuple[float, float]) -> str:
    """OME's ``Pixels`` tag, for the enlarged planes."""
    old = tuple(int((re.findall(rf"""\sSize{axis}=["'](\d+)""", pixels) or [1])[0]) for axis in "YX")
    new = sizes.get(old) or (round(old[0] * zoom[1]), round(old[1] * zoom[0]))
    for axis, before, after in zip("YX", old, new, strict=True):
        pixels = re.sub(rf"""(\sSize{axis}=["'])\d+""", rf"\g<1>{after}", pixels)
        pixels = _multiplied(pixels, rf"""\sPhysicalSize{axis}=["']""", before / after)
    return pixels


def _lone_plane(ome: str, shape: tuple[int, ...], zoom: tuple[float, float]) -> str:
    """OME-XML for one plane that is saved without its fellows."""
    if not (found := re.search(r"<(?:\w+:)?Pixels\s[^>]*>", ome)):
        return ""
    kept = " ".join(re.findall(r"""\b(?:PhysicalSize[XY](?:Unit)?|Type)=["'][^"']*["']""", found[0]))
    for axis, factor in zip("XY", zoom, strict=True):
        kept = _multiplied(kept, f"""PhysicalSize{axis}=["']""", 1 / factor)
    return (
        '<?xml version="1.0" encoding="UTF-8"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">'
        f'<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYCZT" {kept} SizeX="{shape[1]}" '
        f'SizeY="{shape[0]}" SizeC="{shape[2]}" SizeZ="1" SizeT="1">'
        f'<Channel ID="Channel:0:0" SamplesPerPixel="{shape[2]}"/><TiffData/></Pixels></Image></OME>'
    )


def _shaped(text: str, sizes: Mapping[Any, Any]) -> str:
    """tifffile's description, which gives the shape of the array that its pages make up."""
    fields = json.loads(text)
    shape = fields["shape"]
    fields.pop("truncated", None)
    for place in reversed(range(len(shape) - 1)):
        if new := sizes.get(tuple(shape[place : place + 2])):
            return json.dumps(fields | {"shape": [*shape[:place], *new, *shape[place + 2 :]]})
    return ""
