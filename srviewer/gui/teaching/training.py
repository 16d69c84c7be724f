"""Replay training: LBG splitting and settling, or EM, beside the curves that it follows."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent

from srviewer.comparison.panes import Pane
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source
from srviewer.gui.teaching.method_view import MethodView, scrubber
from srviewer.gui.teaching.plots import export_button
from srviewer.gui.teaching.tiles import TilePanel
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.controls import button, row, timer
from srviewer.gui.widgets.dock import Dock
from srviewer.methods.core.cards import Tile, TileCard
from srviewer.methods.core.classes import Classes, Replay
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Work
from srviewer.teaching.lessons import Cue
from srviewer.teaching.survey import class_colours

_FRAME_MS = 450


class TrainingView(MethodView):
    needs = Classes
    wanted_height = 290
    priority = Priority.ANALYSIS

    def __init__(self, viewer: Viewer, dock: Dock) -> None:
        super().__init__(viewer, dock)
        self._wanted = 0
        self.play = button("Play", "Run through the passes. Enter, in a pane, does so too.")
        self.play.setCheckable(True)
        self.play.toggled.connect(self._run)
        self.slider = scrubber("Pass", self.show_frame)
        self.tiles, self.cloud, self.curves = TilePanel(), self.new_plot(), [self.new_plot(), self.new_plot()]
        self.curves[0].picked.connect(self.show_frame)
        content = row(spacing=12)
        for widget in (self.cloud, *self.curves):
            content.addWidget(widget, 1)
        content.insertWidget(1, self.tiles, 1)
        self.lay_out([self.play, self.slider, export_button([self.cloud, *self.curves])], content)
        self._timer = timer(self, _FRAME_MS, self._advance)

    def request(self, pane: Pane, result: Result, source: Source) -> tuple[Hashable, Work]:
        spec, fitted = pane.spec, result.fitted
        assert spec is not None and fitted is not None
        return None, lambda progress: spec.classes(fitted).replay(progress)

    def present(self) -> None:
        found: Replay = self.found
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(found.frames) - 1)
        self.curves[1].setVisible(len(found.curves) > 1)
        for curve in found.curves[1:]:
            self.curves[1].show_curve(curve)
        self.show_frame(self._wanted)

    def withdraw(self) -> None:
        self.play.setChecked(False)
        for plot in (self.cloud, *self.curves):
            plot.clear()

    def show_frame(self, index: int) -> None:
        self._wanted = max(index, 0)
        found: Replay | None = self.found
        if found is None:
            return
        self._wanted = min(self._wanted, len(found.frames) - 1)
        frame = found.frames[self._wanted]
        with QSignalBlocker(self.slider):
            self.slider.setValue(self._wanted)
        self.cloud.show_scatter(frame.scatter, class_colours(np.arange(len(frame.tiles))))
        caption = "The plot's centres, drawn as patches."
        tiles = [Tile(tile) for tile in frame.tiles]
        self.tiles.show_card(TileCard(f"{found.noun}: {len(tiles)}", caption, tiles, "grey", reach=2))
        self.curves[0].show_curve(found.curves[0], found.curves[0].x[self._wanted])
        self.say(f"pass {self._wanted}. {frame.event}")

    def take_cue(self, cue: Cue) -> None:
        self.play.setChecked(False)
        self.show_frame(cue.step - 1)

    def nudge(self, step: int) -> None:
        self.show_frame(self._wanted + step)

    def key(self, event: QKeyEvent) -> bool:
        plays = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if plays:
            self.play.toggle()
        return plays or super().key(event)

    def _run(self, playing: bool) -> None:
        if playing and self._wanted >= self.slider.maximum():
            self.show_frame(0)
        self._timer.start() if playing else self._timer.stop()

    def _advance(self) -> None:
        self.nudge(1)
        if self._wanted >= self.slider.maximum():
            self.play.setChecked(False)
