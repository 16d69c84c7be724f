"""Keeping a view in step with the comparison, at no cost while it is closed."""

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.dock import Dock


class DockView(QWidget):
    """A widget in a dock. ``refresh`` is called on each signal, but only while the dock is on show."""

    height_share = 0.3

    def __init__(self, viewer: Viewer, dock: Dock, *signals: SignalInstance) -> None:
        super().__init__()
        self.viewer, self.dock = viewer, dock
        self.comparison, self.scheduler = viewer.comparison, viewer.comparison.scheduler
        for signal in (*signals, viewer.events.panes_changed, dock.visibilityChanged):
            signal.connect(self.follow)
        dock.make_room(self.height_share)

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
