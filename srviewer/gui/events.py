"""The signals through which widgets hear that the comparison has changed."""

from PySide6.QtCore import QObject, Signal

from srviewer.comparison.viewpoint import Change


class Events(QObject):
    """None carries a value: a listener reads the state, which is always the newest."""

    setup_changed = Signal()
    source_changed = Signal()
    panes_changed = Signal()
    view_changed = Signal()
    camera_changed = Signal()
    tasks_changed = Signal()

    def announce(self, change: Change) -> None:
        getattr(self, f"{change.name.lower()}_changed").emit()
