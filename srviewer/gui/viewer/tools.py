"""How a feature draws on the panes and hears the mouse and keys in them."""

import math
from dataclasses import dataclass

from PySide6.QtGui import QKeyEvent, QPainter

from srviewer.comparison.panes import Pane
from srviewer.gui.viewer.canvas import Canvas


@dataclass(frozen=True)
class PaneEvent:
    """The mouse in a pane, in output pixels. It may be outside the picture."""

    canvas: Canvas
    x: float
    y: float

    @property
    def pane(self) -> Pane:
        return self.canvas.pane

    @property
    def pixel(self) -> tuple[int, int]:
        """Row and column."""
        return math.floor(self.y), math.floor(self.x)


class PaneTool:
    """Override what is needed. The newest tool is asked first, and True means that it took the event."""

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        """Draw over a pane, in the canvas's own coordinates."""

    def press(self, event: PaneEvent) -> bool:
        """True claims the drag, which would otherwise pan."""
        return False

    def drag(self, event: PaneEvent) -> None:
        """The mouse moved during a drag that this tool claimed."""

    def release(self, event: PaneEvent) -> None:
        """The end of a drag that this tool claimed."""

    def click(self, event: PaneEvent) -> None:
        """A press and release in one place, on the picture. Every tool hears it."""

    def key(self, event: QKeyEvent) -> bool:
        return False

    def escape(self) -> bool:
        """Esc was pressed. True means that the tool had something to give up."""
        return False
