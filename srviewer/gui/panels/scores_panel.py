"""The panes' scores as a table that sorts and copies, and the protocol that they are taken with."""

import dataclasses
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QSpinBox, QWidget

from srviewer.comparison.state import Comparison
from srviewer.gui.events import Events
from srviewer.gui.panels.dock_view import DockView
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import button, column, combo_box, describe, holding, label, row
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.widgets.table_view import TableView
from srviewer.imaging.metrics import CHANNELS
from srviewer.workflows.scores import NO_TRUTH, pane_table


class ProtocolControls(QWidget):
    def __init__(self, comparison: Comparison, events: Events) -> None:
        super().__init__()
        self._comparison = comparison
        tip = "Papers score luma. RGB scores all three colours."
        self.channel = combo_box("Channel", tip, ["Luma", "RGB"])
        self.channel.activated.connect(lambda index: self._change(channel=CHANNELS[index]))
        self.border = describe(QSpinBox(suffix=" px"), "Border", "Pixels left out at each edge of the image.")
        self.border.setRange(0, 999)
        self.border.setKeyboardTracking(False)
        self.border.valueChanged.connect(lambda border: self._change(border=border))
        tip = "Go back to the protocol of the papers: luma, and a border as wide as the scale."
        self.reset = button("As published", tip, lambda: self._comparison.change(protocol=None))
        parts = label("Score", muted=True), self.channel, label("Border", muted=True), self.border, self.reset
        self.setLayout(row(*parts, None))
        events.setup_changed.connect(self._refresh)
        self._refresh()

    def _change(self, **changes: Any) -> None:
        protocol = dataclasses.replace(self._comparison.protocol, **changes)
        if protocol != self._comparison.protocol:
            self._comparison.change(protocol=protocol)

    def _refresh(self) -> None:
        protocol = self._comparison.protocol
        self.channel.setCurrentIndex(CHANNELS.index(protocol.channel))
        self.border.setValue(protocol.border)
        self.reset.setEnabled(self._comparison.setup.protocol is not None)


class ScoresPanel(DockView):
    height_share = 0

    def __init__(self, viewer: Viewer, banner: Banner, dock: Dock) -> None:
        super().__init__(viewer, dock)
        self.table = TableView("Scores", "Scores for the whole image. Click a heading to sort.", banner)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.protocol = ProtocolControls(viewer.comparison, viewer.events)
        self.conditions = label(muted=True, wrap=True)
        copying = row(self.table.copy_row(), None)
        side = holding(column(copying, self.protocol, self.conditions, None, spacing=4))
        self.setLayout(row(self.table, side, spacing=14, margins=(10, 2, 10, 6), grows=self.table))

    def refresh(self) -> None:
        comparison = self.comparison
        table = pane_table(comparison.panes, comparison.baseline, comparison.setup)
        self.table.show_table(table)
        scored = comparison.pane("truth") is not None
        self.conditions.setText(f"Whole image, {table.protocol}" if scored else NO_TRUTH)
