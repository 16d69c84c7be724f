"""Walk through a method's pipeline. Each step takes the place of the result in its pane."""

import re
from collections.abc import Hashable

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidgetItem

from srviewer.comparison.camera import Camera
from srviewer.comparison.panes import Pane
from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source
from srviewer.gui.teaching.colour_scales import SCALES, ColourBar, number, tile_icon
from srviewer.gui.teaching.method_view import MethodView, gallery, scrubber
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.controls import column, label, row
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.widgets.qimage import image_from
from srviewer.runtime.scheduler import Work
from srviewer.teaching.lessons import Cue
from srviewer.teaching.steps import ShownStep, walk
from srviewer.teaching.traces import window_around

_OUTPUT_SIDE = 1024
_THUMBNAIL_PIXELS = 48


class StepsView(MethodView):
    wanted_height = 236

    def __init__(self, viewer: Viewer, dock: Dock) -> None:
        super().__init__(viewer, dock)
        self._wanted = 0
        """The step to show. It outlasts a change of parameters."""
        self.strip = gallery("Steps", "Choose a step to see it in the pane.")
        self.strip.setWrapping(False)
        self.strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.strip.currentRowChanged.connect(self.show_step)
        self.slider = scrubber("Step", self.show_step)
        self.caption, self.legend = label(wrap=True), ColourBar()
        header = row(self.caption, self.legend, grows=self.caption)
        content = column(self.strip, header, spacing=2, grows=self.strip)
        self.lay_out([self.slider], content)

    def request(self, pane: Pane, result: Result, source: Source) -> tuple[Hashable, Work]:
        region, protocol = self.region_in_view(source, _OUTPUT_SIDE // source.scale), self.comparison.protocol
        return (region, protocol), lambda progress: (
            region,
            walk(result, source, protocol, region, progress, pane.strength),
        )

    def present(self) -> None:
        region, steps = self.found
        with QSignalBlocker(self.strip), QSignalBlocker(self.slider):
            self.strip.clear()
            for step in steps:
                score = "" if step.psnr is None else f"\n{step.psnr:.2f} dB"
                item = QListWidgetItem(re.sub("([:,]) ", "\\1\n", step.title) + score, self.strip)
                item.setToolTip(step.caption)
            self.slider.setRange(0, len(steps) - 1)
        self.say("the pipeline from left to right. The chosen step is shown in the pane.", region)
        self.fit_to_room()
        self.show_step(self._wanted)

    def refresh(self) -> None:
        super().refresh()
        self.fit_to_room()

    def withdraw(self) -> None:
        with QSignalBlocker(self.strip):
            self.strip.clear()
        self.caption.clear()
        self.legend.hide()
        self.viewer.set_picture(self.pane_id, None)

    def show_step(self, index: int) -> None:
        self._wanted = max(index, 0)
        if self.found is None:
            return
        steps: list[ShownStep] = self.found[1]
        self._wanted = min(self._wanted, len(steps) - 1)
        step = steps[self._wanted]
        with QSignalBlocker(self.strip), QSignalBlocker(self.slider):
            self.strip.setCurrentRow(self._wanted)
            self.slider.setValue(self._wanted)
        self.caption.setText(f"{step.title}. {step.caption}")
        self.legend.setVisible(step.limit is not None)
        if step.limit is not None:
            self.legend.show_scale(
                SCALES["signed"], number(-step.limit), f"{number(step.limit, True)} levels"
            )
        score = "" if step.psnr is None else f"   PSNR {step.psnr:.2f} dB"
        place = f"Step {self._wanted + 1} of {len(steps)}"
        self.viewer.set_picture(self.pane_id, step.pyramid, step.title, place + score)

    def take_cue(self, cue: Cue) -> None:
        self.show_step(cue.step - 1)

    def nudge(self, step: int) -> None:
        self.show_step(self._wanted + step)

    def fit_to_room(self) -> None:
        """Draw the thumbnails. Each shows the middle of the view, where the steps can be told apart."""
        if self.found is None:
            return
        steps, metrics, camera = self.found[1], self.strip.fontMetrics(), self.comparison.camera
        width = max(
            (self.strip.width() - 4) // len(steps), metrics.horizontalAdvance("predicted detail") + 12
        )
        words = 3 * metrics.height() + 6
        side = max(min(width - 10, self.strip.height() - words - 10), 24)
        self.strip.setIconSize(QSize(side, side))
        self.strip.setGridSize(QSize(width, side + words))
        with QSignalBlocker(self.strip):
            for index, step in enumerate(steps):
                self.strip.item(index).setSizeHint(self.strip.gridSize())
                self.strip.item(index).setIcon(_thumbnail(step.pyramid, camera))


def _thumbnail(pyramid: Pyramid, camera: Camera) -> QIcon:
    y = (camera.y - pyramid.origin[0]) / pyramid.pixel_size
    x = (camera.x - pyramid.origin[1]) / pyramid.pixel_size
    side, pixels = int(_THUMBNAIL_PIXELS // pyramid.pixel_size), pyramid.layers[0]
    crop = pixels[window_around((pixels.shape[0], pixels.shape[1]), y, x, side).slices]
    return tile_icon(QPixmap.fromImage(image_from(crop).scaled(192, 192, Qt.AspectRatioMode.KeepAspectRatio)))
