"""Saving every file of the strip. The dialog only asks; the strip shows the work."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from srviewer.comparison.panes import full_title, method_pane
from srviewer.comparison.source import size_text
from srviewer.comparison.state import Comparison
from srviewer.gui.dialogs.work_dialog import PathField, WorkDialog
from srviewer.gui.enlarging.file_list import FileList
from srviewer.gui.enlarging.format_fields import FormatFields
from srviewer.gui.settings import Settings
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.controls import button, label
from srviewer.runtime.parallel import Progress
from srviewer.workflows.batch_plan import Item, plan_batch
from srviewer.workflows.export import recipe_of


class SaveAllDialog(WorkDialog):
    def __init__(
        self,
        parent: QWidget,
        comparison: Comparison,
        files: FileList,
        settings: Settings,
        save_one: Callable[[], None],
    ) -> None:
        title, tip = f"Save {len(files.entries):,} images", "Enlarge every image. No original is changed."
        super().__init__(parent, comparison.scheduler, title, "Save all", tip)
        source, setup = comparison.source, comparison.setup
        assert source is not None
        pane = method_pane(setup, setup.method)
        self._files, self._recipe = files, recipe_of(setup, pane, setup.size_in_use)
        shape = source.picture.pixels.shape
        example = f"{size_text(shape)}  →  {size_text(self._recipe.size.of(shape))} px for {source.name}"
        if setup.compares:
            self.form.addRow("Method", label(full_title(pane), wrap=True))
        self.form.addRow("Size", label(example, wrap=True))
        self.formats = FormatFields(self.form, self.scheduler, settings, source, for_many=True)
        self.formats.show_recipe(self._recipe)
        tip = "The folder for the results. Subfolders are made as they are among the originals."
        self.target = PathField("Save in", tip, lambda: prompts.ask_folder(self, "Save in"))
        self.target.suggest(files.folder / "enlarged")
        self.form.addRow("Save in", self.target)
        self.only_one = button("Only this image…", f"Save {source.name} alone.", self.accept)
        self.only_one.clicked.connect(lambda: save_one())
        self.buttons.insertWidget(0, self.only_one)
        self.finished.connect(self.formats.stop)
        self.start.setFocus()

    def begin(self) -> None:
        sources, folder, suffix = self._files.sources, self.target.path, self.formats.suffix
        label, listed = self._recipe.size.label, {entry.path for entry in self._files.entries}

        def plan(progress: Progress) -> tuple[list[Item], list[Item]]:
            planned = plan_batch(sources, folder, label, suffix=suffix, recursive=True, by_folder=True).items
            items = [item for item in planned if item.source in listed]
            return items, [item for item in items if item.output.exists()]

        self.run(plan, lambda planned: self._start(*planned))

    def _start(self, items: list[Item], existing: list[Item]) -> None:
        verb: str | None = "Skip"
        if existing:
            more = f" and {len(existing) - 1:,} more are" if existing[1:] else " is"
            question = f"{existing[0].output.name}{more} in {self.target.path.name} already."
            if (verb := prompts.choose(self, question, "Skip", "Replace")) is None:
                return
        self.formats.remember()
        skipped = set(existing) if verb == "Skip" else set()
        items = [item for item in items if item not in skipped]
        self._files.save(items, self._recipe, self.formats.options, verb == "Replace", self.target.path)
        self.accept()
