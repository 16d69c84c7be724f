"""Enlarging many files."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from srviewer.comparison.state import Comparison
from srviewer.gui.dialogs.recipe_fields import RecipeFields
from srviewer.gui.dialogs.work_dialog import PathField, WorkDialog
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.controls import combo_box, label
from srviewer.imaging.files import FORMATS
from srviewer.workflows.batch import Outcome, run_batch
from srviewer.workflows.batch_plan import Item, plan_batch


class BatchDialog(WorkDialog):
    def __init__(self, parent: QWidget, comparison: Comparison, paths: list[Path]) -> None:
        tip = "Enlarge every image. No original is changed."
        super().__init__(parent, comparison.scheduler, "Enlarge many images", "Enlarge", tip)
        self._dropped = paths if len(paths) > 1 else []
        self.source = PathField(
            "Folder", "The images to enlarge.", lambda: prompts.ask_folder(self, "Images")
        )
        if self._dropped:
            self.form.addRow("Images", label(f"{len(paths)} files or folders, from {paths[0].name} on"))
        else:
            self.form.addRow("Folder", self.source)
        self.fields = RecipeFields(self.form, comparison, None)
        self.format = combo_box("Format", "The format of the results.")
        self.format.addItem("The same as each original", None)
        for entry in FORMATS:
            self.format.addItem(entry.name, entry.suffixes[0])
        self.target = PathField(
            "Save in", "The folder for the results.", lambda: prompts.ask_folder(self, "Save in")
        )
        self.form.addRow("Format", self.format)
        self.form.addRow("Save in", self.target)
        self.source.edit.textChanged.connect(lambda text: self.target.suggest(Path(text) / "enlarged"))
        if paths:
            self.source.edit.setText(str(paths[0].parent if self._dropped else paths[0]))
            self.start.setFocus()

    def begin(self) -> None:
        sources, suffix = self._dropped or [self.source.path], self.format.currentData()
        recipe, folder = self.fields.recipe, self.target.path
        self.run(lambda _: plan_batch(sources, folder, recipe.size.label, suffix=suffix).items, self._enlarge)

    def _enlarge(self, items: list[Item]) -> None:
        existing = [item.output for item in items if item.output.exists()]
        verb: str | None = "Skip"
        if existing:
            more = f" and {len(existing) - 1} more are" if existing[1:] else " is"
            question = f"{existing[0].name}{more} in {self.target.path.name} already."
            if (verb := prompts.choose(self, question, "Skip", "Replace")) is None:
                return
        overwrite, kept = verb == "Replace", set(existing)
        items = [item for item in items if overwrite or item.output not in kept]

        def report(outcome: Outcome) -> None:
            self.scheduler.post(lambda: self._note_outcome(outcome))

        work = partial(run_batch, items, self.fields.recipe, overwrite=overwrite, on_outcome=report)
        self.run(lambda progress: work(progress=progress), self._finish)

    def _note_outcome(self, outcome: Outcome) -> None:
        self.note(outcome.error or " ".join([f"Saved {outcome.item.output.name}.", *outcome.notes]))

    def _finish(self, outcomes: list[Outcome]) -> None:
        failures = [outcome.error for outcome in outcomes if outcome.error]
        self.report.clear()
        for failure in failures:
            self.note(f"Failed: {failure}")
        for outcome in outcomes:
            if not outcome.error:
                self._note_outcome(outcome)
        self.report.verticalScrollBar().setValue(0)
        done = f"Enlarged {len(outcomes) - len(failures)} of {len(outcomes)}"
        self.state.setText(f"{done}; {len(failures)} failed." if failures else f"{done}.")
        self.stop.setDefault(True)
