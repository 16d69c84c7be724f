"""The codebook and the mixture: a tile for each class. Choosing one lights it up everywhere."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QListWidgetItem

from srviewer.comparison.panes import INPUT, Pane
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source
from srviewer.gui.teaching.colour_scales import GREY, ColourBar, coloured, tile_icon
from srviewer.gui.teaching.method_view import MethodView, gallery
from srviewer.gui.teaching.plots import export_button
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.tools import PaneEvent
from srviewer.gui.widgets.controls import button, combo_box, row
from srviewer.gui.widgets.dock import Dock
from srviewer.imaging.arrays import Array
from srviewer.methods.core.cards import ScatterCard
from srviewer.methods.core.classes import Codebook
from srviewer.runtime.scheduler import Latest, Work
from srviewer.teaching.lessons import Cue
from srviewer.teaching.survey import ORDERS, Survey, class_colours, survey

_CLASS = Qt.ItemDataRole.UserRole
_ENDS = {"use": ("Most used", "least"), "orientation": ("0°", "180°"), "gain": ("Most gain", "least")}


class CodebookView(MethodView):
    needs: type = Codebook
    wanted_height = 176
    noun, tile_meaning = "Class", "each codevector, with its"
    surveyed_side = 1024

    def __init__(self, viewer: Viewer, dock: Dock) -> None:
        super().__init__(viewer, dock)
        self.chosen: int | None = None
        self._cued_pixel: tuple[int, int] | None = None
        self._palette = np.empty((0, 3), np.uint8)
        self._cloud: ScatterCard | None = None
        self._projecting = Latest(self.scheduler, self._take_cloud)

        self.tiles = gallery(self.dock.windowTitle(), "Click a tile to light up its patches.")
        self.tiles.itemSelectionChanged.connect(self._follow_tiles)
        tip = "By use in this image, by the edge's direction, or by gain in dB."
        self.order = combo_box("Sort", tip, [f"By {order}" for order in ORDERS])
        self.order.currentIndexChanged.connect(self.present)
        self.map_button = button("Map", f"Colour each patch of the image by its {self.noun.lower()}.")
        self.cloud_button = button(
            "Projection", "Plot the training patches and the centres in two dimensions."
        )
        self.clear_button = button("Clear", "Light up nothing.", lambda: self.choose(None))
        for toggle in (self.map_button, self.cloud_button):
            toggle.setCheckable(True)
            toggle.toggled.connect(self.present)
        self.cloud_button.toggled.connect(self._grow_for_cloud)
        self.legend, self.plot = ColourBar(), self.new_plot()
        self.plot.picked.connect(lambda at: self.choose(int(self.plot.table.rows[at][-1] or 0)))
        self.plots = [self.plot]
        self.export = export_button(self.plots)
        self.content = row(spacing=12)
        self.content.addWidget(self.tiles, 3)
        self.content.addWidget(self.plot, 2)
        buttons = self.map_button, self.cloud_button, self.export
        self.lay_out([self.legend, self.clear_button, self.order, *buttons], self.content)
        self._match_controls()

    def request(self, pane: Pane, result: Result, source: Source) -> tuple[Hashable, Work]:
        spec, fitted, region = pane.spec, result.fitted, self.region_in_view(source, self.surveyed_side)
        assert spec is not None and fitted is not None
        return region, lambda progress: survey(spec.classes(fitted), source.truth, region, progress)

    def present(self) -> None:
        self._match_controls()
        found: Survey | None = self.found
        if found is None:
            return
        if self._cued_pixel:
            self.chosen, self._cued_pixel = found.label_at(*self._cued_pixel), None
        order = found.order(self._order)
        self._palette = class_colours(order)
        self.legend.show_scale(self._palette[order], *_ENDS[self._order])
        self._fill_tiles(found, order)
        self._project()
        self.choose(self.chosen)

    def withdraw(self) -> None:
        self.chosen, self._cloud = None, None
        self._projecting.forget()
        self.tiles.setEnabled(False)
        self.plot.clear()
        self.viewer.clear_overlays(self)

    def choose(self, label: int | None) -> None:
        found: Survey | None = self.found
        if found is None:
            return
        self.chosen = label
        with QSignalBlocker(self.tiles):
            self.tiles.clearSelection()
            if label is not None:
                self.tiles.setCurrentRow(found.order(self._order).tolist().index(label))
        self._match_controls()
        self.viewer.clear_overlays(self)
        if label is not None or self.map_button.isChecked():
            overlay = found.overlay(self._palette if self.map_button.isChecked() else None, label)
            for pane_id in (self.pane_id, *([] if label is None else [INPUT])):
                self.viewer.set_overlay(self, pane_id, overlay)
        if self._cloud and self.cloud_button.isChecked():
            self.plot.show_scatter(self._cloud, self._palette, label)
        quantities = {"use": "share of the patches", "orientation": "edge's direction", "gain": "gain in dB"}
        hint = f"{self.tile_meaning} {quantities[self._order]}. Click one to light up its patches."
        self.say(hint if label is None else self._facts(found, label), found.region)

    def fit_to_room(self) -> None:
        """The largest tiles that are all in sight, but none too small for its caption."""
        metrics, count = self.tiles.fontMetrics(), self.tiles.count()
        width, height, words = self.tiles.width() - 16, self.tiles.height(), metrics.height()
        least = metrics.horizontalAdvance("+10.0") + 2
        fitting = [
            side for side in range(least, 100) if (width // side) * (height // (side + words)) >= count
        ]
        side = max(fitting, default=least)
        self.tiles.setIconSize(QSize(side - 6, side - 6))
        self.tiles.setGridSize(QSize(side, side + words))
        with QSignalBlocker(self.tiles):
            for index in range(count):
                self.tiles.item(index).setSizeHint(self.tiles.gridSize())

    def take_cue(self, cue: Cue) -> None:
        self.chosen = None
        self.order.setCurrentIndex(ORDERS.index(cue.order))
        self.map_button.setChecked(cue.class_map)
        self._cued_pixel = cue.pixel
        self.present()

    def nudge(self, step: int) -> None:
        if count := self.tiles.count():
            self.tiles.setCurrentRow(0 if self.chosen is None else (self.tiles.currentRow() + step) % count)
            self._follow_tiles()

    def click(self, event: PaneEvent) -> None:
        if self.found and (self.chosen is not None or not self.legend.isHidden()):
            label = self.found.label_at(*event.pixel)
            self.choose(None if label == self.chosen else label)

    def key(self, event: QKeyEvent) -> bool:
        clears = event.key() == Qt.Key.Key_Backspace and self.chosen is not None
        if clears:
            self.choose(None)
        return clears or super().key(event)

    @property
    def _order(self) -> str:
        """There is no gain without a truth."""
        order = ORDERS[self.order.currentIndex()]
        return "use" if order == "gain" and self.found and self.found.gains is None else order

    def _facts(self, found: Survey, label: int) -> str:
        share, angle = found.shares[label], found.orientations[label]
        facts = f"{self.noun} {label}, {share:.1%} of patches, at {angle:.0f}°"
        if found.gains is not None and found.shares[label]:
            facts += f", {found.gains[label]:+.1f} dB gained"
        return facts

    def _match_controls(self) -> None:
        self.plot.setVisible(self.cloud_button.isChecked())
        self.export.setVisible(any(not plot.isHidden() for plot in self.plots))
        self.legend.setVisible(self.map_button.isChecked() or self.cloud_button.isChecked())
        self.clear_button.setVisible(self.chosen is not None)

    def _fill_tiles(self, found: Survey, order: Array) -> None:
        keyed, reach = not self.legend.isHidden(), float(np.percentile(np.abs(found.tiles), 98)) or 1
        captions = _captions(found, self._order)
        with QSignalBlocker(self.tiles):
            self.tiles.clear()
            for label in order.tolist():
                picture, tile = QPixmap(96, 96), coloured(found.tiles[label], GREY, (-reach, reach))
                picture.fill(QColor(*self._palette[label].tolist()))
                with QPainter(picture) as painter:  # a stripe of the class's colour is left if it is needed
                    painter.drawImage(QRect(0, 0, 96, 80 if keyed else 96), tile)
                item = QListWidgetItem(tile_icon(picture), captions[label], self.tiles)
                item.setData(_CLASS, label)
                item.setToolTip(self._facts(found, label))
        self.tiles.setEnabled(True)
        self.fit_to_room()
        self._later(self.fit_to_room)

    def _follow_tiles(self) -> None:
        selected = self.tiles.selectedItems()
        self.choose(selected[0].data(_CLASS) if selected else None)

    def _project(self) -> None:
        if self.cloud_button.isChecked():
            classes = self.found.classes
            self._projecting.request(classes.fitted, lambda progress: classes.scatter())

    def _take_cloud(self, cloud: ScatterCard) -> None:
        self._cloud = cloud
        self.choose(self.chosen)

    def _grow_for_cloud(self, shown: bool) -> None:
        self.wanted_height = MethodView.wanted_height if shown else type(self).wanted_height
        self.make_room()


def _captions(found: Survey, order: str) -> list[str]:
    if order == "orientation":
        return [f"{angle:.0f}°" for angle in found.orientations]
    if order == "gain" and found.gains is not None:
        return ["–" if np.isnan(gain) else f"{gain:+.1f}".replace("-", "−") for gain in found.gains]
    return [f"{share:.1%}" if share < 0.0995 else f"{share:.0%}" for share in found.shares]
