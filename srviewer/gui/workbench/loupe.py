"""Looking closely: the loupe, and the pixel grid with its values."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from srviewer.comparison.analysis.pixels import brightness, shown_crop
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.shapes import outline
from srviewer.gui.viewer.tools import PaneTool
from srviewer.gui.widgets.qimage import image_from
from srviewer.gui.widgets.theme import colours
from srviewer.imaging.arrays import channel_count
from srviewer.imaging.tiling import Region

_LOUPE_POWER, _LEAST_LOUPE_ZOOM = 3, 4
_GRID_FROM = 24
"""The magnification at which lines no longer drown the picture."""
_MAX_LABELLED_PIXELS = 1200


class Loupe(PaneTool):
    """Magnifies the same place in every pane, around the mouse, or the middle for someone at the keyboard."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        viewer, pyramid = self._viewer, canvas.picture.pyramid
        camera, source = viewer.comparison.camera, viewer.comparison.source
        if pyramid is None or source is None:
            return
        x, y = viewer.pointer or (camera.x, camera.y)
        ratio = canvas.devicePixelRatioF()
        # A whole number of device pixels to each pixel, so that all of them are the same size.
        zoom = max(_LEAST_LOUPE_ZOOM, round(_LOUPE_POWER * camera.zoom)) / ratio
        reach = max(1, int(min(0.36 * min(canvas.width(), canvas.height()), 140) / zoom))
        seen = Region(0, 0, 1, 1).moved(math.floor(y), math.floor(x)).grown(reach)
        frame = QRectF(0, 0, seen.shape[1] * zoom, seen.shape[0] * zoom)
        frame.moveCenter(canvas.to_widget(x, y))
        frame.moveTopLeft(QPointF((frame.topLeft() * ratio).toPoint()) / ratio)
        painter.fillRect(frame, QColor(colours().surround))
        if inside := seen.overlap(pyramid.extent):
            image = image_from(shown_crop(pyramid, inside))
            corner = frame.topLeft() + QPointF(inside.left - seen.left, inside.top - seen.top) * zoom
            painter.drawImage(QRectF(corner, QSizeF(image.size()) * zoom), image)
        outline(painter, frame, "white")


class PixelGrid(PaneTool):
    """Outlines each pixel at high zoom, and writes the file's own values in it once they fit."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        pane, visible = self._viewer.shown_in_place_of(canvas.pane), self._viewer.comparison.visible_region
        if canvas.magnification < _GRID_FROM or pane.result is None or visible is None:
            return
        size = pane.result.pyramid.pixel_size
        if size % 1:  # the input's pixels do not lie on the output's grid
            return
        area = canvas.region_rect(visible)
        columns = [
            canvas.to_widget(x, 0).x() for x in range(visible.left, visible.right + 1) if x % size == 0
        ]
        rows = [canvas.to_widget(0, y).y() for y in range(visible.top, visible.bottom + 1) if y % size == 0]
        painter.setPen(QPen(QColor(128, 128, 128, 110), 0))
        painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in columns])
        painter.drawLines([QLineF(area.left(), y, area.right(), y) for y in rows])
        font = painter.font()
        font.setPixelSize(10 if canvas.magnification < 64 else 13)
        painter.setFont(font)
        for cell, text, on_light in self.labels(canvas, font.pixelSize()):
            painter.setPen(QColor("black" if on_light else "white"))
            painter.drawText(canvas.region_rect(cell), Qt.AlignmentFlag.AlignCenter, text)

    def labels(self, canvas: Canvas, font_size: int = 10) -> list[tuple[Region, str, bool]]:
        """Each visible pixel, its values, and whether it is light. A map has none."""
        pane, visible = self._viewer.shown_in_place_of(canvas.pane), self._viewer.comparison.visible_region
        if pane.result is None or visible is None or self._viewer.replacement(pane):
            return []
        pixels, size = pane.result.pixels, int(pane.result.pyramid.pixel_size)
        cells = visible.under(size)
        letters = {"uint8": 3, "uint16": 5}.get(pixels.dtype.name, 7)
        needed = font_size * max(1.25 * channel_count(pixels), 0.65 * letters) + 4
        if canvas.magnification * size < needed or math.prod(cells.shape) > _MAX_LABELLED_PIXELS:
            return []
        values = np.atleast_3d(pixels[cells.slices]).tolist()
        light = (brightness(pane.result.pyramid.layers[0][cells.slices]) > 128).tolist()
        form = ".4g" if pixels.dtype.kind == "f" else "d"
        return [
            (
                Region(0, 0, 1, 1).moved(cells.top + row, cells.left + column).scaled(size),
                "\n".join(format(value, form) for value in values[row][column]),
                light[row][column],
            )
            for row, column in np.ndindex(cells.shape)
        ]
