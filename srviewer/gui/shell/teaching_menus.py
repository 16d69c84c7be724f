"""The menu entries and docks of the teaching views and the lessons."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from srviewer.comparison.panes import Pane
from srviewer.gui.shell.main_window import MainWindow
from srviewer.gui.teaching.codebook import CodebookView
from srviewer.gui.teaching.explanation import ExplainView
from srviewer.gui.teaching.lesson_bar import LessonBar
from srviewer.gui.teaching.mixture import MixtureView
from srviewer.gui.teaching.steps import StepsView
from srviewer.gui.teaching.sweep import SweepView
from srviewer.gui.teaching.training import TrainingView
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.dock import Dock
from srviewer.teaching.lessons import LESSON_SUFFIX, lesson_title, shipped_lessons

_VIEWS = (
    ("codebook", "Codebook", CodebookView, "C", "The codevectors of VQ, and where the image uses them."),
    ("mixture", "Mixture", MixtureView, "M", "The Gaussians of the GMM, and where the image uses them."),
    ("steps", "Steps", StepsView, "S", "Walk through a method's pipeline."),
    ("training", "Training", TrainingView, "T", "Replay how the codebook or the mixture was learned."),
    ("sweep", "Sweep", SweepView, "U", "Plot PSNR and time against a parameter."),
)


def add_views(window: MainWindow) -> dict[str, Dock]:
    """Returns their docks, under the names that lessons give them."""
    docks: dict[str, Dock] = {
        name: window.add_dock(
            name, title, partial(view, window.viewer), "bottom", view is CodebookView, key, tip, "Learn"
        )
        for name, title, view, key, tip in _VIEWS
    }
    window.key_help += [
        (", and .", "Previous and next patch, class, step, pass or swept value"),
        ("Space, Page Down, Page Up, End", "In a lesson: next, next, back, leave"),
    ]
    return docks


def add_explanation(window: MainWindow) -> Dock[ExplainView]:
    tip = "Click a pixel and see why it came out that way."
    make_view = partial(ExplainView, window.viewer)
    dock = window.add_dock("explain", "Explain a pixel", make_view, shortcut="E", tip=tip, menu="Learn")

    def extend_menu(menu: QMenu, pane: Pane) -> None:
        if pane.method and window.viewer.pointer:
            x, y = map(int, window.viewer.pointer)
            menu.addAction("Explain this pixel", lambda: dock.present().look_at((y, x)))

    window.pane_menu_hooks.append(extend_menu)
    return dock


def add_lessons(window: MainWindow, make_bar: Callable[[], LessonBar]) -> None:
    @cache
    def bar() -> LessonBar:
        window.top_area.insertWidget(0, made := make_bar())
        return made

    def take(paths: list[Path], pane_id: str | None) -> bool:
        if is_lesson := len(paths) == 1 and paths[0].suffix.lower() == LESSON_SUFFIX:
            bar().play(paths[0])
        return is_lesson

    def ask() -> None:
        if path := prompts.ask_open(window, "Open a lesson", f"Lessons (*{LESSON_SUFFIX})"):
            bar().play(path)

    for number, path in enumerate(shipped_lessons(), 1):
        window.add_action("Help/Lessons", lesson_title(path), lambda p=path: bar().play(p), f"Ctrl+{number}")
    window.menu("Help/Lessons").addSeparator()
    tip = "Play one that you wrote, or drop its file here."
    window.add_action("Help/Lessons", "Open a lesson…", ask, tip=tip)
    window.files.other_suffixes.append(LESSON_SUFFIX)
    window.files.handlers.insert(0, take)
