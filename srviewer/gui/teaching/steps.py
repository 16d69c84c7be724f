"""Walk through a method's pipeline. Each step takes the place of the result in its pane."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QSlider

from srviewer.comparison.exploring.steps import ShownStep, walk
from srviewer.comparison.lessons import Cue
from srviewer.comparison.panes import Pane
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source
from srviewer.gui.teaching.base import MethodView
from srviewer.gui.teaching.painting import SCALES, ColourBar, number, to_image
from srviewer.gui.widgets import column, describe, label, row
from srviewer.gui.workbench.following import Work

if TYPE_CHECKING:
    from srviewer.gui.window import MainWindow

_OUTPUT_SIDE = 1024
_THUMBNAIL = QSize(84, 56)


class StepsView(MethodView):
    wanted_height = 216

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "steps")
        self._wanted = 0
        """The step to show. It outlasts a change of parameters."""
        self.strip = describe(QListWidget(), "Steps", "")
        self.strip.setProperty("quiet", True)
        self.strip.setViewMode(QListView.ViewMode.IconMode)
        self.strip.setMovement(QListView.Movement.Static)
        self.strip.setWrapping(False)
        self.strip.setWordWrap(True)
        self.strip.setIconSize(_THUMBNAIL)
        self.strip.setMinimumHeight(100)
        self.strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.strip.currentRowChanged.connect(self.show_step)
        tip = "Scrub through the steps. The comma and full stop keys do so too."
        self.slider = describe(QSlider(Qt.Orientation.Horizontal, pageStep=1), "Step", tip)
        self.slider.setFixedWidth(220)
        self.slider.valueChanged.connect(self.show_step)
        self.caption, self.legend = label(wrap=True), ColourBar()
        header = row(self.caption, self.legend)
        header.setStretch(0, 1)
        self.lay_out([self.slider], column(self.strip, header, spacing=2))

    def request(self, pane: Pane, result: Result, source: Source) -> tuple[Hashable, Work]:
        region, protocol = self.region_in_view(source, _OUTPUT_SIDE // source.scale), self.comparison.protocol
        return (region, protocol), lambda progress: (region, walk(result, source, protocol, region, progress))

    def present(self) -> None:
        region, steps = self.found
        metrics = self.strip.fontMetrics()
        self.strip.setGridSize(
            QSize(
                metrics.horizontalAdvance("Predicted detail, L0") + 16,
                _THUMBNAIL.height() + 3 * metrics.height() + 8,
            )
        )
        with QSignalBlocker(self.strip), QSignalBlocker(self.slider):
            self.strip.clear()
            for step in steps:
                item = QListWidgetItem(_thumbnail(step), step.title, self.strip)
                item.setText(step.title if step.psnr is None else f"{step.title}\n{step.psnr:.2f} dB")
                item.setSizeHint(self.strip.gridSize())
                item.setToolTip(step.caption)
            self.slider.setRange(0, len(steps) - 1)
        self.say("the pipeline from left to right. The chosen step is shown in the pane.", region)
        self.show_step(self._wanted)

    def withdraw(self) -> None:
        with QSignalBlocker(self.strip):
            self.strip.clear()
        self.caption.clear()
        self.legend.hide()
        self.main.stage.set_picture(self.pane_id, None)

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
        score = "" if step.psnr is None else f", {step.psnr:.2f} dB"
        self.main.stage.set_picture(self.pane_id, step.pyramid, step.title + score)

    def take_cue(self, cue: Cue) -> None:
        self.show_step(cue.step - 1)

    def nudge(self, step: int) -> None:
        self.show_step(self._wanted + step)


def _thumbnail(step: ShownStep) -> QIcon:
    layers = step.pyramid.layers
    layer = next((layer for layer in reversed(layers) if len(layer) >= 2 * _THUMBNAIL.height()), layers[0])
    picture = QPixmap.fromImage(to_image(layer))
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
