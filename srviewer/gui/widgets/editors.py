"""One control for each kind of parameter."""

import math
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QSizePolicy, QSlider, QStyle, QWidget

from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.controls import (
    ElidedLabel,
    button,
    column,
    describe,
    icon_button,
    menu_text,
    plain_tip,
    row,
)
from srviewer.methods.core.parameters import AUTO, Parameter

_SLIDER_STEPS = 100
_HANDLE_WIDTH = 14
_SHORT_NAME = 96
"""In pixels. A name that is no wider shares its line with the slider."""
_AUTO_STOP = -0.01
"""Where the controls keep auto: one step below zero."""
_WIDEST_SLIDER_RANGE = 10**6
"""A wider linear range, such as a seed's, is typed."""


def _ignore_wheel(_: QWidget, event: QWheelEvent) -> None:
    """Scrolling the panel must not change whichever value passes under the mouse."""
    event.ignore()


class ComboBox(QComboBox):
    wheelEvent = _ignore_wheel

    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumWidth(134)


class Slider(QSlider):
    wheelEvent = _ignore_wheel

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on the groove brings the handle there."""
        along = round(event.position().x()) - _HANDLE_WIDTH // 2
        span = self.minimum(), self.maximum()
        handle = QStyle.sliderPositionFromValue(*span, self.value(), self.width() - _HANDLE_WIDTH)
        if event.button() == Qt.MouseButton.LeftButton and abs(along - handle) > _HANDLE_WIDTH // 2:
            self.setValue(QStyle.sliderValueFromPosition(*span, along, self.width() - _HANDLE_WIDTH))
        super().mousePressEvent(event)


class SpinBox(QDoubleSpinBox):
    wheelEvent = _ignore_wheel

    def textFromValue(self, value: float) -> str:
        text = self.locale().toString(value, "f", self.decimals()).replace(self.locale().groupSeparator(), "")
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text


class Editor(QWidget):
    """``edited`` is emitted for the user's changes only."""

    edited = Signal(object)

    def __init__(self, field: Parameter) -> None:
        super().__init__()
        self.field = field
        self.name = ElidedLabel()
        self.name.setText(field.label)
        self.setToolTip(plain_tip(f"{field.label}: {field.help}"))

    def show_value(self, value: Any) -> None:
        raise NotImplementedError


class ChoiceEditor(Editor):
    def __init__(self, field: Parameter) -> None:
        super().__init__(field)
        self.box = describe(ComboBox(), field.label, field.help)
        self.box.addItems(field.choices)
        self.box.textActivated.connect(lambda text: self.edited.emit(text))
        self.setLayout(row(self.name, self.box))

    def show_value(self, value: Any) -> None:
        self.box.setCurrentText(value)


class SwitchEditor(Editor):
    def __init__(self, field: Parameter) -> None:
        super().__init__(field)
        self.box = describe(QCheckBox(menu_text(field.label)), field.label, field.help)
        self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.box.clicked.connect(lambda: self.edited.emit(self.box.isChecked()))
        self.setLayout(row(self.box))

    def show_value(self, value: Any) -> None:
        self.box.setChecked(value)


class FileEditor(Editor):
    def __init__(self, field: Parameter) -> None:
        super().__init__(field)
        self.chooser = describe(button("Choose…", field.help, self._choose), field.label, field.help)
        self.file = ElidedLabel(muted=True)
        self.clearer = icon_button("close", f"Clear {field.label}", "Stop using this file.", self._clear)
        self.setLayout(column(row(self.name, self.chooser), row(self.file, None, self.clearer), spacing=0))

    def show_value(self, value: Any) -> None:
        self.file.setText(Path(value).name if isinstance(value, str) else value.name)
        self.file.setVisible(bool(value))
        self.clearer.setVisible(bool(value))

    def _choose(self) -> None:
        if path := prompts.ask_open(
            self, self.field.label, f"{self.field.label} ({self.field.file_pattern})"
        ):
            self.edited.emit(str(path))

    def _clear(self) -> None:
        self.edited.emit("")


class NumberEditor(Editor):
    """A slider over a list of round values, and a box for any other."""

    def __init__(self, field: Parameter) -> None:
        super().__init__(field)
        self._stops, self._value = slider_stops(field), field.default
        on_one_line = (
            self.name.sizeHint().width() <= _SHORT_NAME and field.high <= 1000 and not field.logarithmic
        )
        self.box = describe(SpinBox(), field.label, field.help)
        self.box.setDecimals(0 if field.kind == "integer" else 8)
        self.box.setRange(self._stops[0], field.high)
        self.box.setSpecialValueText(field.word)
        if field.kind == "number":
            self.box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.box.setKeyboardTracking(False)
        self.box.setFixedWidth(66 if on_one_line else 84)
        self.box.valueChanged.connect(self._take)
        self.slider = describe(Slider(Qt.Orientation.Horizontal, self), field.label, field.help)
        self.slider.setRange(0, len(self._stops) - 1)
        self.slider.setPageStep(max(len(self._stops) // 10, 1))
        self.slider.setVisible(field.logarithmic or field.high - field.low < _WIDEST_SLIDER_RANGE)
        self.slider.valueChanged.connect(lambda stop: self._take(self._stops[stop]))
        if on_one_line:
            self.name.setFixedWidth(_SHORT_NAME)
            self.setLayout(row(self.name, self.slider, self.box, spacing=4))
        else:
            self.setLayout(column(row(self.name, self.box), self.slider, spacing=1))

    def show_value(self, value: Any) -> None:
        if value == self._value and self.box.hasFocus():
            return  # the user may be typing another
        self._value = value
        value = as_stop(value)
        with QSignalBlocker(self.box), QSignalBlocker(self.slider):
            self.box.setValue(value)
            self.slider.setValue(
                min(range(len(self._stops)), key=lambda stop: abs(self._stops[stop] - value))
            )

    def _take(self, value: float) -> None:
        if 0 < value < self.field.low:  # the gap between the word for zero and the lowest number
            value = 0 if self._value == self.field.low else self.field.low
        if _AUTO_STOP < value < 0:  # likewise
            value = 0 if self._value == AUTO else _AUTO_STOP
        self._value = None
        self.edited.emit(AUTO if value < 0 else self.field.parse(value))


def as_stop(value: Any) -> float:
    return _AUTO_STOP if value == AUTO else value


def slider_stops(field: Parameter) -> list[float]:
    low, high = field.low, field.high
    if field.logarithmic and low > 0 and field.kind == "integer":
        stops = [factor * 2.0**power for power in range(40) for factor in (1, 1.5) if power or factor == 1]
    elif field.logarithmic and low > 0:
        stops = [float(f"{digits}e{power}") for power in range(-9, 9) for digits in (1, 1.5, 2, 3, 5, 7)]
    else:
        step = 10 ** math.ceil(math.log10(max(high - low, 1e-9) / _SLIDER_STEPS))
        step = max(step, 1) if field.kind == "integer" else step
        stops = [round(step * (math.floor(low / step) + count), 9) for count in range(_SLIDER_STEPS + 1)]
    ends = {low, high, as_stop(field.default), *([0] if field.zero_means else [])}
    return sorted(ends | {stop for stop in stops if low < stop < high})


_EDITORS = {"file": FileEditor, "choice": ChoiceEditor, "switch": SwitchEditor}


def make_editor(field: Parameter) -> Editor:
    return _EDITORS.get(field.kind, NumberEditor)(field)
