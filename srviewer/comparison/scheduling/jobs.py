"""The work behind one pane: fit, enlarge what is in view, enlarge the rest, and score."""

import dataclasses
import threading
import time
from collections.abc import Callable

import numpy as np

from srviewer.comparison.panes import Pane
from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source, fixed_result, read_at_output_size
from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.limits import require_room
from srviewer.imaging.metrics import Protocol, Score, score
from srviewer.imaging.tiling import Region
from srviewer.methods.core.engine import Fitted, fit
from srviewer.runtime.parallel import Progress, no_progress, share, thread_count
from srviewer.runtime.priority import PriorityGate

_SMALL_OUTPUT = 2**21
"""Up to so many pixels, a pane is finished and scored before a slower method starts."""
_FITTING_SHARE = 0.2


class Draft:
    """A result that is still being filled in. Tiles are in input pixels, and regions in output pixels."""

    def __init__(self, fitted: Fitted, source: Source) -> None:
        self.pixels = fitted.empty_output()
        self.pyramid = Pyramid(self.pixels, source.levels, source.profile)
        self._scale = source.scale
        self._tiles = fitted.tiles
        self._numbers = {tile: number for number, tile in enumerate(self._tiles)}
        self._boxes = np.array(self._tiles) * source.scale
        self._filled = np.zeros(len(self._tiles), bool)

    @property
    def filled_share(self) -> float:
        return float(self._filled.mean())

    def take_in(self, tile: Region) -> None:
        self.pyramid.update(tile.scaled(self._scale))
        self._filled[self._numbers[tile]] = True

    def covers(self, region: Region) -> bool:
        return bool(self._filled[self._touching(region)].all())

    def filled_parts(self, region: Region) -> list[Region]:
        return [Region(*box) for box in self._boxes[self._filled & self._touching(region)].tolist()]

    def next_tiles(self, region: Region, count: int) -> list[Region]:
        """Unfilled tiles from the middle of the region outwards: those in it, or if none is, the others."""
        wanted = ~self._filled & self._touching(region)
        numbers = np.flatnonzero(wanted if wanted.any() else ~self._filled)
        offsets = self._boxes[numbers] - np.array(region)
        distances = np.hypot(offsets[:, 0] + offsets[:, 2], offsets[:, 1] + offsets[:, 3])
        return [self._tiles[number] for number in numbers[np.argsort(distances)[:count]]]

    def _touching(self, region: Region) -> Array:
        tops, lefts, bottoms, rights = self._boxes.T
        return (
            (tops < region.bottom) & (bottoms > region.top) & (lefts < region.right) & (rights > region.left)
        )


class Job:
    """Made on the owner's thread and run on its own. ``in_view`` gives the output pixels on the screen."""

    def __init__(
        self,
        pane: Pane,
        source: Source,
        protocol: Protocol,
        gate: PriorityGate,
        in_view: Callable[[], Region],
    ) -> None:
        self.protocol = protocol
        self.draft: Draft | None = None
        self.done = 0.0
        # A job is in no cycle of references, so that its pixels are freed at once and not by the collector.
        self._pane = dataclasses.replace(pane, job=None, stale=None)
        self._source, self._gate, self._in_view = source, gate, in_view
        self._result = pane.result
        self._check_cancel: Progress = no_progress
        self._thread: threading.Thread | None = None
        self._waited = 0.0

    def rank(self) -> tuple[int, float]:
        """What is in view comes first, then the rest, then the scores; and quick methods before slow ones."""
        draft, (height, width) = self.draft, self._source.shape
        if height * width <= _SMALL_OUTPUT:
            return 0, self._pane.cost
        if self._result is not None:
            return 2, self._pane.cost
        return int(draft is not None and draft.covers(self._in_view())), self._pane.cost

    def run(self, progress: Progress, deliver: Callable[[Result], None]) -> Score | str | None:
        """Deliver the picture as soon as it is whole, and return its score or the reason for none."""
        self._check_cancel, self._thread = progress, threading.current_thread()
        try:
            self._report(0)
            if self._result is None:
                self._result = self._enlarge() if self._pane.method else self._read()
                deliver(self._result)
            return self._score(self._result.pixels)
        finally:
            self._gate.leave(self)
            self._check_cancel = no_progress

    def _report(self, done: float) -> None:
        self.done = done
        self._check_cancel(done)
        # A pool thread must not wait, since the work that it would wait for needs the pool.
        if threading.current_thread() is self._thread:
            start = time.perf_counter()
            self._gate.wait(self, lambda: self._check_cancel(done))
            self._waited += time.perf_counter() - start

    def _read(self) -> Result:
        source = self._source
        assert self._pane.path is not None
        pixels = read_at_output_size(self._pane.path, source.input.shape, source.scale)
        return fixed_result(pixels, source.problem, source.profile)

    def _enlarge(self) -> Result:
        pane, source = self._pane, self._source
        assert pane.method is not None
        start = time.perf_counter() - self._waited
        fitted = fit(source.problem, pane.method, pane.parameters, share(self._report, 0, _FITTING_SHARE))
        # Memory that other panes have claimed still counts as free, until they have filled it.
        claims = 1 + sum(1 - job.draft.filled_share for job in self._gate.members if job.draft)
        require_room(source.shape + source.input.shape[2:], round(claims * source.input.itemsize))
        draft = self.draft = Draft(fitted, source)

        def report(_: float) -> None:
            self._report(_FITTING_SHARE + (1 - _FITTING_SHARE) * draft.filled_share)

        # A few tiles at a time, so that the order follows the camera.
        while tiles := draft.next_tiles(self._in_view(), 8 * thread_count()):
            fitted.run(
                report, strength=pane.strength, output=draft.pixels, tiles=tiles, on_tile=draft.take_in
            )
        return Result(draft.pixels, draft.pyramid, fitted, time.perf_counter() - self._waited - start)

    def _score(self, pixels: Image) -> Score | str | None:
        truth = self._source.truth
        if truth is None:
            return None
        try:
            self._report(0)
            return score(pixels, truth, self.protocol, self._report)
        except SrviewerError as error:
            return str(error)
