"""A tour of where one method beats another, or else of where the results disagree most."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from srviewer.comparison.analysis.differences import differing_regions, rivals, winning_regions
from srviewer.comparison.camera import Camera
from srviewer.comparison.datasets.finding import Case
from srviewer.comparison.panes import Pane
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.shapes import draw_tag
from srviewer.gui.viewer.tools import PaneTool
from srviewer.gui.widgets.banner import Banner
from srviewer.imaging.metrics import score
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress
from srviewer.workflows.scores import contest, gain_over

Ranking = list[tuple[Case, float]]
_Stops = list[tuple[Region, str]]
"""Each with what is said of it."""
_STOPS_IN_A_DATASET, _STOPS_IN_ONE_IMAGE = 2, 4


class DifferenceTour(PaneTool):
    """``ranking`` gives a dataset's images from the greatest win to the greatest loss, once that is known."""

    def __init__(self, viewer: Viewer, banner: Banner, ranking: Callable[[], Ranking]) -> None:
        self._viewer, self._comparison, self._banner, self._ranking = (
            viewer,
            viewer.comparison,
            banner,
            ranking,
        )
        self._stops: _Stops = []
        self._made_from: object = None
        self._toured: object = None
        """The ranking that the tour has begun."""
        self._awaited: tuple[Case, int] | None = None
        """The image that is being opened, and the direction that the tour came in."""
        self._index = -1
        self._camera: Camera | None = None
        viewer.events.panes_changed.connect(self._arrive)

    def step(self, direction: int) -> None:
        comparison, cases = self._comparison, [case for case, _ in self._ranking()]
        is_ready = self._made_from == self._inputs()
        if cases and (cases != self._toured or comparison.setup.case not in cases):
            self._toured = cases
            self._go(cases[0 if direction > 0 else -1], direction)
        elif cases and (self._awaited or (is_ready and not 0 <= self._index + direction < len(self._stops))):
            assert comparison.setup.case is not None
            self._go(cases[(cases.index(comparison.setup.case) + direction) % len(cases)], direction)
        elif is_ready:
            self._visit(self._index + direction)
        else:
            self._find(direction)

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        """Says where the tour is, until the user moves away."""
        view = self._comparison.view
        if (
            view.camera is self._camera
            and canvas.pane.id == view.selected
            and self._made_from == self._inputs()
        ):
            draw_tag(painter, QRectF(canvas.rect()), self._stops[self._index][1])

    def _pair(self) -> tuple[Pane, Pane] | None:
        """Wins are toured once the user has chosen a rival, or holds a dataset."""
        setup, source = self._comparison.setup, self._comparison.source
        has_rival = (setup.baseline or setup.case) and source and source.truth is not None
        return contest(self._comparison) if has_rival else None

    def _inputs(self) -> object:
        pair = self._pair()
        panes = pair or [pane for pane in self._comparison.panes if pane.is_scored]
        return bool(pair), self._comparison.protocol, [pane.key for pane in panes if pane.result]

    def _go(self, case: Case, direction: int) -> None:
        self._awaited, self._made_from = (case, direction), None
        self._comparison.visit(case)
        self._arrive()

    def _arrive(self) -> None:
        if self._awaited is None:
            return
        (case, direction), pair = self._awaited, self._pair()
        if self._comparison.setup.case != case or pair is None or any(p.error or p.stopped for p in pair):
            self._awaited = None
        elif all(pane.score for pane in pair):
            self._awaited = None
            self._find(direction)

    def _find(self, direction: int) -> None:
        comparison, made_from, pair = self._comparison, self._inputs(), self._pair()
        panes = pair or [pane for pane in comparison.panes if pane.is_scored]
        images = [pane.result.pixels for pane in panes if pane.result]
        images = rivals(images, comparison.source) if comparison.source and not pair else images
        if len(images) < 2:
            self._banner.inform("It takes two finished results to differ. Tick another method.")
            return

        def differences(progress: Progress) -> _Stops:
            regions = differing_regions(images, progress=progress)
            return [(region, f"Difference {n} of {len(regions)}") for n, region in enumerate(regions, 1)]

        def begin(stops: _Stops) -> None:
            if self._inputs() == made_from:
                self._stops, self._made_from = stops, made_from
                self._visit(0 if direction > 0 or not pair else -1)

        work = self._wins(*pair) if pair else differences
        comparison.scheduler.submit(self, work, begin, label="Finding where they differ")

    def _wins(self, ours: Pane, rival: Pane) -> Callable[[Progress], _Stops]:
        comparison, source = self._comparison, self._comparison.source
        assert source and source.truth is not None and ours.result and rival.result
        results, truth, protocol = (
            (ours.result.pixels, rival.result.pixels),
            source.truth,
            comparison.protocol,
        )
        cases, case = [case for case, _ in self._ranking()], comparison.setup.case
        start = f"No. {cases.index(case) + 1} of {len(cases)}: " if case in cases else ""
        is_loss = (gain_over(rival.score, ours.score) or 0) < 0

        def work(progress: Progress) -> _Stops:
            """In a dataset, an image shows only the side that it is ranked for."""
            count = _STOPS_IN_A_DATASET if start else _STOPS_IN_ONE_IMAGE
            best = partial(winning_regions, truth=truth, protocol=protocol, count=count)
            regions = [] if start and is_loss else best(*results)
            regions += best(*results[::-1])[::-1] if is_loss or not start else []
            stops = []
            for region in regions:
                ours, theirs = (
                    score(each, truth, protocol, progress, region=region, only=["psnr"]) for each in results
                )
                stops.append((region, f"{start}{ours.psnr - theirs.psnr:+.2f} dB here".replace("-", "−")))
            return stops

        return work

    def _visit(self, index: int) -> None:
        if not self._stops:
            self._viewer.use_tool(self, False)
            self._banner.inform("The results do not differ.")
            return
        self._index = index % len(self._stops)
        self._comparison.show_region(self._stops[self._index][0].grown(4))
        self._camera = self._comparison.view.camera
        self._viewer.use_tool(self)
