"""How scores are taken: the channel, the border, the peak, and the metrics beyond the usual ones."""

import dataclasses
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QMenu, QSpinBox, QWidget

from srviewer.comparison.state import Comparison
from srviewer.gui.events import Events
from srviewer.gui.widgets.controls import button, combo_box, describe, row
from srviewer.imaging.metrics import CHANNELS, METRICS


class ProtocolControls(QWidget):
    def __init__(self, comparison: Comparison, events: Events) -> None:
        super().__init__()
        self._comparison = comparison
        tip = "Older papers score rounded luma, and most recent ones BasicSR's. RGB scores all three colours."
        self.channel = combo_box("Channel", tip, ["Luma", "RGB", "BasicSR luma"])
        self.channel.activated.connect(lambda index: self._change(channel=list(CHANNELS)[index]))
        self.border = describe(
            QSpinBox(prefix="Border "), "Border", "Pixels left out at each edge of the image."
        )
        self.border.setRange(0, 999)
        self.border.valueChanged.connect(lambda border: self._change(border=border))
        tip = "The value of white, such as 4095 for 12-bit data. Auto is that of the image's type."
        self.peak = describe(QDoubleSpinBox(prefix="Peak ", decimals=0), "Peak", tip)
        self.peak.setSpecialValueText("Peak auto")
        self.peak.setRange(0, 2**32)
        self.peak.setFixedWidth(112)
        self.peak.valueChanged.connect(lambda peak: self._change(peak=peak or None))
        for box in (self.border, self.peak):
            box.setKeyboardTracking(False)
        tip = "Go back to the protocol of the papers: luma, and a border as wide as the scale."
        self.reset = button("As published", tip, lambda: self._comparison.change(protocol=None))
        self.more = button("Metrics", "Measure more than PSNR, SSIM and MSE.")
        self.more.setMenu(menu := QMenu(self.more))
        self.metrics = {
            name: menu.addAction(metric.title, partial(self._toggle, name))
            for name, metric in METRICS.items()
            if metric.on_request
        }
        self.setLayout(row(self.channel, self.border, self.peak, self.more, self.reset))
        events.setup_changed.connect(self._refresh)
        self._refresh()

    def _change(self, **changes: Any) -> None:
        protocol = dataclasses.replace(self._comparison.protocol, **changes)
        if protocol != self._comparison.protocol:
            self._comparison.change(protocol=protocol)

    def _toggle(self, name: str) -> None:
        self._comparison.change(metrics=tuple(sorted({*self._comparison.setup.metrics} ^ {name})))

    def _refresh(self) -> None:
        setup, protocol = self._comparison.setup, self._comparison.protocol
        self.channel.setCurrentIndex(list(CHANNELS).index(protocol.channel))
        with QSignalBlocker(self.border), QSignalBlocker(self.peak):
            self.border.setValue(protocol.border)
            self.peak.setValue(protocol.peak or 0)
        self.reset.setEnabled(setup.protocol is not None)
        for name, action in self.metrics.items():
            action.setCheckable(True)
            action.setChecked(name in setup.metrics)
