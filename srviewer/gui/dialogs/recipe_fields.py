"""The choice of a method and a size, which saving and batches share."""

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout

from srviewer.comparison.panes import Pane, full_title, method_pane
from srviewer.comparison.state import Comparison
from srviewer.gui.widgets.controls import combo_box, describe, label, row
from srviewer.gui.widgets.editors import SpinBox
from srviewer.imaging.sizes import Size
from srviewer.methods.core.registry import DEFAULT_METHOD
from srviewer.workflows.upscaling import Recipe

_MEASURES = ("Factor", "Width", "Height")
_USUAL_SHAPE = (1080, 1920)


class RecipeFields(QObject):
    """It offers the methods on show, with their parameters. ``shape`` is None for a batch."""

    changed = Signal()

    def __init__(self, form: QFormLayout, comparison: Comparison, shape: tuple[int, ...] | None) -> None:
        super().__init__(form)
        self._shape = shape
        self._panes = [pane for pane in comparison.panes if pane.method]
        if DEFAULT_METHOD not in comparison.setup.methods or not self._panes:
            self._panes.append(method_pane(comparison.setup, DEFAULT_METHOD))
        ids = [pane.id for pane in self._panes]
        tip = "The methods on show, with their settings."
        self.method = combo_box("Method", tip, map(full_title, self._panes))
        selected = comparison.view.selected
        self.method.setCurrentIndex(ids.index(selected if selected in ids else DEFAULT_METHOD))
        self.measure = combo_box("Size by", "Give the size as a factor, a width or a height.", _MEASURES)
        self.amount = describe(
            SpinBox(), "Size", "Any size: learned steps get near it, and a resample the rest."
        )
        self.amount.setFixedWidth(110)
        self.outcome = label(muted=True)
        self._size = Size(comparison.setup.scale)
        self._change_measure()
        form.addRow("Method", self.method)
        form.addRow("Size", row(self.measure, self.amount, self.outcome, None))
        self.method.currentIndexChanged.connect(lambda: self.changed.emit())
        self.measure.currentIndexChanged.connect(lambda: self._change_measure())
        self.amount.valueChanged.connect(lambda: self._take_amount())

    @property
    def pane(self) -> Pane:
        return self._panes[self.method.currentIndex()]

    @property
    def recipe(self) -> Recipe:
        assert self.pane.spec is not None
        return Recipe(self.pane.spec, self._size, self.pane.strength)

    def _change_measure(self) -> None:
        """The size stays, said in another way."""
        shape, measure = self._shape or _USUAL_SHAPE, self.measure.currentText()
        height, width = self._size.of(shape)[:2]
        by_factor = measure == "Factor"
        with QSignalBlocker(self.amount):
            self.amount.setDecimals(3 if by_factor else 0)
            self.amount.setRange(*((0.1, 64) if by_factor else (1, 10**6)))
            self.amount.setSingleStep(0.5 if by_factor else 100)
            self.amount.setPrefix("×" if by_factor else "")
            self.amount.setSuffix("" if by_factor else " px")
            self.amount.setValue({"Width": width, "Height": height}.get(measure, self._size.factor(shape)))
        self._take_amount()

    def _take_amount(self) -> None:
        amount, measure = self.amount.value(), self.measure.currentText()
        self._size = Size.given(
            2, **({"scale": amount} if measure == "Factor" else {measure.lower(): round(amount)})
        )
        self.changed.emit()
