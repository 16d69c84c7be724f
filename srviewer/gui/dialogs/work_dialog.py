"""A form whose button starts long work, with progress, the time left, and a way to stop."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QLayout, QLineEdit, QPlainTextEdit, QProgressBar, QWidget

from srviewer.errors import SrviewerError
from srviewer.gui.widgets.controls import button, column, describe, holding, label, row, timer
from srviewer.runtime.parallel import Progress
from srviewer.runtime.scheduler import Scheduler


def time_left_text(elapsed: float, done: float) -> str:
    if done < 0.02 or elapsed < 1:
        return ""
    left = elapsed * (1 - done) / done
    return f"About {max(left, 1):.0f} s left" if left < 90 else f"About {left / 60:.0f} min left"


class PathField(QWidget):
    """A path to type, or to choose through ``ask``."""

    def __init__(self, name: str, tip: str, ask: Callable[[], Path | None]) -> None:
        super().__init__()
        self.edit, self._ask = describe(QLineEdit(), name, tip), ask
        self.browse = describe(button("Browse…", tip, self._choose), f"Browse for {name.lower()}", tip)
        self.chosen: Path | None = None
        """The last answer to ``ask``."""
        self._suggested: tuple[str, Path | None] = ("", None)
        self.setLayout(row(self.edit, self.browse))
        self.setFocusProxy(self.edit)

    @property
    def path(self) -> Path:
        text = self.edit.text()
        if text == self._suggested[0] and self._suggested[1]:
            return self._suggested[1].absolute()  # Qt's text loses the bytes of a name that is not Unicode
        if not text.strip():
            raise SrviewerError(f"Fill in “{self.edit.accessibleName()}” first.")
        return (Path.home() / text[2:] if text.startswith("~/") else Path(text)).absolute()

    def suggest(self, path: Path) -> None:
        """Unless the user has put something else there."""
        if self.edit.text() == self._suggested[0]:
            self.edit.setText(str(path))
            self._suggested = self.edit.text(), path

    def _choose(self) -> None:
        if path := self._ask():
            self.chosen = path
            self.edit.setText(str(path))


class WorkDialog(QDialog):
    """Subclasses fill ``form`` and override ``begin``, which may raise ``SrviewerError``."""

    def __init__(self, parent: QWidget, scheduler: Scheduler, title: str, verb: str, tip: str) -> None:
        super().__init__(parent)
        self.scheduler = scheduler
        self.setWindowTitle(title)
        self.form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._fields = holding(self.form)
        self.problem, self.state = label(wrap=True), label(muted=True)
        self.problem.setObjectName("problem")
        self.report = describe(QPlainTextEdit(readOnly=True), "Report", "What happened to each file.")
        self.report.setFixedHeight(110)
        self.bar = describe(QProgressBar(textVisible=False), "Progress", "How far the work has got.")
        self.start = button(verb, tip, self._try_to_begin)
        self.start.setDefault(True)
        self.stop = button("Cancel", "Stop the work, or close this (Esc).", self.reject)
        self.buttons = row(self.state, None, self.stop, self.start, spacing=8)
        parts = (self._fields, self.problem, self.report, self.bar, self.buttons)
        layout = column(*parts, spacing=12, margins=(20, 18, 20, 16))
        layout.addStrut(540)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        for widget in (self.problem, self.report, self.bar):
            widget.hide()
        self._began = 0.0
        self._ticker = timer(self, 100, self._show_progress)

    @property
    def working(self) -> bool:
        return self._ticker.isActive()

    def begin(self) -> None:
        raise NotImplementedError

    def run(self, work: Callable[[Progress], Any], on_done: Callable[[Any], None]) -> None:
        def finish(value: Any) -> None:
            self._show_working(False)
            on_done(value)

        self.report.clear()
        self.report.hide()
        self._began = time.monotonic()
        self._show_working(True)
        self.scheduler.submit(self, work, finish, self.show_problem)

    def note(self, line: str) -> None:
        self.report.appendPlainText(line)
        self.report.show()

    def show_problem(self, message: str) -> None:
        self._show_working(False)
        self.problem.setText(message)
        self.problem.show()

    def reject(self) -> None:
        """While there is work, this only stops it."""
        if not self.working:
            super().reject()
            return
        self.scheduler.cancel(self)
        self._show_working(False)
        self.state.setText("Cancelled.")

    def showEvent(self, event: QShowEvent) -> None:
        """The buttons were made before the fields, but Tab should reach them last."""
        for widget in (self.report, self.stop, self.start):
            self.setTabOrder(self.previousInFocusChain() or self, widget)
        if self.focusWidget() is None:
            self.focusNextChild()
        super().showEvent(event)

    def _try_to_begin(self) -> None:
        self.problem.hide()
        try:
            self.begin()
        except SrviewerError as error:
            self.show_problem(str(error))

    def _show_working(self, working: bool) -> None:
        self._ticker.start() if working else self._ticker.stop()
        self._fields.setEnabled(not working)
        self.start.setEnabled(not working)
        self.stop.setText("Cancel" if working else "Close")
        self.bar.setValue(0)
        self.bar.setVisible(working)
        self.state.clear()

    def _show_progress(self) -> None:
        if task := self.scheduler.get(self):
            self.bar.setValue(round(100 * task.done))
            self.state.setText(time_left_text(time.monotonic() - self._began, task.done))
