"""Playing a lesson: a bar above the panes, which sets the window up for each step."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame

from srviewer.comparison.panes import Pane
from srviewer.errors import SrviewerError
from srviewer.gui.teaching.method_view import MethodView
from srviewer.gui.viewer.tools import PaneTool
from srviewer.gui.widgets.controls import ElidedLabel, button, column, icon_button, label, row
from srviewer.gui.widgets.theme import colours
from srviewer.teaching.lessons import MAPS, VIEWS, Cue, Lesson, load_lesson

if TYPE_CHECKING:
    from srviewer.gui.shell.main_window import MainWindow


class _SpaceBar(PaneTool):
    """Not a shortcut, which would take the key from buttons."""

    def __init__(self, bar: "LessonBar") -> None:
        self._bar = bar

    def key(self, pane: Pane, event: QKeyEvent) -> bool:
        if event.key() == Qt.Key.Key_Space:
            self._bar.move_on(1)
        return event.key() == Qt.Key.Key_Space


class LessonBar(QFrame):
    """When the lesson ends, the window goes back to what it showed before."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self.main, self.comparison = window, window.comparison
        self.lesson: Lesson | None = None
        self.index = 0
        self._before = self.comparison.setup, self.comparison.view, dict(self.comparison.methods_by_mode)
        self._docks_before: list[str] = []
        self._framed_for: tuple[float, float] | None = None
        self._space = _SpaceBar(self)
        self._borrowed: dict[QAction, list[QKeySequence]] = {}
        self.heading, self.text = ElidedLabel(heading=True), label(wrap=True)
        self.back = button("Back", "The step before (Page Up).", lambda: self.move_on(-1))
        self.next = button("Next", "The next step (Page Down or Space).", lambda: self.move_on(1))
        self.next.setProperty("primary", True)
        closer = icon_button("close", "End the lesson", "End the lesson (End).", self.end)
        words = column(self.heading, self.text, spacing=1)
        layout = row(words, self.back, self.next, closer, spacing=8, margins=(14, 6, 10, 8))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._keys = [
            QAction(window, enabled=False, shortcut=QKeySequence(key)) for key in ("PgUp", "PgDown", "End")
        ]
        for action, slot in zip(self._keys, (self.back.click, self.next.click, self.end), strict=True):
            action.triggered.connect(slot)
            window.addAction(action)
        window.top_area.insertWidget(0, self)
        self.hide()
        window.events.theme_changed.connect(self._restyle)
        window.events.presenting_changed.connect(self._match_presenting)
        window.events.camera_changed.connect(self._keep_framed)

    def play(self, path: Path) -> None:
        try:
            lesson = load_lesson(path)
        except SrviewerError as error:
            self.main.banner.warn(str(error))
            return
        if self.lesson is None:
            self._begin()
        self.lesson, self.index = lesson, 0
        self.show()
        self._show_step(0)

    def move_on(self, step: int) -> None:
        if self.lesson and self.index + step == len(self.lesson.steps):
            self.end()
        elif self.lesson and self.index + step >= 0:
            self._show_step(self.index + step)

    def end(self) -> None:
        if self.lesson is None:
            return
        self.lesson = None
        self.hide()
        self._hold_keys(False)
        for name in ("codebook", "mixture"):  # or a class map would cover the user's own picture
            if isinstance(view := self.main.docks[name].content, MethodView):
                view.take_cue(Cue())
        self._open_only(self._docks_before)
        self.main.action(MAPS["none"]).trigger()
        setup, look, self.comparison.methods_by_mode = self._before
        self.comparison.restore(setup, look)
        self.main.grid.take_focus()

    def _begin(self) -> None:
        self._before = self.comparison.setup, self.comparison.view, dict(self.comparison.methods_by_mode)
        self._docks_before = [name for name in VIEWS[1:] if self.main.docks[name].on_show]
        self._hold_keys(True)
        self._restyle()

    def _hold_keys(self, held: bool) -> None:
        """A presenter's remote control sends Page Up and Page Down, which otherwise leaf through a folder."""
        keys = [action.shortcut() for action in self._keys]
        if held:
            rivals = [action for action in self.main.actions() if action.shortcut() in keys]
            self._borrowed = {action: action.shortcuts() for action in rivals if action not in self._keys}
        for action, shortcuts in self._borrowed.items():
            action.setShortcuts([] if held else shortcuts)
        for action in self._keys:
            action.setEnabled(held)
        (self.main.grid.add_tool if held else self.main.grid.remove_tool)(self._space)

    def _show_step(self, index: int) -> None:
        assert self.lesson is not None
        self.index, count, step = index, len(self.lesson.steps), self.lesson.steps[index]
        self.heading.setText(f"{self.lesson.title}  ·  {index + 1} of {count}")
        self.text.setText(step.text)
        self.back.setEnabled(index > 0)
        self.next.setText("Finish" if index + 1 == count else "Next")
        self._framed_for = None
        self.comparison.restore(step.comparison.setup, step.comparison.view)
        if step.comparison.warnings:
            self.main.banner.warn(" ".join(step.comparison.warnings))
        self.main.action(MAPS[step.map]).trigger()
        self._open_view()
        self._keep_framed()

    def _open_view(self) -> None:
        assert self.lesson is not None
        cue = self.lesson.steps[self.index].cue
        self._open_only([] if cue.view == "none" else [cue.view])
        if cue.view != "none" and isinstance(view := self.main.docks[cue.view].content, MethodView):
            view.take_cue(cue)
        self.main.grid.take_focus()

    def _open_only(self, names: list[str]) -> None:
        for name in VIEWS[1:]:
            self.main.docks[name].present() if name in names else self.main.docks[name].close()

    def _keep_framed(self) -> None:
        """The panes change size as docks come and go. The teacher's own pans and zooms are left alone."""
        frame = self.lesson.steps[self.index].frame if self.lesson else None
        if frame and self._framed_for != self.comparison.viewport:
            self._framed_for = self.comparison.viewport
            self.comparison.show_region(frame)

    def _match_presenting(self) -> None:
        self._restyle()
        if self.lesson:
            self._open_view()

    def _restyle(self) -> None:
        theme, size = colours(), "font-size: 21px;" if self.main.presenting else "font-size: 14px;"
        self.setStyleSheet(f"LessonBar {{ background: {theme.tint}; }} QLabel {{ {size} }}")
