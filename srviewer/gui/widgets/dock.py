"""Panels that can be moved and closed, and that cost nothing until they are seen."""

from collections.abc import Callable
from typing import Generic, TypeVar, cast

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QFrame, QMainWindow, QScrollArea, QWidget

from srviewer.gui.widgets.controls import holding, icon_button, label, row
from srviewer.gui.widgets.theme import Appearance

Content = TypeVar("Content", bound=QWidget)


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


class Dock(QDockWidget, Generic[Content]):
    """``factory`` makes its content when it is first seen."""

    def __init__(
        self, title: str, factory: Callable[["Dock"], Content], preferred: QSize, appearance: Appearance
    ) -> None:
        super().__init__(title)
        self.appearance = appearance
        self.content: Content | None = None
        self.on_show = False
        """Whether it can really be seen: open, and not behind another tab."""
        self._factory, self._holder = factory, _Holder(preferred)
        self.setWidget(self._holder)
        closer = icon_button(
            "close", f"Close {title}", "Close this panel. The menus bring it back.", self.close
        )
        self.heading = label(title, heading=True)
        self.title_bar = holding(row(self.heading, None, closer, margins=(12, 5, 6, 1)))
        self.setTitleBarWidget(self.title_bar)
        self.visibilityChanged.connect(self._note_visibility)

    def present(self) -> Content:
        self.show()
        self.raise_()
        return self._fill()

    @property
    def window_height(self) -> int:
        return cast(QMainWindow, self.parent()).height()

    def grow_to(self, height: int, may_shrink: bool = False) -> None:
        if may_shrink or self.height() < height:
            cast(QMainWindow, self.parent()).resizeDocks([self], [height], Qt.Orientation.Vertical)

    def make_room(self, share: float) -> None:
        """Rise to a share of the window's height, once it has a place in the layout."""
        QTimer.singleShot(0, self, lambda: self.grow_to(round(share * self.window_height)))

    def _note_visibility(self, visible: bool) -> None:
        self.on_show = visible
        if visible:
            self._fill()

    def _fill(self) -> Content:
        if self.content is None:
            self.content = self._factory(self)
            self._holder.setWidget(self.content)
        return self.content
