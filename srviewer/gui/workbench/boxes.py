"""The figure's boxes on the panes: drawing, moving and removing them."""

from collections.abc import Callable

from PySide6.QtGui import QPainter

from srviewer.comparison.analysis.pixels import Point
from srviewer.errors import SrviewerError
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.shapes import Sketch, outline, region_between
from srviewer.gui.viewer.tools import PaneEvent, PaneTool
from srviewer.gui.widgets.banner import Banner
from srviewer.imaging.tiling import Region
from srviewer.workflows.figures.content import BOX_COLOURS, check_boxes

_GRIP = 7
"""How near to a box's edge, on the screen, a drag moves the box and not the picture."""


class Boxes(PaneTool):
    def __init__(self, viewer: Viewer, banner: Banner, on_added: Callable[[], object]) -> None:
        self._viewer, self._comparison = viewer, viewer.comparison
        self._banner, self._on_added = banner, on_added
        self.suggested: tuple[Region, ...] = ()
        """What the open figure uses while the user has drawn none."""
        self._held: tuple[int, PaneEvent, Region] | None = None
        self._moving: list[Region] = []

    @property
    def shown(self) -> tuple[Region, ...]:
        return tuple(self._moving) or self._comparison.setup.boxes or self.suggested

    def sketch(self) -> None:
        Sketch.begin(self._viewer, "a box", self._add)

    def remove_last(self) -> None:
        """This image's, or else that of the figure's last row."""
        if self.shown or not (crops := self._comparison.setup.all_crops):
            self._comparison.change(boxes=self.shown[:-1])
        else:
            image, boxes = crops.popitem()
            self._comparison.change(crops=crops | {image: boxes[:-1]})

    def _add(self, start: Point, end: Point) -> None:
        boxes, source = (*self._comparison.setup.boxes, region_between(start, end)), self._comparison.source
        if source is None:
            return
        try:
            check_boxes(boxes, source.shape)
        except SrviewerError as error:
            self._banner.warn(str(error))
            return
        self._comparison.change(boxes=boxes)
        self._on_added()

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        for box, colour in zip(self.shown, BOX_COLOURS, strict=False):
            outline(painter, canvas.region_rect(box), colour, dashed=not self._comparison.setup.boxes)

    def press(self, event: PaneEvent) -> bool:
        grip = _GRIP / event.canvas.magnification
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
            self._viewer.redraw()

    def release(self, event: PaneEvent) -> None:
        self.drag(event)
        boxes, self._held, self._moving = tuple(self._moving), None, []
        self._comparison.change(boxes=boxes)
