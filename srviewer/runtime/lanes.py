"""Many long items at once, one to a core, for work that cannot be cut into tiles, such as encoding."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from srviewer.errors import Cancelled
from srviewer.runtime.parallel import thread_count, without_pool

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_REPORT_SECONDS = 0.02


class Lanes:
    """They belong to the task that runs them: they pause while it is paused, and stop when it stops."""

    def __init__(self, memory: int) -> None:
        self._count, self._free, self._busy = thread_count(), memory, 0
        self._changed = threading.Condition()
        self._turn = threading.Lock()
        self._stopping = False

    def map(
        self, function: Callable[[_Item], _Result], items: Sequence[_Item], report: Callable[[], None]
    ) -> Generator[_Result, None, None]:
        """The results in order. ``report``, called often on the caller's thread, may pause or cancel."""
        with ThreadPoolExecutor(self._count, "srviewer-batch") as pool:
            try:
                for future in [pool.submit(function, item) for item in items]:
                    while True:
                        with self._turn:
                            report()
                        if wait([future], _REPORT_SECONDS).done:
                            break
                    yield future.result()
            finally:
                self._stopping = True
                pool.shutdown(cancel_futures=True)

    def check(self) -> None:
        """For ``function`` to call often, on its own thread."""
        with self._turn:
            if self._stopping:
                raise Cancelled

    @contextmanager
    def holding(self, memory: int) -> Iterator[None]:
        """Wait until so many bytes are free, or until no other lane is at work."""
        with self._changed:
            self._changed.wait_for(lambda: memory <= self._free or not self._busy)
            self._free, self._busy = self._free - memory, self._busy + 1
        try:
            self.check()
            # While each core has a lane, tiles in the pool would only stand in the way of more urgent ones.
            with without_pool(lambda: self._busy == self._count):
                yield
        finally:
            with self._changed:
                self._free, self._busy = self._free + memory, self._busy - 1
                self._changed.notify_all()
