"""The size of the result, asked for in the user's terms and answered in pixels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QLocale, QSignalBlocker, Signal
from PySide6.QtWidgets import QMenu, QWidget

from srviewer.comparison.source import size_text
from srviewer.errors import SrviewerError
from srviewer.gui.widgets.controls import Segments, column, describe, holding, label, row, timer
from srviewer.gui.widgets.editors import ComboBox, SpinBox
from srviewer.imaging.sizes import MAX_DPI, PAPERS, PRINT_DPI, UNITS_IN_AN_INCH, Length, Size, amount_and_unit
from srviewer.methods.core.interface import SCALES

_WAYS = {
    "Factor": ("scale",),
    "Width": ("width",),
    "Height": ("height",),
    "Long side": ("long_side",),
    "Fit inside": ("width", "height"),
}
_OTHER = "other"
_USUAL_SHAPE = (1080, 1920)
_TYPING_MS = 500


def paper_title(paper: str) -> str:
    return paper.replace("x", " × ") + " in" if paper[0].isdigit() else paper


class SizeFields(QWidget):
    edited = Signal(Size)

    def __init__(self) -> None:
        super().__init__()
        self._size, self._shape = Size(SCALES[0]), _USUAL_SHAPE
        self._is_open = False
        """Whether the user has asked for the fields, which then stay even at a factor that has a button."""
        self._typing = timer(self, _TYPING_MS, self._take_fields, once=True)
        choices: dict[object, tuple[str, str]] = {
            scale: (f"×{scale}", f"{scale} times the width and height.") for scale in SCALES
        }
        choices[_OTHER] = ("Other", "Any factor, a size in pixels or centimetres, or a paper.")
        self.choices = Segments(choices, self._choose_scale)
        self.other = self.choices.buttons[_OTHER]
        self.other.setProperty("opens_menu", True)
        self.other.setMenu(self._make_menu())
        self.way = label()
        self.amounts = [self._number("Size", "The picture always keeps its shape.") for _ in range(2)]
        self.unit = describe(ComboBox(), "Unit", "Pixels, or a length in print.")
        self.unit.setMinimumWidth(52)
        self.unit.addItems(["px", *UNITS_IN_AN_INCH])
        self.unit.textActivated.connect(lambda unit: self._ask_by(self._way, unit))
        self.dpi = self._number("Print resolution", "Pixels to the inch in print. The file carries it.")
        self.dpi.setDecimals(0)
        self.dpi.setRange(1, MAX_DPI)
        self.dpi.setSingleStep(50)
        self.dpi.setSuffix(" dpi")
        self._by = label("×")
        self._lengths = holding(
            row(self.way, self.amounts[0], self._by, self.amounts[1], self.unit, spacing=4)
        )
        self._printing = holding(row(label("Printed at"), self.dpi, grows=self.dpi))
        self.outcome, self.remark = label(heading=True), label(muted=True, wrap=True)
        answer = column(self.outcome, self.remark, spacing=1)
        self.setLayout(column(self.choices, self._lengths, self._printing, answer))
        self._typing.stop()  # setting the boxes up is no typing
        self.show_size(self._size, None)

    def show_size(self, size: Size, shape: tuple[int, ...] | None) -> None:
        """``shape`` is the original's."""
        if self._typing.isActive():
            return
        self._size, self._shape = size, (shape[0], shape[1]) if shape else _USUAL_SHAPE
        has_button = size.scale in SCALES and not self._is_open
        self.choices.show_value(size.scale if has_button else _OTHER)
        names, unit = _WAYS.get(self._way, ()), self._unit
        self._lengths.setVisible(bool(names) and not has_button)
        self.way.setText("Fit" if names[1:] else self._way)
        for widget in (self._by, self.amounts[1]):
            widget.setVisible(bool(names[1:]))
        self.unit.setVisible(size.scale is None)
        self.unit.setCurrentText(unit)
        self._printing.setVisible(size.resolution is not None)
        _show_number(self.dpi, size.resolution or PRINT_DPI)
        for box, name in zip(self.amounts, names, strict=False):
            box.setAccessibleName(name.replace("_", " ").capitalize())
            _show_number(box, amount_and_unit(getattr(size, name))[0], *self._limits(size, unit))
        self.outcome.setText(f"{size_text(size.of(shape))} px" if shape else "")
        self.remark.setText(self._remark() if shape else "")
        self.remark.setVisible(bool(self.remark.text()))

    def finish_typing(self) -> None:
        if self._typing.isActive():
            self._take_fields()

    @property
    def _way(self) -> str:
        given = tuple(name for name in self._size.names if name != "dpi")
        return next((way for way, names in _WAYS.items() if names == given), "Paper")

    @property
    def _unit(self) -> str:
        return amount_and_unit(self._size.lengths[0])[1] if self._size.lengths else "px"

    @staticmethod
    def _limits(size: Size, unit: str) -> tuple[tuple[float, float], int, float]:
        """The range, the decimals and the step."""
        if size.scale is not None:
            return (0.01, 64), 3, 0.5
        return ((1, 10**6), 0, 100) if unit == "px" else ((0.1, 10**4), 2, 1)

    def _remark(self) -> str:
        size, words = self._size, []
        factor = size.factor(self._shape)
        if size.resolution:
            unit = "cm" if self._unit == "px" or (size.paper and self._unit == "mm") else self._unit
            height, width = (side / size.resolution * UNITS_IN_AN_INCH[unit] for side in size.of(self._shape))
            paper = f" on {paper_title(size.paper)} paper" if size.paper else ""
            words.append(f"{_decimal(width)} × {_decimal(height)} {unit}{paper}")
        if factor < 1:
            words.append("smaller than the original")
        elif size.scale is None:
            words.append(f"×{_decimal(factor)}")
        text = ", ".join(words)
        return text[:1].upper() + text[1:]

    def _make_menu(self) -> QMenu:
        menu = QMenu(self)
        for way in _WAYS:
            menu.addAction(way, partial(self._choose_way, way))
        menu.addSeparator()
        for paper in PAPERS:
            menu.addAction(paper_title(paper), partial(self._choose_paper, paper))
        return menu

    def _number(self, name: str, tip: str) -> SpinBox:
        box = describe(SpinBox(), name, tip)
        box.setMinimumWidth(60)
        box.valueChanged.connect(lambda: self._typing.start())
        box.editingFinished.connect(self.finish_typing)
        return box

    def _choose_scale(self, scale: int | str) -> None:
        if isinstance(scale, int):
            self._is_open = False
            self._announce(lambda: Size(scale))

    def _choose_paper(self, paper: str) -> None:
        self._announce(lambda: Size(paper=paper, dpi=self.dpi.value()))

    def _choose_way(self, way: str) -> None:
        self._is_open = True
        self._ask_by(way, "px" if self._size.paper else self._unit)
        self.amounts[0].setFocus()
        self.amounts[0].selectAll()

    def _ask_by(self, way: str, unit: str) -> None:
        """The size stays, said in another way."""
        self.finish_typing()
        height, width = self._size.of(self._shape)
        pixels = {"width": width, "height": height, "long_side": max(width, height)}
        per_pixel = 1 if unit == "px" else UNITS_IN_AN_INCH[unit] / self.dpi.value()
        if way == "Factor":
            self._announce(lambda: Size(max(round(self._size.factor(self._shape), 3), 0.01)))
        else:
            self._announce(
                lambda: self._by_lengths({name: pixels[name] * per_pixel for name in _WAYS[way]}, unit)
            )

    def _take_fields(self) -> None:
        self._typing.stop()
        size = self._size
        if size.paper:
            self._announce(lambda: replace(size, dpi=self.dpi.value()))
        elif size.scale is not None:
            self._announce(lambda: replace(size, scale=self.amounts[0].value()))
        else:
            amounts = {name: box.value() for name, box in zip(_WAYS[self._way], self.amounts, strict=False)}
            self._announce(lambda: self._by_lengths(amounts, self._unit))

    def _by_lengths(self, amounts: dict[str, float], unit: str) -> Size:
        lengths: dict[str, Length] = {
            name: round(amount) if unit == "px" else f"{round(amount, 2):g}{unit}"
            for name, amount in amounts.items()
        }
        return Size.given(SCALES[0], **lengths, dpi=None if unit == "px" else self.dpi.value())

    def _announce(self, make: Callable[[], Size]) -> None:
        self._typing.stop()
        try:
            self._size = make()
        except SrviewerError:  # less than a pixel, as it may be halfway through typing
            return
        self.edited.emit(self._size)


def _show_number(
    box: SpinBox, value: float, span: tuple[float, float] | None = None, decimals: int = 0, step: float = 1
) -> None:
    with QSignalBlocker(box):
        if span and (box.decimals(), (box.minimum(), box.maximum())) != (decimals, span):
            box.setDecimals(decimals)
            box.setRange(*span)
            box.setSingleStep(step)
        if box.value() != value:  # or it would rewrite what the user is typing
            box.setValue(value)


def _decimal(value: float) -> str:
    return QLocale().toString(round(value, 1), "g", 6)
