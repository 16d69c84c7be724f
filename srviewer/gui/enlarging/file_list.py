"""The files of a dropped folder or selection, and how far the saving of each has got."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from srviewer.errors import SrviewerError
from srviewer.gui.widgets.controls import plain_tip
from srviewer.imaging.files import SaveOptions, read_header
from srviewer.runtime.parallel import Progress
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Scheduler
from srviewer.workflows.batch import Outcome, State, run_batch
from srviewer.workflows.batch_plan import Item, PassedOver, find_originals
from srviewer.workflows.upscaling import Recipe

Index = QModelIndex | QPersistentModelIndex
_MOST_TRIED = 20
"""For one that opens, to show first."""


class Stage(StrEnum):
    LISTED = ""
    WAITING = "Waiting"
    DONE = "Done"
    SKIPPED = "Skipped"
    FAILED = "Failed"


@dataclass(eq=False)
class Entry:
    path: Path
    place: Path
    """Within what was dropped."""
    stage: Stage = Stage.LISTED
    done: float = 0
    words: str = ""
    """Why it failed, or where it was saved."""
    has_notes: bool = False

    @property
    def state_text(self) -> str:
        if self.stage is Stage.WAITING and self.done:
            return f"{self.done:.0%}"
        return "Done, see note" if self.has_notes else self.stage.value


class FileList(QAbstractListModel):
    listed = Signal(object)
    """With the file to show first."""
    changed = Signal()
    finished = Signal(object)
    """With the folder of the results."""

    def __init__(self, parent: QObject, scheduler: Scheduler) -> None:
        super().__init__(parent)
        self._scheduler = scheduler
        self.sources: list[Path] = []
        self.entries: list[Entry] = []
        self.passed_over: PassedOver = []
        self.folder = Path()
        """The one that was dropped, or that holds what was."""
        self.began = 0.0
        self._rows: dict[Path, int] = {}

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008  # as Qt declares it
        return len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        entry = self.entries[index.row()]
        text = "\n".join(filter(None, (str(entry.place), entry.words or entry.state_text)))
        roles = Qt.ItemDataRole
        texts = {
            roles.DisplayRole: entry.path.name,
            roles.ToolTipRole: plain_tip(text),
            roles.AccessibleTextRole: text,
        }
        return texts.get(roles(role)) if role in texts else None

    def row_of(self, path: object) -> int | None:
        return self._rows.get(path) if isinstance(path, Path) else None

    @property
    def counts(self) -> Counter[Stage]:
        return Counter(entry.stage for entry in self.entries)

    @property
    def done(self) -> float | None:
        """The share of the saving, or None if there is none under way."""
        task = self._scheduler.get(self)
        return task.done if task else None

    def load(self, sources: list[Path]) -> None:
        sources = [source.absolute() for source in sources]

        def find(progress: Progress) -> tuple[list[Entry], PassedOver, Path, Path]:
            found, passed_over = find_originals(sources)
            folder = sources[0] if len(sources) == 1 else sources[0].parent
            return (
                [Entry(*pair) for pair in found],
                passed_over,
                folder,
                _first_to_open([path for path, _ in found]),
            )

        def show(found: tuple[list[Entry], PassedOver, Path, Path]) -> None:
            entries, self.passed_over, self.folder, first = found
            self._replace(sources, entries)
            self.listed.emit(first)

        self._scheduler.submit((self, "list"), find, show, label="Looking for images")

    def clear(self) -> None:
        self._scheduler.cancel((self, "list"))
        if self.entries:
            self._replace([], [])

    def save(
        self, items: list[Item], recipe: Recipe, options: SaveOptions, overwrite: bool, folder: Path
    ) -> None:
        entries = {entry.path: entry for entry in self.entries}
        items = [item for item in items if item.source in entries]  # a folder may have gained files since
        wanted = {item.source for item in items}
        for entry in self.entries:
            entry.stage, entry.done, entry.has_notes = (
                Stage.WAITING if entry.path in wanted else Stage.SKIPPED,
                0,
                False,
            )
            entry.words = "" if entry.path in wanted else f"Skipped: it is in {folder.name} already."

        def follow(item: Item, done: float) -> None:
            entries[item.source].done = done

        def work(progress: Progress) -> None:
            run_batch(
                items,
                recipe,
                overwrite=overwrite,
                options=options,
                progress=progress,
                on_progress=follow,
                on_outcome=lambda outcome: _note(entries[outcome.item.source], outcome, recipe),
            )

        def fail(message: str) -> None:
            self.stop()
            self._scheduler.report_error(message)

        self.began = time.monotonic()
        # It has no label, since Esc cancels what has one, and an hour's work should need its own Stop.
        self._scheduler.submit(self, work, partial(self._finish, folder), fail, priority=Priority.BATCH)
        self.changed.emit()

    def stop(self) -> None:
        self._scheduler.cancel(self)
        for entry in self.entries:
            if entry.stage is Stage.WAITING:
                entry.stage = Stage.LISTED
        self.changed.emit()

    def _finish(self, folder: Path, _: None) -> None:
        self.changed.emit()
        self.finished.emit(folder)

    def _replace(self, sources: list[Path], entries: list[Entry]) -> None:
        self._scheduler.cancel(self)
        self.beginResetModel()
        self.sources, self.entries = sources, entries
        self._rows = {entry.path: row for row, entry in enumerate(entries)}
        self.endResetModel()
        self.changed.emit()


def _first_to_open(paths: list[Path]) -> Path:
    for path in paths[:_MOST_TRIED]:
        with suppress(SrviewerError):
            read_header(path)
            return path
    return paths[0]


def _note(entry: Entry, outcome: Outcome, recipe: Recipe) -> None:
    """On the batch's thread. The strip draws the entries afresh several times a second."""
    notes = recipe.without_choices(outcome.notes)
    entry.words = outcome.error or " ".join([f"Saved as {outcome.item.output}.", *notes])
    entry.has_notes = bool(notes)
    entry.stage = {State.DONE: Stage.DONE, State.EXISTS: Stage.SKIPPED, State.FAILED: Stage.FAILED}[
        outcome.state
    ]
