"""Compiling inner loops with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Compile a serial function that releases the GIL; the thread pool supplies the parallelism."""
    return cast(_Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))
