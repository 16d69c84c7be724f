"""The QThreads behind ``Scheduler``."""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal

from srviewer.runtime.parallel import thread_count
from srviewer.runtime.scheduler import Callback

_M_ARENA_MAX = -8


def _call_glibc(name: str, *arguments: int) -> None:
    """glibc keeps what each thread has freed, hundreds of megabytes in all. Other allocators give it back."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


class Worker(QThread):
    def __init__(self, work: Callback, parent: QObject) -> None:
        super().__init__(parent)
        self._work: list[Callback] = [work]
        self.setStackSize(2**24)  # compiling a kernel needs more than some systems give a thread

    def run(self) -> None:
        self._work.pop()()


class Workers(QObject):
    """While any worker lives, garbage is collected on this thread only.

    Python would otherwise collect on whichever thread allocates, and destroying a widget there is fatal.
    """

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.alive: set[Worker] = set()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self._collector = QTimer(self, interval=250)
        self._collector.timeout.connect(lambda: gc.collect(1))
        self.rest = QTimer(self, singleShot=True, interval=3000)
        """Runs out once there has been no work for a while."""
        self.rest.timeout.connect(lambda: _call_glibc("malloc_trim", 0))
        # Each waiting worker would get a heap of its own, whose free end of up to 64 MB is never trimmed.
        _call_glibc("mallopt", _M_ARENA_MAX, thread_count() + 2)

    def spawn(self, work: Callback) -> None:
        if not self.alive:
            gc.disable()
            self._collector.start()
            self.rest.stop()
        worker = Worker(work, self)
        self.alive.add(worker)
        worker.finished.connect(self._bury_finished, Qt.ConnectionType.QueuedConnection)
        worker.start()

    def post(self, callback: Callback) -> None:
        self._posted.emit(callback)

    def join(self) -> None:
        for worker in self.alive:
            worker.wait()
        self._bury_finished()

    def _call(self, callback: Callback) -> None:
        callback()

    def _bury_finished(self) -> None:
        for worker in [worker for worker in self.alive if worker.isFinished()]:
            worker.wait()
            worker.deleteLater()
            self.alive.remove(worker)
        if not self.alive:
            self._collector.stop()
            self.rest.start()
            gc.enable()
