"""The channel and the border that scores are taken with."""

import dataclasses
from typing import Any

from PySide6.QtWidgets import QSpinBox, QWidget

from srviewer.comparison.state import Comparison
from srviewer.gui.events import Events
from srviewer.gui.widgets.controls import button, combo_box, describe, label, row
from srviewer.imaging.metrics import CHANNELS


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
