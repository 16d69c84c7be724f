"""A tour of the regions where the results disagree most."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from srviewer.comparison.analysis.differences import differing_regions, rivals
from srviewer.comparison.camera import Camera
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.shapes import draw_tag
from srviewer.gui.viewer.tools import PaneTool
from srviewer.gui.widgets.banner import Banner
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress


class DifferenceTour(PaneTool):
    def __init__(self, viewer: Viewer, banner: Banner) -> None:
        self._viewer, self._comparison, self._banner = viewer, viewer.comparison, banner
        self._regions: list[Region] = []
        self._made_from: list[object] = []
        self._index = -1
        self._camera: Camera | None = None

    def step(self, direction: int) -> None:
        source = self._comparison.source
        panes = [pane for pane in self._comparison.panes if pane.is_scored and pane.result]
        images = rivals([pane.result.pixels for pane in panes if pane.result], source) if source else []
        made_from: list[object] = [pane.key for pane in panes]
        if len(images) < 2:
            self._banner.inform("It takes two finished results to differ. Tick another method.")
        elif made_from == self._made_from:
            self._visit(self._index + direction)
        else:

            def begin(regions: list[Region]) -> None:
                if self._comparison.source is source:
                    self._regions, self._made_from = regions, made_from
                    self._visit(0)

            def work(progress: Progress) -> list[Region]:
                return differing_regions(images, progress=progress)

            self._comparison.scheduler.submit(self, work, begin, label="Finding where they differ")

    def _visit(self, index: int) -> None:
        if not self._regions:
            self._banner.inform("The results do not differ.")
            return
        self._index = index % len(self._regions)
        self._comparison.show_region(self._regions[self._index].grown(4))
        self._camera = self._comparison.view.camera
        self._viewer.use_tool(self)

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        """Says where the tour is, until the user moves away."""
        view = self._comparison.view
        if view.camera is self._camera and canvas.pane.id == view.selected:
            draw_tag(painter, QRectF(canvas.rect()), f"Difference {self._index + 1} of {len(self._regions)}")
