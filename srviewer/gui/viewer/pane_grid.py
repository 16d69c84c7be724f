"""The panes on the screen."""

from collections.abc import Hashable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from srviewer.comparison.camera import MAX_ZOOM, Camera, stepped_zoom
from srviewer.comparison.panes import INPUT, TRUTH, Pane
from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.results import Result
from srviewer.comparison.setup import Layout
from srviewer.comparison.state import Comparison
from srviewer.gui.viewer.arrangement import arrange
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.caption import Caption
from srviewer.gui.viewer.pane_view import PaneView
from srviewer.gui.viewer.tools import PaneTool
from srviewer.gui.viewer.wipe import WipeHandle
from srviewer.gui.widgets.theme import colours
from srviewer.gui.workers import Events
from srviewer.imaging.tiling import Region

_DRAFT_REDRAW_MS = 25


class _Addition(NamedTuple):
    """A picture that a feature made from a pane's result, and that goes when the result does."""

    pyramid: Pyramid
    result: Result | None
    label: str = ""
    score_text: str | None = None


class PaneGrid(QWidget):
    pointer_moved = Signal()
    menu_requested = Signal(str, QPoint)

    def __init__(self, comparison: Comparison, events: Events) -> None:
        super().__init__()
        self.comparison = comparison
        self.widgets: dict[str, PaneView] = {}
        self.tools: list[PaneTool] = []
        self.pointer: tuple[float, float] | None = None
        """Where the mouse is on the picture, in output pixels."""
        self.pointed: str | None = None
        self.wipe = WipeHandle(self, comparison)
        self._shown: list[str] = []
        self._replacements: dict[str, _Addition] = {}
        self._overlays: dict[tuple[Hashable, str], _Addition] = {}
        self._peeking = self._large = False
        self._while_working = QTimer(self, interval=_DRAFT_REDRAW_MS)
        self._while_working.timeout.connect(self._show_progress)
        self.setMinimumSize(320, 200)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        events.panes_changed.connect(self._match_panes)
        events.view_changed.connect(self._lay_out)
        events.camera_changed.connect(self._refresh_canvases)
        events.theme_changed.connect(self._lay_out)
        for signal in (events.setup_changed, events.view_changed):  # tools may draw from either
            signal.connect(self.redraw)

    def canvas(self, pane_id: str) -> Canvas:
        return self.widgets[pane_id].canvas

    def caption(self, pane_id: str) -> Caption:
        return self.widgets[pane_id].caption

    # For features that add to the panes

    def add_tool(self, tool: PaneTool) -> None:
        if tool not in self.tools:
            self.tools.append(tool)
        self.redraw()

    def remove_tool(self, tool: PaneTool) -> None:
        if tool in self.tools:
            self.tools.remove(tool)
        self.redraw()

    def set_picture(
        self, pane_id: str, pyramid: Pyramid | None, label: str = "", score_text: str | None = None
    ) -> None:
        """Show ``pyramid`` instead of the pane's own picture, until its result changes.

        Where the result's scores would mislead, ``score_text`` takes their place in the caption.
        """
        self._replacements.pop(pane_id, None)
        if pyramid and (pane := self.comparison.pane(pane_id)):
            self._replacements[pane_id] = _Addition(pyramid, pane.result, label, score_text)
        self._refresh()

    def set_overlay(self, owner: Hashable, pane_id: str, pyramid: Pyramid | None) -> None:
        """Draw an RGBA ``pyramid`` over the pane, until its result changes."""
        self._overlays.pop((owner, pane_id), None)
        if pyramid and (pane := self.comparison.pane(pane_id)):
            self._overlays[owner, pane_id] = _Addition(pyramid, pane.result)
        self._refresh_canvases()

    def clear_overlays(self, owner: Hashable) -> None:
        self._overlays = {key: added for key, added in self._overlays.items() if key[0] != owner}
        self._refresh_canvases()

    def replacement(self, pane: Pane) -> Pyramid | None:
        added = self._replacements.get(pane.id)
        return added.pyramid if added else None

    def overlays(self, pane: Pane) -> list[Pyramid]:
        return [added.pyramid for (_, pane_id), added in self._overlays.items() if pane_id == pane.id]

    def redraw(self) -> None:
        for pane_id in self._shown:
            self.canvas(pane_id).viewport().update()

    # What the user asks for

    def select(self, pane_id: str) -> None:
        if self.comparison.view.layout is Layout.GRID:
            self.comparison.choose_pane(pane_id)

    def toggle_alone(self, pane_id: str) -> None:
        view = self.comparison.view
        is_alone = view.layout is Layout.FLIP and view.selected == pane_id
        self.comparison.choose_pane(pane_id, Layout.GRID if is_alone else Layout.FLIP)

    def zoom_by(self, factor: float, around: tuple[float, float] | None = None) -> None:
        """Around a point of the picture; by default the mouse, or else the middle."""
        comparison, camera = self.comparison, self.comparison.camera
        if comparison.source:
            fitting = Camera.framing(Region.whole(comparison.source.shape), comparison.viewport).zoom
            zoom = min(max(stepped_zoom(camera.zoom, factor), min(fitting / 4, 1)), MAX_ZOOM)
            around = around if around and self.is_on_picture(*around) else self.pointer
            comparison.look(camera=camera.zoomed(zoom, *(around or (camera.x, camera.y))))

    def peek(self, peeking: bool) -> None:
        """Show the truth in place of the results; or the input, where there is no truth."""
        if peeking != self._peeking:
            self._peeking = peeking
            self._refresh()

    def shown_in_place_of(self, pane: Pane) -> Pane:
        view = self.comparison.view
        stays = view.layout is not Layout.FLIP and not pane.is_scored and pane.id != view.selected
        if not self._peeking or stays:
            return pane
        return self.comparison.pane(TRUTH) or self.comparison.pane(INPUT) or pane

    def is_on_picture(self, x: float, y: float) -> bool:
        source = self.comparison.source
        return source is not None and 0 <= y < source.shape[0] and 0 <= x < source.shape[1]

    def point_at(self, pane_id: str | None, point: tuple[float, float] | None) -> None:
        self.pointed, self.pointer = (
            (pane_id, point) if point and self.is_on_picture(*point) else (None, None)
        )
        self.pointer_moved.emit()
        self.redraw()

    def use_large_labels(self, large: bool) -> None:
        self._large = large
        self._lay_out()

    def take_focus(self) -> None:
        selected = self.comparison.view.selected
        (self.canvas(selected) if selected in self._shown else self).setFocus()

    # Drawing the state

    def _match_panes(self) -> None:
        panes = {pane.id: pane for pane in self.comparison.panes}
        had_focus = self._has_focus()
        self._shown = [pane_id for pane_id in self._shown if pane_id in panes]
        for pane_id in self.widgets.keys() - panes.keys():
            self.widgets.pop(pane_id).delete()
        for pane in panes.values():
            if pane.id not in self.widgets:
                self.widgets[pane.id] = PaneView(self, pane)
            self.canvas(pane.id).pane = pane

        def holds(pane_id: str, added: _Addition) -> bool:
            return pane_id in panes and panes[pane_id].result is added.result

        self._replacements = {key: added for key, added in self._replacements.items() if holds(key, added)}
        self._overlays = {key: added for key, added in self._overlays.items() if holds(key[1], added)}
        if self.pointed not in panes or not (self.pointer and self.is_on_picture(*self.pointer)):
            self.pointed = self.pointer = None
        self._lay_out()
        if had_focus and not self._has_focus():
            self.take_focus()
        if not (self.comparison.loading or any(pane.job for pane in panes.values())):
            self._while_working.stop()
        elif not self._while_working.isActive():
            self._while_working.start()

    def _has_focus(self) -> bool:
        focus = self.window().focusWidget()
        return focus is not None and (focus is self or self.isAncestorOf(focus))

    def _lay_out(self) -> None:
        view, had_focus = self.comparison.view, self._has_focus()
        pane_ids = [pane.id for pane in self.comparison.panes if pane.id in self.widgets]
        caption_height = 62 if self._large else 2 * self.fontMetrics().height() + 14
        places = arrange(pane_ids, view, self.size(), caption_height)
        self._shown = list(places)
        for pane_id, place in places.items():
            self.widgets[pane_id].place(place, self._large)
        for pane_id in self.widgets.keys() - places.keys():
            self.widgets[pane_id].hide()
        self.wipe.setVisible(view.layout is Layout.WIPE and len(places) == 2)
        if places:
            area, ratio = places[view.selected].picture, self.devicePixelRatioF()
            left = round(view.wipe * area.width()) - WipeHandle.WIDTH // 2
            self.wipe.setGeometry(left, area.top(), WipeHandle.WIDTH, area.height())
            self.wipe.raise_()
            self.comparison.resize_viewport((area.width() * ratio, area.height() * ratio))
        if had_focus and (self.hasFocus() or not self._has_focus()):
            self.take_focus()
        self._refresh()
        if not places:
            self.update()

    def _refresh(self) -> None:
        for pane_id in self._shown:
            self._describe(pane_id)
        self._refresh_canvases()

    def _show_progress(self) -> None:
        for pane_id in self._shown:
            if self.canvas(pane_id).pane.result is None:
                self._describe(pane_id)
                self.canvas(pane_id).show_progress()

    def _describe(self, pane_id: str) -> None:
        pane = self.shown_in_place_of(self.canvas(pane_id).pane)
        added = self._replacements.get(pane.id)
        self.widgets[pane_id].describe(pane, *((added.label, added.score_text) if added else ("", None)))

    def _refresh_canvases(self) -> None:
        for pane_id in self._shown:
            self.canvas(pane_id).refresh()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._lay_out()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().line))
            if not self._shown:
                hint = "Drop an image here, press Ctrl+O, or choose a sample."
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, hint)
