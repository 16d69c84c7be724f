"""Saving one result. The dialog names the method and the size, and its defaults are ready to accept."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import platformdirs
from PySide6.QtWidgets import QRadioButton, QWidget

from srviewer.comparison.samples import is_sample
from srviewer.comparison.source import size_text
from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.gui.dialogs.recipe_fields import RecipeFields
from srviewer.gui.dialogs.work_dialog import PathField, WorkDialog
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import column, describe
from srviewer.imaging.files.formats import WRITABLE_SUFFIXES
from srviewer.workflows.export import check_target, save_pixels
from srviewer.workflows.saving import save_enlarged


class SaveDialog(WorkDialog):
    def __init__(self, parent: QWidget, comparison: Comparison, banner: Banner) -> None:
        super().__init__(parent, comparison.scheduler, "Save result", "Save", "Write the file.")
        self._comparison, self._banner = comparison, banner
        assert comparison.source is not None
        source = self._source = comparison.source
        self._is_shrunk = source.request.degradation is not None
        tip = "Apply the method to the image as it was opened."
        self.original = self._choice("Enlarge the original", tip)
        tip = "It is worse than the original."
        self.as_shown = self._choice("Save the pane as shown, made from a shrunk copy", tip)
        self.original.setChecked(True)
        if self._is_shrunk:
            self.form.addRow("What", column(self.original, self.as_shown))
        self.fields = RecipeFields(self.form, comparison, source.picture.pixels.shape)
        self.file = PathField(
            "File", "Where to save. The ending, such as .png, chooses the format.", self._ask
        )
        self.form.addRow("File", self.file)
        self.fields.changed.connect(self._show_outcome)
        self.original.toggled.connect(self._show_outcome)
        self._show_outcome()
        self.start.setFocus()

    @property
    def _shape(self) -> tuple[int, ...]:
        if self.as_shown.isChecked():
            return self._source.shape
        return self.fields.recipe.size.of(self._source.picture.pixels.shape)[:2]

    def begin(self) -> None:
        source, path, pane, shape = self._source, self.file.path, self.fields.pane, self._shape
        check_target(source, path, shape)
        as_shown = self.as_shown.isChecked()
        current = self._comparison.pane(pane.id)
        result = current.result if current and self._comparison.source is source else None
        if as_shown and result is None:
            raise SrviewerError(
                f"{pane.title} has no finished pane yet. Wait for it, or enlarge the original."
            )
        overwrite = path.exists()
        if overwrite and path != self.file.chosen and not prompts.confirm_replacing(self, path):
            return
        work: Callable[..., list[str]]
        if result and as_shown:
            work = partial(save_pixels, source, result.pixels, path, overwrite, shrunk=as_shown)
        else:
            image = source.request.path or source.picture
            work = partial(save_enlarged, image, self.fields.recipe, path, overwrite=overwrite)
        done = f"Saved {path}: {pane.title}, {size_text(shape)}."
        self.run(lambda progress: work(progress=progress), lambda notes: self._finish(done, notes))

    def _choice(self, text: str, tip: str) -> QRadioButton:
        choice = describe(QRadioButton(text, self), text, tip)
        choice.setVisible(self._is_shrunk)
        return choice

    def _finish(self, news: str, notes: list[str]) -> None:
        (self._banner.warn if notes else self._banner.inform)(" ".join([news, *notes]))
        self.accept()

    def _ask(self) -> Path | None:
        return prompts.ask_save(self, "Save result", self.file.edit.text(), prompts.IMAGES_TO_SAVE)

    def _show_outcome(self) -> None:
        fields, source = self.fields, self._source
        before = source.input if self.as_shown.isChecked() else source.picture.pixels
        for control in (fields.measure, fields.amount):
            control.setEnabled(self.original.isChecked())
        fields.outcome.setText(f"{size_text(before.shape)}  →  {size_text(self._shape)}")
        self.file.suggest(self._free_name())

    def _free_name(self) -> Path:
        original, recipe = self._source.request.path, self.fields.recipe
        name = Path(self._source.name)
        suffix = name.suffix if name.suffix.lower() in WRITABLE_SUFFIXES else ".png"
        size = f"from_shrunk_x{self._source.scale}" if self.as_shown.isChecked() else recipe.size.label
        folder = original.parent if original and not is_sample(original) else _pictures_folder()
        stem = f"{name.stem[:60]}_{recipe.spec.method.name}_{size}"
        paths = (folder / f"{stem}{f'_{number}' if number > 1 else ''}{suffix}" for number in count(1))
        return next(path for path in paths if not path.exists())


def _pictures_folder() -> Path:
    pictures = platformdirs.user_pictures_path()
    return pictures if pictures.is_dir() else Path.home()
