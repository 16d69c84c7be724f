"""The panes on the screen."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from srviewer.comparison.setup import Layout
from srviewer.gui.viewer.arrangement import arrange
from srviewer.gui.viewer.caption import Caption
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.pane_canvas import PaneCanvas
from srviewer.gui.viewer.pane_view import PaneView
from srviewer.gui.viewer.wipe import WipeHandle
from srviewer.gui.widgets.controls import timer
from srviewer.gui.widgets.theme import Appearance, colours

_DRAFT_REDRAW_MS = 25


class PaneGrid(QWidget):
    def __init__(self, viewer: Viewer, appearance: Appearance) -> None:
        super().__init__()
        self.viewer, self.comparison, events = viewer, viewer.comparison, viewer.events
        self.widgets: dict[str, PaneView] = {}
        self.wipe = WipeHandle(self, self.comparison)
        self._appearance = appearance
        self._shown: list[str] = []
        self._while_working = timer(self, _DRAFT_REDRAW_MS, self._show_progress)
        self.setMinimumSize(320, 200)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        events.panes_changed.connect(self._match_panes)
        for signal in (events.view_changed, appearance.theme_changed, appearance.presenting_changed):
            signal.connect(self._lay_out)
        viewer.pictures_changed.connect(self._refresh)
        events.camera_changed.connect(self._refresh_canvases)
        for signal in (viewer.drawing_changed, events.setup_changed, events.view_changed):
            signal.connect(self._redraw)
        for signal in (viewer.focus_requested, appearance.presenting_changed):
            signal.connect(self.take_focus)

    def canvas(self, pane_id: str) -> PaneCanvas:
        return self.widgets[pane_id].canvas

    def caption(self, pane_id: str) -> Caption:
        return self.widgets[pane_id].caption

    def take_focus(self) -> None:
        selected = self.comparison.view.selected
        (self.canvas(selected) if selected in self._shown else self).setFocus()

    def _match_panes(self) -> None:
        panes = {pane.id: pane for pane in self.comparison.panes}
        had_focus = self._has_focus()
        self._shown = [pane_id for pane_id in self._shown if pane_id in panes]
        for pane_id in self.widgets.keys() - panes.keys():
            self.widgets.pop(pane_id).delete()
        for pane in panes.values():
            if pane.id not in self.widgets:
                self.widgets[pane.id] = PaneView(self, self.viewer, pane)
            self.canvas(pane.id).pane = pane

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
        lines = 2 if self.comparison.setup.compares else 1
        caption_height = lines * (24 if self._appearance.presenting else self.fontMetrics().height()) + 14
        places = arrange(pane_ids, view, self.size(), caption_height)
        self._shown = list(places)
        for pane_id, place in places.items():
            self.widgets[pane_id].place(place, self._appearance.presenting)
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
            self.widgets[pane_id].describe()
        self._refresh_canvases()

    def _show_progress(self) -> None:
        for pane_id in self._shown:
            if self.canvas(pane_id).pane.result is None:
                self.widgets[pane_id].describe()
                self.canvas(pane_id).show_progress()

    def _redraw(self) -> None:
        """For the tools, which may draw from the setup or the view."""
        for pane_id in self._shown:
            self.canvas(pane_id).viewport().update()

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
