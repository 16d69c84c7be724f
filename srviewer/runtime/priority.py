"""Letting the most urgent work have all the cores."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

_PATIENCE = 0.02
"""Seconds between looks, while waiting, for a cancel or for a camera move that changed the order."""


class PriorityGate:
    """Each member has its own thread, and goes on only while no other has a lower rank."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._ranks: dict[Hashable, Callable[[], Any]] = {}

    @property
    def members(self) -> list[Any]:
        with self._changed:
            return list(self._ranks)

    def join(self, member: Hashable, rank: Callable[[], Any]) -> None:
        with self._changed:
            self._ranks[member] = rank

    def leave(self, member: Hashable) -> None:
        with self._changed:
            self._ranks.pop(member, None)
            self._changed.notify_all()

    def wait(self, member: Hashable, check_cancel: Callable[[], None]) -> None:
        with self._changed:
            while True:
                check_cancel()
                if member not in self._ranks or min(self._ranks, key=self._rank_of) is member:
                    return
                self._changed.wait(_PATIENCE)

    def _rank_of(self, member: Hashable) -> Any:
        return self._ranks[member]()
