"""Keeping a view in step with the comparison, at no cost while it is closed."""

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.tools import PaneTool
from srviewer.gui.widgets.dock import Dock


class DockView(QWidget, PaneTool):
    """A widget in a dock. While that is on show, it is a tool in the panes, and each signal refreshes it."""

    height_share = 0.3

    def __init__(self, viewer: Viewer, dock: Dock, *signals: SignalInstance) -> None:
        super().__init__()
        self.viewer, self.dock = viewer, dock
        self.comparison, self.scheduler = viewer.comparison, viewer.comparison.scheduler
        for signal in (*signals, viewer.events.panes_changed, dock.visibilityChanged):
            signal.connect(self.follow)
        dock.make_room(self.height_share)

    def follow(self, *_: object) -> None:
        self.viewer.use_tool(self, self.dock.on_show)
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
