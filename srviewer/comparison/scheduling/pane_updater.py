"""Keeping the panes up to date: take what is cached, start what is missing, cancel what is unwanted."""

from collections.abc import Callable, Hashable
from functools import partial

import psutil

from srviewer.comparison.panes import Pane
from srviewer.comparison.results import Result
from srviewer.comparison.scheduling.cache import Cache
from srviewer.comparison.scheduling.jobs import Job
from srviewer.comparison.source import Source
from srviewer.imaging.metrics import Protocol, Score
from srviewer.imaging.tiling import Region
from srviewer.runtime.scheduler import Callback, Scheduler

MAX_CACHE_BYTES = min(2**30, psutil.virtual_memory().total // 8)
"""For results that are no longer on show."""
_MAX_CACHED_RESULTS = 48


class PaneUpdater:
    """Panes with the same key, such as a method and its pinned copy, share one job and one result."""

    def __init__(self, scheduler: Scheduler, in_view: Callable[[str], Region], on_change: Callback) -> None:
        self.cache: Cache[Result] = Cache(MAX_CACHE_BYTES, _MAX_CACHED_RESULTS)
        self._scheduler, self._in_view, self._on_change = scheduler, in_view, on_change
        self._panes: list[Pane] = []
        self._source: Source | None = None
        self._protocol = Protocol()
        self._jobs: dict[Hashable, Job] = {}
        self._results: dict[Hashable, Result] = {}
        self._errors: dict[Hashable, str] = {}
        self._stopped: set[Hashable] = set()

    def serve(self, panes: list[Pane], source: Source | None, protocol: Protocol) -> None:
        """From now on fill these panes. Without a source they all wait."""
        self._panes, self._source, self._protocol = panes, source, protocol
        for pane in panes:
            pane.key = pane.key_for(source.request) if source else None
        wanted = {pane.key for pane in panes}
        for key in self._jobs.keys() - wanted:
            self._drop_job(key)
        for key in self._results.keys() - wanted:
            self.cache.put(key, self._results.pop(key))
        for key in wanted - self._results.keys():
            if cached := self.cache.get(key):
                self._results[key] = cached
        self._errors = {key: message for key, message in self._errors.items() if key in wanted}
        self._stopped &= wanted
        self._update()

    def forget_failures(self) -> None:
        """What was cancelled, or went wrong, will be tried again."""
        self._errors.clear()
        self._stopped.clear()

    def _update(self) -> None:
        for pane in sorted(self._panes, key=lambda pane: pane.cost):
            self._fill(pane)
            if self._needs_work(pane):
                self._start(pane)
        self._on_change()

    def _fill(self, pane: Pane) -> None:
        pane.result = self._results.get(pane.key)
        if self._source and not pane.is_scored:
            pane.result = self._source.input_result if pane.kind == "input" else self._source.truth_result
        score = pane.result.scores.get(self._protocol) if pane.result else None
        pane.score = None if isinstance(score, str) else score
        pane.error = score if isinstance(score, str) else self._errors.get(pane.key, "")
        pane.job, pane.stopped = self._jobs.get(pane.key), pane.key in self._stopped
        if pane.result or pane.error:
            pane.stale = pane.stale_draft = None

    def _needs_work(self, pane: Pane) -> bool:
        if self._source is None or not pane.is_scored or pane.job or pane.error or pane.stopped:
            return False
        return pane.result is None or (pane.score is None and self._source.truth is not None)

    def _start(self, pane: Pane) -> None:
        assert self._source is not None
        in_view = partial(self._in_view, pane.id)
        key, job = pane.key, Job(pane, self._source, self._protocol, in_view, self._unfilled)
        pane.job = self._jobs[key] = job

        def keep(result: Result | None) -> None:
            if result:
                self._results[key] = result
            for served in self._panes:
                self._fill(served)
            self._on_change()

        def finish(score: Score | str | None) -> None:
            if score is not None:
                self._results[key].scores[job.protocol] = score
            self._drop_job(key)
            self._update()

        def fail(message: str) -> None:
            self._errors[key] = message
            finish(None)

        def stop() -> None:
            self._stopped.add(key)
            finish(None)

        work = partial(job.run, deliver=lambda result: self._scheduler.post(partial(keep, result)))
        self._scheduler.submit(key, work, finish, fail, pane.title, stop, job.rank)

    def _drop_job(self, key: Hashable) -> None:
        self._scheduler.cancel(key)
        del self._jobs[key]

    def _unfilled(self) -> float:
        return sum(1 - job.draft.filled_share for job in list(self._jobs.values()) if job.draft)
