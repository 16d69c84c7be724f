"""The slider and the channel choice for a file that holds more than one picture."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from srviewer.comparison.state import Comparison
from srviewer.gui.events import Events
from srviewer.gui.widgets.controls import combo_box, describe, label, row, timer


class FrameBar(QWidget):
    """It is on screen only for such a file, and each control only if it offers a choice."""

    def __init__(self, comparison: Comparison, events: Events) -> None:
        super().__init__()
        self._comparison = comparison
        self._channels: dict[str, list[int]] = {}
        """The numbers of each channel's frames."""
        self._waiting, self._later = False, timer(self, 0, self._choose, once=True)
        self.channel = combo_box("Channel", "The channel or band to show (/). Saving as TIFF keeps them all.")
        self.channel.setSizeAdjustPolicy(self.channel.SizeAdjustPolicy.AdjustToContents)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        describe(self.slider, "Frame", "The frame or page to show (J and K). All are enlarged alike.")
        self.position = label()
        for control in (self.channel, self.slider):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the panes
        layout = row(
            self.channel, self.position, self.slider, spacing=10, margins=(10, 5, 12, 5), grows=self.slider
        )
        layout.addStretch()  # for when there is no slider
        self.setLayout(layout)
        self.channel.currentIndexChanged.connect(self._choose)
        self.slider.valueChanged.connect(self._choose)
        events.setup_changed.connect(self._follow)
        self._follow()

    def step(self, count: int) -> None:
        if self.slider.isVisible():
            self.slider.setValue((self.slider.value() + count) % (self.slider.maximum() + 1))

    def next_channel(self) -> None:
        if self.channel.isVisible():
            self.channel.setCurrentIndex((self.channel.currentIndex() + 1) % self.channel.count())

    def _choose(self) -> None:
        # One frame loads at a time. If each move cancelled the last, a drag would show none.
        self._waiting = self._comparison.loading
        if self._channels and not self._waiting:
            numbers = list(self._channels.values())[self.channel.currentIndex()]
            self._comparison.change(frame=numbers[min(self.slider.value(), len(numbers) - 1)])

    def _follow(self) -> None:
        source, setup = self._comparison.source, self._comparison.setup
        if self._comparison.loading:
            self._waiting &= source is not None and source.request.path in setup.files
            return
        frames = source.frames if source else ()
        self.setVisible(len(frames) > 1)
        self._channels = {}
        if source is None or len(frames) < 2:
            self._waiting = False
            return
        for number, frame in enumerate(frames):
            self._channels.setdefault(frame.channel, []).append(number)
        name = frames[source.frame].channel
        numbers = self._channels[name]
        word = "Page" if source.picture.metadata.plays is None else "Frame"
        longest = f"{word} {len(numbers)} of {len(numbers)}"
        self.position.setMinimumWidth(self.position.fontMetrics().horizontalAdvance(longest) + 8)
        self.position.setText(f"{word} {numbers.index(source.frame) + 1} of {len(numbers)}")
        if self._waiting:
            self._later.start()
            return
        with QSignalBlocker(self.channel), QSignalBlocker(self.slider):
            self.channel.clear()
            self.channel.addItems([each or "Picture" for each in self._channels])
            self.channel.setCurrentIndex(list(self._channels).index(name))
            self.slider.setRange(0, len(numbers) - 1)
            self.slider.setValue(numbers.index(source.frame))
        self.channel.setVisible(len(self._channels) > 1)
        for part in (self.position, self.slider):
            part.setVisible(len(numbers) > 1)
