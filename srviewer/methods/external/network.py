"""A super-resolution network, and what can be found out about it by running it on test patterns."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Plane

MAX_REACH = 48
"""Models with global attention see every pixel. Past this many, context is not worth its time."""
WHOLE_SIDE = 320
"""Most inputs of the usual test sets at ×4 fit in such a tile, and so run whole, as in published scores."""


class Reading(NamedTuple):
    """The values that stand for black and white, going in and coming out."""

    takes: tuple[float, float] = (0, 1)
    gives: tuple[float, float] = (0, 1)

    @property
    def words(self) -> str:
        takes, gives = (f"{black:g} to {white:g}".replace("-", "−") for black, white in self)
        return takes if takes == gives else f"{takes}, giving {gives}"


class Network(ABC):
    """Takes and gives planes with white at 1, whatever the model's own layout and type."""

    channels: int
    scale: int
    tile_side: int
    fixed_shape = (0, 0)
    """The rows and columns that it insists on, with 0 where any number will do."""
    size_step = 1
    """Models that pool or attend in windows take only multiples of some size."""
    trim = 0
    """The input pixels on each side that it makes no output for."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._reaches: dict[Reading, int] = {}

    @abstractmethod
    def forward(self, values: Plane) -> Plane:
        """From channels × rows × columns to the same, in the network's own range."""

    def run(self, planes: Plane, reading: Reading) -> Plane:
        (black, white), (new_black, new_white) = reading
        result = self.forward(planes * np.float32(white - black) + np.float32(black))
        if result.shape != (
            self.channels,
            *((side - 2 * self.trim) * self.scale for side in planes.shape[1:]),
        ):
            raise self.unsuitable(f"it does not enlarge every size of input by ×{self.scale}")
        if not np.isfinite(result).all():
            raise self.unsuitable("its output holds NaN or infinite values")
        return (result - np.float32(new_black)) / np.float32(new_white - new_black)

    def reach(self, reading: Reading) -> int:
        """How many pixels away a change in the input still shows in the output, up to the probe's edge."""
        if reading not in self._reaches:
            self._reaches[reading] = max(self._reach_along(axis, reading) for axis in (1, 2))
        return self._reaches[reading]

    def probe_shape(self, rows: int, columns: int) -> tuple[int, int]:
        """The nearest that it takes, with an output for at least so many pixels."""
        step = self.size_step
        rows, columns = (-(-(side + 2 * self.trim) // step) * step for side in (rows, columns))
        return self.fixed_shape[0] or rows, self.fixed_shape[1] or columns

    def unsuitable(self, reason: str) -> SrviewerError:
        return SrviewerError(f"{self.name} cannot be used to enlarge images: {reason}.")

    def _reach_along(self, axis: int, reading: Reading) -> int:
        random = np.random.default_rng(0)
        shape = self.probe_shape(128, 32) if axis == 1 else self.probe_shape(32, 128)
        before = random.random((self.channels, *shape), np.float32)
        after = before.copy()
        first, last = before.shape[axis] * 7 // 16, before.shape[axis] * 9 // 16
        band = after.swapaxes(0, axis)[first : last + 1]
        band[...] = random.random(band.shape) > 0.5
        change = np.abs(self.run(after, reading) - self.run(before, reading)).max(axis=(0, 3 - axis))
        changed = np.flatnonzero(change > 1e-6) // self.scale + self.trim
        return int(max(first - changed.min(initial=first), changed.max(initial=last) - last))


_Loaded = TypeVar("_Loaded")


def load_file(load: Callable[[Path], _Loaded], source: str | os.PathLike[str], kind: str) -> _Loaded:
    """A user's file is loaded again only once it has changed."""
    path = Path(source).absolute()
    try:
        status = path.stat()
    except OSError as error:
        raise SrviewerError(f"Cannot read the {kind} {source}: {error.strerror or error}.") from error
    return cast(_Loaded, _cached(load, path, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=12)  # a table runs all its methods on one image before it reads the next
def _cached(load: Callable[[Path], object], path: Path, modified: int, size: int) -> object:
    return load(path)


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rpartition(" : ")[2][:200].rstrip(".")
