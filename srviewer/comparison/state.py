"""The comparison: it takes the user's intent, and keeps the source, the panes and the camera in step."""

import dataclasses
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from srviewer.comparison.datasets.finding import Case
from srviewer.comparison.datasets.results import ResultFolder
from srviewer.comparison.panes import INPUT, Pane, baseline_pane, plan_panes
from srviewer.comparison.samples import is_sample
from srviewer.comparison.scheduling.cache import Cache
from srviewer.comparison.scheduling.pane_updater import MAX_CACHE_BYTES, PaneUpdater
from srviewer.comparison.scheduling.prefetch import Prefetcher
from srviewer.comparison.setup import Mode, Outside, Pasted, Pinned, Setup, View, default_methods
from srviewer.comparison.source import Request, Source, Stamp, load_source
from srviewer.comparison.stepping import at_case, at_its_scale, neighbour, relisted
from srviewer.comparison.viewpoint import Change, Viewpoint
from srviewer.imaging.metrics import Protocol, Score
from srviewer.imaging.sizes import Size
from srviewer.methods.core.interface import SCALES
from srviewer.methods.core.registry import DEFAULT_METHOD, METHODS
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.scheduler import Scheduler, do_nothing


class Comparison(Viewpoint):
    """Use it from one thread. With the default ``scheduler``, each call returns once its work is done."""

    def __init__(
        self, scheduler: Scheduler | None = None, notify: Callable[[Change], None] = do_nothing
    ) -> None:
        super().__init__(notify)
        self.scheduler = scheduler or Scheduler()
        self.panes: list[Pane] = []
        self.methods_by_mode = {Mode.SCORE: default_methods(Mode.SCORE), Mode.ENLARGE: (DEFAULT_METHOD,)}
        self.own_image_mode = Mode.ENLARGE
        """The user's last choice of mode, which their own images open in."""
        self.updater = PaneUpdater(self.scheduler, self._region_shown, lambda: notify(Change.PANES))
        self._sources: Cache[Source] = Cache(MAX_CACHE_BYTES // 4, 8)
        self._stamps: dict[Path, Stamp] = {}
        self._last_good = (self.setup, self.view, self._stamps)
        self.baseline_pane: Pane | None = None
        """What gains are measured from. It may be one that is not on show."""
        self._ids: set[str] = set()
        self.refreshes = 0
        """How often the files have been looked at again."""
        self.prefetcher = Prefetcher(self.scheduler, self._sources, self.updater.cache)
        self._visited: Case | None = None
        """Stepping goes on from here, and so gets past an image that would not open."""
        self._camera_is_given = False

    # What there is

    def pane(self, pane_id: str | None) -> Pane | None:
        return next((pane for pane in self.panes if pane.id == pane_id), None)

    @property
    def selected(self) -> Pane | None:
        return self.pane(self.view.selected)

    @property
    def protocol(self) -> Protocol:
        return self.setup.protocol_in_use

    @property
    def baseline(self) -> Score | None:
        return self.baseline_pane.score if self.baseline_pane else None

    @property
    def busy(self) -> bool:
        return bool(self.scheduler.tasks)

    # Changing what is compared

    def open(self, image: Path | Pasted, **changes: Any) -> None:
        """Samples are scored. The user's own images are enlarged, unless the user has chosen to score."""
        image = image if isinstance(image, Pasted) else Path(image).absolute()
        mode = Mode.SCORE if isinstance(image, Path) and is_sample(image) else self.own_image_mode
        shown = self.setup.image
        is_neighbour = isinstance(image, Path) and isinstance(shown, Path) and image.parent == shown.parent
        kept = tuple(e for e in self.setup.extras if isinstance(e, Pinned) or (e.folder and is_neighbour))
        self._stamps, self._camera_is_given = {}, False
        fresh = {"image": image, "mode": mode, "truth": None, "extras": kept, "boxes": (), "frame": 0}
        self.change(**fresh | {"datasets": (), "crops": {}} | changes)

    def hold(self, held: Setup) -> None:
        """Take what ``stepping.holding`` made of an earlier setup."""
        self._stamps, self._visited = {}, None
        names = "datasets", "image", "truth", "mode", "scale", "extras", "boxes", "crops", "frame"
        self.change(**{name: getattr(held, name) for name in names})

    def visit(self, case: Case) -> None:
        """Move every pane to another image of the datasets."""
        self._visited = case
        if not self.loading:
            self._last_good = (self.setup, self.view, self._stamps)
        self._apply(at_case(self.setup, case))

    def step(self, direction: int) -> None:
        if case := neighbour(self.setup, direction, self._visited):
            self.visit(case)

    def choose_mode(self, mode: Mode) -> None:
        """The user's own choice, which later images follow."""
        self.own_image_mode = mode
        self.change(mode=mode)

    def change(self, **changes: Any) -> None:
        """Set fields of ``setup``. Each mode keeps its own list of methods."""
        mode = changes.get("mode", self.setup.mode)
        if mode is not self.setup.mode:
            changes.setdefault("methods", self.methods_by_mode[mode])
        old, new = self.setup, dataclasses.replace(self.setup, **changes)
        if "scale" in changes and "size" not in changes and new.takes_any_size:
            new = dataclasses.replace(new, size=None)
        if "boxes" not in changes and (new.size_in_use != old.size_in_use or mode is not old.mode):
            new = dataclasses.replace(new, boxes=())  # they are in the pixels of the old output
        if "datasets" not in changes and (new.scale, mode) != (old.scale, old.mode):
            new = dataclasses.replace(at_its_scale(new), crops={})
        if not self.loading:
            self._last_good = (old, self.view, self._last_good[2])
        if new.compares != old.compares:
            self.view = dataclasses.replace(
                self.view, layout=new.usual_layout, selected=new.method, other=INPUT
            )
        self._apply(new)
        if new.compares != old.compares:
            self._notify(Change.VIEW)

    def resize(self, size: Size) -> None:
        if size.scale in SCALES and size.dpi is None:
            self.change(scale=int(size.factor(())), size=None)
        else:
            self.change(size=size)

    def restore(self, setup: Setup, view: View) -> None:
        if not self.loading:
            self._last_good = (self.setup, self.view, self._stamps)
        self._stamps, self._camera_is_given, self._placed, self._visited = {}, True, None, None
        self.view = view
        self._apply(setup)
        self._notify(Change.VIEW)
        self._notify(Change.CAMERA)

    def refresh(self) -> None:
        """Read again the files that have changed, and resume work that was cancelled or failed."""
        self._stamps = {}
        self.refreshes += 1
        self.updater.forget_failures()
        self._apply(setup := self.setup)

        def take(listed: Setup) -> None:
            if (self.setup.datasets, self.setup.extras) == (setup.datasets, setup.extras):
                self.change(datasets=listed.datasets, extras=listed.extras)

        if setup.datasets or any(pane.folder for pane in self.panes):
            self.scheduler.submit("list folders", lambda _: relisted(setup), take)

    def set_parameters(self, method: str, /, **values: Any) -> None:
        self.use_spec(self.setup.spec_of(method).changed(values))

    def use_spec(self, spec: MethodSpec) -> None:
        self.change(specs={**self.setup.specs, spec.method.name: spec})

    def show_method(self, method: str, shown: bool = True) -> None:
        wanted = {*self.setup.methods, method} if shown else set(self.setup.methods) - {method}
        self.change(methods=tuple(name for name in METHODS if name in wanted))

    def use_method(self, method: str) -> None:
        """Choose the one that makes the saved result, and show it."""
        wanted = {*self.setup.methods, method} if self.setup.compares else {method}
        if self.setup.mode is Mode.ENLARGE:
            self.change(method=method, methods=tuple(name for name in METHODS if name in wanted))
            self.choose_pane(method)

    def pin(self, pane_id: str) -> str:
        pane = self.pane(pane_id)
        assert pane is not None and pane.spec is not None
        return self._add(Pinned(self._free_id("pinned"), pane.spec))

    def add_outside(self, path: Path, folder: ResultFolder | None = None) -> str:
        return self._add(Outside(self._free_id("outside"), Path(path).absolute(), folder=folder))

    def remove(self, pane_id: str) -> None:
        methods = tuple(name for name in self.setup.methods if name != pane_id)
        extras = tuple(extra for extra in self.setup.extras if extra.id != pane_id)
        self.change(methods=methods, extras=extras)

    def cancel(self) -> None:
        self.scheduler.cancel_visible()

    # Keeping in step

    def _add(self, extra: Pinned | Outside) -> str:
        self.change(extras=(*self.setup.extras, extra))
        return extra.id

    def _free_id(self, kind: str) -> str:
        """None is used twice, since the figure and the list of methods remember panes that are gone."""
        return next(name for number in itertools.count(1) if (name := f"{kind}-{number}") not in self._ids)

    def _apply(self, setup: Setup) -> None:
        self.setup = setup
        self.methods_by_mode[setup.mode] = setup.methods
        self._ids |= {extra.id for extra in setup.extras}
        # A file is stamped when it is opened, so that moving it away does not spoil the comparison on show.
        self._stamps = {path: self._stamps.get(path) or Stamp.of(path) for path in setup.files}
        request = Request.of(setup, self._stamps) if setup.image else None
        ready = self.source if self.source and self.source.request == request else self._sources.get(request)
        if self._loading != request:
            self.scheduler.cancel(self._loading)
        if ready or request is None:
            self._adopt(ready)
            return
        started, self._loading = self._loading == request, request
        self._plan(None)
        if not started:
            earlier = self.source
            self.scheduler.submit(
                request,
                lambda progress: load_source(request, earlier, progress),
                self._adopt,
                self._give_up,
                f"Opening {request.name}",
                self._give_up,
            )

    def _adopt(self, source: Source | None) -> None:
        old, self.source, self._loading = self.source, source, None
        if source and source is not old:
            self._sources.put(source.request, source)
            same = old if old and old.request.shows_same_as(source.request) else None
            if same is None or same.shape != source.shape:
                self.panes = []  # their pictures would be in the wrong place
            if self._visited and self._visited == self.setup.case and same is None:
                self._keep_camera(source)
            elif not self._camera_is_given:
                self._place_camera(same, source)
        self._camera_is_given = False
        self._last_good = (self.setup, self.view, self._stamps)
        self._plan(source)
        if source is not old:
            self._notify(Change.SOURCE)
            self._notify(Change.CAMERA)

    def _give_up(self, message: str = "") -> None:
        """Go back to what was on show, since what was asked for could not be loaded or was cancelled."""
        setup, view, self._stamps = self._last_good
        if self._camera_is_given or setup.compares != self.setup.compares:
            self.view = view
        self._apply(setup)
        self._notify(Change.VIEW)
        if message:
            self.scheduler.report_error(message)

    def _plan(self, source: Source | None) -> None:
        old = {pane.id: pane for pane in self.panes}
        self.panes = plan_panes(self.setup) if self.setup.image else []
        for pane in self.panes:
            if pane.id in old:
                pane.take_over(old[pane.id], self._region_shown(pane.id))
        has_truth = source is not None and source.truth is not None
        baseline = self.baseline_pane = (
            baseline_pane(self.setup, self.panes) if has_truth or self.setup.held else None
        )
        view = self.view
        self._keep_selection_valid()
        self.updater.serve(
            self.panes + ([baseline] if baseline and baseline not in self.panes else []),
            source,
            self.protocol,
        )
        self._notify(Change.SETUP)
        if view != self.view:
            self._notify(Change.VIEW)

    def _keep_selection_valid(self) -> None:
        if not self.panes:
            return
        last_method = next(
            (pane.id for pane in reversed(self.panes) if pane.kind == "method" or pane.folder), INPUT
        )
        selected = self.view.selected if self.selected else last_method
        others = [pane.id for pane in self.panes if pane.id != selected] or [INPUT]
        other = self.view.other if self.view.other in others else others[0]
        self.view = dataclasses.replace(self.view, selected=selected, other=other)
