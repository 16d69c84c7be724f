"""Editing XMP in place, so that the rest of its bytes stay as they were."""

import re
from functools import partial

from srviewer.imaging.files.metadata.exif import as_rational

# By the names alone: the prefix is the writer's choice, and drones have namespaces of their own.
_POSITION = rb"[\w.-]+:(?i:\w*GPS\w*|\w*Latitude|\w*Longt?itude|AbsoluteAltitude)"
_LEFT_BEHIND = (
    rb"[\w.-]+:(?:Thumbnails|HasExtendedXMP|MotionPhoto\w*|MicroVideo\w*)|hdrgm:\w+|G?Container:Directory"
)
"""Thumbnails, and what points to data elsewhere in the source's file."""
_PANORAMA = (
    rb"GPano:(?:\w+WidthPixels|CroppedAreaLeftPixels)",
    rb"GPano:(?:\w+HeightPixels|CroppedAreaTopPixels)",
)


def orientation(packet: bytes) -> int:
    found = re.search(_simple_value(b"tiff:Orientation"), packet)
    return int(found[2]) if found and re.fullmatch(rb"[1-8]", found[2]) else 1


def edited(
    packet: bytes,
    shape: tuple[int, ...],
    zoom: tuple[float, float],
    resolution: tuple[float, float] | None,
    unit: int,
    *,
    keep_gps: bool,
) -> bytes:
    if not packet:
        return packet
    if b"\0" in packet[:4]:
        packet = packet.decode("utf-16-be" if packet[0] in (0, 0xFE) else "utf-16-le", "ignore").encode()
    packet = _without(packet, _LEFT_BEHIND if keep_gps else _LEFT_BEHIND + b"|" + _POSITION)
    values = {
        rb"tiff:Orientation": b"1",
        rb"tiff:ImageWidth|exif:PixelXDimension": b"%d" % shape[1],
        rb"tiff:Image(?:Length|Height)|exif:PixelYDimension": b"%d" % shape[0],
    }
    if resolution:
        across, down = (b"%d/%d" % as_rational(number) for number in resolution)
        values |= {
            b"tiff:XResolution": across,
            b"tiff:YResolution": down,
            b"tiff:ResolutionUnit": b"%d" % unit,
        }
    for names, value in values.items():
        packet = re.sub(_simple_value(names), rb"\g<1>" + value, packet)
    for names, factor in zip(_PANORAMA, zoom, strict=True):
        packet = re.sub(_simple_value(names), partial(_multiplied, factor), packet)
    return packet


def _without(packet: bytes, names: bytes) -> bytes:
    """A property may be an attribute, an empty element, or an element with anything inside."""
    packet = re.sub(rb"""\s(?:%s)\s*=\s*(?:"[^"]*"|'[^']*')""" % names, b"", packet)
    return re.sub(rb"(?s)<(%s)(?:\s[^<>]*?)?(?:/>|(?<!/)>.*?</\1\s*>)" % names, b"", packet)


def _simple_value(names: bytes) -> bytes:
    """A pattern for what comes before such a property's value, and for the value."""
    return rb"""(\s(?:%s)\s*=\s*["']|<(?:%s)>)([^"'<]*)""" % (names, names)


def _multiplied(factor: float, found: re.Match[bytes]) -> bytes:
    return found[1] + b"%d" % round(int(found[2]) * factor) if found[2].isdigit() else found[0]
