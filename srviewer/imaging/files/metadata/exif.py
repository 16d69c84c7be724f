"""Exif as directories of untouched values, so that what is not edited is written back byte for byte.

Pillow's ``Exif`` would write "Zoë" back as "Zo??", and move the maker note away from its own offsets.
"""

import io
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, BinaryIO, NamedTuple

import numpy as np

NO_UNIT, INCH, CENTIMETRE = 1, 2, 3
PHOTO, GPS, _INTEROPERABILITY = 34665, 34853, 40965
"""The tags that lead to other directories."""
_ORIENTATION, _MAKER_NOTE, _COLOUR_SPACE = 274, 37500, 40961
_RESOLUTION = (282, 283, 296)
_SUBJECT_PLACES = (37396, 41492)
LAYOUT_TAGS = frozenset(
    (*range(254, 267), 273, *range(277, 282), 284, 292, 293, 317, *range(320, 326), 330, 332, 334)
) | {*range(338, 342), 347, *range(512, 531), 532, 32997, 32998, 700, 33723, 34377, 34675}
"""They say how one file's pixels are stored, or hold the blocks that travel apart from Exif."""
_ASCII, _SHORT, _LONG, _RATIONAL = 2, 3, 4, 5
_TYPES = {1: "u1", 2: "u1", 3: "u2", 4: "u4", 5: "u4", 6: "i1", 7: "u1", 8: "i2", 9: "i4", 10: "i4", 11: "f4",
          12: "f8", 13: "u4", 16: "u8", 18: "u8", 129: "u1"}  # fmt: skip
_LONGEST_VALUE = 2**24
_NOTES_END = 64_000
"""A JPEG has little room beyond this."""


class Value(NamedTuple):
    type: int
    items: Any
    """An array, in which a rational is two items."""
    place: int = 0
    """Where it lay in its block or file, unless it fitted in the directory."""

    @classmethod
    def of(cls, type: int, items: Any) -> "Value":
        return cls(type, np.array(items, _TYPES[type]))

    @classmethod
    def rational(cls, number: float) -> "Value":
        return cls.of(_RATIONAL, as_rational(number))

    @property
    def number(self) -> float:
        divisor = self.items[1] if self.type in (5, 10) else 1
        return float(self.items[0]) / float(divisor) if divisor else 0


Directory = Mapping[int, Any]
"""A ``Value`` or another directory for each tag."""


@dataclass(frozen=True, eq=False)
class Exif:
    tags: Directory = field(default_factory=dict)
    order: str = "<"

    @classmethod
    def parse(cls, block: bytes | None) -> "Exif":
        """As much as can be read. The second directory, which holds the thumbnail, is not."""
        block = bytes(block or b"").removeprefix(b"Exif\0\0").removeprefix(b"Exif\0\0")
        if block[:4] not in (b"II*\0", b"MM\0*") or len(block) < 8:
            return cls()
        order = "<" if block[:2] == b"II" else ">"
        tags = read_directory(io.BytesIO(block), struct.unpack_from(order + "I", block, 4)[0], order)
        return cls(tags, order)

    def __bytes__(self) -> bytes:
        if not self.tags:
            return b""
        at, note = self.maker_note
        start, body = 8, packed_directory(self.tags, 8, self.order, maker_note_at=at)
        if at and start + len(body) <= at:
            body = body.ljust(at - 8, b"\0") + note
        elif at:
            body = _even(bytes(at - 8) + note)
            start += len(body)
            body += packed_directory(self.tags, start, self.order, maker_note_at=at)
        return (b"II*\0" if self.order == "<" else b"MM\0*") + struct.pack(self.order + "I", start) + body

    @property
    def maker_note(self) -> tuple[int, bytes]:
        """Where it must stay, or 0, and its bytes. Many point into themselves from the start of the block."""
        note = self.tags.get(PHOTO, {}).get(_MAKER_NOTE)
        stays = note and 16 <= note.place < _NOTES_END - note.items.nbytes
        return (note.place, note.items.tobytes()) if stays else (0, b"")

    @property
    def has_content(self) -> bool:
        return bool(self.tags.keys() - {_ORIENTATION, *_RESOLUTION})

    @property
    def orientation(self) -> int:
        """0 if it gives none."""
        number = self.tags[_ORIENTATION].number if _ORIENTATION in self.tags else 0
        return int(number) if number in range(1, 9) else 0

    @property
    def resolution(self) -> tuple[float, float, int]:
        across, down, unit = (self.tags[tag].number if tag in self.tags else 0 for tag in _RESOLUTION)
        return across, down, int(unit) if unit in (NO_UNIT, CENTIMETRE) else INCH

    @property
    def names_adobe_rgb(self) -> bool:
        """Cameras mark it as uncalibrated with the index R03, as DCF says, or else with a 2."""
        photo = self.tags.get(PHOTO, {})
        space, index = photo.get(_COLOUR_SPACE), photo.get(_INTEROPERABILITY, {}).get(1)
        number = space.number if space else 0
        return number == 2 or (number != 1 and index is not None and index.items.tobytes()[:3] == b"R03")

    def as_srgb(self) -> "Exif":
        return self._with_photo({_COLOUR_SPACE: Value.of(_SHORT, [1]), _INTEROPERABILITY: None})

    def upright(self, orientation: int) -> "Exif":
        exif = self._with_photo(dict.fromkeys(_SUBJECT_PLACES if orientation > 1 else ()))
        return replace(exif, tags=_changed(exif.tags, {_ORIENTATION: Value.of(_SHORT, [1])}))

    def without_orientation(self) -> "Exif":
        return replace(self, tags=_changed(self.tags, {_ORIENTATION: None}))

    def with_defaults(self, texts: Mapping[int, bytes]) -> "Exif":
        values = {tag: Value.of(_ASCII, [*text, 0]) for tag, text in texts.items()}
        return replace(self, tags={**values, **self.tags})

    def edited(
        self,
        shape: tuple[int, ...],
        zoom: tuple[float, float],
        resolution: tuple[float, float] | None,
        unit: int,
        *,
        keep_gps: bool,
    ) -> "Exif":
        photo = self.tags.get(PHOTO, {})
        changes = {40962: Value.of(_LONG, [shape[1]]), 40963: Value.of(_LONG, [shape[0]])}
        for tag, factor in zip((41486, 41487), zoom, strict=True):  # pixels to the sensor's inch
            if tag in photo and factor != 1:
                changes[tag] = Value.rational(photo[tag].number * factor)
        for tag in photo.keys() & _SUBJECT_PLACES:
            places = photo[tag].items * np.resize(zoom, len(photo[tag].items))
            changes[tag] = Value.of(_SHORT, places.round().clip(0, 65535))
        tags = _changed(self._with_photo(changes).tags, {} if keep_gps else {GPS: None})
        if resolution:
            values = (*map(Value.rational, resolution), Value.of(_SHORT, [unit]))
            tags.update(zip(_RESOLUTION, values, strict=True))
        return replace(self, tags=tags)

    def _with_photo(self, changes: Directory) -> "Exif":
        return replace(self, tags=_changed(self.tags, {PHOTO: _changed(self.tags.get(PHOTO, {}), changes)}))


