"""Scores for a part of the picture, beside those for the whole."""

from PySide6.QtGui import QPainter

from srviewer.gui.panels.dock_view import DockView
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.shapes import Sketch, outline, region_between, region_text
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import ElidedLabel, Segments, column, row
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.widgets.table_view import TableView
from srviewer.imaging.metrics import Score, score
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Latest
from srviewer.workflows.scores import NO_TRUTH, conditions, metric_cells, metric_columns
from srviewer.workflows.tables import Column, Table

_AREAS = {
    False: ("Visible", "Score what the panes show, as you pan and zoom."),
    True: ("Drawn", "Score a rectangle: drag on any pane, or press Enter (R)."),
}


class RegionScores(DockView):
    def __init__(self, viewer: Viewer, banner: Banner, dock: Dock) -> None:
        super().__init__(viewer, dock, viewer.events.camera_changed)
        self._drawn: Region | None = None
        self._latest = Latest(self.scheduler, self._show, self._explain, Priority.ANALYSIS)
        self._drawn_on: object = None
        self.table = TableView("Region scores", "A region's scores, beside the whole image's.", banner)
        self.area = Segments(_AREAS, lambda drawn: self.sketch() if drawn else self._set_region(None))
        self.place = ElidedLabel(muted=True)
        footer = row(self.area, self.place, None, self.table.copy_row())
        self.setLayout(column(self.table, footer, margins=(10, 2, 10, 6), grows=self.table))

    def sketch(self) -> None:
        self.area.show_value(self._drawn is not None)
        Sketch.begin(self.viewer, "a region", lambda *corners: self._set_region(region_between(*corners)))

    def refresh(self) -> None:
        comparison, source = self.comparison, self.comparison.source
        if self._drawn_on != self._picture():
            self._drawn = None
        self.area.show_value(self._drawn is not None)
        region, protocol = self._drawn or comparison.visible_region, comparison.protocol
        if source is None or (truth := source.truth) is None or region is None:
            self._latest.forget()
            self._explain(NO_TRUTH)
            return
        results = {pane.id: pane.result for pane in comparison.panes if pane.is_scored and pane.result}

        def work(progress: Progress) -> dict[str, Score]:
            return {
                pane_id: score(result.pixels, truth, protocol, progress, region=region)
                for pane_id, result in results.items()
            }

        wholes = tuple((pane.title, pane.score) for pane in comparison.panes)
        if self._latest.request((region, protocol, wholes, *results.items()), work):
            self.place.setText(f"{'Drawn' if self._drawn else 'Visible'} region: {region_text(region)}")
            self._show({})

    def rest(self) -> None:
        self._latest.forget()

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        if self._drawn:
            outline(painter, canvas.region_rect(self._drawn), "white")

    def _picture(self) -> object:
        source = self.comparison.source
        return source and (source.request.path, source.shape)

    def _set_region(self, region: Region | None) -> None:
        self._drawn, self._drawn_on = region, self._picture()
        self._latest.forget()
        self.follow()

    def _explain(self, message: str) -> None:
        self.place.setText(message)
        self._show({})

    def _show(self, scores: dict[str, Score]) -> None:
        columns = [Column("Method"), *metric_columns("Region "), *metric_columns("Whole ")]
        panes = [pane for pane in self.comparison.panes if pane.is_scored]
        rows = [(pane.title, *metric_cells(scores.get(pane.id)), *metric_cells(pane.score)) for pane in panes]
        protocol = f"{self.place.text()}; {conditions(self.comparison.setup)}"
        self.table.show_table(Table(columns, rows, protocol), complete=bool(scores))
