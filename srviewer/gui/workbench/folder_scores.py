"""Scoring the panes' methods on a whole folder. Choosing a row opens its image."""

import dataclasses
from pathlib import Path

from PySide6.QtWidgets import QWidget

from srviewer.comparison.panes import full_title
from srviewer.comparison.setup import Mode, Pinned, Setup
from srviewer.comparison.state import Comparison
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import ElidedLabel, button, column, combo_box, row, timer
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.widgets.table_view import TableView
from srviewer.imaging.metrics import METRICS
from srviewer.methods.core.engine import check_scale
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.parallel import Progress
from srviewer.runtime.priority import Priority
from srviewer.workflows.datasets import find_dataset
from srviewer.workflows.evaluation import Conditions, Evaluation, Row, evaluate
from srviewer.workflows.scores import score_table
from srviewer.workflows.tables import Cell, Column, Table

_TASK = "evaluate a folder"
_REDRAW_MS = 300
"""Small images finish faster than a long table can be filled."""


class FolderScores(QWidget):
    def __init__(self, comparison: Comparison, banner: Banner, dock: Dock) -> None:
        super().__init__()
        self._comparison, self._banner = comparison, banner
        self.evaluation: Evaluation | None = None
        self._setup = Setup()
        self._images: list[Row] = []
        """A row of each image, in the table's order."""
        self.images = TableView("Scores of each image", "Click a row to open that image.", banner, True)
        self.images.row_chosen.connect(self._open)
        self.means = TableView("Mean scores", "Each method's mean over the folder.", banner)
        headings = [metric.heading for metric in METRICS.values()]
        self.measure = combo_box("Measure", "The score to list for each image.", headings)
        self.measure.currentIndexChanged.connect(self._show)
        self.status = ElidedLabel(muted=True)
        self.status.setText("Scores the methods on show, with their settings, on every image in a folder.")
        self.choose = button(
            "Folder…", "Choose a folder of truths, or one with input and truth folders.", self.ask
        )
        self._redraw = timer(self, _REDRAW_MS, self._show, once=True)
        left = column(self.means, row(self.means.copy_row("Copy means as"), None))
        right = column(self.images, row(self.measure, None, self.images.copy_row()))
        tables = row(left, right, spacing=12)
        tables.setStretch(0, 4)
        tables.setStretch(1, 5)
        layout = column(row(self.choose, self.status, None), tables, margins=(10, 2, 10, 6), grows=tables)
        self.setLayout(layout)
        dock.make_room(0.33)
        self._show()

    def ask(self) -> None:
        if not any(pane.method for pane in self._comparison.panes):
            self._banner.inform("Open an image, and tick the methods to evaluate.")
        elif folder := prompts.ask_folder(self, "Evaluate a folder"):
            self.start(folder)

    def start(self, folder: Path) -> None:
        scheduler, setup, specs = self._comparison.scheduler, self._comparison.setup, self._specs()
        pinned = tuple(extra for extra in setup.extras if isinstance(extra, Pinned))
        self._setup, self.evaluation = dataclasses.replace(setup, extras=pinned, boxes=(), strength=1.0), None
        self._show()
        self.status.set_long_text(f"Evaluating {folder.name}…")

        def work(progress: Progress) -> Evaluation:
            dataset = find_dataset(folder, setup.scale)
            scale = check_scale(dataset.pair_scale() or setup.scale)
            protocol = dataclasses.replace(setup, scale=scale).protocol_in_use
            knows_kernel = setup.knows_kernel and not dataset.is_paired
            conditions = Conditions(scale, protocol, setup.degradation, knows_kernel)
            rows: list[Row] = []

            def note(found: list[Row]) -> None:
                rows.extend(found)
                so_far = Evaluation(conditions, tuple(rows))
                text = f"{len(rows) // len(specs)} of {len(dataset.cases)} images in {folder.name}…"
                scheduler.post(lambda: self._take_part(so_far, text))

            return evaluate(dataset, specs, conditions, progress, note)

        def finish(evaluation: Evaluation) -> None:
            self.evaluation = evaluation
            self._show()
            self.status.set_long_text(f"{folder.name}: {len(self._images)} images; {evaluation.describe()}")
            if evaluation.skipped:
                self._banner.warn(f"Skipped {len(evaluation.skipped)}. " + " ".join(evaluation.skipped[:3]))

        def fail(message: str) -> None:
            self.status.set_long_text(message)
            self._banner.warn(message)

        def stop() -> None:
            self._show()
            self.status.set_long_text(
                f"Cancelled after {len(self._images)} images. The means are of those alone."
            )

        scheduler.submit(_TASK, work, finish, fail, f"Evaluating {folder.name}", stop, Priority.FOLDER)

    def _specs(self) -> dict[str, MethodSpec]:
        specs: dict[str, MethodSpec] = {}
        for number, pane in enumerate(self._comparison.panes, 1):
            if pane.spec:
                title = full_title(dataclasses.replace(pane, strength=1.0))
                title = f"{title}, pane {number}" if title in specs else title
                specs[title] = pane.spec
        return specs

    def _take_part(self, evaluation: Evaluation, text: str) -> None:
        self.evaluation = evaluation
        self.status.set_long_text(text)
        if not self._redraw.isActive():
            self._redraw.start()

    def _show(self) -> None:
        self._redraw.stop()
        evaluation = self.evaluation
        rows, means = (evaluation.rows, evaluation.means) if evaluation else ((), [])
        groups = [rows[start : start + len(means)] for start in range(0, len(rows), len(means) or 1)]
        self._images = [group[0] for group in groups]
        protocol = f"{len(groups)} images; {evaluation.describe()}" if evaluation else ""
        scores = [([mean.label], mean.score, mean.seconds) for mean in means]
        self.means.show_table(score_table(["Method"], scores, f"Mean of {protocol}"))
        name, metric = list(METRICS.items())[self.measure.currentIndex()]
        columns = [Column("Image"), *(Column(mean.label, metric.decimals) for mean in means)]
        by_image: list[tuple[Cell, ...]] = [(g[0].image, *(row.score[name] for row in g)) for g in groups]
        self.images.show_table(Table(columns, by_image, f"{metric.heading} of {protocol}"))

    def _open(self, number: int) -> None:
        """With the settings of the run, so that the panes show the row's numbers."""
        case = self._images[number].case
        assert case is not None and self.evaluation is not None
        setup = dataclasses.replace(
            self._setup,
            image=(case.input or case.truth).absolute(),
            truth=case.truth.absolute() if case.input else None,
            mode=Mode.ENLARGE if case.input else Mode.SCORE,
            scale=self.evaluation.conditions.scale,
        )
        self._comparison.restore(setup, dataclasses.replace(self._comparison.view, camera=None))
