"""The line between the two panes of a wipe."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from srviewer.comparison.state import Comparison
from srviewer.gui.widgets.controls import describe
from srviewer.gui.widgets.theme import colours


class WipeHandle(QWidget):
    WIDTH = 30

    def __init__(self, grid: QWidget, comparison: Comparison) -> None:
        super().__init__(grid)
        self._grid, self._comparison = grid, comparison
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        describe(self, "Wipe", "Drag, or press the left and right arrows, to move the wipe.")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._move_to(self.mapToParent(event.position()).x() / self._grid.width())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = (event.key() == Qt.Key.Key_Right) - (event.key() == Qt.Key.Key_Left)
        event.setAccepted(direction != 0)
        self.nudge(direction)

    def nudge(self, direction: int) -> None:
        self._move_to(self._comparison.view.wipe + 0.04 * direction)

    def _move_to(self, share: float) -> None:
        self._comparison.look(wipe=min(max(share, 0.0), 1.0))

    def paintEvent(self, event: QPaintEvent) -> None:
        centre = QPointF(self.WIDTH // 2, self.height() // 2)
        with QPainter(self) as painter:
            painter.fillRect(self.WIDTH // 2 - 2, 0, 4, self.height(), QColor(0, 0, 0, 70))
            painter.fillRect(self.WIDTH // 2 - 1, 0, 2, self.height(), QColor("white"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor("white"), 2))
            painter.setBrush(QColor(colours().accent))
            painter.drawEllipse(centre, 13, 13)
            for side in (-1, 1):
                arrow = (QPointF(3 * side, -4), QPointF(7 * side, 0), QPointF(3 * side, 4))
                painter.drawPolyline([centre + point for point in arrow])
