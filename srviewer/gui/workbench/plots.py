"""The line profile and the radial spectrum: one curve for each pane."""

import html
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from srviewer.comparison.analysis.pixels import Point, line_profile
from srviewer.comparison.analysis.spectrum import radial_spectrum
from srviewer.comparison.panes import Pane
from srviewer.gui.panels.dock_view import DockView
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.shapes import Sketch, middle_of, outline
from srviewer.gui.widgets.controls import button, column, combo_box, describe, holding, label, row
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.widgets.theme import colours
from srviewer.imaging.arrays import Array
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Latest

_CURVE_COLOURS = ("#e69f00", "#3d9be0", "#009e73", "#cc79a7", "#d55e00", "#8d7be0")
_POWER, _RELATIVE, _MISSED = "Power", "Power against the truth", "Error against the truth"
_SPECTRUM_MEANINGS = {
    _POWER: "Strength of each frequency. The input holds none right of the line.",
    _RELATIVE: "0 dB is as strong as in the truth. Below is blur; above is ringing or noise.",
    _MISSED: "Lower is better. At 0 dB, nothing of that frequency is restored.",
}


class Curve(NamedTuple):
    pane: Pane
    x: Array
    y: Array


class PanePlot(DockView):
    """A plot, with its controls and a line that says what it shows beside it."""

    def __init__(self, viewer: Viewer, dock: Dock, x_label: str, controls: Sequence[QWidget]) -> None:
        super().__init__(viewer, dock, viewer.events.camera_changed)
        self.curves: dict[str, Curve] = {}
        self.plot = describe(pg.PlotWidget(enableMenu=False), dock.windowTitle(), "")
        self.plot.setMinimumSize(200, 110)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        for edge in ("bottom", "left"):
            self.plot.getAxis(edge).enableAutoSIPrefix(False)  # once it has a label, 0.25 would read 250
        self.plot.showGrid(False, True, 0.12)
        self.meaning, self._key = label(muted=True, wrap=True), label()
        self._key.setTextFormat(Qt.TextFormat.RichText)
        self._x_label, self._y_label = x_label, ""
        self._items: list[pg.PlotCurveItem] = []
        side = holding(column(*controls, self.meaning, None))
        side.setFixedWidth(200)
        self.setLayout(row(side, self.plot, self._key, spacing=10, margins=(12, 2, 12, 2), grows=self.plot))
        dock.appearance.theme_changed.connect(self._style)
        self._style()

    def show_curves(self, curves: Sequence[Curve], y_label: str = "") -> None:
        self.curves = {curve.pane.id: curve for curve in curves}
        if y_label not in ("", self._y_label):
            self._y_label = y_label
            self._style()
        else:
            self._draw()

    def rest(self) -> None:
        self.curves = {}

    def _style(self) -> None:
        theme = colours()
        self.plot.setBackground(theme.panel)
        for side, text in (("bottom", self._x_label), ("left", self._y_label)):
            axis = self.plot.getAxis(side)
            axis.setTextPen(theme.muted)
            axis.setLabel(text, color=theme.muted)
        self._draw()

    def _draw(self) -> None:
        theme = colours()
        while len(self._items) < len(self.curves):
            self._items.append(pg.PlotCurveItem(antialias=True))
            self.plot.addItem(self._items[-1])
        for item in self._items[len(self.curves) :]:
            item.setData([], [])
        scored, entries = [pane.id for pane in self.comparison.panes if pane.is_scored], []
        for item, (pane, x, y) in zip(self._items, self.curves.values(), strict=False):
            number = scored.index(pane.id) if pane.id in scored else 0
            own = _CURVE_COLOURS[number % len(_CURVE_COLOURS)]
            colour = {"truth": theme.text, "input": theme.faint}.get(pane.kind, own)
            dashed = number >= len(_CURVE_COLOURS)
            style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
            # Qt draws wide lines slowly, and with this many points they would only smear.
            width = 1.5 * self.devicePixelRatioF() if len(x) < 300 else 1
            item.setData(x, y, pen=pg.mkPen(colour, width=width, style=style))
            name = self.fontMetrics().elidedText(pane.title, Qt.TextElideMode.ElideMiddle, 150)
            entries.append(f'<b style="color:{colour}">{"╍╍" if dashed else "━━"}</b> {html.escape(name)}')
        if entries:  # an empty key would make the plot jump while new curves are on their way
            self._key.setText("<br>".join(entries))


