"""A cached property that a task may pause in."""

import functools
from contextlib import nullcontext
from typing import TypeVar

_Value = TypeVar("_Value")


class cached_property(functools.cached_property[_Value]):  # noqa: TID251
    """Without Python 3.11's lock, which all instances share: a paused task would hold it for ever."""

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self.lock = nullcontext()
