"""Reading the next and the previous image of a dataset ahead, so that a step finds them ready."""

from collections.abc import Hashable
from contextlib import suppress
from functools import partial

from srviewer.comparison.panes import Pane, baseline_pane, plan_panes
from srviewer.comparison.results import Result
from srviewer.comparison.scheduling.cache import Cache
from srviewer.comparison.scheduling.jobs import Job
from srviewer.comparison.setup import Setup
from srviewer.comparison.source import Request, Source, Stamp, load_source
from srviewer.comparison.stepping import at_case, neighbour
from srviewer.errors import SrviewerError
from srviewer.imaging.metrics import Protocol
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Latest, Scheduler, do_nothing


class Prefetcher:
    """Only files and interpolation: a slower method might run for minutes on an image that is never seen."""

    def __init__(self, scheduler: Scheduler, sources: Cache[Source], results: Cache[Result]) -> None:
        self._scheduler, self._sources, self._results = scheduler, sources, results
        self._latest = [Latest(scheduler, do_nothing, do_nothing, Priority.SWEEP) for _ in range(2)]

    def follow(self, setup: Setup) -> None:
        for latest, direction in zip(self._latest, (1, -1), strict=True):
            if (case := neighbour(setup, direction)) is None or case == setup.case:
                latest.forget()
                continue
            there = at_case(setup, case)
            request = Request.of(there, {path: Stamp.of(path) for path in there.files})
            panes = plan_panes(there)
            quick = {
                pane.key_for(request): pane
                for pane in (*panes, baseline_pane(there, panes))
                if pane.path or (pane.method and pane.method.interpolates_with)
            }
            wanted = {key: pane for key, pane in quick.items() if self._results.get(key) is None}
            work = partial(self._read, request, self._sources.get(request), wanted, there.protocol_in_use)
            latest.request((request, *quick), work)

    def _read(
        self,
        request: Request,
        source: Source | None,
        panes: dict[Hashable, Pane],
        protocol: Protocol,
        progress: Progress,
    ) -> None:
        source = source or load_source(request, None, progress)
        self._scheduler.post(partial(self._sources.put, request, source))
        for key, pane in panes.items():
            made: list[Result | None] = []
            with suppress(SrviewerError):  # the pane will say so, if the user goes there
                score = Job(pane, source, protocol, partial(Region.whole, source.shape), float).run(
                    progress, made.append
                )
                if (result := made[-1]) and score is not None:
                    result.scores[protocol] = score
                    self._scheduler.post(partial(self._results.put, key, result))
