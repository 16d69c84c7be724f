"""The panes' methods on every image of the datasets, and each image's gain. A click on one opens it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from srviewer.comparison.source import Stamp
from srviewer.comparison.state import Comparison
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import row, timer
from srviewer.gui.widgets.table_view import TableView
from srviewer.gui.workbench.difference_tour import Ranking
from srviewer.methods.core.interface import SCALES
from srviewer.runtime.parallel import Progress
from srviewer.runtime.priority import Priority
from srviewer.workflows.evaluation.planning import measure_panes, pane_entrants
from srviewer.workflows.evaluation.report import Report
from srviewer.workflows.scores import contest
from srviewer.workflows.tables import Column, Table

NO_DATASET = "Open a dataset to score every image in it: a folder of truths, or of input and truth folders."
_REDRAW_MS = 300
"""Small images finish faster than a long table can be filled."""


class DatasetScores(QWidget):
    said = Signal(str)
    """How the numbers were made, or why there are none."""

    def __init__(self, comparison: Comparison, banner: Banner) -> None:
        super().__init__()
        self._comparison, self._banner = comparison, banner
        self.report: Report | None = None
        self.all_scales = False
        self._inputs: object = None
        self._shown: object = None
        self._titles: dict[str, str] = {}
        self._state = ""
        """Empty once the report is whole."""
        self._ranking: Ranking = []
        self.means = TableView(
            "Mean scores", "Each method's mean, and its gain with the paired 95% interval.", banner
        )
        tip = "The selected pane's gain on each image. Click a row to open it, or press N to visit them."
        self.images = TableView("Gain on each image", tip, banner, rows_open=True)
        self.images.row_chosen.connect(lambda number: comparison.visit(self._ranking[number][0]))
        self._redraw = timer(self, _REDRAW_MS, self._show, once=True)
        self.setLayout(tables := row(self.means, self.images, spacing=12))
        tables.setStretch(0, 8)
        tables.setStretch(1, 3)

    @property
    def ranking(self) -> Ranking:
        """Only once every image is in it."""
        return [] if self._state else self._ranking

    def refresh(self) -> None:
        comparison, setup = self._comparison, self._comparison.setup
        scales = SCALES if self.all_scales else (setup.scale,)
        entrants, self._titles = pane_entrants(setup)
        stamps = [Stamp.of(path) for pane in comparison.panes if pane.spec for path in pane.files]
        scoring = setup.protocol, setup.degradation, setup.knows_kernel, setup.metrics
        inputs = setup.held, entrants, scales, scoring, stamps, comparison.refreshes
        if inputs != self._inputs:
            self.rest()
            self._inputs = inputs
            self._state = "Scoring…" if entrants else "Tick a method, or add a folder of results."
            self._state = self._state if setup.held else NO_DATASET
            if entrants and setup.held:
                self._start(scales)
        self._show()

    def rest(self) -> None:
        self._comparison.scheduler.cancel(self)
        self.report, self._inputs, self._shown, self._ranking = None, None, None, []

    def _start(self, scales: tuple[int, ...]) -> None:
        scheduler, setup = self._comparison.scheduler, self._comparison.setup

        def work(progress: Progress) -> Report:
            return measure_panes(
                setup, scales, progress, lambda part: scheduler.post(partial(take_part, part))
            )

        def take_part(part: Report) -> None:
            self.report = part
            if not self._redraw.isActive():
                self._redraw.start()

        def end(state: str, report: Report | None) -> None:
            self._state, self.report = state, report
            self._show()

        def finish(report: Report) -> None:
            end("", report)
            if problems := [*self._left_out(), *report.skipped, *report.gaps]:
                more = f" And {len(problems) - 3} more." if problems[3:] else ""
                self._banner.warn("Left out of the scores: " + " ".join(problems[:3]) + more)

        scheduler.submit(
            self,
            work,
            finish,
            lambda message: end(message, None),
            "Scoring the dataset",
            lambda: end("Cancelled; Ctrl+R goes on.", self.report),
            Priority.FOLDER,
        )

    def _left_out(self) -> list[str]:
        lone = [
            pane.title for pane in self._comparison.panes if pane.is_scored and pane.id not in self._titles
        ]
        return [f"{title} is one file, so the dataset's scores lack it: add its folder." for title in lone]

    def _show(self) -> None:
        comparison, setup, pair = self._comparison, self._comparison.setup, contest(self._comparison)
        ours, rival = (self._titles.get(pane.id, "") for pane in pair) if pair else ("", "")
        baseline = self._titles.get(comparison.baseline_pane.id, "") if comparison.baseline_pane else ""
        report = self.report and self.report.against(baseline)
        left_out = " ".join(self._left_out()) if report else ""
        self.said.emit(" ".join(filter(None, (self._state, left_out, report.describe() if report else ""))))
        if self._shown != (shown := (self.report, self._state, baseline, ours, setup.dataset, setup.scale)):
            self._shown, self._ranking = shown, []
            self.means.show_table(report.summary() if report else Table([], []), not self._state, report)
            for each in report.evaluations if report else ():
                if (each.dataset, each.conditions.scale) == (setup.dataset, setup.scale) and {
                    ours,
                    rival,
                } <= each.entrants.keys():
                    self._ranking = each.ranking(ours, rival)
            columns = [Column("Image"), Column(f"{ours} − {rival} (dB)", 2, signed=True)]
            self.images.show_table(Table(columns, [(case.name, gain) for case, gain in self._ranking]))
            self.images.setVisible(bool(self._ranking))
        self.images.mark_row(
            next((n for n, (case, _) in enumerate(self._ranking) if case == setup.case), None)
        )
