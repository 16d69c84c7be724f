"""Plots with labelled axes, which export as a picture or as their numbers."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFont, QImage, QPainter
from PySide6.QtWidgets import QMenu, QPushButton

from srviewer.gui.teaching.colour_scales import HIGHLIGHT
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.controls import button
from srviewer.gui.widgets.theme import Appearance, colours
from srviewer.imaging.arrays import Array
from srviewer.imaging.files import write_image
from srviewer.methods.core.cards import BarCard, ScatterCard
from srviewer.methods.core.records import Curve
from srviewer.runtime.atomic import write_text
from srviewer.runtime.scheduler import Scheduler
from srviewer.workflows.tables import Column, Table

_EXPORT_ZOOM = 3
_REACH = 24
"""How near a click must be to a point, on the screen."""


class Plot(pg.PlotWidget):
    picked = Signal(int)
    """The row of ``table`` that was clicked."""

    def __init__(self, appearance: Appearance, scheduler: Scheduler) -> None:
        super().__init__(enableMenu=False)
        self._appearance, self._scheduler, self.title = appearance, scheduler, ""
        self.table = Table([], [])
        self._labels = "", ""
        self._spots = np.empty((0, 2))
        self.setMinimumSize(170, 110)
        self.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setToolTip("Right-click to export it.")
        self.hideButtons()
        for side in ("bottom", "left"):  # only before there is a label; later, it would fix a factor for good
            self.getAxis(side).enableAutoSIPrefix(False)
        self.scene().sigMouseClicked.connect(self._pick)
        appearance.theme_changed.connect(self._restyle)
        appearance.presenting_changed.connect(self._restyle)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def begin(self, title: str, x_label: str, y_label: str, x: Array, y: Array) -> None:
        self.title, self._labels = title, (x_label, y_label)
        self._spots = np.column_stack([x, y]).astype(float)
        self.table = Table([Column(x_label), Column(y_label)], self._spots.tolist())
        self.setAccessibleName(title)
        self.getPlotItem().clear()
        self._restyle()

    def show_curve(self, curve: Curve, marked: float | None = None) -> None:
        """``marked`` is the x of a point to ring."""
        self.begin(curve.title, curve.x_label, curve.y_label, curve.x, curve.y)
        self.getAxis("bottom").setTicks([[(x, f"{x:g}") for x in curve.x]] if 0 < len(curve.x) < 8 else None)
        if curve.logarithmic:
            self._spots[:, 0] = np.log10(curve.x)
            ticks = [(np.log10(x), f"{x:g}") for x in curve.x]
            self.getAxis("bottom").setTicks([ticks[::2], ticks[1::2]])
        spots, accent = self._spots[np.isfinite(curve.y)], colours().accent
        self.showGrid(True, True, 0.12)
        self.addItem(pg.PlotCurveItem(*spots.T, pen=pg.mkPen(accent, width=2), antialias=True))
        self._dots(spots, size=8 if len(spots) < 15 else 4, brush=accent, pen=None)
        ringed = self._spots[(curve.x == marked) & np.isfinite(curve.y)]
        self._dots(ringed, size=14, brush=HIGHLIGHT, pen=pg.mkPen("black", width=2))

    def show_bars(self, card: BarCard, chosen: int | None = None) -> None:
        places, values = np.arange(len(card.values)), card.values
        self.begin(card.title, card.x_label, card.y_label, places, values)
        brushes = [HIGHLIGHT if place == chosen else colours().accent for place in places]
        self.addItem(
            pg.BarGraphItem(x=places, height=values, width=0.8, brushes=brushes, pen=colours().accent)
        )
        self.getAxis("bottom").setTicks([[(at, str(at)) for at in places[:: 1 + len(places) // 4]]])

    def show_scatter(self, card: ScatterCard, palette: Array, chosen: int | None = None) -> None:
        """Its rows are the patches and then the centres."""
        everything = np.vstack([card.points, card.centres])
        self.begin(card.title, card.x_label, card.y_label, *everything.T)
        kinds = ["patch"] * len(card.points) + ["centre"] * len(card.centres)
        labels = [*card.labels.tolist(), *range(len(card.centres))]
        columns = [card.x_label, card.y_label, "Kind", "Class"]
        rows = list(zip(*everything.T.tolist(), kinds, labels, strict=True))
        self.table = Table([Column(title) for title in columns], rows)
        theme = colours()
        opacity = 200 if chosen is None else 45
        brushes = np.array([pg.mkBrush(*colour, opacity) for colour in palette.tolist()])
        self._dots(card.points, size=4, brush=brushes[card.labels], pen=None)
        if chosen is not None:
            self._dots(card.points[card.labels == chosen], size=6, brush=HIGHLIGHT, pen="black")
        for label, outline in enumerate(() if card.outlines is None else card.outlines):
            if chosen in (None, label):
                self.addItem(pg.PlotCurveItem(*outline.T, pen=theme.text, antialias=True), ignoreBounds=True)
        self._dots(card.centres, size=9, symbol="d", brush=theme.text, pen=theme.panel)
        if chosen is not None:
            self._dots(
                card.centres[[chosen]], size=18, symbol="d", brush=HIGHLIGHT, pen=pg.mkPen("black", width=2)
            )

    def export(self) -> None:
        name = "".join(letter for letter in self.title.lower() if letter.isalnum() or letter == " ")
        suggested = "-".join(name.split()) or "plot"
        path = prompts.ask_save(
            self, "Export the plot", f"{suggested}.png", "Picture (*.png);;Numbers (*.csv)"
        )
        if path and path.suffix.lower() == ".csv":
            table = self.table
            self._scheduler.submit(("save", path), lambda _: write_text(path, table.to_csv(), overwrite=True))
        elif path:
            pixels = self._pixels()
            self._scheduler.submit(("save", path), lambda _: write_image(path, pixels, overwrite=True))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        export_menu([self], event.globalPos())

    def _pixels(self) -> Array:
        image = QImage(self.size() * _EXPORT_ZOOM, QImage.Format.Format_RGBX8888)
        image.fill(colours().panel)
        dots = [item for item in self.getPlotItem().items if isinstance(item, pg.ScatterPlotItem)]
        for item in dots:  # or they would be copied from pictures of the screen's resolution
            item.setExportMode(True, {"resolutionScale": _EXPORT_ZOOM})
        with QPainter(image) as painter:
            self.scene().render(painter, image.rect(), self.getPlotItem().sceneBoundingRect())
        for item in dots:
            item.setExportMode(False)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]

    def _dots(self, spots: Array, **style: Any) -> None:
        if len(spots):
            self.addItem(pg.ScatterPlotItem(*spots.T, **style))

    def _restyle(self) -> None:
        theme, font = colours(), QFont(self.font())
        font.setPixelSize(15 if self._appearance.presenting else 11)
        size = f"{font.pixelSize() + 1}px"
        self.setBackground(theme.panel)
        self.setTitle(html.escape(self.title) or None, color=theme.text, size=size, bold=True)
        self.getPlotItem().titleLabel.setMinimumWidth(1)  # or a long title would push the plot out of sight
        for side, text in zip(("bottom", "left"), self._labels, strict=True):
            axis = self.getAxis(side)
            axis.setTickFont(font)
            axis.setTextPen(theme.muted)
            axis.setLabel(html.escape(text), **{"color": theme.muted, "font-size": size})

    def _pick(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not len(self._spots):
            return
        box = self.getViewBox()
        point = box.mapSceneToView(event.scenePos())
        distances = np.hypot(*((self._spots - (point.x(), point.y())) / box.viewPixelSize()).T)
        if np.nanmin(distances) < _REACH:
            self.picked.emit(int(np.nanargmin(distances)))


def export_menu(plots: list[Plot], position: QPoint) -> None:
    menu = QMenu(plots[0])
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for plot in plots:
        menu.addAction(f"Export “{plot.title}”…" if plot.title else "Export…", plot.export)
    menu.popup(position)


def export_button(plots: list[Plot]) -> QPushButton:
    def offer() -> None:
        if shown := [plot for plot in plots if plot.isVisible()]:
            export_menu(shown, result.mapToGlobal(result.rect().bottomLeft()))

    result = button("Export…", "Save a plot as a picture, or its numbers as CSV.", offer)
    return result
