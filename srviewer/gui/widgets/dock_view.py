"""Keeping a view in step with the comparison, at no cost while it is closed."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from srviewer.errors import Cancelled
from srviewer.runtime.parallel import Progress
from srviewer.runtime.tasks import Tasks, explain_error

if TYPE_CHECKING:
    from srviewer.gui.shell.main_window import MainWindow

Work = Callable[[Progress], Any]


class Latest:
    """Runs one piece of work at a time, and answers only the newest request.

    A pan asks on every mouse move, which must not start a thread each time.
    """

    def __init__(
        self, tasks: Tasks, on_done: Callable[[Any], object], on_error: Callable[[str], object]
    ) -> None:
        self._tasks, self._on_done, self._on_error = tasks, on_done, on_error
        self._wanted: tuple[Hashable, Work] | None = None

    def request(self, key: Hashable, work: Work) -> bool:
        """``key`` is all that the answer depends on. False if that is what was last asked for."""
        if self._wanted and self._wanted[0] == key:
            return False
        self._wanted = key, work
        if not self._tasks.get(self):
            self._start()
        return True

    def forget(self) -> None:
        self._wanted = None

    def _start(self) -> None:
        wanted = self._wanted
        if wanted is None:
            return

        def attempt(progress: Progress) -> Callable[[], object]:
            def check(done: float) -> None:
                progress(done)
                if self._wanted is not wanted:
                    raise Cancelled

            try:
                value = wanted[1](check)
            except Cancelled:
                return lambda: None
            except Exception as error:
                message = explain_error(error)
                return lambda: self._on_error(message)
            return lambda: self._on_done(value)

        self._tasks.run(self, attempt, lambda answer: answer() if self._wanted is wanted else self._start())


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