def _changed(tags: Directory, changes: Directory) -> dict[int, Any]:
    """Only tags that are there are changed, and None removes one."""
    return {tag: new for tag, old in tags.items() if (new := changes.get(tag, old))}


def as_rational(number: float) -> tuple[int, int]:
    number = min(abs(number), 2**31)
    return Fraction(number).limit_denominator(int(2**31 / max(number, 1))).as_integer_ratio()


def read_directory(
    stream: BinaryIO, start: int, order: str, *, big: bool = False, depth: int = 0
) -> Directory:
    """A TIFF directory and those that it leads to, without any value that is cut or of an unknown type."""
    counter, entry = (struct.Struct(order + layout) for layout in (("Q", "HHQ8s") if big else ("H", "HHI4s")))
    tags: dict[int, Any] = {}
    stream.seek(start)
    with suppress(struct.error):
        table = stream.read(min(counter.unpack(stream.read(counter.size))[0], 4096) * entry.size)
        for tag, kind, count, inline in entry.iter_unpack(table[: len(table) // entry.size * entry.size]):
            if kind not in _TYPES or not count or (depth == 0 and tag in LAYOUT_TAGS):
                continue
            dtype = np.dtype(order + _TYPES[kind])
            length = count * dtype.itemsize * (2 if kind in (5, 10) else 1)
            data, place = inline[:length], 0
            if len(data) < length < _LONGEST_VALUE:
                place = stream.seek(int.from_bytes(inline, "little" if order == "<" else "big"))
                data = stream.read(length)
            if len(data) < length:
                continue
            items = np.frombuffer(data, dtype)
            if tag not in (PHOTO, GPS, _INTEROPERABILITY):
                tags[tag] = Value(kind, items, place)
            elif depth < 2 and dtype.kind == "u" and (depth == 0 or tag == _INTEROPERABILITY):
                tags[tag] = read_directory(stream, int(items[0]), order, big=big, depth=depth + 1)
    return {tag: value for tag, value in tags.items() if value}


def packed_directory(
    tags: Directory, start: int, order: str, *, big: bool = False, maker_note_at: int = 0
) -> bytes:
    """The bytes of a directory that is to lie at ``start``, and of all that it leads to."""
    counter, word = (order + "Q", order + "Q") if big else (order + "H", order + "I")
    width = struct.calcsize(word)
    table, values = struct.pack(counter, len(tags)), b""
    values_start = start + len(table) + len(tags) * (4 + 2 * width) + width
    for tag, value in sorted(tags.items()):
        place = values_start + len(values)
        if isinstance(value, Value):
            kind, count = value.type, len(value.items) // (2 if value.type in (5, 10) else 1)
            data = value.items.astype(order + _TYPES[kind]).tobytes()
        else:
            kind, count = 16 if big else _LONG, 1
            data = packed_directory(value, place, order, big=big, maker_note_at=maker_note_at)
        if tag == _MAKER_NOTE and maker_note_at:
            data = struct.pack(word, maker_note_at)
        elif len(data) > width:
            values += _even(data)
            data = struct.pack(word, place)
        table += struct.pack(order + "HH", tag, kind) + struct.pack(word, count) + data.ljust(width, b"\0")
    return table + bytes(width) + values


def _even(data: bytes) -> bytes:
    return data + bytes(len(data) % 2)
