"""The teaching views and the lessons."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QMenu

from srviewer.comparison.panes import Pane
from srviewer.gui.teaching.codebook import CodebookView
from srviewer.gui.teaching.explanation import ExplainView
from srviewer.gui.teaching.lesson_bar import LessonBar
from srviewer.gui.teaching.mixture import MixtureView
from srviewer.gui.teaching.steps import StepsView
from srviewer.gui.teaching.sweep import SweepView
from srviewer.gui.teaching.training import TrainingView
from srviewer.gui.widgets import prompts
from srviewer.teaching.lessons import LESSON_SUFFIX, lesson_title, shipped_lessons

if TYPE_CHECKING:
    from srviewer.gui.shell.main_window import MainWindow

_VIEWS = (
    ("explain", "Explain a pixel", ExplainView, "E", "Click a pixel and see why it came out that way."),
    ("codebook", "Codebook", CodebookView, "C", "The codevectors of VQ, and where the image uses them."),
    ("mixture", "Mixture", MixtureView, "M", "The Gaussians of the GMM, and where the image uses them."),
    ("steps", "Steps", StepsView, "S", "Walk through a method's pipeline."),
    ("training", "Training", TrainingView, "T", "Replay how the codebook or the mixture was learned."),
    ("sweep", "Sweep", SweepView, "U", "Plot PSNR and time against a parameter."),
)


def install(window: "MainWindow") -> None:
    for name, title, view, key, tip in _VIEWS:
        window.add_dock(name, title, partial(view, window), "bottom", name == "codebook", key, tip, "Learn")
    window.key_help += [
        (", and .", "Previous and next patch, class, step, pass or swept value"),
        ("Space, Page Down, Page Up, End", "In a lesson: next, next, back, leave"),
    ]
    window.pane_menu_hooks.append(partial(_offer_explanation, window))
    _add_lessons(window)


def _offer_explanation(window: "MainWindow", menu: QMenu, pane: Pane) -> None:
    pointer = window.grid.pointer

    def explain(x: float, y: float) -> None:
        window.docks["explain"].present()
        view: Any = window.docks["explain"].content
        view.look_at((int(y), int(x)))

    if pane.method and pointer:
        menu.addAction("Explain this pixel", partial(explain, *pointer))


def _add_lessons(window: "MainWindow") -> None:
    bar = cache(lambda: LessonBar(window))

    def play(path: Path | None) -> None:
        if path:
            bar().play(path)

    def take(paths: list[Path], pane_id: str | None) -> bool:
        is_lesson = len(paths) == 1 and paths[0].suffix.lower() == LESSON_SUFFIX
        play(paths[0] if is_lesson else None)
        return is_lesson

    def ask() -> None:
        play(prompts.ask_open(window, "Open a lesson", f"Lessons (*{LESSON_SUFFIX})"))

    for number, path in enumerate(shipped_lessons(), 1):
        window.add_action("Help/Lessons", lesson_title(path), partial(play, path), f"Ctrl+{number}")
    window.menu("Help/Lessons").addSeparator()
    window.add_action(
        "Help/Lessons", "Open a lesson…", ask, tip="Play one that you wrote, or drop its file here."
    )
    window.drop_handlers.insert(0, take)
