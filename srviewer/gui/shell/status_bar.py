"""The status bar: the values under the mouse, the zoom, the protocol and the work in hand."""

import math

import numpy as np
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from srviewer.comparison.panes import Pane
from srviewer.comparison.source import Source, size_text
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.controls import ElidedLabel, button, describe, holding, label, plain_tip, row, timer
from srviewer.workflows.scores import conditions

_TICK_MS = 120
"""Work that ends sooner never shows a progress bar, which would only flicker."""


class StatusBar(QStatusBar):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__(sizeGripEnabled=False)
        self._comparison, self._viewer = viewer.comparison, viewer
        self.readout, self.protocol, self.activity = ElidedLabel(), ElidedLabel(muted=True), ElidedLabel()
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.zoom = describe(
            label(muted=True), "Zoom", "At 100%, a pixel of a result is a pixel of the screen."
        )
        self.zoom.setMinimumWidth(self.fontMetrics().horizontalAdvance("1000% "))
        self.bar = describe(QProgressBar(textVisible=False), "Progress", "How far the work has got.")
        self.bar.setFixedWidth(100)
        self.activity.setMaximumWidth(260)
        self.cancel = button("Cancel", "Stop the work in hand (Esc).", self._comparison.cancel)
        self.work = holding(row(self.activity, self.bar, self.cancel, spacing=8))
        self.fit = button("Fit", "Show the whole picture (F).", viewer.zoom_to_fit)
        self.actual = button("1:1", "Zoom to 100% (Ctrl+0).", viewer.zoom_to_actual_size)
        zooming = row(self.zoom, self.fit, self.actual, spacing=4)
        parts = self.readout, self.work, self.protocol, zooming
        layout = row(*parts, spacing=16, margins=(10, 0, 8, 0), grows=self.readout)
        layout.addStrut(self.fontMetrics().height() + 8)
        self.addWidget(holding(layout), 1)
        self.work.hide()
        self._ticker = timer(self, _TICK_MS, self._show_work)
        viewer.events.tasks_changed.connect(self._watch_work)
        viewer.events.camera_changed.connect(self._show_zoom)
        viewer.events.panes_changed.connect(self._show_protocol)
        viewer.events.panes_changed.connect(self._show_values)
        viewer.pointer_moved.connect(self._show_values)

    def _watch_work(self) -> None:
        if not any(task.label for task in self._comparison.scheduler.tasks):
            self._ticker.stop()
            self.work.hide()
        elif not self._ticker.isActive():
            self._ticker.start()

    def _show_work(self) -> None:
        tasks = [task for task in self._comparison.scheduler.tasks if task.label]
        if tasks:
            leading = max(tasks, key=lambda task: (not task.waiting, task.done))
            self.activity.setText(leading.label + (f" and {len(tasks) - 1} more" if tasks[1:] else ""))
            self.bar.setValue(round(100 * leading.done))
            self.work.show()

    def _show_zoom(self) -> None:
        self.zoom.setText(f"{self._comparison.camera.zoom:.0%}" if self._comparison.source else "")

    def _show_protocol(self) -> None:
        comparison = self._comparison
        scored = comparison.pane("truth") is not None
        self.protocol.setText(f"Scores: {comparison.protocol.describe()}" if scored else "")
        self.protocol.setToolTip(plain_tip(conditions(comparison.setup)))

    def _show_values(self) -> None:
        source, pointer = self._comparison.source, self._viewer.pointer
        if source is None or pointer is None:
            self.readout.setText(_summary(source) if source else "")
            return
        x, y = map(math.floor, pointer)
        panes = self._comparison.panes
        values = [_value_text(pane, x, y) for pane in panes]
        for names in ([pane.title for pane in panes], [f"[{number + 1}]" for number in range(len(panes))]):
            text = "    ".join([f"x {x}, y {y}", *map("{} {}".format, names, values)])
            if self.readout.fontMetrics().horizontalAdvance(text) < self.readout.width():
                break
        self.readout.setText(text)


def _summary(source: Source) -> str:
    pixels = source.picture.pixels
    channels = ("grey", "grey with alpha", "RGB", "RGB with alpha")[np.atleast_3d(pixels).shape[2] - 1]
    depth = f"{8 * pixels.itemsize}-bit" + (" float" if pixels.dtype.kind == "f" else "")
    text = f"{source.name}    {size_text(pixels.shape)}, {depth} {channels}"
    if source.levels != source.levels.of_type(pixels):
        text += f", shown from {source.levels.black:.5g} to {source.levels.white:.5g}"
    return text


def _value_text(pane: Pane, x: int, y: int) -> str:
    if pane.result is None:
        return "…"
    pixels = pane.result.pixels
    values = np.ravel(pixels[pane.result.pyramid.own_pixels(y, x)])
    return ",".join(f"{value:.4g}" if pixels.dtype.kind == "f" else str(value) for value in values)
