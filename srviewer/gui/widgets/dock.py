"""Panels that can be moved and closed, and that cost nothing until they are seen."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDockWidget, QFrame, QMainWindow, QScrollArea, QWidget

from srviewer.gui.widgets.controls import holding, icon_button, label, row


class _Holder(QScrollArea):
    """Scrolls if need be, so that no panel can push the window past the screen or squeeze the images."""

    def __init__(self, preferred: QSize) -> None:
        super().__init__(widgetResizable=True)
        self._preferred = preferred
        self.setFrameShape(QFrame.Shape.NoFrame)

    def sizeHint(self) -> QSize:
        return self._preferred

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 32)


class Dock(QDockWidget):
    def __init__(
        self, window: QMainWindow, name: str, title: str, factory: Callable[[], QWidget], preferred: QSize
    ) -> None:
        super().__init__(title, window)
        self.content: QWidget | None = None
        self.on_show = False
        """Whether it can really be seen: open, and not behind another tab."""
        self._factory, self._holder = factory, _Holder(preferred)
        self.setObjectName(name)
        self.setWidget(self._holder)
        closer = icon_button(
            "close", f"Close {title}", "Close this panel. The menus bring it back.", self.close
        )
        self.title_bar = holding(row(label(title, heading=True), None, closer, margins=(12, 5, 6, 1)))
        self.setTitleBarWidget(self.title_bar)
        self.visibilityChanged.connect(self._note_visibility)

    def present(self) -> None:
        self.show()
        self.raise_()
        self._fill()

    def _note_visibility(self, visible: bool) -> None:
        self.on_show = visible
        if visible:
            self._fill()

    def _fill(self) -> None:
        if self.content is None:
            self.content = self._factory()
            self._holder.setWidget(self.content)
