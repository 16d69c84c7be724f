"""What the menu entries and keys do, where that takes more than a line. Dialogs load on first use."""

from PySide6.QtGui import QGuiApplication, QImage

from srviewer.comparison.setup import Layout
from srviewer.comparison.source import size_text
from srviewer.gui.shell.main_window import MainWindow
from srviewer.gui.widgets.qimage import image_from


def flip_to(window: MainWindow, number: int) -> None:
    panes = window.comparison.panes
    if number <= len(panes):
        window.comparison.choose_pane(panes[number - 1].id, Layout.FLIP)


def toggle_wipe(window: MainWindow) -> None:
    wiping = window.comparison.view.layout is Layout.WIPE
    window.comparison.look(layout=Layout.GRID if wiping else Layout.WIPE)


def escape(window: MainWindow) -> None:
    """Back out of one thing at a time."""
    if any(tool.escape() for tool in window.viewer.tools[::-1]):
        return
    if any(task.label for task in window.scheduler.tasks):
        window.comparison.cancel()
    elif window.banner.text:
        window.banner.hide()
    elif window.comparison.view.layout is not Layout.GRID:
        window.comparison.look(layout=Layout.GRID)
    else:
        window.set_presenting(False)


def copy(window: MainWindow, pane_id: str | None = None) -> None:
    pane = window.comparison.pane(pane_id or window.comparison.view.selected)
    if pane is None or pane.result is None:
        window.banner.inform("There is nothing to copy yet: the selected pane is not finished.")
        return
    pixels, shown = pane.result.pixels, pane.result.pyramid.layers[0]
    depth = "" if pixels.itemsize == 1 else " The copy has 8 bits; saving keeps the full depth."

    def offer(image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        window.banner.inform(f"Copied {pane.title}, {size_text(pixels.shape)}.{depth}")

    window.scheduler.submit(copy, lambda _: image_from(shown), offer)


def train(window: MainWindow) -> None:
    from srviewer.gui.dialogs.train_dialog import TrainDialog

    window.show_dialog(TrainDialog(window, window.comparison, window.banner, window.method_panel.method))


def show_keys(window: MainWindow) -> None:
    from srviewer.gui.dialogs.help_dialogs import KeysDialog

    window.show_dialog(KeysDialog(window, window.key_groups()))


def show_about(window: MainWindow) -> None:
    from srviewer.gui.dialogs.help_dialogs import AboutDialog

    window.show_dialog(AboutDialog(window))
