"""Putting the window together. Only the modules that add menu entries see all of it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from srviewer.gui.shell import menus, teaching_menus, workbench_menus
from srviewer.gui.shell.main_window import MainWindow
from srviewer.gui.teaching.lesson_bar import LessonBar
from srviewer.methods.core.registry import add_installed


def create_window(settings_file: Path | None = None) -> MainWindow:
    """The order here is that of the menus' entries and of the docks' tabs."""
    problems = add_installed()
    window = MainWindow(settings_file)
    menus.add_pane_keys(window)
    folder_keys = menus.add_file_entries(window)
    menus.add_view_entries(window)
    menus.add_method_entries(window)
    scores, folders = workbench_menus.add_scores(window)
    show_map = workbench_menus.add_maps(window)
    workbench_menus.add_close_looks(window, scores)
    views = workbench_menus.add_plots(window)
    workbench_menus.add_figure(window)
    workbench_menus.add_file_commands(window, folders)
    views |= {"explain": teaching_menus.add_explanation(window), **teaching_menus.add_views(window)}
    make_bar = partial(LessonBar, window.viewer, window.appearance, views, show_map, folder_keys)
    teaching_menus.add_lessons(window, make_bar)
    menus.add_frame_bar(window)
    menus.add_last_entries(window)
    window.restore_layout()
    if problems:
        window.events.source_changed.connect(
            lambda: window.banner.warn(" ".join(problems)), Qt.ConnectionType.SingleShotConnection
        )
    return window
