"""Groups of small pictures, drawn as large as the room allows."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from srviewer.gui.teaching.colour_scales import HIGHLIGHT, SCALES, ColourBar, coloured, number
from srviewer.gui.widgets.controls import column, label, plain_tip
from srviewer.gui.widgets.theme import colours
from srviewer.methods.core.cards import Tile, TileCard

_GAP = 4


class TileGrid(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()
        self._images: list[QImage] = []
        self._columns = 0
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_card(self, card: TileCard) -> None:
        scale, limits = SCALES[card.colours], card.limits
        self.tiles, self._columns = card.tiles, card.columns
        self._images = [coloured(tile.values, scale, limits, tile.under) for tile in card.tiles]
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(64, 56)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.tiles:
            return
        metrics, count = self.fontMetrics(), len(self.tiles)
        label_width = max(metrics.horizontalAdvance(tile.label) for tile in self.tiles)
        label_height = metrics.height() if label_width else 0

        def side_with(columns: int) -> int:
            height = self.height() // math.ceil(count / columns) - label_height
            return min(self.width() // columns, height) - _GAP

        def merit(columns: int) -> int:
            labels_fit = self.width() // columns - _GAP >= label_width or columns == 1
            return side_with(columns) // (1 if labels_fit else 3)

        columns = self._columns or max(range(1, count + 1), key=merit)
        side = max(side_with(columns), 4)
        pitch = min(max(side, label_width) + _GAP, self.width() / columns)
        with QPainter(self) as painter:
            for index, (tile, image) in enumerate(zip(self.tiles, self._images, strict=True)):
                down, across = divmod(index, columns)
                area = QRectF(round(across * pitch) + 2, down * (side + _GAP + label_height) + 2, side, side)
                _draw_tile(painter, area, tile, image)
                painter.setPen(QColor(colours().text))
                text = metrics.elidedText(tile.label, Qt.TextElideMode.ElideRight, round(pitch))
                painter.drawText(QRectF(area.left(), area.bottom(), pitch, label_height), text)


def _draw_tile(painter: QPainter, area: QRectF, tile: Tile, image: QImage) -> None:
    painter.drawImage(area, image)
    frames = [area] if tile.chosen else []
    if tile.mark:
        cell = area.width() / image.width()
        frames.append(QRectF(area.left() + tile.mark[1] * cell, area.top() + tile.mark[0] * cell, cell, cell))
    for frame in frames:
        for pen in (QPen(QColor("black"), 4), QPen(QColor(HIGHLIGHT), 2)):
            pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
            painter.setPen(pen)
            painter.drawRect(frame)


class TilePanel(QWidget):
    """A card: its title, its tiles, their colour scale and what they show."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.caption = label(heading=True), label(muted=True, wrap=True)
        self.grid, self._bar = TileGrid(), ColourBar()
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self.title, self.grid, self._bar, self.caption, spacing=2))

    def show_card(self, card: TileCard) -> None:
        self.title.setText(card.title)
        self.caption.setText(card.caption)
        self.caption.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.grid.show_card(card)
        low, high = card.limits
        self._bar.show_scale(SCALES[card.colours], number(low, low < 0), number(high, low < 0))
        self.setAccessibleName(card.title)
        self.setToolTip(plain_tip(f"{card.title}. {card.caption}"))
