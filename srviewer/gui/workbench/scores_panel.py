"""The one panel of scores: for this image, for a region of it, or for whole datasets."""

from collections.abc import Callable
from enum import Enum, auto

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox, QSizePolicy

from srviewer.gui.panels.dock_view import DockView
from srviewer.gui.panels.protocol_controls import ProtocolControls
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.shapes import Sketch, outline, region_between, region_text
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import (
    ElidedLabel,
    Segments,
    button,
    column,
    combo_box,
    describe,
    holding,
    label,
    row,
)
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.widgets.table_view import TableView
from srviewer.gui.workbench.dataset_scores import DatasetScores
from srviewer.imaging.metrics import Score, metrics_with, score
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Latest
from srviewer.workflows.scores import NO_TRUTH, pane_table


class Scope(Enum):
    IMAGE = auto()
    REGION = auto()
    DATASET = auto()


_SCOPES = {
    Scope.IMAGE: ("This image", "Score the whole of the image on show."),
    Scope.REGION: ("This region", "Score what the panes show, or a rectangle that you draw (R)."),
    Scope.DATASET: ("Dataset", "Score every image of the dataset, and rank them."),
}


class ScoresPanel(DockView):
    height_share = 0.36

    def __init__(self, viewer: Viewer, banner: Banner, add_dataset: Callable[[], object], dock: Dock) -> None:
        super().__init__(viewer, dock, viewer.events.camera_changed, viewer.events.view_changed)
        comparison, self.scope = viewer.comparison, Scope.IMAGE
        self._drawn: Region | None = None
        self._drawn_on: object = None
        self._measured: dict[str, Score] = {}
        self._problem = ""
        self._latest = Latest(self.scheduler, self._take, self._fail, Priority.ANALYSIS)
        self.scopes = Segments(_SCOPES, self.choose)
        self.baseline = combo_box("Baseline", "The method that gains are measured from.")
        self.baseline.setSizeAdjustPolicy(
            self.baseline.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.baseline.setMinimumContentsLength(10)
        self.baseline.activated.connect(lambda: comparison.change(baseline=self.baseline.currentData()))
        self.table = TableView(
            "Scores", "Click a heading to sort. ★ is the best, and ☆ the second best.", banner
        )
        self.dataset = DatasetScores(comparison, banner)
        self.status = ElidedLabel(muted=True)
        self.dataset.said.connect(self.status.set_long_text)
        self.all_scales = describe(QCheckBox("All scales"), "All scales", "Score at ×2, ×3 and ×4.")
        self.all_scales.toggled.connect(self.follow)
        self.add_dataset = button("Add dataset…", "Put another dataset in the table.", add_dataset)
        self.protocol = ProtocolControls(comparison, viewer.events)
        self._copying = {view: holding(view.copy_row()) for view in (self.table, self.dataset.means)}
        for view in (self.table, self.dataset.means, self.dataset.images):
            view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        tables = row(self.table, self.dataset)
        top = row(
            self.scopes,
            label("vs", muted=True),
            self.baseline,
            self.all_scales,
            self.add_dataset,
            None,
            *self._copying.values(),
        )
        bottom = row(self.protocol, self.status, spacing=10, grows=self.status)
        self.setLayout(column(top, tables, bottom, spacing=4, margins=(10, 0, 10, 4), grows=tables))

    def choose(self, scope: Scope) -> None:
        """Choosing the region again goes back from a drawn one to what is visible."""
        self.scope, self._drawn = scope, None
        self.follow()

    def sketch(self) -> None:
        self.choose(Scope.REGION)
        Sketch.begin(self.viewer, "a region", lambda *corners: self._use_drawn(region_between(*corners)))

    def refresh(self) -> None:
        is_dataset = self.scope is Scope.DATASET
        self.scopes.show_value(self.scope)
        self._list_baselines()
        for part in (self.table, self._copying[self.table]):
            part.setVisible(not is_dataset)
        for part in (self.dataset, self._copying[self.dataset.means], self.all_scales, self.add_dataset):
            part.setVisible(is_dataset)
        self.dataset.all_scales = self.all_scales.isChecked()
        if is_dataset:
            self._latest.forget()
            self.dataset.refresh()
        else:
            self.dataset.rest()
            self._measure()

    def rest(self) -> None:
        """Behind another tab it goes on ranking the images, since N visits them while crops are collected."""
        self._latest.forget()
        is_wanted = self.scope is Scope.DATASET and not self.dock.isHidden()
        self.dataset.refresh() if is_wanted else self.dataset.rest()

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        if self._drawn:
            outline(painter, canvas.region_rect(self._drawn), "white")

    def _list_baselines(self) -> None:
        baseline = self.comparison.baseline_pane
        panes = [pane for pane in self.comparison.panes if pane.is_scored]
        entries = {pane.id: pane.title for pane in (*panes, *filter(None, [baseline]))}
        listed = [
            (self.baseline.itemData(n), self.baseline.itemText(n)) for n in range(self.baseline.count())
        ]
        with QSignalBlocker(self.baseline):
            if listed != list(entries.items()):
                self.baseline.clear()
                for pane_id, title in entries.items():
                    self.baseline.addItem(title, pane_id)
            self.baseline.setCurrentIndex(self.baseline.findData(baseline.id if baseline else None))

    def _picture(self) -> object:
        source = self.comparison.source
        return source and (source.request.path, source.shape)

    def _use_drawn(self, region: Region) -> None:
        self.scope, self._drawn, self._drawn_on = Scope.REGION, region, self._picture()
        self.follow()

    def _region(self) -> Region | None:
        return self._drawn or self.comparison.visible_region if self.scope is Scope.REGION else None

    def _measure(self) -> None:
        """The panes have the usual scores of the whole image. Any others are measured here."""
        comparison, source = self.comparison, self.comparison.source
        if self._drawn_on != self._picture():
            self._drawn = None
        region, protocol, asked = self._region(), comparison.protocol, comparison.setup.metrics
        panes = filter(None, (*comparison.panes, comparison.baseline_pane))
        results = {pane.id: pane.result for pane in panes if pane.is_scored and pane.result}
        if source is None or (truth := source.truth) is None or not (region or asked):
            self._latest.forget()
            self._measured, self._problem = {}, ""
        else:

            def work(progress: Progress) -> dict[str, Score]:
                names = metrics_with(asked)
                return {
                    pane_id: score(result.pixels, truth, protocol, progress, region=region, only=names)
                    for pane_id, result in results.items()
                }

            if self._latest.request((region, protocol, asked, *results.items()), work):
                self._measured, self._problem = {}, ""
        self._show()

    def _take(self, measured: dict[str, Score]) -> None:
        self._measured = measured
        self._show()

    def _fail(self, message: str) -> None:
        self._problem = message
        self._show()

    def _show(self) -> None:
        comparison, region = self.comparison, self._region()
        place = f"{'Drawn' if self._drawn else 'Visible'} region: {region_text(region)}" if region else ""
        table = pane_table(comparison, self._measured, place)
        self.table.show_table(
            table, complete=bool(self._measured) or not (region or comparison.setup.metrics)
        )
        self.status.set_long_text(self._problem or (table.protocol if comparison.pane("truth") else NO_TRUTH))
