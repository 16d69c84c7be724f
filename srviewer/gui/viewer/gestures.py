"""What the mouse, the trackpad and the arrow keys do in a pane."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent

from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.tools import PaneEvent, PaneTool

_CLICK_SLACK = 4
_NOTCHES_TO_DOUBLE = 3
_ARROW_STEP = 60
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class Gestures:
    def __init__(self, canvas: Canvas, viewer: Viewer) -> None:
        self._canvas, self._viewer, self._comparison = canvas, viewer, viewer.comparison
        self._grabbed: QPointF | None = None
        self._panning = False
        self._tool: PaneTool | None = None

    def handle(self, event: QEvent) -> bool:
        """Whether the event was one for the camera or the tools."""
        kind, viewer = event.type(), self._viewer
        if kind == QEvent.Type.Leave:
            viewer.point_at(None, None)
        if self._comparison.source is None:
            return False
        if isinstance(event, QMouseEvent):
            self._use_mouse(event)
        elif isinstance(event, QWheelEvent):
            factor = 2 ** (event.angleDelta().y() / 120 / _NOTCHES_TO_DOUBLE)
            viewer.zoom_by(factor, self._canvas.to_image(event.position()))
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                viewer.zoom_by(1 + event.value(), self._canvas.to_image(event.position()))
        elif isinstance(event, QContextMenuEvent):
            viewer.menu_requested.emit(self._canvas.pane.id, event.globalPos())
        else:
            return False
        event.accept()
        return True

    def press_key(self, event: QKeyEvent) -> bool:
        if self._comparison.source is None:
            return False
        if any(tool.key(event) for tool in self._newest_tools()):
            return True
        if event.key() in _ARROWS:
            self._pan(QPointF(*_ARROWS[event.key()]) * _ARROW_STEP)
        return event.key() in _ARROWS

    def _newest_tools(self) -> list[PaneTool]:
        return self._viewer.tools[::-1]

    def _use_mouse(self, event: QMouseEvent) -> None:
        place = PaneEvent(self._canvas, *self._canvas.to_image(event.position()))
        kind, left = event.type(), event.button() == Qt.MouseButton.LeftButton
        if kind == QEvent.Type.MouseMove:
            self._move(event.position(), place)
        elif event.button() == Qt.MouseButton.RightButton:
            return
        elif kind == QEvent.Type.MouseButtonDblClick and left:
            self._viewer.toggle_alone(place.pane.id)
        elif kind == QEvent.Type.MouseButtonRelease:
            self._release(place, left)
        else:
            self._grabbed, self._panning = event.position(), False
            self._tool = next((tool for tool in self._newest_tools() if left and tool.press(place)), None)

    def _move(self, position: QPointF, place: PaneEvent) -> None:
        if self._tool:
            self._tool.drag(place)
        elif self._grabbed is not None:
            self._panning |= (position - self._grabbed).manhattanLength() > _CLICK_SLACK
            if self._panning:
                self._canvas.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self._pan(position - self._grabbed)
                self._grabbed = position
        self._viewer.point_at(place.pane.id, self._canvas.to_image(position))

    def _release(self, place: PaneEvent, left: bool) -> None:
        tool, clicked = self._tool, self._grabbed is not None and not self._panning
        self._tool, self._grabbed = None, None
        self._canvas.viewport().setCursor(Qt.CursorShape.CrossCursor)
        if tool:
            tool.release(place)
        elif clicked and left:
            self._viewer.select(place.pane.id)
            if self._viewer.is_on_picture(place.x, place.y):
                for tool in self._newest_tools():
                    tool.click(place)

    def _pan(self, distance: QPointF) -> None:
        distance *= self._canvas.devicePixelRatioF()
        self._comparison.look(camera=self._comparison.camera.panned(distance.x(), distance.y()))
