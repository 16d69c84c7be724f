"""Playing a lesson: a bar above the panes, which sets the window up for each step."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame

from srviewer.comparison.analysis.maps import MapKind
from srviewer.gui.teaching.codebook import CodebookView
from srviewer.gui.teaching.method_view import MethodView
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.tools import PaneTool
from srviewer.gui.widgets.controls import ElidedLabel, button, column, icon_button, label, row
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.widgets.theme import Appearance, colours
from srviewer.teaching.lessons import MAPS, Cue, Lesson, load_lesson


class LessonBar(QFrame, PaneTool):
    """When the lesson ends, the window goes back to what it showed before.

    ``views`` holds the dock for each view that a lesson can name. ``folder_keys`` lend it their keys.
    """

    def __init__(
        self,
        viewer: Viewer,
        appearance: Appearance,
        views: Mapping[str, Dock],
        show_map: Callable[[MapKind | None], None],
        folder_keys: list[QAction],
    ) -> None:
        super().__init__()
        self._viewer, self.comparison, self._appearance = viewer, viewer.comparison, appearance
        self._views, self._show_map = views, show_map
        self.lesson: Lesson | None = None
        self.index = 0
        self._before = self.comparison.setup, self.comparison.view, dict(self.comparison.methods_by_mode)
        self._docks_before: list[Dock] = []
        self._framed_for: tuple[float, float] | None = None
        self._borrowed = {action: action.shortcuts() for action in folder_keys}
        self.heading, self.text = ElidedLabel(heading=True), label(wrap=True)
        self.back = button("Back", "The step before (Page Up).", lambda: self.move_on(-1))
        self.next = button("Next", "The next step (Page Down or Space).", lambda: self.move_on(1))
        self.next.setProperty("primary", True)
        closer = icon_button("close", "End the lesson", "End the lesson (End).", self.end)
        words = column(self.heading, self.text, spacing=1)
        layout = row(words, self.back, self.next, closer, spacing=8, margins=(14, 6, 10, 8), grows=words)
        self.setLayout(layout)
        for key, slot in (("PgUp", self.back.click), ("PgDown", self.next.click), ("End", self.end)):
            self.addAction(key, QKeySequence(key)).triggered.connect(slot)  # they work while it is on show
        self.hide()
        appearance.theme_changed.connect(self._restyle)
        appearance.presenting_changed.connect(self._match_presenting)
        viewer.events.camera_changed.connect(self._keep_framed)

    def play(self, path: Path) -> None:
        self.comparison.scheduler.submit(self, lambda _: load_lesson(path), self._start)

    def _start(self, lesson: Lesson) -> None:
        if self.lesson is None:
            self._before = self.comparison.setup, self.comparison.view, dict(self.comparison.methods_by_mode)
            self._docks_before = [dock for dock in self._views.values() if dock.on_show]
            self._hold_keys(True)
            self._restyle()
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
        for dock in self._views.values():
            if isinstance(dock.content, CodebookView):  # or a class map would cover the user's own picture
                dock.content.take_cue(Cue())
        self._open_only(self._docks_before)
        self._show_map(None)
        setup, look, self.comparison.methods_by_mode = self._before
        self.comparison.restore(setup, look)
        self._viewer.focus_requested.emit()

    def key(self, event: QKeyEvent) -> bool:
        """Space is no shortcut, which would take the key from buttons."""
        if event.key() == Qt.Key.Key_Space:
            self.move_on(1)
        return event.key() == Qt.Key.Key_Space

    def _hold_keys(self, held: bool) -> None:
        """A presenter's remote control sends Page Up and Page Down, which otherwise leaf through a folder."""
        for action, shortcuts in self._borrowed.items():
            action.setShortcuts([] if held else shortcuts)
        self._viewer.use_tool(self, held)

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
            self.comparison.scheduler.report_error(" ".join(step.comparison.warnings))
        self._show_map(MAPS[step.map])
        self._open_view()
        self._keep_framed()

    def _open_view(self) -> None:
        assert self.lesson is not None
        cue = self.lesson.steps[self.index].cue
        dock = self._views.get(cue.view)
        self._open_only([dock] if dock else [])
        if dock and isinstance(dock.content, MethodView):
            dock.content.take_cue(cue)
        self._viewer.focus_requested.emit()

    def _open_only(self, wanted: list[Dock]) -> None:
        for dock in self._views.values():
            dock.present() if dock in wanted else dock.close()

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
        theme, size = colours(), "font-size: 21px;" if self._appearance.presenting else "font-size: 14px;"
        self.setStyleSheet(f"LessonBar {{ background: {theme.tint}; }} QLabel {{ {size} }}")
