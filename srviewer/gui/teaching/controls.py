"""Controls that several teaching views use."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListView, QListWidget, QSizePolicy, QSlider

from srviewer.gui.widgets.controls import describe


def gallery(name: str, tip: str) -> QListWidget:
    """Pictures with captions, which take whatever room there is."""
    widget = describe(QListWidget(), name, tip)
    widget.setProperty("quiet", True)
    widget.setStyleSheet("QListView::item { padding: 0; }")
    widget.setViewMode(QListView.ViewMode.IconMode)
    widget.setMovement(QListView.Movement.Static)
    widget.setResizeMode(QListView.ResizeMode.Adjust)
    widget.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
    widget.setTextElideMode(Qt.TextElideMode.ElideNone)
    widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
    widget.setMinimumSize(150, 50)
    return widget


def scrubber(name: str, on_move: Callable[[int], None]) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setPageStep(1)
    slider.setFixedWidth(170)
    slider.valueChanged.connect(on_move)
    return describe(slider, name, "Drag to scrub, or press the comma and full stop keys.")
