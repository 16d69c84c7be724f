"""Forms that are made from descriptions of parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from srviewer.gui.widgets.controls import Fold, column, holding
from srviewer.gui.widgets.editors import make_editor
from srviewer.imaging.degradation import RANGES, SHRINK_KERNELS, Degradation
from srviewer.methods.core.parameters import Parameter, values_of

_SIGMA_HELP = "The Gaussian kernel's width, in pixels of the truth."
_DEGRADATION_FIELDS = (
    Parameter("kernel", Degradation.kernel, "Kernel", "How the truth is shrunk.", choices=SHRINK_KERNELS),
    Parameter("sigma", Degradation.sigma, "Blur σ", _SIGMA_HELP, *RANGES["sigma"]),
    Parameter("noise", Degradation.noise, "Noise σ", "Added noise, out of 255.", *RANGES["noise"]),
    Parameter(
        "jpeg", Degradation.jpeg, "Input's quality", "Compresses it as JPEG.", 1, 100, zero_means="off"
    ),
)


class ParameterForm(QWidget):
    """The parameters that matter, with the advanced ones folded away."""

    edited = Signal(str, object)

    def __init__(self, fields: Sequence[Parameter]) -> None:
        super().__init__()
        self.editors = {field.name: make_editor(field) for field in fields}
        self._files: list[Any] = []
        for name, editor in self.editors.items():
            editor.edited.connect(lambda value, name=name: self.edited.emit(name, value))
        layout = column(*(self.editors[field.name] for field in fields if not field.advanced))
        advanced = [self.editors[field.name] for field in fields if field.advanced]
        self.more = Fold("More settings", "The less usual settings.", holding(column(*advanced)))
        layout.addWidget(self.more)
        self.setLayout(layout)
        self.more.setVisible(bool(advanced))

    def show_values(self, values: Mapping[str, Any]) -> None:
        for name, editor in self.editors.items():
            editor.show_value(values[name])
        # A model file overrides other settings, so it must not take effect out of sight.
        files = [values[name] for name, editor in self.editors.items() if editor.field.kind == "file"]
        if any(files) and files != self._files:
            self.more.toggle.setChecked(True)
        self._files = files


class DegradationForm(ParameterForm):
    def __init__(self) -> None:
        super().__init__(_DEGRADATION_FIELDS)

    def show_degradation(self, degradation: Degradation) -> None:
        self.show_values(values_of(degradation))
        self.editors["sigma"].setVisible(degradation.kernel == "gaussian")
