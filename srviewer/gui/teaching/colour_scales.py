"""Small arrays as pictures, and the bar that says what their colours mean."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from srviewer.comparison.analysis.maps import DETAIL
from srviewer.gui.widgets.qimage import image_from
from srviewer.gui.widgets.theme import colours
from srviewer.imaging.arrays import Array

GREY = np.linspace(0, 255, 255).astype(np.uint8)[:, None].repeat(3, axis=1)
SCALES = {"grey": GREY, "signed": DETAIL.colours}
HIGHLIGHT = "#ffd60a"


def coloured(values: Array, scale: Array, limits: tuple[float, float], under: Array | None = None) -> QImage:
    """NaN is transparent. A picture ``under`` the values shows through as they near the scale's middle."""
    low, high = limits
    places = np.nan_to_num((values - low) / (high - low)).clip(0, 1)
    pixels = scale[np.rint(places * (len(scale) - 1)).astype(int)]
    if under is not None:
        grey = 40 + 175 * (under - under.min()) / (np.ptp(under) or 1)
        cover = np.sqrt(np.abs(2 * places - 1))[..., None]  # so that a filter's faint outer weights show too
        pixels = np.rint(cover * pixels + (1 - cover) * grey[..., None]).astype(np.uint8)
    return image_from(np.dstack([pixels, np.where(np.isnan(values), 0, 255).astype(np.uint8)]))


def tile_icon(picture: QPixmap) -> QIcon:
    """When it is selected it gets a frame. Qt's own tint would falsify its colours."""
    icon, framed = QIcon(picture), picture.copy()
    with QPainter(framed) as painter:
        for colour, width in (("black", 7), (HIGHLIGHT, 10)):
            painter.setPen(QPen(QColor(colour), picture.width() / width))
            painter.drawRect(framed.rect())
    icon.addPixmap(framed, QIcon.Mode.Selected)
    return icon


def number(value: float, signed: bool = False) -> str:
    """About three digits, and never an exponent for everyday sizes."""
    decimals = 0 if abs(value) >= 20 or not value else 1 if abs(value) >= 2 else 2 if abs(value) >= 0.1 else 3
    return f"{value:{'+' if signed else ''}.{decimals}f}".replace("-", "−")


class ColourBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._ramp, self.ends = QImage(), ("", "")
        self.setAccessibleName("Colour scale")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_scale(self, scale: Array, low: str, high: str) -> None:
        self._ramp, self.ends = image_from(scale[None]), (low, high)
        self.updateGeometry()
        self.update()

    def minimumSizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(sum(map(metrics.horizontalAdvance, self.ends)) + 30, metrics.height())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint() + QSize(50, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        left, right = (self.fontMetrics().horizontalAdvance(end) + 4 for end in self.ends)
        area = QRectF(0, 0, min(self.width(), left + right + 110), self.height())
        with QPainter(self) as painter:
            painter.setPen(QColor(colours().muted))
            painter.drawText(area, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, self.ends[0])
            painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, self.ends[1])
            painter.drawImage(QRectF(left, area.height() / 2 - 4, area.width() - left - right, 8), self._ramp)