class ProfileView(PanePlot):
    def __init__(self, viewer: Viewer, dock: Dock) -> None:
        self.draw_button = button("Draw a line", "Drag across any pane, or press Enter.", self._sketch)
        self.follow_button = button("Follow the view", "Use a level line through the middle.", self._set_line)
        super().__init__(
            viewer, dock, "Distance from the ring (pixels)", [self.draw_button, self.follow_button]
        )
        self.meaning.setText("Luma of each pixel under the line.")
        self._line: tuple[Point, Point] | None = None
        self._drawn: tuple[Point, Point] | None = None
        self.follow_button.setEnabled(False)
        viewer.events.source_changed.connect(self._drop_line_off_the_picture)

    def refresh(self) -> None:
        visible = self.comparison.visible_region
        line = self._line = self._drawn or (middle_of(visible, line=True) if visible else None)
        panes = self.comparison.panes if line else []
        curves = [Curve(pane, *line_profile(pane.result, *line)) for pane in panes if pane.result and line]
        self.show_curves(curves, "Luma")

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        if self._line:
            start, end = (canvas.to_widget(*point) for point in self._line)
            outline(painter, QLineF(start, end), "white")
            painter.drawEllipse(start, 3, 3)

    def _sketch(self) -> None:
        Sketch.begin(self.viewer, "a line", self._set_line, line=True)

    def _set_line(self, start: Point | None = None, end: Point | None = None) -> None:
        self._drawn = (start, end) if start and end else None
        self.follow_button.setEnabled(self._drawn is not None)
        self.follow()

    def _drop_line_off_the_picture(self) -> None:
        if self._drawn and not all(self.viewer.is_on_picture(*point) for point in self._drawn):
            self._set_line()


class SpectrumView(PanePlot):
    def __init__(self, viewer: Viewer, dock: Dock) -> None:
        self.measure = combo_box("Measure", "What to plot at each frequency.", _SPECTRUM_MEANINGS)
        self.measure.setCurrentText(_RELATIVE)
        areas = "Whole image", "Visible region"
        self.area = combo_box("Area", "The part of the picture to measure.", areas)
        super().__init__(viewer, dock, "Frequency (cycles per output pixel)", [self.measure, self.area])
        self._latest = Latest(self.scheduler, self.show_curves, self.meaning.setText, Priority.ANALYSIS)
        pen = pg.mkPen("#888888", style=Qt.PenStyle.DashLine)
        self.limit = pg.InfiniteLine(
            0.25, pen=pen, label="Limit of the input", labelOpts={"position": 0.12, "color": "#888888"}
        )
        self.plot.addItem(self.limit, ignoreBounds=True)
        self.plot.setXRange(0, 0.5, padding=0.01)
        for box in (self.measure, self.area):
            box.currentIndexChanged.connect(self.follow)

    def refresh(self) -> None:
        source = self.comparison.source
        if source is None:
            return
        truth = source.truth
        self.measure.setEnabled(truth is not None)
        measure = _POWER if truth is None else self.measure.currentText()
        region = (self.area.currentIndex() and self.comparison.visible_region) or Region.whole(source.shape)
        left_out = ("input", "truth") if measure == _MISSED else ("input",)
        shown = [(p, p.result) for p in self.comparison.panes if p.result and p.kind not in left_out]

        def work(progress: Progress) -> list[Curve]:
            level = 0 if truth is None or measure == _POWER else radial_spectrum(truth, region).decibels
            curves = []
            for number, (pane, result) in enumerate(shown):
                progress(number / len(shown))
                spectrum = radial_spectrum(result.pixels, region, truth if measure == _MISSED else None)
                # A flawless result has no error to plot, and would flatten every other curve.
                curves.append(Curve(pane, spectrum.frequencies, np.maximum(spectrum.decibels - level, -60)))
            return curves

        if self._latest.request((measure, region, *((pane.title, result) for pane, result in shown)), work):
            self.show_curves([], "Power (dB)" if measure == _POWER else "dB")
            self.meaning.setText(_SPECTRUM_MEANINGS[measure])
            self.limit.setValue(0.5 / source.factor)

    def rest(self) -> None:
        super().rest()
        self._latest.forget()
