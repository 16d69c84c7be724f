"""GIF, PNG and WebP all store an animation as patches that are painted on a canvas in turn.

Pillow loses a GIF's transparency that begins late, blends a PNG palette's indices, and has no bookmarks.
"""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array, has_alpha, type_white
from srviewer.imaging.files.contents import FormatReader
from srviewer.imaging.files.metadata import Metadata

_BOOKMARKS = 24
Disposal = Enum("Disposal", "KEEP CLEAR RESTORE")
"""What becomes of a patch's place once it has been shown."""


class Patch(NamedTuple):
    decode: Callable[[], Array]
    left: int = 0
    top: int = 0
    duration: float = 0
    blends: bool = False
    disposal: Disposal = Disposal.KEEP


class PatchReader(FormatReader):
    """Reading in order paints each patch once. Going back starts again, from a bookmark if there is one."""

    patches: list[Patch]
    _painted = 0

    def metadata(self, index: int) -> Metadata:
        if len(self.patches) == 1:
            return replace(self.blocks, plays=None)
        return replace(self.blocks, duration=self.patches[index].duration)

    def decode(self, index: int) -> Array:
        shape, sample_type = self.frames[0][:2]
        if len(self.patches) == 1 and (pixels := np.atleast_3d(self.patches[0].decode())).shape == shape:
            return pixels
        start = max((number for number in list(self.bookmarks or ()) if number <= index), default=0)
        if not start < self._painted <= index:
            canvas = (
                self.bookmarks[start].copy() if self.bookmarks and start else np.zeros(shape, sample_type)
            )
            self._canvas, self._painted = canvas, start
        for number in range(self._painted, index + 1):
            if self.bookmarks is not None and number % max(len(self.patches) // _BOOKMARKS, 4) == 0:
                self.bookmarks[number] = self._canvas.copy()
            patch = self.patches[number]
            pixels = np.atleast_3d(patch.decode())
            place = self._canvas[patch.top :, patch.left :][: len(pixels), : pixels.shape[1]]
            before = place.copy() if patch.disposal is Disposal.RESTORE else 0
            _paint(place, pixels[: len(place), : place.shape[1]], patch.blends)
            if number == index:
                shown = self._canvas.copy()
            if patch.disposal is not Disposal.KEEP:
                place[...] = before
        self._painted = index + 1
        return shown


def _paint(place: Array, pixels: Array, blends: bool) -> None:
    white, channels = type_white(place.dtype), place.shape[2]
    if not (blends and has_alpha(pixels)):
        place[..., -1] = white
        place[..., : pixels.shape[2]] = pixels[..., :channels]
        return
    alpha = pixels[..., -1]
    np.copyto(place, pixels[..., :channels], where=(alpha == white)[..., None])
    if (partial := (alpha > 0) & (alpha < white)).any():
        over, under = pixels[partial] / white, place[partial] / white
        through = (1 - over[:, -1:]) * (under[:, -1:] if has_alpha(place) else 1)
        cover, colours = over[:, -1:] + through, over.shape[1] - 1
        mixed = (over[:, :-1] * over[:, -1:] + under[:, :colours] * through) / cover
        place[partial] = np.hstack([mixed, cover])[:, :channels] * white + 0.5


def changed_part(pixels: Array, before: Array | None) -> tuple[int, int, Array]:
    """The left, top and pixels of a box around all that differs. It is never empty, and starts evenly."""
    if before is None:
        return 0, 0, pixels
    differs = (pixels != before).reshape(len(pixels), -1)
    rows, columns = (
        np.flatnonzero(differs.any(axis=1)),
        np.flatnonzero(differs.any(axis=0)) // pixels.shape[2],
    )
    if not rows.size:
        return 0, 0, pixels[:1, :1]
    left, top = int(columns[0]) // 2 * 2, int(rows[0]) // 2 * 2
    return left, top, np.ascontiguousarray(pixels[top : rows[-1] + 1, left : columns[-1] + 1])


class Clock:
    """Rounds durations to a format's ticks so that the errors do not add up."""

    def __init__(self, tick: float) -> None:
        self._tick, self._time = tick, 0.0

    def ticks(self, duration: float) -> int:
        start, self._time = self._time, self._time + duration / self._tick
        return round(self._time) - round(start)
