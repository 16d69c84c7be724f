"""Finished work, kept within a bound so that going back to an earlier setting is immediate."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, Protocol, TypeVar


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


_Item = TypeVar("_Item", bound=Sized)


class Cache(Generic[_Item]):
    """Forgets what was used longest ago."""

    def __init__(self, max_bytes: int, max_items: int) -> None:
        self.max_bytes, self.max_items = max_bytes, max_items
        self._items: OrderedDict[Hashable, _Item] = OrderedDict()

    def __len__(self) -> int:
        return len(self._items)

    @property
    def nbytes(self) -> int:
        return sum(item.nbytes for item in self._items.values())

    def get(self, key: Hashable) -> _Item | None:
        if key in self._items:
            self._items.move_to_end(key)
        return self._items.get(key)

    def put(self, key: Hashable, item: _Item) -> None:
        if item.nbytes > self.max_bytes:
            return
        self._items[key] = item
        self._items.move_to_end(key)
        while len(self) > self.max_items or self.nbytes > self.max_bytes:
            self._items.popitem(last=False)
