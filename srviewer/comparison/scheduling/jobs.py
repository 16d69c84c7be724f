"""The work behind one pane: fit, enlarge what is in view, enlarge the rest, and score."""

import dataclasses
from collections.abc import Callable

from srviewer.comparison.drafts import Draft, JobState
from srviewer.comparison.panes import Pane
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source, fixed_result, read_at_output_size
from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image
from srviewer.imaging.limits import require_room
from srviewer.imaging.metrics import Protocol, Score, score
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress, share, thread_count
from srviewer.runtime.priority import Priority, Rank
from srviewer.runtime.scheduler import work_clock

_SMALL_OUTPUT = 2**21
"""Up to so many pixels, a pane is finished and scored before a slower method starts."""
_FITTING_SHARE = 0.2


class Job(JobState):
    """Made on the owner's thread and run on its own.

    ``in_view`` gives the output pixels on the screen, and ``unfilled`` how many outputs' worth of memory
    all jobs have claimed but not yet filled, which the system still counts as free.
    """

    def __init__(
        self,
        pane: Pane,
        source: Source,
        protocol: Protocol,
        in_view: Callable[[], Region],
        unfilled: Callable[[], float],
    ) -> None:
        super().__init__()
        self.protocol = protocol
        # A job is in no cycle of references, so that its pixels are freed at once and not by the collector.
        self._pane = dataclasses.replace(pane, job=None, stale=None)
        self._source, self._in_view, self._unfilled = source, in_view, unfilled
        self._result = pane.result

    def rank(self) -> Rank:
        """What is in view comes first, then the rest, then the scores; and quick methods before slow ones."""
        draft, (height, width) = self.draft, self._source.shape
        if height * width <= _SMALL_OUTPUT:
            return Priority.IN_VIEW, self._pane.cost
        if self._result is not None:
            return Priority.SCORES, self._pane.cost
        is_shown = draft is not None and draft.covers(self._in_view())
        return Priority.OUT_OF_VIEW if is_shown else Priority.IN_VIEW, self._pane.cost

    def run(self, progress: Progress, deliver: Callable[[Result], None]) -> Score | str | None:
        """Deliver the picture as soon as it is whole, and return its score or the reason for none."""

        def report(done: float) -> None:
            self.done = done
            progress(done)

        if self._result is None:
            self._result = self._enlarge(report) if self._pane.method else self._read()
            deliver(self._result)
        return self._score(self._result.pixels, report)

    def _read(self) -> Result:
        source = self._source
        assert self._pane.path is not None
        pixels = read_at_output_size(self._pane.path, source.input.shape, source.scale)
        return fixed_result(pixels, source.problem, source.profile)

    def _enlarge(self, progress: Progress) -> Result:
        pane, source = self._pane, self._source
        assert pane.spec is not None
        start = work_clock()
        fitted = pane.spec.fit(source.problem, share(progress, 0, _FITTING_SHARE))
        sample_bytes = round((1 + self._unfilled()) * source.input.itemsize)
        require_room(source.shape + source.input.shape[2:], sample_bytes)
        draft = self.draft = Draft(fitted, source)

        def report(_: float) -> None:
            progress(_FITTING_SHARE + (1 - _FITTING_SHARE) * draft.filled_share)

        # A few tiles at a time, so that the order follows the camera.
        while tiles := draft.next_tiles(self._in_view(), 8 * thread_count()):
            fitted.run(
                report, strength=pane.strength, output=draft.pixels, tiles=tiles, on_tile=draft.take_in
            )
        return Result(draft.pixels, draft.pyramid, fitted, work_clock() - start)

    def _score(self, pixels: Image, progress: Progress) -> Score | str | None:
        truth = self._source.truth
        if truth is None:
            return None
        try:
            progress(0)
            return score(pixels, truth, self.protocol, progress)
        except SrviewerError as error:
            return str(error)
