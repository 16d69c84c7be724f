"""Resampling a whole image to any size, a tile at a time."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Plane
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.resampling import axis_from_taps, resample
from srviewer.imaging.tiling import Region, mirrored

MAX_FACTOR = 1000


@dataclass(frozen=True)
class Size:
    """A factor, or a width or a height in pixels. Given both sides, the image fits inside them."""

    scale: float | None = None
    width: int | None = None
    height: int | None = None

    def __post_init__(self) -> None:
        if (self.scale is None) == (self.width is None and self.height is None):
            raise SrviewerError("Give either a scale, or a width or height.")
        if self.scale is not None and not (_is_number(self.scale) and 0 < self.scale <= MAX_FACTOR):
            raise SrviewerError(
                f"The scale must be a number above 0 and up to {MAX_FACTOR}, not {self.scale!r}."
            )
        for name, side in (("width", self.width), ("height", self.height)):
            if side is not None and not (_is_number(side) and 1 <= side < 2**31 and side % 1 == 0):
                raise SrviewerError(f"The {name} must be a whole number of pixels, not {side!r}.")

    @classmethod
    def given(cls, scale: float | None, width: int | None, height: int | None) -> "Size | None":
        return None if scale is None and width is None and height is None else cls(scale, width, height)

    def factor(self, shape: tuple[int, ...]) -> float:
        if self.scale is not None:
            return self.scale
        return min((self.height or math.inf) / shape[0], (self.width or math.inf) / shape[1])

    def of(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The shape that an image of this shape gets."""
        return *(max(int(side * self.factor(shape) + 0.5), 1) for side in shape[:2]), *shape[2:]

    @property
    def label(self) -> str:
        """For a file's name: ``x2``, ``w1920`` or ``w1920h1080``."""
        parts = {"x": self.scale, "w": self.width, "h": self.height}
        return "".join(f"{letter}{value:g}" for letter, value in parts.items() if value)


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def resized_tile(
    read: Callable[[Region], Plane],
    source_shape: tuple[int, ...],
    shape: tuple[int, ...],
    tile: Region,
    kernel: Kernel,
) -> Plane:
    """One tile of a source resized to ``shape``. Only the part of the source under it is read."""
    axes, starts, stops = [], [], []
    for length, wanted, first, count in zip(source_shape[:2], shape, tile, tile.shape, strict=False):
        indices, weights = kernel.taps(length / wanted, first, count)
        indices = mirrored(indices, length)
        starts.append(int(indices.min()))
        stops.append(int(indices.max()) + 1)
        axes.append(axis_from_taps(indices - starts[-1], weights, stops[-1] - starts[-1]))
    return resample(read(Region(*starts, *stops)), *axes)
