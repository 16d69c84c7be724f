"""The figure's boxes on the panes: drawing, moving and removing them."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QPainter

from srviewer.comparison.analysis.pixels import Point
from srviewer.errors import SrviewerError
from srviewer.gui.viewer.shapes import Sketch, outline, region_between
from srviewer.gui.viewer.tools import PaneEvent, PaneTool
from srviewer.imaging.tiling import Region
from srviewer.workflows.figures.content import BOX_COLOURS, check_boxes

if TYPE_CHECKING:
    from srviewer.gui.shell.main_window import MainWindow
    from srviewer.gui.viewer.canvas import Canvas

_GRIP = 7
"""How near to a box's edge, on the screen, a drag moves the box and not the picture."""


class Boxes(PaneTool):
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._comparison = window, window.comparison
        self.suggested: tuple[Region, ...] = ()
        """What the open figure uses while the user has drawn none."""
        self._held: tuple[int, PaneEvent, Region] | None = None
        self._moving: list[Region] = []

    @property
    def shown(self) -> tuple[Region, ...]:
        return tuple(self._moving) or self._comparison.setup.boxes or self.suggested

    def sketch(self) -> None:
        Sketch.begin(self._window, "a box", self._add)

    def remove_last(self) -> None:
        self._comparison.change(boxes=self.shown[:-1])

    def _add(self, start: Point, end: Point) -> None:
        boxes, source = (*self._comparison.setup.boxes, region_between(start, end)), self._comparison.source
        if source is None:
            return
        try:
            check_boxes(boxes, source.shape)
        except SrviewerError as error:
            self._window.banner.warn(str(error))
            return
        self._comparison.change(boxes=boxes)
        self._window.docks["figure"].present()

    def paint(self, canvas: "Canvas", painter: QPainter) -> None:
        for box, colour in zip(self.shown, BOX_COLOURS, strict=False):
            outline(painter, canvas.region_rect(box), colour, dashed=not self._comparison.setup.boxes)

    def press(self, event: PaneEvent) -> bool:
        grip = _GRIP / self._window.grid.canvas(event.pane.id).magnification
        for index, box in enumerate(self.shown):
            outside = max(box.left - event.x, event.x - box.right, box.top - event.y, event.y - box.bottom)
            if abs(outside) <= grip:
                self._held, self._moving = (index, event, box), list(self.shown)
                return True
        return False

    def drag(self, event: PaneEvent) -> None:
        if self._held and (source := self._comparison.source):
            index, start, box = self._held
            down = min(max(round(event.y - start.y), -box.top), source.shape[0] - box.bottom)
            across = min(max(round(event.x - start.x), -box.left), source.shape[1] - box.right)
            self._moving[index] = box.moved(down, across)
            self._window.grid.redraw()

    def release(self, event: PaneEvent) -> None:
        self.drag(event)
        boxes, self._held, self._moving = tuple(self._moving), None, []
        self._comparison.change(boxes=boxes)
