"""The strip under the panes: many files, of which one is on show."""

import time
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QFrame, QListView, QProgressBar

from srviewer.comparison.setup import Mode
from srviewer.comparison.state import Comparison
from srviewer.gui.dialogs.work_dialog import time_left_text
from srviewer.gui.enlarging.file_list import FileList, Index, Stage
from srviewer.gui.enlarging.thumbnails import Thumbnails
from srviewer.gui.events import Events
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import (
    ElidedLabel,
    button,
    column,
    describe,
    icon_button,
    plain_tip,
    row,
    timer,
)

_TICK_MS = 150
_MOST_NAMED = 12


class _Row(QListView):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """A mouse's one wheel scrolls it sideways."""
        QApplication.sendEvent(self.horizontalScrollBar(), event)


class Strip(QFrame):
    def __init__(self, files: FileList, comparison: Comparison, events: Events, banner: Banner) -> None:
        super().__init__()
        self._files, self._comparison, self._banner = files, comparison, banner
        self.view = describe(_Row(), "Images", "")
        self.view.setProperty("quiet", True)
        self.view.setFlow(QListView.Flow.LeftToRight)
        self.view.setUniformItemSizes(True)
        self.view.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.setModel(files)
        self.thumbnails = Thumbnails(self.view, files, comparison.scheduler)
        self.view.setItemDelegate(self.thumbnails)
        self.view.setFixedHeight(self.thumbnails.tile_size.height() + 10)
        self.view.selectionModel().currentChanged.connect(self._preview)
        self.summary, self.passed_over = ElidedLabel(), ElidedLabel(muted=True)
        self.bar = describe(QProgressBar(textVisible=False), "Progress", "How far the saving has got.")
        self.bar.setFixedWidth(120)
        self.stop = button("Stop", "Stop saving. Save all takes it up again.", files.stop)
        self.failure = button(
            "Next failure", "Go to the next file that failed, and say why.", self._next_failure
        )
        self.closer = icon_button("close", "Close the images", "Keep only the image on show.", files.clear)
        for small in (self.stop, self.failure):
            small.setProperty("small", True)
        parts = (self.summary, self.passed_over, None, self.bar, self.stop, self.failure, self.closer)
        header = row(*parts, spacing=10, margins=(5, 0, 0, 0))
        header.addStrut(self.stop.fontMetrics().height() + 6)
        self.setLayout(column(header, self.view, spacing=2, margins=(7, 4, 6, 0)))
        self._ticker = timer(self, _TICK_MS, self._show_state)
        files.changed.connect(self._show_state)
        files.listed.connect(self._show_first)
        files.finished.connect(self._announce)
        events.setup_changed.connect(self._show_state)
        self.hide()

    @property
    def holds_the_image(self) -> bool:
        return not self.isHidden() and self._files.row_of(self._comparison.setup.image) is not None

    @property
    def is_ready(self) -> bool:
        """Whether Save means all of its files."""
        return self.holds_the_image and self._files.done is None and self._comparison.setup.takes_any_size

    def take_many(self, sources: list[Path]) -> None:
        if self.may_stop():
            self._files.load(sources)

    def may_stop(self) -> bool:
        """Whether no saving is under way, or the user agrees to give it up."""
        question = "Images are still being saved. Stop? Those that are done stay."
        return self._files.done is None or prompts.choose(self, question, "Stop saving") is not None

    def make_way(self) -> None:
        """For one image by itself. Saving that is under way goes on."""
        if self._files.done is None:
            self._files.clear()

    def _show_first(self, path: Path) -> None:
        passed = self._files.passed_over
        names = ", ".join(path.name for path, _ in passed[:3]) + f" and {len(passed) - 3:,} more" * (
            len(passed) > 3
        )
        reasons = (f"{path.name}: {reason}." for path, reason in passed[:_MOST_NAMED])
        self.passed_over.setText(f"Passed over: {names}" if passed else "")
        self.passed_over.setToolTip(plain_tip("\n".join(reasons)))
        self.view.setCurrentIndex(self._files.index(self._files.row_of(path) or 0))

    def _preview(self, index: Index) -> None:
        """A file that will not open stays selected, so that the keys get past it."""
        if not index.isValid():
            return
        entry = self._files.entries[index.row()]
        self._banner.hide()
        self._comparison.open(entry.path, mode=Mode.ENLARGE)
        if entry.stage is Stage.FAILED or entry.has_notes:
            self._banner.warn(entry.words)

    def step(self, direction: int) -> None:
        row = (self.view.currentIndex().row() + direction) % len(self._files.entries)
        self.view.setCurrentIndex(self._files.index(row))

    def _next_failure(self) -> None:
        entries, current = self._files.entries, self.view.currentIndex().row()
        rows = [row for row, entry in enumerate(entries) if entry.stage is Stage.FAILED]
        row = next((row for row in rows if row > current), rows[0])
        self.view.setCurrentIndex(self._files.index(row))
        self._banner.warn(entries[row].words)

    def _show_state(self) -> None:
        files, done = self._files, self._files.done
        self.setVisible(bool(files.entries) and (self._comparison.setup.takes_any_size or done is not None))
        if (done is not None) != self._ticker.isActive():
            self._ticker.stop() if done is None else self._ticker.start()
        counts = files.counts
        words = [f"{len(files.entries):,} images"] + [
            f"{counts[stage]:,} {stage.lower()}"
            for stage in (Stage.DONE, Stage.SKIPPED, Stage.FAILED)
            if counts[stage]
        ]
        left = "" if done is None else time_left_text(time.monotonic() - files.began, done)
        self.summary.setText("  ·  ".join(filter(None, (*words, left))))
        self.bar.setValue(round(100 * (done or 0)))
        for widget in (self.bar, self.stop):
            widget.setVisible(done is not None)
        self.closer.setVisible(done is None)
        self.failure.setVisible(counts[Stage.FAILED] > 0)
        self.view.viewport().update()

    def _announce(self, folder: Path) -> None:
        counts = self._files.counts
        saved = f"{counts[Stage.DONE]:,} of {len(self._files.entries):,}"
        news = f"Saved {saved} images in the folder “{folder.name}”."
        if counts[Stage.FAILED]:
            news += f" {counts[Stage.FAILED]:,} failed."
        (self._banner.warn if counts[Stage.FAILED] else self._banner.inform)(
            news, prompts.offer_folder(folder)
        )
