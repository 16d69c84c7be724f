"""Finished work, kept within a bound so that going back to an earlier setting is immediate."""

import gc
import sys
from collections import OrderedDict
from collections.abc import Hashable
from types import FunctionType, ModuleType
from typing import Generic, TypeVar

import numpy as np


def _arrays_in(holder: object) -> dict[int, int]:
    """The size of each array that an object keeps alive, such as a fitted method's examples, by its id."""
    seen, waiting, sizes = {}, [holder], {}
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | ModuleType):
            continue
        seen[id(item)] = item
        if isinstance(item, np.ndarray) and isinstance(item.base, np.ndarray):
            waiting.append(item.base)
        elif isinstance(item, np.ndarray):
            sizes[id(item)] = item.nbytes
        elif isinstance(item, FunctionType):
            waiting += item.__closure__ or ()  # and not its globals, which lead everywhere
        else:
            waiting += gc.get_referents(item)
    return sizes


def memoised_functions() -> list[object]:
    """The methods' own ``lru_cache``s. What they hold, such as an unpacked model, outlives any result."""
    modules = [module for name, module in sys.modules.copy().items() if name.startswith("srviewer.methods.")]
    values = [value for module in modules for value in vars(module).copy().values()]
    return [value for value in values if hasattr(value, "cache_info")]


def _owned_bytes(arrays: dict[int, int]) -> int:
    return sum(arrays[identity] for identity in arrays.keys() - _arrays_in(memoised_functions()).keys())


_Item = TypeVar("_Item")


class Cache(Generic[_Item]):
    """Forgets what was used longest ago."""

    def __init__(self, max_bytes: int, max_items: int) -> None:
        self.max_bytes, self.max_items = max_bytes, max_items
        self._items: OrderedDict[Hashable, tuple[_Item, dict[int, int]]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._items)

    @property
    def nbytes(self) -> int:
        """What emptying it would free. An array that several items share counts once."""
        return _owned_bytes(self._arrays())

    def get(self, key: Hashable) -> _Item | None:
        if key not in self._items:
            return None
        self._items.move_to_end(key)
        return self._items[key][0]

    def put(self, key: Hashable, item: _Item) -> None:
        if self._exceeds_bound(arrays := _arrays_in(item)):
            return
        self._items[key] = item, arrays
        self._items.move_to_end(key)
        while len(self) > self.max_items or self._exceeds_bound(self._arrays()):
            self._items.popitem(last=False)

    def _arrays(self) -> dict[int, int]:
        return {identity: size for _, arrays in self._items.values() for identity, size in arrays.items()}

    def _exceeds_bound(self, arrays: dict[int, int]) -> bool:
        """Asked afresh each time, since a model that its method has let go belongs to the results."""
        return sum(arrays.values()) > self.max_bytes and _owned_bytes(arrays) > self.max_bytes
