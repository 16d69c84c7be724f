"""Look, Noise, Compression and Blur: sliders that rest where the method put them, until they are moved."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from srviewer.gui.widgets.controls import button, column, describe, label, row, set_style_flag, timer
from srviewer.gui.widgets.editors import Slider
from srviewer.methods.core.spec import MethodSpec

_STOPS = 100
_PACE_MS = 120
"""While a slider is dragged, each preview gets this long to appear before the next replaces it."""


class _Scale(NamedTuple):
    title: str
    tip: str
    value_at: Callable[[int], float]
    """The parameter at each stop of the slider."""


_SCALES = {
    "look": _Scale(
        "Look", "Faithful keeps to the original. Crisp makes up clean edges.", lambda stop: stop / 100
    ),
    # Photographs have little noise, so most of the way goes to small amounts.
    "noise": _Scale(
        "Noise", "How much grain and speckle to remove.", lambda stop: round(stop / 10 + stop**3 / 25_000, 1)
    ),
    "quality": _Scale(
        "Compression",
        "How much to remove of the blocks and ripples that compression left in the original.",
        lambda stop: 100 - round(0.9 * stop),
    ),
    "blur": _Scale(
        "Blur", "How much blur to undo. Too much gives halos.", lambda stop: round(0.016 * stop, 3)
    ),
}
_REPAIRS = ("noise", "quality", "blur")


class RepairFields(QWidget):
    edited = Signal(dict)
    """Parameters by name."""

    def __init__(self) -> None:
        super().__init__()
        self._defaults: dict[str, Any] = {}
        self._moved: dict[str, Any] = {}
        self._pace = timer(self, _PACE_MS, self.pass_on, once=True)
        self.sliders = {name: self._slider(name) for name in _SCALES}
        self.amounts = {name: label(muted=True) for name in _REPAIRS}
        self.auto_look = self._auto("Automatic look", "Let the look follow the picture again.", ("look",))
        self.auto = self._auto("Automatic repair", "Go back to the amounts found in the picture.", _REPAIRS)
        grid = QGridLayout()
        grid.setSpacing(8)
        grid.setContentsMargins(0, 0, 0, 0)
        for line, name in enumerate(_REPAIRS):
            self.amounts[name].setFixedWidth(self.fontMetrics().horizontalAdvance("100 "))
            self.amounts[name].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for place, part in enumerate(
                (label(_SCALES[name].title), self.sliders[name], self.amounts[name])
            ):
                grid.addWidget(part, line, place)
        ends = row(label("Faithful"), self.sliders["look"], label("Crisp"), spacing=8)
        look = column(row(label("Look", heading=True), None, self.auto_look), ends, spacing=4)
        repair = column(row(label("Repair", heading=True), None, self.auto), grid, spacing=4)
        self.setLayout(column(look, repair, spacing=14))

    def show_spec(self, spec: MethodSpec, found: Mapping[str, float] | None) -> None:
        """Until ``found`` is known, the sliders that were not moved stay where they are."""
        self._defaults = {field.name: field.default for field in spec.method.fields}
        values = spec.values | self._moved
        chosen = {name: values[name] for name in _SCALES if values[name] != self._defaults[name]}
        for name, scale in _SCALES.items():
            value = chosen.get(name, None if found is None else found.get(name, scale.value_at(0)))
            slider = self.sliders[name]
            if value is not None and scale.value_at(slider.value()) != value:
                with QSignalBlocker(slider):
                    slider.setValue(
                        min(range(_STOPS + 1), key=lambda stop: abs(scale.value_at(stop) - value))
                    )
            set_style_flag(slider, "resting", name not in chosen)
            if name in self.amounts:
                self.amounts[name].setText(str(slider.value()))
        self.auto_look.setEnabled("look" in chosen)
        self.auto.setEnabled(bool(chosen.keys() - {"look"}))

    def pass_on(self) -> None:
        if self._moved:
            moved, self._moved = self._moved, {}
            self._pace.start()
            self.edited.emit(moved)

    def _move(self, values: dict[str, Any]) -> None:
        self._moved |= values
        if not self._pace.isActive():
            self.pass_on()

    def _slider(self, name: str) -> Slider:
        scale = _SCALES[name]
        slider = describe(Slider(Qt.Orientation.Horizontal), scale.title, scale.tip)
        slider.setRange(0, _STOPS)
        slider.setSingleStep(2)
        slider.valueChanged.connect(lambda stop: self._move({name: scale.value_at(stop)}))
        return slider

    def _auto(self, name: str, tip: str, names: tuple[str, ...]) -> QPushButton:
        auto = button("Auto", tip, lambda: self._move({each: self._defaults[each] for each in names}))
        auto.setProperty("small", True)
        return describe(auto, name, tip)
