"""Giving all the cores to the most urgent work, so that it ends soonest and is timed alone."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from enum import IntEnum, auto

from srviewer.runtime.parallel import wait_for_queued

_POLL_SECONDS = 0.02
"""Between looks for a camera move that changed the order."""
_HANDOVER_SECONDS = 0.25
"""How long the user waits for a step that cannot pause, such as compiling, before both run at once."""


class Priority(IntEnum):
    """From the most urgent to the least."""

    REQUEST = auto()
    """What the user is waiting for: a file, a dialog's work, a map, an explanation."""
    IN_VIEW = auto()
    ANALYSIS = auto()
    """A view that measures whole results or fits a method again, which may take longer than a pane."""
    BATCH = auto()
    """Saving many files, while the user goes on looking at them."""
    OUT_OF_VIEW = auto()
    SCORES = auto()
    SWEEP = auto()
    FOLDER = auto()
    IDLE = auto()


Rank = tuple[Priority, float]
"""A priority, and a cost that puts quick work first within it."""


class PriorityGate:
    """Each member has its own thread, and goes on only while no other comes before it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._ranks: dict[Hashable, Callable[[], Rank]] = {}
        self._at_work: set[Hashable] = set()

    def join(self, member: Hashable, rank: Callable[[], Rank]) -> None:
        with self._changed:
            self._ranks[member] = rank

    def leave(self, member: Hashable, *, stopped: bool) -> None:
        """A member that was cancelled has left, but it uses the cores until it has ``stopped``."""
        with self._changed:
            self._ranks.pop(member, None)
            if stopped:
                self._at_work.discard(member)
            self._changed.notify_all()

    def wait(self, member: Hashable) -> float:
        """Block until the member may go on, or has left. Returns the seconds for which it stood still."""
        with self._changed:
            if member in self._at_work and self._is_first(member):
                return 0
        while member in self._ranks and not wait_for_queued(_POLL_SECONDS):
            pass  # its tiles in the pool are still its own work
        start, deadline = time.perf_counter(), math.inf
        with self._changed:
            while member in self._ranks:
                if member in self._at_work:
                    self._at_work.remove(member)
                    self._changed.notify_all()
                if not self._is_first(member):
                    deadline = math.inf
                elif not self._at_work or time.perf_counter() > deadline:
                    self._at_work.add(member)
                    break
                elif self._ranks[member]()[0] < Priority.SWEEP:  # from there on, true times matter more
                    deadline = min(deadline, time.perf_counter() + _HANDOVER_SECONDS)
                self._changed.wait(_POLL_SECONDS)
        return time.perf_counter() - start

    def _is_first(self, member: Hashable) -> bool:
        return min(self._ranks, key=lambda each: self._ranks[each](), default=None) is member
