"""What a tool knows of a pane's picture area: whose it is, and where the image lies in it."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QWidget

from srviewer.comparison.panes import Pane
from srviewer.gui.viewer.layer import Layer
from srviewer.imaging.tiling import Region


class Canvas(pg.GraphicsView):
    """Its scene is in the widget's own coordinates, and the camera places each layer in it."""

    def __init__(self, parent: QWidget, pane: Pane) -> None:
        super().__init__(parent, background=None)
        self.pane, self.picture = pane, Layer()
        self._corner, self.magnification = QPointF(), 1.0

    def to_widget(self, x: float, y: float) -> QPointF:
        return self._corner + QPointF(x, y) * self.magnification

    def to_image(self, point: QPointF) -> tuple[float, float]:
        offset = (point - self._corner) / self.magnification
        return offset.x(), offset.y()

    def region_rect(self, region: Region) -> QRectF:
        return QRectF(self.to_widget(region.left, region.top), self.to_widget(region.right, region.bottom))
