"""Keeping a view in step with the comparison, at no cost while it is closed."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

if TYPE_CHECKING:
    from srviewer.gui.shell.main_window import MainWindow


def make_room(window: "MainWindow", dock_name: str, share: float) -> None:
    """Raise a bottom dock to a share of the window's height, at which its content can be read."""
    dock, height = window.docks[dock_name], round(share * window.height())

    def resize() -> None:
        if dock.height() < height:
            window.resizeDocks([dock], [height], Qt.Orientation.Vertical)

    QTimer.singleShot(0, dock, resize)  # it has no place in the layout yet


class DockView(QWidget):
    """A widget in a dock. ``refresh`` is called on each signal, but only while the dock is on show."""

    height_share = 0.3

    def __init__(self, window: "MainWindow", dock_name: str, *signals: SignalInstance) -> None:
        super().__init__()
        self.main, self.comparison, self.dock = window, window.comparison, window.docks[dock_name]
        for signal in (*signals, window.events.panes_changed, self.dock.visibilityChanged):
            signal.connect(self.follow)
        make_room(window, dock_name, self.height_share)

    def follow(self, *_: object) -> None:
        if self.dock.on_show:
            self.refresh()
        else:
            self.rest()

    def refresh(self) -> None:
        raise NotImplementedError

    def rest(self) -> None:
        """Stop work and let go of results, since nobody is looking."""

    def showEvent(self, event: QShowEvent) -> None:
        self.follow()
