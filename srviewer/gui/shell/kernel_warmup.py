"""Getting the numba kernels ready behind the window, and saying so when they have to be compiled."""

from typing import Any

from numba.core import event
from PySide6.QtCore import QObject, Signal

from srviewer.gui.events import Events
from srviewer.gui.widgets.banner import Banner
from srviewer.methods.core.warmup import warm_up
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Scheduler

PREPARING = (
    "Preparing for the first launch: the methods are being compiled for this computer. This happens once."
)
_WARMING_UP = "warm up"


class _CompileListener(event.Listener):
    def __init__(self, warmup: "KernelWarmup") -> None:
        self._warmup = warmup

    def on_start(self, _: Any) -> None:
        self._warmup.compiling.emit()

    def on_end(self, _: Any) -> None:
        pass


class KernelWarmup(QObject):
    """The first image goes first; whatever it did not need is warmed up once its panes are full."""

    compiling = Signal()

    def __init__(self, scheduler: Scheduler, events: Events, banner: Banner) -> None:
        super().__init__(events)
        self._scheduler, self._banner, self._listener = scheduler, banner, _CompileListener(self)
        self._announced = self._started = False
        self.finished = False
        self.compiling.connect(self._announce)
        events.tasks_changed.connect(self._warm_up_when_idle)
        event.register("numba:compile", self._listener)  # loading a cached kernel is no such event

    def _announce(self) -> None:
        if not (self._announced or self.finished or self._banner.text):
            self._announced = True
            self._banner.inform(PREPARING, stay=True)

    def _warm_up_when_idle(self) -> None:
        if not (self._started or self._scheduler.tasks):
            self._started = True
            self._scheduler.submit(_WARMING_UP, warm_up, self._finish, self._finish, priority=Priority.IDLE)

    def _finish(self, _: object) -> None:
        """A kernel that failed here will fail again in its pane, which is the place to say so."""
        self.finished = True
        event.unregister("numba:compile", self._listener)
        if self._banner.text == PREPARING:
            self._banner.hide()
