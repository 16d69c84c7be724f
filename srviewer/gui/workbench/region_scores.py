"""The scoring protocol's controls, and scores for a part of the picture beside those for the whole."""

import dataclasses
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from srviewer.comparison.analysis.pixels import Point
from srviewer.gui.viewer.shapes import Sketch, outline, region_between, region_text
from srviewer.gui.viewer.tools import PaneTool
from srviewer.gui.widgets.controls import ElidedLabel, Segments, button, column, describe, label, row
from srviewer.gui.widgets.dock_view import DockView
from srviewer.gui.widgets.table_view import TableView
from srviewer.imaging.metrics import CHANNELS, Score, score
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress
from srviewer.runtime.scheduler import Latest
from srviewer.workflows.scores import NO_TRUTH, conditions
from srviewer.workflows.tables import Column, Table

if TYPE_CHECKING:
    from srviewer.gui.shell.main_window import MainWindow
    from srviewer.gui.viewer.canvas import Canvas

_AREAS = {
    False: ("Visible", "Score what the panes show, as you pan and zoom."),
    True: ("Drawn", "Score a rectangle: drag on any pane, or press Enter (R)."),
}


class ProtocolControls(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._comparison = window.comparison
        self.channel = describe(QComboBox(), "Channel", "Papers score luma. RGB scores all three colours.")
        self.channel.addItems(["Luma", "RGB"])
        self.channel.activated.connect(lambda index: self._change(channel=CHANNELS[index]))
        self.border = describe(QSpinBox(suffix=" px"), "Border", "Pixels left out at each edge of the image.")
        self.border.setRange(0, 999)
        self.border.setKeyboardTracking(False)
        self.border.valueChanged.connect(lambda border: self._change(border=border))
        tip = "Go back to the protocol of the papers: luma, and a border as wide as the scale."
        self.reset = button("As published", tip, lambda: self._comparison.change(protocol=None))
        parts = label("Score", muted=True), self.channel, label("Border", muted=True), self.border, self.reset
        self.setLayout(row(*parts, None))
        window.events.setup_changed.connect(self._refresh)
        self._refresh()

    def _change(self, **changes: Any) -> None:
        protocol = dataclasses.replace(self._comparison.protocol, **changes)
        if protocol != self._comparison.protocol:
            self._comparison.change(protocol=protocol)

    def _refresh(self) -> None:
        protocol = self._comparison.protocol
        self.channel.setCurrentIndex(CHANNELS.index(protocol.channel))
        self.border.setValue(protocol.border)
        self.reset.setEnabled(self._comparison.setup.protocol is not None)


class _RegionMark(PaneTool):
    region: Region | None = None

    def paint(self, canvas: "Canvas", painter: QPainter) -> None:
        if self.region:
            outline(painter, canvas.region_rect(self.region), "white")


class RegionScores(DockView):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "region", window.events.camera_changed)
        self._mark, self._latest = _RegionMark(), Latest(window.scheduler, self._show, self._explain)
        self._drawn_on: object = None
        self.table = TableView("Region scores", "A region's scores, beside the whole image's.")
        self.area = Segments(_AREAS, lambda drawn: self.sketch() if drawn else self._set_region(None))
        self.place = ElidedLabel(muted=True)
        self.copy_buttons = self.table.copy_buttons(window.banner.inform)
        footer = row(self.area, self.place, None, label("Copy as", muted=True), *self.copy_buttons.values())
        layout = column(self.table, footer, margins=(10, 2, 10, 6))
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)

    def sketch(self) -> None:
        self.area.show_value(self._mark.region is not None)
        Sketch.begin(self.main, "a region", self._take_corners)

    def refresh(self) -> None:
        comparison, source = self.comparison, self.comparison.source
        if self._drawn_on != self._picture():
            self._mark.region = None
        self.main.grid.add_tool(self._mark)
        self.area.show_value(self._mark.region is not None)
        region, protocol = self._mark.region or comparison.visible_region, comparison.protocol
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
            self.place.setText(f"{'Drawn' if self._mark.region else 'Visible'} region: {region_text(region)}")
            self._show({})

    def rest(self) -> None:
        self._latest.forget()
        self.main.grid.remove_tool(self._mark)

    def _picture(self) -> object:
        source = self.comparison.source
        return source and (source.request.path, source.shape)

    def _take_corners(self, start: Point, end: Point) -> None:
        self._set_region(region_between(start, end))

    def _set_region(self, region: Region | None) -> None:
        self._mark.region, self._drawn_on = region, self._picture()
        self._latest.forget()
        self.follow()

    def _explain(self, message: str) -> None:
        self.place.setText(message)
        self._show({})

    def _show(self, scores: dict[str, Score]) -> None:
        columns = [Column("Method")]
        for part in ("Region", "Whole image"):
            columns += [Column(f"{part} PSNR (dB)", 2, max), Column(f"{part} SSIM", 4, max)]

        def numbers(found: Score | None) -> tuple[float | None, ...]:
            return (found.psnr, found.ssim) if found else (None, None)

        panes = [pane for pane in self.comparison.panes if pane.is_scored]
        rows = [(pane.title, *numbers(scores.get(pane.id)), *numbers(pane.score)) for pane in panes]
        self.table.show_table(
            Table(columns, rows, f"{self.place.text()}; {conditions(self.comparison.setup)}")
        )
        for copier in self.copy_buttons.values():
            copier.setEnabled(bool(scores))
