"""Submitting and cancelling background work. One task runs at a time, and the newest request wins."""

import logging
import operator
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from srviewer.errors import Cancelled, SrviewerError
from srviewer.runtime.parallel import Progress
from srviewer.runtime.priority import Priority, PriorityGate, Rank

Callback = Callable[[], None]
Work = Callable[[Progress], Any]
_Value = TypeVar("_Value")
_current = threading.local()
"""The task that this thread works for."""


def do_nothing(*_: object) -> None:
    """The callback for what nobody needs to hear."""


def _raise(message: str) -> None:
    raise SrviewerError(message)


def work_clock() -> float:
    """Seconds, as ``time.perf_counter`` gives them, but without this task's pauses for more urgent work."""
    task = getattr(_current, "task", None)
    return time.perf_counter() - (task.paused_seconds if task else 0)


@dataclass(eq=False)
class Task:
    work: Work
    on_done: Callable[[Any], object]
    on_error: Callable[[str], object]
    on_cancel: Callback
    label: str
    """What the status bar says. Without one, the task is unseen and the user cannot cancel it."""
    done: float = 0.0
    paused_seconds: float = 0.0
    waiting: bool = True
    cancelled: bool = False


class Scheduler:
    """``spawn`` runs a function on another thread, and ``post`` runs one back on the owner's.

    By default both just call it, which makes everything that is built on this synchronous.
    """

    def __init__(
        self,
        spawn: Callable[[Callback], None] = operator.call,
        post: Callable[[Callback], None] = operator.call,
        on_change: Callback = do_nothing,
        on_error: Callable[[str], None] = _raise,
    ) -> None:
        self._spawn, self._post, self._on_change = spawn, post, on_change
        self.report_error = on_error
        self._gate = PriorityGate()
        self._tasks: dict[Hashable, Task] = {}
        self._keys_with_threads: set[Hashable] = set()
        self._closed = False

    @property
    def tasks(self) -> list[Task]:
        """Those that are running, or waiting to."""
        return list(self._tasks.values())

    def get(self, key: Hashable) -> Task | None:
        return self._tasks.get(key)

    def submit(
        self,
        key: Hashable,
        work: Callable[[Progress], _Value],
        on_done: Callable[[_Value], object] = do_nothing,
        on_error: Callable[[str], object] | None = None,
        label: str = "",
        on_cancel: Callback = do_nothing,
        priority: Priority | Callable[[], Rank] = Priority.REQUEST,
    ) -> None:
        """An earlier task under the same key is cancelled, and is never heard from again.

        ``work`` pauses for more urgent tasks, and is cancelled, inside its calls to ``progress``, so it must
        hold no lock there.
        """
        if self._closed:
            return
        self.cancel(key)
        task = self._tasks[key] = Task(work, on_done, on_error or self.report_error, on_cancel, label)
        self._gate.join(task, (lambda: (priority, 0)) if isinstance(priority, Priority) else priority)
        self._on_change()
        self._start(key)

    def post(self, callback: Callback) -> None:
        """From inside a task's work, hand a partial result to the owner's thread."""
        task = _current.task
        self._post(lambda: None if task.cancelled else callback())

    def cancel(self, key: Hashable) -> None:
        if task := self._tasks.pop(key, None):
            task.cancelled = True
            self._gate.leave(task, stopped=False)
            self._on_change()

    def cancel_visible(self) -> None:
        """The user's Cancel: stop every task that has a label."""
        stopped = {key: task for key, task in self._tasks.items() if task.label}
        for key in stopped:
            self.cancel(key)
        for task in stopped.values():
            task.on_cancel()

    def close(self) -> None:
        """Cancel everything, and start nothing more."""
        self._closed = True
        for key in list(self._tasks):
            self.cancel(key)

    def _start(self, key: Hashable) -> None:
        """A key has one thread at a time, since a pan submits on every move of the mouse."""
        if key in self._tasks and key not in self._keys_with_threads:
            self._keys_with_threads.add(key)
            self._spawn(partial(self._run, key, self._tasks[key], threading.get_ident()))

    def _run(self, key: Hashable, task: Task, owner: int) -> None:
        thread = threading.get_ident()

        def progress(done: float) -> None:
            task.done = done
            # Neither the pool's threads nor the owner's may wait: the more urgent work needs them.
            if threading.get_ident() == thread != owner:
                task.waiting = True
                task.paused_seconds += self._gate.wait(task)
                task.waiting = False
            if task.cancelled:
                raise Cancelled

        outer, _current.task = getattr(_current, "task", None), task
        answer: Callable[[], object] = do_nothing
        try:
            progress(0)
            answer = partial(task.on_done, task.work(progress))
        except Cancelled:
            pass
        except Exception as error:
            answer = partial(task.on_error, _error_message(error))
        _current.task = outer
        self._gate.leave(task, stopped=True)
        self._post(partial(self._finish, key, task, answer))

    def _finish(self, key: Hashable, task: Task, answer: Callable[[], object]) -> None:
        self._keys_with_threads.remove(key)
        if task.cancelled:
            self._start(key)
        else:
            del self._tasks[key]
            answer()
            self._on_change()


class Latest:
    """The work behind a view, which is submitted again only when what it depends on has changed."""

    def __init__(
        self,
        scheduler: Scheduler,
        on_done: Callable[[Any], object],
        on_error: Callable[[str], object] | None = None,
        priority: Priority = Priority.REQUEST,
    ) -> None:
        self._scheduler, self._on_done, self._on_error = scheduler, on_done, on_error
        self._priority = priority
        self._inputs: list[Hashable] = []

    def request(self, inputs: Hashable, work: Work) -> bool:
        """False if ``inputs`` are those of the last request."""
        if self._inputs == [inputs]:
            return False
        self._inputs = [inputs]
        self._scheduler.submit(self, work, self._on_done, self._on_error, priority=self._priority)
        return True

    def forget(self) -> None:
        self._inputs = []
        self._scheduler.cancel(self)


def _error_message(error: Exception) -> str:
    if isinstance(error, SrviewerError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory. Try a smaller image or scale, or fewer methods."
    logging.getLogger(__name__).error("Unexpected error in background work", exc_info=error)
    return f"This failed unexpectedly ({type(error).__name__}: {error}). Other settings may work."
