"""Finished work, kept within a bound so that going back to an earlier setting is immediate."""

import gc
from collections import OrderedDict
from collections.abc import Hashable
from types import FunctionType, ModuleType
from typing import Generic, TypeVar

import numpy as np


def array_bytes(holder: object) -> int:
    """The size of the arrays that an object keeps alive, such as a fitted method's examples."""
    seen, waiting, total = {}, [holder], 0
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | ModuleType):
            continue
        seen[id(item)] = item
        if isinstance(item, np.ndarray) and isinstance(item.base, np.ndarray):
            waiting.append(item.base)
        elif isinstance(item, np.ndarray):
            total += item.nbytes
        elif isinstance(item, FunctionType):
            waiting += item.__closure__ or ()  # and not its globals, which lead everywhere
        else:
            waiting += gc.get_referents(item)
    return total


_Item = TypeVar("_Item")


class Cache(Generic[_Item]):
    """Forgets what was used longest ago."""

    def __init__(self, max_bytes: int, max_items: int) -> None:
        self.max_bytes, self.max_items = max_bytes, max_items
        self._items: OrderedDict[Hashable, tuple[_Item, int]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._items)

    @property
    def nbytes(self) -> int:
        return sum(size for _, size in self._items.values())

    def get(self, key: Hashable) -> _Item | None:
        if key not in self._items:
            return None
        self._items.move_to_end(key)
        return self._items[key][0]

    def put(self, key: Hashable, item: _Item) -> None:
        if (size := array_bytes(item)) > self.max_bytes:
            return
        self._items[key] = item, size
        self._items.move_to_end(key)
        while len(self) > self.max_items or self.nbytes > self.max_bytes:
            self._items.popitem(last=False)
