"""Drawing a rectangle or a line on the panes with the mouse."""

import math
from collections.abc import Callable

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen

from srviewer.comparison.analysis.pixels import Point
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.tools import PaneEvent, PaneTool
from srviewer.imaging.tiling import Region

_OnDrawn = Callable[[Point, Point], object]


def outline(painter: QPainter, shape: QRectF | QLineF, colour: str, dashed: bool = False) -> None:
    """On a dark edge, so that it shows on any picture."""
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    for pen in (QPen(QColor(0, 0, 0, 170), 4), QPen(QColor(colour), 2, style)):
        pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
        painter.setPen(pen)
        if isinstance(shape, QLineF):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawLine(shape)
        else:
            painter.drawRect(shape.adjusted(-2, -2, 2, 2))


def region_between(start: Point, end: Point) -> Region:
    (left, right), (top, bottom) = (sorted(map(math.floor, pair)) for pair in zip(start, end, strict=True))
    return Region(top, left, bottom + 1, right + 1)


def region_text(region: Region) -> str:
    return f"{region.shape[1]} × {region.shape[0]} at {region.left}, {region.top}"


class Sketch(PaneTool):
    """Takes the next drag, and then gives the panes back to panning. Enter takes the middle of the view."""

    def __init__(self, viewer: Viewer, hint: str, on_drawn: _OnDrawn, line: bool) -> None:
        self._viewer, self._hint, self._on_drawn, self._line = viewer, hint, on_drawn, line
        self._ends: tuple[Point, Point] | None = None

    @classmethod
    def begin(cls, viewer: Viewer, what: str, on_drawn: _OnDrawn, line: bool = False) -> None:
        """Asking again for the same thing gives it up."""
        hint = f"Drag to draw {what}"
        waiting = [tool for tool in viewer.tools if isinstance(tool, cls)]
        for tool in waiting:
            viewer.use_tool(tool, False)
        if not any(tool._hint == hint for tool in waiting):
            viewer.use_tool(cls(viewer, hint, on_drawn, line))
            viewer.focus_requested.emit()

    def press(self, event: PaneEvent) -> bool:
        self._ends = (self._on_picture(event),) * 2
        return True

    def drag(self, event: PaneEvent) -> None:
        if self._ends:
            self._ends = self._ends[0], self._on_picture(event)
            self._viewer.redraw()

    def release(self, event: PaneEvent) -> None:
        self.drag(event)
        self._viewer.use_tool(self, False)
        if self._ends and region_between(*self._ends).shape != (1, 1):
            self._on_drawn(*self._ends)

    def key(self, event: QKeyEvent) -> bool:
        visible = self._viewer.comparison.visible_region
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or visible is None:
            return False
        self._viewer.use_tool(self, False)
        self._on_drawn(*middle_of(visible, self._line))
        return True

    def escape(self) -> bool:
        self._viewer.use_tool(self, False)
        return True

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        if self._ends is None:
            draw_tag(painter, QRectF(canvas.rect()), self._hint)
        elif self._line:
            outline(painter, QLineF(*(canvas.to_widget(*end) for end in self._ends)), "white")
        else:
            outline(painter, canvas.region_rect(region_between(*self._ends)), "white")

    def _on_picture(self, event: PaneEvent) -> Point:
        source = self._viewer.comparison.source
        height, width = source.shape if source else (1, 1)
        row, column = event.pixel
        return min(max(column, 0), width - 1) + 0.5, min(max(row, 0), height - 1) + 0.5


def middle_of(visible: Region, line: bool) -> tuple[Point, Point]:
    """The ends of a level line, or the corners of a square, over the middle half of the view."""
    height, width = visible.shape
    x, y = visible.left + width // 2 + 0.5, visible.top + height // 2 + 0.5
    across, down = (width // 4, 0) if line else (min(height, width) // 4,) * 2
    return (x - across, y - down), (x + across, y + down)


def draw_tag(painter: QPainter, area: QRectF, text: str) -> None:
    """A few words at the top of ``area``."""
    tag = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-8, -3, 8, 3)
    tag.moveCenter(area.center())
    tag.moveTop(area.top() + 6)
    painter.fillRect(tag, QColor(0, 0, 0, 190))
    painter.setPen(QColor("white"))
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
