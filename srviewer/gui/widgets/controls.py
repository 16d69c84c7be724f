"""Small parts that the whole window uses. Text from the user stays plain text in all of them."""

import html
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from srviewer.gui.widgets.theme import icon

_Widget = TypeVar("_Widget", bound=QWidget)
_Part = QWidget | QLayout | None


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and shows ``text`` as it is even if it looks like markup."""
    return f"<qt>{html.escape(text, quote=False)}</qt>".replace("\n", "<br>") if text else ""


def menu_text(text: str) -> str:
    """``text`` for a menu or a button, where an ampersand would vanish."""
    return text.replace("&", "&&")


def describe(widget: _Widget, name: str, tip: str) -> _Widget:
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip))
    return widget


def label(text: str = "", muted: bool = False, wrap: bool = False, heading: bool = False) -> QLabel:
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("muted", muted)
    result.setProperty("heading", heading)
    return result


def button(text: str, tip: str, slot: Callable[[], object] | None = None) -> QPushButton:
    result = describe(QPushButton(text, autoDefault=False), text.strip(), tip)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the panes
    if slot:
        result.clicked.connect(lambda: slot())
    return result


def combo_box(name: str, tip: str, items: Iterable[str] = ()) -> QComboBox:
    result = describe(QComboBox(), name, tip)
    result.addItems(list(items))
    return result


def icon_button(icon_name: str, name: str, tip: str, slot: Callable[[], object]) -> QToolButton:
    result = describe(QToolButton(), name, tip)
    result.setIcon(icon(icon_name))
    result.setIconSize(QSize(12, 12))
    result.setProperty("quiet", True)
    result.clicked.connect(lambda: slot())
    return result


def timer(parent: QObject, milliseconds: int, slot: Callable[[], object], once: bool = False) -> QTimer:
    result = QTimer(parent, singleShot=once, interval=milliseconds)
    result.timeout.connect(slot)
    return result


def set_style_flag(widget: QWidget, name: str, value: bool) -> None:
    """Set a property that the style sheet reads, for the widget and the labels in it."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        for part in (widget, *widget.findChildren(QLabel)):
            part.style().unpolish(part)
            part.style().polish(part)
            part.update()


def _box(
    kind: Callable[[], QBoxLayout],
    *parts: _Part,
    spacing: int = 6,
    margins: tuple[int, ...] = (0,) * 4,
    grows: _Part = None,
) -> QBoxLayout:
    """The spare room goes to the part that ``grows``, and to each ``None``, which is a gap."""
    box = kind()
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grows))
        else:
            box.addWidget(part, int(part is grows))
    return box


row, column = partial(_box, QHBoxLayout), partial(_box, QVBoxLayout)


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class ElidedLabel(QLabel):
    """One line that ends in an ellipsis when there is no room, and so never widens the window."""

    def __init__(self, muted: bool = False, heading: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("muted", muted)
        self.setProperty("heading", heading)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def set_long_text(self, text: str) -> None:
        """What is cut off can be read in the tooltip."""
        self.setText(text)
        self.setToolTip(plain_tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(2, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Segments(QWidget):
    """Joined buttons, of which one is down. ``choices`` gives each value's text and tooltip."""

    def __init__(self, choices: Mapping[Any, tuple[str, str]], on_choice: Callable[[Any], object]) -> None:
        super().__init__()
        self.buttons: dict[Any, QPushButton] = {}
        group, layout = QButtonGroup(self), row(spacing=0)
        for number, (value, (text, tip)) in enumerate(choices.items()):
            segment = self.buttons[value] = button(text, tip, partial(on_choice, value))
            segment.setCheckable(True)
            segment.setProperty("segment", {0: "first", len(choices) - 1: "last"}.get(number, "middle"))
            group.addButton(segment)
            layout.addWidget(segment)
        self.setLayout(layout)

    def show_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)


class Fold(QWidget):
    """A heading that opens and closes what is under it. Without ``content``, its owner does that."""

    def __init__(self, title: str, tip: str, content: QWidget | None, heading: bool = False) -> None:
        super().__init__()
        self.content = content
        self.toggle = button(title, tip)
        self.toggle.setCheckable(True)
        self.toggle.setIconSize(QSize(11, 11))
        self.toggle.setProperty("quiet", True)
        self.toggle.setProperty("heading", heading)
        self.toggle.toggled.connect(self._show_content)
        self.setLayout(column(*filter(None, (self.toggle, content))))
        self._show_content(False)

    def _show_content(self, shown: bool) -> None:
        if self.content:
            self.content.setVisible(shown)
        self.toggle.setIcon(icon("down" if shown else "right"))
