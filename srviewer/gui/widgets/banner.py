"""The message over the panes that says what happened. It stops nothing, and moves nothing."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QFrame, QWidget

from srviewer.gui.widgets.controls import button, icon_button, label, row, set_style_flag, timer

Offer = tuple[str, Callable[[], object]]
_LINGER_MS = 8000
_WIDEST = 760
_INSET = 14


class Banner(QFrame):
    def __init__(self, area: QWidget) -> None:
        super().__init__(area)
        self._area = area
        area.installEventFilter(self)
        self.message = label(wrap=True)
        self.offer = button("Next step", "Take the next step.", self._accept_offer)
        self._slot: Callable[[], object] | None = None
        self._timer = timer(self, _LINGER_MS, self.hide, once=True)
        closer = icon_button("close", "Dismiss", "Dismiss this message.", self.hide)
        layout = row(self.message, self.offer, closer, spacing=10, margins=(14, 8, 8, 8), grows=self.message)
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self.message.text()

    @property
    def is_warning(self) -> bool:
        return bool(self.text and self.property("warning"))

    def inform(self, text: str, action: Offer | None = None, *, stay: bool = False) -> None:
        """News, which goes by itself unless it must ``stay`` or offers an action."""
        self._show(text, action, warning=False)
        if not (stay or action):
            self._timer.start()

    def warn(self, text: str, action: Offer | None = None) -> None:
        self._show(text, action, warning=True)

    def _show(self, text: str, action: Offer | None, warning: bool) -> None:
        self._timer.stop()
        self.message.setText(text)
        self.offer.setVisible(action is not None)
        if action:
            self.offer.setText(action[0])
            self.offer.setAccessibleName(action[0])
            self._slot = action[1]
        set_style_flag(self, "warning", warning)
        self._place()
        self.show()
        self.raise_()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        self.ensurePolished()
        extras = 70 + (0 if self.offer.isHidden() else self.offer.sizeHint().width() + 10)
        wanted = self.message.fontMetrics().horizontalAdvance(self.message.text()) + extras
        width = min(wanted, _WIDEST, self._area.width() - 2 * _INSET)
        height = self.heightForWidth(width)
        left, top = (self._area.width() - width) // 2, self._area.height() - height - _INSET
        self.setGeometry(left, top, width, height)

    def _accept_offer(self) -> None:
        self.hide()
        if self._slot:
            self._slot()
