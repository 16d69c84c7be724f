"""One picture in a pane. It holds only the part in view, so that drawing takes the same time at any size."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSizeF
from PySide6.QtGui import QImage, QPainter, QRegion, QTransform

from srviewer.comparison.pyramid import Pyramid
from srviewer.imaging.tiling import Region

_SPARE = 48
"""Pixels kept around the view, so that a small pan needs no new crop."""


class Layer(pg.ImageItem):
    def __init__(self) -> None:
        super().__init__(axisOrder="row-major")
        self.pyramid: Pyramid | None = None
        self.generation = 0
        """Counts the pictures that it has been given."""
        self.clip: QRegion | None = None
        """Where it may draw, in the canvas's coordinates."""
        self._held: tuple[int, float, Region] | None = None
        self._smooth = False

    def show_picture(self, pyramid: Pyramid | None) -> None:
        if pyramid is not self.pyramid:
            self.pyramid, self._held = pyramid, None
            self.generation += 1
            self.clear()

    def place(self, corner: QPointF, magnification: float, zoom: float, size: QSizeF, age: float = 0) -> None:
        """``corner`` is where output pixel (0, 0) is. A new ``age`` means that the pixels have changed."""
        pyramid = self.pyramid
        if pyramid is None:
            return
        number = pyramid.layer_for(zoom)
        pixels, span = pyramid.layers[number], pyramid.pixel_size * 2**number
        step = span * magnification
        left = corner.x() + pyramid.origin[1] * magnification
        top = corner.y() + pyramid.origin[0] * magnification
        whole = Region.whole(pixels.shape)
        needed = Region(
            math.floor(-top / step),
            math.floor(-left / step),
            math.ceil((size.height() - top) / step),
            math.ceil((size.width() - left) / step),
        ).overlap(whole)
        self.setVisible(needed is not None)
        if needed is None:
            return
        # At high zoom, spare pixels would reach further than the painter's coordinates can.
        roomy = needed.grown(min(_SPARE, math.ceil(4 * _SPARE / step))).overlap(whole) or needed
        held = self._held[2] if self._held and self._held[:2] == (number, age) else None
        if held is None or held.overlap(needed) != needed or held.shape[1] > 2 * roomy.shape[1]:
            held = roomy
            self._held = number, age, held
            self.setImage(np.ascontiguousarray(pixels[held.slices]), autoLevels=False, levels=None)
        is_uneven = span % 1 != 0 and span * zoom < 3  # repeated, its pixels would visibly differ in size
        self._smooth = span * zoom != 1 and (number > 0 or span * zoom < 1 or is_uneven)
        self.setTransform(QTransform(step, 0, 0, step, left + held.left * step, top + held.top * step))

    def render(self) -> None:
        super().render()
        # Converted once, since these are the formats that Qt scales quickly.
        image: QImage = self.qimage  # type: ignore[has-type]
        formats = QImage.Format
        quick = formats.Format_ARGB32_Premultiplied if image.hasAlphaChannel() else formats.Format_RGB32
        self.qimage = image.convertToFormat(quick)

    def paint(self, painter: QPainter, *options: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth)
        if self.clip is not None:
            transform = painter.worldTransform()
            painter.setWorldTransform(QTransform())
            painter.setClipRegion(self.clip)
            painter.setWorldTransform(transform)
        super().paint(painter, *options)
