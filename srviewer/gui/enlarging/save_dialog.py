"""Saving one result. The dialog names the size, and its defaults are ready to accept."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import platformdirs
from PySide6.QtWidgets import QRadioButton, QWidget

from srviewer.comparison.panes import Pane, full_title, method_pane
from srviewer.comparison.samples import is_sample
from srviewer.comparison.source import size_text
from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.gui.dialogs.work_dialog import PathField, WorkDialog
from srviewer.gui.enlarging.format_fields import FormatFields
from srviewer.gui.enlarging.size_fields import SizeFields
from srviewer.gui.settings import Settings
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import column, combo_box, describe, holding, label, row
from srviewer.imaging.sizes import Size
from srviewer.methods.core.registry import DEFAULT_METHOD
from srviewer.workflows.export import check_target, recipe_of, save_pixels, save_result
from srviewer.workflows.upscaling import Recipe


class SaveDialog(WorkDialog):
    """It saves with the setup's own method, unless it is opened for a pane."""

    def __init__(
        self, parent: QWidget, comparison: Comparison, banner: Banner, settings: Settings, pane_id: str | None
    ) -> None:
        super().__init__(parent, comparison.scheduler, "Save result", "Save", "Write the file.")
        self._comparison, self._banner, self._setup = comparison, banner, comparison.setup
        assert comparison.source is not None
        source, setup = comparison.source, comparison.setup
        self._source, self._size = source, setup.size_in_use
        self._panes = {pane.id: pane for pane in comparison.panes if pane.method}
        self._panes.setdefault(setup.method, method_pane(setup, setup.method))
        self.original = describe(
            QRadioButton("Enlarge the original"), "Original", "The image as it was opened."
        )
        text = "Save the pane as shown, made from a shrunk copy"
        self.as_shown = describe(QRadioButton(text), text, "It is worse than the original.")
        self.original.setChecked(True)
        tip = "The methods on show, with their settings."
        self.method = combo_box("Method", tip, map(full_title, self._panes.values()))
        self._choose_pane(pane_id or setup.method)
        self.sizes, self.outcome = SizeFields(), label()
        rows = [
            ("What", holding(column(self.original, self.as_shown)), source.request.degradation is not None),
            ("Method", self.method, setup.compares),
            ("Size", holding(row(self.sizes, None)), not setup.takes_any_size),
            ("Size", self.outcome, setup.takes_any_size),
        ]
        for title, field, shown in rows:
            self.form.addRow(title, field)
            self.form.setRowVisible(field, shown)
        self.formats = FormatFields(self.form, self.scheduler, settings, source, for_many=False)
        self.file = PathField("File", "Where to save.", self._ask)
        self.form.addRow("File", self.file)
        self.method.currentIndexChanged.connect(self._show_outcome)
        self.sizes.edited.connect(self._resize)
        self.original.toggled.connect(self._show_outcome)
        self.as_shown.clicked.connect(lambda: self._choose_pane(comparison.view.selected))
        self.formats.format_chosen.connect(self._change_ending)
        self.file.edit.textChanged.connect(self.formats.follow_name)
        self.finished.connect(self.formats.stop)
        self._show_outcome()
        self.start.setFocus()

    @property
    def _pane(self) -> Pane:
        return list(self._panes.values())[self.method.currentIndex()]

    @property
    def _recipe(self) -> Recipe:
        return recipe_of(self._setup, self._pane, self._size)

    @property
    def _shape(self) -> tuple[int, ...]:
        if self.as_shown.isChecked():
            return self._source.shape
        return self._size.of(self._source.picture.pixels.shape)[:2]

    def begin(self) -> None:
        self.sizes.finish_typing()
        source, path, pane, shape = self._source, self.file.path, self._pane, self._shape
        check_target(source, path, shape)
        current = self._comparison.pane(pane.id) if self._comparison.source is source else None
        result = current.result if current else None
        if self.as_shown.isChecked() and result is None:
            raise SrviewerError(
                f"{pane.title} has no finished pane yet. Wait for it, or enlarge the original."
            )
        overwrite, options = path.exists(), self.formats.options
        if overwrite and path != self.file.chosen and not prompts.confirm_replacing(self, path):
            return
        if result and self.as_shown.isChecked():
            work = partial(save_pixels, source, result.pixels, path, overwrite, options)
        else:
            is_same = not source.request.degradation and self._size == source.request.size
            begun = replace(current) if current and is_same else None  # a copy, for another thread
            work = partial(save_result, source, self._recipe, begun, path, overwrite, options)
        self.formats.remember()
        self.run(work, partial(self._finish, path, shape))

    def _finish(self, path: Path, shape: tuple[int, ...], notes: list[str]) -> None:
        news = " ".join([f"Saved {path.name}, {size_text(shape)}.", *notes])
        (self._banner.warn if notes else self._banner.inform)(news, prompts.offer_folder(path.parent))
        self.accept()

    def _ask(self) -> Path | None:
        return prompts.ask_save(self, "Save result", self.file.edit.text(), prompts.IMAGES_TO_SAVE)

    def _choose_pane(self, pane_id: str) -> None:
        if pane_id in self._panes:
            self.method.setCurrentIndex(list(self._panes).index(pane_id))

    def _resize(self, size: Size) -> None:
        self._size = size
        self._show_outcome()

    def _show_outcome(self) -> None:
        shape, as_shown = self._source.picture.pixels.shape, self.as_shown.isChecked()
        self.sizes.setEnabled(not as_shown)
        self.sizes.show_size(
            Size(self._source.scale) if as_shown else self._size,
            self._source.input.shape if as_shown else shape,
        )
        dpi = f" at {self._size.resolution:g} dpi" if self._size.resolution else ""
        self.outcome.setText(f"{size_text(shape)}  →  {size_text(self._shape)} px{dpi}")
        self.formats.show_recipe(None if as_shown else self._recipe)
        self.file.suggest(self._free_name())

    def _change_ending(self) -> None:
        self.file.suggest(self._free_name())
        with suppress(SrviewerError, ValueError):  # a name of the user's own, if there is one
            if (path := self.file.path).suffix != self.formats.suffix:
                self.file.edit.setText(str(path.with_suffix(self.formats.suffix or "")))

    def _free_name(self) -> Path:
        original, method = self._source.request.path, self._recipe.spec.method.name
        size = f"from_shrunk_x{self._source.scale}" if self.as_shown.isChecked() else self._size.label
        folder = original.parent if original and not is_sample(original) else _pictures_folder()
        stem = "_".join([Path(self._source.name).stem[:60], *[method] * (method != DEFAULT_METHOD), size])
        names = (f"{stem}{f'_{number}' if number > 1 else ''}{self.formats.suffix}" for number in count(1))
        return next(folder / name for name in names if not (folder / name).exists())


def _pictures_folder() -> Path:
    pictures = platformdirs.user_pictures_path()
    return pictures if pictures.is_dir() else Path.home()
