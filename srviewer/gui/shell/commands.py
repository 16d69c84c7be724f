"""What the menu entries and keys do, where that takes more than a line. Dialogs load on first use."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from srviewer.comparison.setup import Layout
from srviewer.comparison.source import size_text
from srviewer.gui.widgets.qimage import image_from

if TYPE_CHECKING:
    from srviewer.gui.shell.main_window import MainWindow


def flip_to(window: "MainWindow", number: int) -> None:
    panes = window.comparison.panes
    if number <= len(panes):
        window.comparison.choose_pane(panes[number - 1].id, Layout.FLIP)


def toggle_wipe(window: "MainWindow") -> None:
    wiping = window.comparison.view.layout is Layout.WIPE
    window.comparison.look(layout=Layout.GRID if wiping else Layout.WIPE)


def escape(window: "MainWindow") -> None:
    """Back out of one thing at a time."""
    if any(tool.escape() for tool in window.grid.tools[::-1]):
        return
    if any(task.label for task in window.scheduler.tasks):
        window.comparison.cancel()
    elif window.banner.text:
        window.banner.hide()
    elif window.comparison.view.layout is not Layout.GRID:
        window.comparison.look(layout=Layout.GRID)
    else:
        window.set_presenting(False)


def copy(window: "MainWindow", pane_id: str | None = None) -> None:
    pane = window.comparison.pane(pane_id or window.comparison.view.selected)
    if pane is None or pane.result is None:
        window.banner.inform("There is nothing to copy yet: the selected pane is not finished.")
        return
    QGuiApplication.clipboard().setImage(image_from(pane.result.pyramid.layers[0]))
    depth = "" if pane.result.pixels.itemsize == 1 else " The copy has 8 bits; saving keeps the full depth."
    window.banner.inform(f"Copied {pane.title}, {size_text(pane.result.pixels.shape)}.{depth}")


def make_scores(window: "MainWindow") -> QWidget:
    from srviewer.gui.panels.scores_panel import ScoresPanel

    return ScoresPanel(window)


def train(window: "MainWindow") -> None:
    from srviewer.gui.dialogs.train_dialog import TrainDialog

    window.show_dialog(TrainDialog(window))


def show_keys(window: "MainWindow") -> None:
    from srviewer.gui.dialogs.help_dialogs import KeysDialog

    window.show_dialog(KeysDialog(window))


def show_about(window: "MainWindow") -> None:
    from srviewer.gui.dialogs.help_dialogs import AboutDialog

    window.show_dialog(AboutDialog(window))
