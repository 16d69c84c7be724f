"""Training a model on a folder of the user's images."""

import dataclasses
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QScrollArea, QWidget

from srviewer.comparison.state import Comparison
from srviewer.gui.dialogs.work_dialog import PathField, WorkDialog
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import Fold, column, combo_box, holding, row
from srviewer.gui.widgets.forms import DegradationForm, ParameterForm
from srviewer.methods.core.interface import SCALES
from srviewer.methods.core.method import Method
from srviewer.methods.core.model import MODEL_SUFFIX, Model, load_model
from srviewer.methods.core.parameters import values_of
from srviewer.methods.core.registry import METHODS, resolve
from srviewer.runtime.atomic import require_writable
from srviewer.runtime.parallel import Progress
from srviewer.workflows.training import train_to_file


class TrainDialog(WorkDialog):
    def __init__(self, parent: QWidget, comparison: Comparison, banner: Banner, chosen: Method) -> None:
        tip = "Learn a model, save it, and show it in a pane."
        super().__init__(parent, comparison.scheduler, "Train on my images", "Train", tip)
        self._comparison, self._banner = comparison, banner
        setup = comparison.setup
        self._methods = [method for method in METHODS.values() if method.training]
        self._degradation = setup.degradation
        self._values: dict[str, Any] = {}
        """Only what the user has set, so that training is free to choose the rest."""
        tip = "Sharp images like those that you will enlarge. Folders inside it are used too."
        self.folder = PathField("Images", tip, lambda: prompts.ask_folder(self, "Images to train on"))
        titles = [method.title for method in self._methods]
        self.method = combo_box("Method", "The methods that can be trained.", titles)
        self.method.setCurrentText(chosen.title)
        self.scale = combo_box("Scale", "A model is for one scale.", [f"×{scale}" for scale in SCALES])
        self.scale.setCurrentIndex(SCALES.index(setup.scale))
        self.file = PathField("Model file", "Where to save the model.", self._ask)
        self.degradation = DegradationForm()
        self.degradation.show_degradation(self._degradation)
        self.degradation.edited.connect(self._degrade)
        self._parameter_area = QScrollArea(widgetResizable=True)
        self._parameter_area.setFixedHeight(210)
        settings = holding(row(self._parameter_area, holding(column(self.degradation, None)), spacing=20))
        self.settings = Fold(
            "Settings and shrinking", "The method's settings, and how inputs are made.", settings
        )
        self.form.addRow("Images", self.folder)
        self.form.addRow("Method", row(self.method, self.scale, None))
        self.form.addRow("Model file", self.file)
        self.form.addRow(self.settings)
        self.method.currentIndexChanged.connect(self._show_method)
        self.scale.currentIndexChanged.connect(self._suggest_name)
        self.folder.edit.textChanged.connect(self._suggest_name)
        self._show_method()

    @property
    def _method(self) -> Method:
        return self._methods[self.method.currentIndex()]

    def begin(self) -> None:
        folder, path, scale = self.folder.path, self.file.path, SCALES[self.scale.currentIndex()]
        method, degradation, values = self._method, self._degradation, dict(self._values)
        require_writable(path, overwrite=True)
        overwrite = path.exists()
        if overwrite and path != self.file.chosen and not prompts.confirm_replacing(self, path):
            return

        def work(progress: Progress) -> Model:
            model = train_to_file(
                folder,
                scale,
                method.name,
                output=path,
                overwrite=overwrite,
                degradation=degradation,
                progress=progress,
                **values,
            )
            load_model(path)  # so that the window finds it in memory
            return model

        self.run(work, lambda model: self._finish(model, path))

    def _finish(self, model: Model, path: Path) -> None:
        comparison = self._comparison
        comparison.change(scale=model.scale)
        comparison.use_spec(resolve(model.method, {"model": path}))
        comparison.show_method(model.method)
        comparison.choose_pane(model.method)
        self._banner.inform(f"Saved {path}. The {self._method.title} pane now uses it.")
        if not model.skipped:
            self.accept()
            return
        for message in model.skipped:
            self.note(f"Skipped: {message}")
        self.state.setText(f"Trained and saved; {len(model.skipped)} skipped.")
        self.stop.setDefault(True)

    def _show_method(self) -> None:
        method = self._method
        self._values = dict(method.training.quick) if method.training else {}
        self.parameters = ParameterForm(method.training_fields)
        self.parameters.show_values(values_of(method.parameters()) | self._values)
        self.parameters.edited.connect(self._set_parameter)
        self._parameter_area.setWidget(holding(column(self.parameters, None, margins=(0, 0, 6, 0))))
        self._suggest_name()

    def _set_parameter(self, name: str, value: Any) -> None:
        self._values[name] = value
        self.parameters.editors[name].show_value(value)

    def _degrade(self, name: str, value: Any) -> None:
        self._degradation = dataclasses.replace(self._degradation, **{name: value})
        self.degradation.show_degradation(self._degradation)

    def _suggest_name(self) -> None:
        if text := self.folder.edit.text():
            folder, scale = Path(text), SCALES[self.scale.currentIndex()]
            self.file.suggest(folder.parent / f"{folder.name}-{self._method.name}-x{scale}{MODEL_SUFFIX}")

    def _ask(self) -> Path | None:
        suggested = self.file.edit.text() or f"model{MODEL_SUFFIX}"
        return prompts.ask_save(self, "Save the model", suggested, f"Models (*{MODEL_SUFFIX})")
