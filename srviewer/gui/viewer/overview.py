"""A small map in the input's pane that shows where a close view is, and moves it when dragged."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from srviewer.comparison.panes import INPUT
from srviewer.comparison.state import Comparison
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.tools import PaneEvent, PaneTool
from srviewer.gui.widgets.qimage import image_from

_LONGEST_SIDE = 110
_INSET = 8
_LARGEST_SHARE_IN_VIEW = 0.4


class Overview(PaneTool):
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison

    def area(self, canvas: Canvas) -> QRectF | None:
        """Where it is in that pane. It stays away while much of the picture is in view."""
        source, visible = self._comparison.source, self._comparison.visible_region
        is_usual = self._comparison.view.layout is self._comparison.setup.usual_layout
        if not (canvas.pane.id == INPUT and is_usual and source and visible):
            return None
        (height, width), room = source.shape, canvas.size()
        if visible.shape[0] * visible.shape[1] > _LARGEST_SHARE_IN_VIEW * height * width:
            return None
        side = min(_LONGEST_SIDE, room.width() / 3, room.height() / 3)
        size = QSizeF(width, height).scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF(_INSET, room.height() - size.height() - _INSET), size)

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        area, source, visible = self.area(canvas), self._comparison.source, self._comparison.visible_region
        if area is None or source is None or visible is None:
            return
        ratio, pyramid = area.width() / source.shape[1], source.input_result.pyramid
        painter.fillRect(area.adjusted(-2, -2, 2, 2), QColor(0, 0, 0, 110))
        painter.fillRect(area.adjusted(-1, -1, 1, 1), QColor("white"))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        layer = pyramid.layers[pyramid.layer_for(ratio * canvas.devicePixelRatioF())]
        painter.drawImage(area, image_from(layer))
        corners = (QPointF(x, y) * ratio + area.topLeft() for y, x in (visible[:2], visible[2:]))
        frame = QRectF(*corners)
        for pen in (QPen(QColor(0, 0, 0, 170), 3), QPen(QColor("white"), 1)):
            painter.setPen(pen)
            painter.drawRect(frame)

    def press(self, event: PaneEvent) -> bool:
        area = self.area(event.canvas)
        inside = area is not None and area.contains(event.canvas.to_widget(event.x, event.y))
        if inside:
            self.drag(event)
        return inside

    def drag(self, event: PaneEvent) -> None:
        comparison = self._comparison
        if (area := self.area(event.canvas)) and comparison.source:
            offset = event.canvas.to_widget(event.x, event.y) - area.topLeft()
            point = offset * (comparison.source.shape[1] / area.width())
            comparison.look(camera=replace(comparison.camera, x=point.x(), y=point.y()))
