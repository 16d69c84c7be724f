"""The size of a result, in the user's terms: a factor, pixels, a print size or a sheet of paper."""

import math
import numbers
import re
from dataclasses import asdict, dataclass
from typing import Any

from srviewer.errors import SrviewerError

MAX_FACTOR = 1000
MAX_DPI = 20_000
PRINT_DPI = 300
"""For a print size that comes without one."""
UNITS_IN_AN_INCH = {"cm": 2.54, "mm": 25.4, "in": 1.0}
PAPERS = {
    "A6": ("105mm", "148mm"),
    "A5": ("148mm", "210mm"),
    "A4": ("210mm", "297mm"),
    "A3": ("297mm", "420mm"),
    "A2": ("420mm", "594mm"),
    "A1": ("594mm", "841mm"),
    "A0": ("841mm", "1189mm"),
    "Letter": ("8.5in", "11in"),
    "Legal": ("8.5in", "14in"),
    "Tabloid": ("11in", "17in"),
    "4x6": ("4in", "6in"),
    "5x7": ("5in", "7in"),
    "8x10": ("8in", "10in"),
}
"""The short side and the long one."""
Length = int | str
"""Pixels, or a number with its unit, such as ``29.7cm``."""
_LENGTH = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+) *(px|cm|mm|in)?")


def amount_and_unit(length: Length | float) -> tuple[float, str]:
    """The amount is NaN if this is no length."""
    if _is_number(length):
        return float(length), "px"
    found = _LENGTH.fullmatch(str(length).strip().lower())
    return (float(found[1]), found[2] or "px") if found else (math.nan, "px")


@dataclass(frozen=True)
class Size:
    """The image keeps its shape. It fits inside a width and a height, or on a paper turned to suit it."""

    scale: float | None = None
    width: Length | None = None
    height: Length | None = None
    long_side: Length | None = None
    paper: str | None = None
    dpi: float | None = None

    def __post_init__(self) -> None:
        sides = self.height if self.width is None else self.width
        if sum(way is not None for way in (self.scale, sides, self.long_side, self.paper)) != 1:
            raise SrviewerError("Give either a scale, a width or height, a long side or a paper.")
        if self.scale is not None and not (_is_number(self.scale) and 0 < self.scale <= MAX_FACTOR):
            raise SrviewerError(
                f"The scale must be a number above 0 and up to {MAX_FACTOR}, not {self.scale!r}."
            )
        if self.dpi is not None and not (_is_number(self.dpi) and 1 <= self.dpi <= MAX_DPI):
            raise SrviewerError(f"The dpi must be a number from 1 to {MAX_DPI}, not {self.dpi!r}.")
        if self.paper is not None:
            object.__setattr__(self, "paper", _paper_named(self.paper))
        for name, length in (("width", self.width), ("height", self.height), ("long side", self.long_side)):
            if length is not None and not (1 <= (pixels := self._pixels(length)) < 2**31 and pixels % 1 == 0):
                raise SrviewerError(
                    f"The {name} must be a whole number of pixels, or a length in cm, mm or in such as "
                    f"29.7cm, not {length!r}."
                )

    @classmethod
    def given(cls, usual_scale: float, **names: Any) -> "Size":
        """From keywords that may all be None."""
        if all(value is None for name, value in names.items() if name != "dpi"):
            names["scale"] = usual_scale
        return cls(**names)

    @property
    def names(self) -> dict[str, Any]:
        """The keywords that make it again."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    @property
    def lengths(self) -> tuple[Length, ...]:
        sides = PAPERS[self.paper] if self.paper else (self.width, self.height, self.long_side)
        return tuple(side for side in sides if side is not None)

    @property
    def resolution(self) -> float | None:
        """The dpi for the result's file. None keeps the original's size in print."""
        is_printed = any(amount_and_unit(length)[1] != "px" for length in self.lengths)
        return self.dpi or (PRINT_DPI if is_printed else None)

    def factor(self, shape: tuple[int, ...]) -> float:
        if self.scale is not None:
            return self.scale
        box: tuple[Length | None, ...] = (self.height or self.long_side, self.width or self.long_side)
        if self.paper:
            box = PAPERS[self.paper][:: 1 if shape[0] <= shape[1] else -1]
        limits = zip(box, shape, strict=False)
        return min(self._pixels(length) / side for length, side in limits if length is not None)

    def of(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The shape that an image of this shape gets."""
        return *(max(int(side * self.factor(shape) + 0.5), 1) for side in shape[:2]), *shape[2:]

    @property
    def label(self) -> str:
        """For a file's name: ``x2``, ``w1920h1080``, ``w30cm``, ``2000px`` or ``A4``."""
        if self.long_side is not None:
            return "{:.10g}{}".format(*amount_and_unit(self.long_side))
        parts = {"x": self.scale, "w": self.width, "h": self.height}
        return self.paper or "".join(
            "{}{:.10g}{}".format(letter, *amount_and_unit(value)).removesuffix("px")
            for letter, value in parts.items()
            if value
        )

    def _pixels(self, length: Length) -> float:
        amount, unit = amount_and_unit(length)
        return (
            amount if unit == "px" else (amount / UNITS_IN_AN_INCH[unit] * (self.dpi or PRINT_DPI) + 0.5) // 1
        )


def _paper_named(name: str) -> str:
    wanted = str(name).strip().lower().replace("×", "x")
    for paper in PAPERS:
        if paper.lower() == wanted:
            return paper
    raise SrviewerError(f"There is no paper {name!r}. Choose from: {', '.join(PAPERS)}.")


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)
