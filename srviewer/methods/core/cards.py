"""What a method hands the teaching views. They draw a card without knowing whose it is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array


class Tile(NamedTuple):
    values: Array
    """NaN is left blank."""
    label: str = ""
    mark: tuple[int, int] | None = None
    """The row and column of the pixel that is being explained."""
    chosen: bool = False
    under: Array | None = None
    """A grey picture of the same shape, which shows through where the values are near zero."""
    box: tuple[float, ...] | None = None
    """Where in the input it was cut from, if that should be outlined and labelled in the panes."""


@dataclass(frozen=True)
class TileCard:
    title: str
    caption: str
    tiles: Sequence[Tile]
    colours: str = "signed"
    """``grey`` for what looks like a piece of a picture, and ``signed`` for detail and weights."""
    columns: int = 0
    """Fixed, where the tiles' places have a meaning."""
    reach: float = 0
    """Fixes the scale, from minus this to plus this."""

    @property
    def limits(self) -> tuple[float, float]:
        """One scale for all of its tiles, so that they can be compared."""
        values = np.concatenate([tile.values.ravel() for tile in self.tiles])
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        if self.colours == "grey" and low >= 0 and high > 0:
            return (low, high) if low < high else (0, 2 * high)
        reach = self.reach or max(high, -low) or 1.0
        return -reach, reach


@dataclass(frozen=True)
class BarCard:
    title: str
    caption: str
    x_label: str
    y_label: str
    values: Array


@dataclass(frozen=True)
class ScatterCard:
    """Points in classes, with each class's centre."""

    title: str
    caption: str
    x_label: str
    y_label: str
    points: Array
    labels: Array
    centres: Array
    outlines: Array | None = None
    """Classes × steps × 2: a closed line around each centre."""


@dataclass(frozen=True)
class SumCard:
    title: str
    caption: str
    terms: Sequence[tuple[str, float]]
    total_name: str
    decimals: int
    references: Sequence[tuple[str, float]] = ()
    """Numbers to compare the total with."""

    @property
    def total(self) -> float:
        return sum(value for _, value in self.terms)


Card = TileCard | BarCard | ScatterCard | SumCard


def square(vector: Array) -> Array:
    """A flattened patch as a picture again."""
    return vector.reshape(math.isqrt(len(vector)), -1)
