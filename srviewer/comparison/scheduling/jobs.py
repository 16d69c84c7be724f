"""The work behind one pane: fit, enlarge what is in view, enlarge the rest, and score."""

import dataclasses
import math
import time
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
_REST_SECONDS, _POLL_SECONDS = 1.5, 0.01
"""While a slider is in use, what is out of view waits: a tile under way would hold up the next move."""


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
        self._pane = dataclasses.replace(pane, job=None, stale=None, stale_draft=None)
        self._source, self._in_view, self._unfilled = source, in_view, unfilled
        self._result, self._is_being_adjusted = pane.result, pane.stale_draft is not None

    def rank(self) -> Rank:
        """What is in view comes first, then the rest, then the scores; and quick methods before slow ones."""
        draft, (height, width) = self.draft, self._source.shape
        if height * width <= _SMALL_OUTPUT:
            return Priority.IN_VIEW, self._pane.cost
        if self._result is not None:
            return Priority.SCORES, self._pane.cost
        is_shown = draft is not None and draft.covers(self._in_view())
        return Priority.OUT_OF_VIEW if is_shown else Priority.IN_VIEW, self._pane.cost

    def run(self, progress: Progress, deliver: Callable[[Result | None], None]) -> Score | str | None:
        """Deliver None once the view is filled, then the picture. Return its score, or why it has none."""

        def report(done: float) -> None:
            self.done = done
            progress(done)

        if self._result is None:
            self._result = self._enlarge(report, deliver) if self._pane.method else self._read()
            deliver(self._result)
        return self._score(self._result.pixels, report)

    def _read(self) -> Result:
        source = self._source
        if self._pane.path is None:
            raise SrviewerError(self._pane.missing)
        if not source.has_whole_scale:
            raise SrviewerError("A result from elsewhere is compared at ×2, ×3 or ×4. Choose its size.")
        pixels = read_at_output_size(self._pane.path, source.input.shape, source.scale, source.frame)
        return fixed_result(pixels, source.problem, source.profile)

    def _enlarge(self, progress: Progress, deliver: Callable[[None], None]) -> Result:
        pane, source = self._pane, self._source
        assert pane.spec is not None
        start = work_clock()
        enlargement = source.enlargement(pane.spec, pane.strength, share(progress, 0, _FITTING_SHARE))
        sample_bytes = round((1 + self._unfilled()) * source.input.itemsize)
        require_room(source.shape + source.input.shape[2:], sample_bytes)
        draft = self.draft = Draft(enlargement, source)
        self.found = enlargement.found
        filling = share(progress, _FITTING_SHARE, 1)
        if math.prod(source.shape) > _SMALL_OUTPUT:
            draft.take_glimpse(self._in_view(), filling)
            deliver(None)
            start += self._rest(draft, filling)
        # A few tiles at a time, so that the order follows the camera.
        while tiles := draft.next_tiles(self._in_view(), 8 * thread_count()):
            draft.fill(tiles, filling)
        fitted, seconds = enlargement.single_step, work_clock() - start
        return Result(draft.pixels, draft.pyramid, fitted, seconds, {}, enlargement.note, enlargement.found)

    def _rest(self, draft: Draft, progress: Progress) -> float:
        """Give way to other panes' views, and to the user's next move. Returns the seconds that it took."""
        progress(0)
        start = work_clock()
        while (
            self._is_being_adjusted and draft.covers(self._in_view()) and work_clock() < start + _REST_SECONDS
        ):
            time.sleep(_POLL_SECONDS)
            progress(0)
        return work_clock() - start

    def _score(self, pixels: Image, progress: Progress) -> Score | str | None:
        truth = self._source.truth
        if truth is None:
            return None
        try:
            progress(0)
            return score(pixels, truth, self.protocol, progress)
        except SrviewerError as error:
            return str(error)
