"""Background work that can be cancelled, and where the newest request wins."""

import logging
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from srviewer.errors import Cancelled, SrviewerError
from srviewer.runtime.parallel import Progress

Callback = Callable[[], None]
_Value = TypeVar("_Value")
_current = threading.local()
"""The task that this thread works for, so that a superseded one cannot speak for its successor."""


def do_nothing(*_: object) -> None:
    """The callback for what nobody needs to hear."""


def _call(callback: Callback) -> None:
    callback()


def _raise(message: str) -> None:
    raise SrviewerError(message)


@dataclass(eq=False)
class Task:
    label: str
    """What the status bar says. Without one, the task is unseen and the user cannot cancel it."""
    on_cancel: Callback
    done: float = 0.0
    cancelled: bool = False

    def progress(self, done: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.done = done


class Tasks:
    """``spawn`` runs a function on another thread, and ``post`` runs one back on the owner's.

    By default both just call it, which makes everything that is built on this synchronous.
    """

    def __init__(
        self,
        spawn: Callable[[Callback], None] = _call,
        post: Callable[[Callback], None] = _call,
        on_change: Callback = do_nothing,
        on_error: Callable[[str], None] = _raise,
    ) -> None:
        self._spawn, self._post, self._on_change = spawn, post, on_change
        self.report_error = on_error
        self._running: dict[Hashable, Task] = {}
        self._closed = False

    @property
    def running(self) -> list[Task]:
        return list(self._running.values())

    def get(self, key: Hashable) -> Task | None:
        return self._running.get(key)

    def run(
        self,
        key: Hashable,
        work: Callable[[Progress], _Value],
        on_done: Callable[[_Value], object],
        on_error: Callable[[str], object] | None = None,
        label: str = "",
        on_cancel: Callback = do_nothing,
    ) -> None:
        """Start ``work``. An earlier run under the same key is cancelled, and is never heard from again."""
        if self._closed:
            return
        self.cancel(key)
        task = self._running[key] = Task(label, on_cancel)

        def finish(callback: Callable[[Any], object], value: object) -> None:
            if not task.cancelled:
                del self._running[key]
                callback(value)
                self._on_change()

        def attempt() -> None:
            callback: Callable[[Any], object] = on_done
            outer, _current.task = getattr(_current, "task", None), task
            try:
                value: object = work(task.progress)
            except Cancelled:
                callback, value = do_nothing, None
            except Exception as error:
                callback, value = on_error or self.report_error, explain_error(error)
            _current.task = outer
            self._post(lambda: finish(callback, value))

        self._on_change()
        self._spawn(attempt)

    def post(self, key: Hashable, callback: Callback) -> None:
        """From inside a task's work, hand a partial result to the owner's thread."""
        task = self._running.get(key)
        if task is not None and getattr(_current, "task", None) in (task, None):
            self._post(lambda: None if task.cancelled else callback())

    def cancel(self, key: Hashable) -> None:
        if task := self._running.pop(key, None):
            task.cancelled = True
            self._on_change()

    def cancel_visible(self) -> None:
        """The user's Cancel: stop every task that has a label."""
        stopped = {key: task for key, task in self._running.items() if task.label}
        for key in stopped:
            self.cancel(key)
        for task in stopped.values():
            task.on_cancel()

    def close(self) -> None:
        """Cancel everything, and start nothing more."""
        self._closed = True
        for key in list(self._running):
            self.cancel(key)


def explain_error(error: Exception) -> str:
    if isinstance(error, SrviewerError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory. Try a smaller image or scale, or fewer methods."
    logging.getLogger(__name__).error("Unexpected error in background work", exc_info=error)
    return f"This failed unexpectedly ({type(error).__name__}: {error}). Other settings may work."
