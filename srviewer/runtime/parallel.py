"""The one thread pool, and the callback through which long work reports progress and is cancelled."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

from srviewer.errors import Cancelled

Progress = Callable[[float], None]
"""Called now and then with the share done, 0 to 1. It cancels the work by raising ``Cancelled``."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
POOL_THREAD_NAME = "srviewer-pool"
_PATIENCE = 0.03
_running = threading.local()


def no_progress(done: float) -> None:
    """The callback for work that nobody watches."""


def share(progress: Progress, start: float, stop: float) -> Progress:
    """The callback for a step that takes the whole from ``start`` to ``stop``."""
    return lambda done: progress(start + (stop - start) * done)


def nth_share(progress: Progress, index: int, count: int) -> Progress:
    """The callback for one of ``count`` equal steps."""
    return share(progress, index / count, (index + 1) / count)


def thread_count() -> int:
    """The cores that this process may use, unless ``SRVIEWER_THREADS`` says otherwise."""
    chosen = os.environ.get("SRVIEWER_THREADS", "")
    if chosen.isdecimal() and int(chosen) > 0:
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # glibc hands freed memory back to the system until it has seen a block this large freed. Until then, each
    # tile would spend longer on page faults than on a quick method's work.
    np.empty(31 * 2**20, np.uint8)
    # Keyed by process too: a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(threads, POOL_THREAD_NAME)


class _BlasLimit:
    """Holds BLAS at one thread while any of our work runs, then gives the caller's setting back.

    BLAS's own threads would fight ours for the cores, and make sums depend on their number.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._controller: Any = None
        self._limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._controller is None:
                import scipy.linalg  # noqa: F401  # it has a BLAS of its own, which must be loaded to be seen
                from threadpoolctl import ThreadpoolController

                self._controller = ThreadpoolController()
            if self._users == 0:
                with _from_any_thread():
                    self._limit = self._controller.limit(limits=1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    with _from_any_thread():
                        self._limit.restore_original_limits()


@contextmanager
def _from_any_thread() -> Iterator[None]:
    """threadpoolctl ignores every thread but the first that set a limit, until it forgets that one."""
    from threadpoolctl import OpenBLASController

    OpenBLASController.clear_controlling_thread(force=True)
    yield
    OpenBLASController.clear_controlling_thread()


single_threaded_blas = _BlasLimit()


def checkpoint() -> None:
    """Inside a long item of ``map_parallel``: stop here if the work has been cancelled."""
    getattr(_running, "check", lambda: None)()


@contextmanager
def without_pool(condition: Callable[[], bool]) -> Iterator[None]:
    """While ``condition`` holds, ``map_parallel`` on this thread does its items itself."""
    outer, _running.works_alone = getattr(_running, "works_alone", lambda: False), condition
    try:
        yield
    finally:
        _running.works_alone = outer


def wait_for_queued(seconds: float) -> bool:
    """Inside a ``progress`` callback: whether the pool has finished all that this thread has given it."""
    return not wait(getattr(_running, "queued", ()), seconds).not_done


def map_parallel(
    function: Callable[[_Item], _Result], items: Sequence[_Item], progress: Progress = no_progress
) -> list[_Result]:
    """``function`` of each item, in order, on all cores. ``progress`` is called on the caller's thread.

    Only a few items are queued at a time, so that a cancel is quick and other callers get their turn.
    Nothing is still running when this returns or raises.
    """
    threads = thread_count()
    nested = threading.current_thread().name.startswith(POOL_THREAD_NAME)
    works_alone = getattr(_running, "works_alone", lambda: False)
    results: list[_Result] = []
    queued: deque[Future[_Result]] = deque()

    abandoned = threading.Event()

    def report() -> None:
        progress(len(results) / len(items))

    def stop_if_abandoned() -> None:
        if abandoned.is_set():
            raise Cancelled

    def run(item: _Item, check: Callable[[], None]) -> _Result:
        outer = getattr(_running, "check", lambda: None)
        _running.check = outer if nested else check
        try:
            return function(item)
        finally:
            _running.check = outer

    def collect() -> None:
        while not wait([queued[0]], _PATIENCE).done:
            report()
        results.append(queued.popleft().result())
        report()

    with single_threaded_blas():
        try:
            for item in items:
                if nested or threads == 1 or len(items) == 1 or (not queued and works_alone()):
                    results.append(run(item, report))
                    report()
                    continue
                _running.queued = queued
                queued.append(_pool(threads, os.getpid()).submit(run, item, stop_if_abandoned))
                if len(queued) > 2 * threads:
                    collect()
            while queued:
                collect()
        finally:
            abandoned.set()
            wait([future for future in queued if not future.cancel()])
            queued.clear()
    return results
