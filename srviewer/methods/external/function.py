"""A user's ``function(image, scale)`` as a method: a callable, or ``upscale`` in a Python file."""

import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from srviewer.errors import Cancelled, SrviewerError
from srviewer.imaging.arrays import Image, Levels, Plane, as_image, type_white
from srviewer.imaging.metrics.peak import matching_white
from srviewer.imaging.planes import from_planes, luma, to_planes
from srviewer.imaging.tiling import Region, cut
from srviewer.methods.core.interface import Enlarger, Problem
from srviewer.methods.core.method import Method
from srviewer.methods.core.parameters import NoParameters, parameter
from srviewer.methods.core.records import Step, Trace
from srviewer.methods.external.network import load_file
from srviewer.runtime.parallel import Progress, without_pool

Function = Callable[[Image, int], Any]
_running = threading.RLock()
"""A user's code is seldom written for threads."""
_COST = 300


class FunctionEnlarger(Enlarger):
    """The function gets the whole image once, and tiles are cut from what it returns."""

    works_on = "rgb"
    margin = 32  # for an explanation, which runs the function on a tile
    tile_side = 1024

    def __init__(self, function: Function, name: str, problem: Problem) -> None:
        self._function, self._name, self._problem = function, name, problem
        self._made: tuple[Image, Levels] | None = None

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        result = self._like(tile, to_planes(*self._call(tile)))
        if trace is not None:
            trace.parts["function"] = result
            caption = "What the function returned. Its inner steps cannot be shown."
            trace.steps.append(Step("Function", caption, result, "estimate"))
        return result

    def enlarge_at(self, tile: Plane, place: Region) -> Plane:
        problem = self._problem
        with _running, without_pool(lambda: True):  # the pool's threads may all be waiting for this lock
            if self._made is None:
                self._made = self._call(problem.planes(Region.whole(problem.shape))[: len(tile)])
        pixels, levels = self._made
        return self._like(tile, to_planes(cut(pixels, place.scaled(problem.scale)), levels))

    def reading(self, problem: Problem) -> Enlarger:
        return FunctionEnlarger(self._function, self._name, problem)

    def _call(self, colours: Plane) -> tuple[Image, Levels]:
        """The function's result, and the levels under which it is on the scale of the planes."""
        like, levels, scale = self._problem.image, self._problem.levels, self._problem.scale
        given = from_planes(
            colours, like[..., :3] if len(colours) == 3 else np.atleast_3d(like)[..., 0], levels
        )
        with _users_code(self._name):
            returned = self._function(given.copy(), scale)
        if returned is None:
            raise SrviewerError(f"{self._name} returned nothing. It must return the enlarged image.")
        result = as_image(returned, f"result of {self._name}")
        height, width = Region.whole(given.shape).scaled(scale).shape
        if result.shape[:2] != (height, width):
            raise SrviewerError(
                f"{self._name} returned {result.shape[1]}×{result.shape[0]} pixels, and ×{scale} of its "
                f"input is {width}×{height}."
            )
        if not np.isfinite(result).all():
            raise SrviewerError(f"{self._name} returned NaN or infinite values.")
        # Floats may come back on the input's scale, or with white at 1.
        white = type_white(given.dtype)
        whites = (
            (white, type_white(result.dtype)) if result.dtype.kind == "f" else (type_white(result.dtype),)
        )
        if (found := matching_white(result, whites, given, white)) is None:
            raise SrviewerError(
                f"{self._name} returned {result.dtype} values up to {result.max():g} for {given.dtype} "
                f"values up to {given.max():g}. Return them on the input's scale."
            )
        return result, Levels(levels.black * found / white, levels.white * found / white)

    @staticmethod
    def _like(tile: Plane, planes: Plane) -> Plane:
        if len(tile) == 1:
            return luma(planes)[None]
        return planes[:3] if len(planes) >= 3 else planes[:1].repeat(3, axis=0)


@contextmanager
def _users_code(name: str) -> Iterator[None]:
    try:
        with _running, without_pool(lambda: True):
            yield
    except (Cancelled, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        lines = [
            at.lineno for at in traceback.extract_tb(error.__traceback__) if Path(at.filename).name == name
        ]
        place = f" at line {lines[-1]}" if lines else ""
        raise SrviewerError(f"{name} failed{place}: {type(error).__name__}: {error}") from error


def method_from(function: Function, name: str | None = None, summary: str = "A Python function.") -> Method:
    title = name or getattr(function, "__name__", type(function).__name__).strip("<>")

    def fit(problem: Problem, parameters: NoParameters, progress: Progress) -> Enlarger:
        return FunctionEnlarger(function, title, problem)

    return Method(title, title, summary, NoParameters, fit, cost=_COST, runs_code=True)


@dataclass(frozen=True)
class PythonParameters:
    file: str = parameter("", "File", "It defines upscale(image, scale).", file_pattern="*.py")


def _load(path: Path) -> Function:
    """Compiled from its text each time, since Python's own cache misses two edits within a second."""
    module = ModuleType(f"srviewer_file_{abs(hash(path))}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import its neighbours
    with _users_code(path.name):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    if not callable(function := vars(module).get("upscale")):
        raise SrviewerError(f"{path.name} has no function upscale(image, scale). Define one.")
    return function


def _fit(problem: Problem, parameters: PythonParameters, progress: Progress) -> Enlarger:
    if not (parameters.file and isinstance(parameters.file, str)):
        raise SrviewerError("The python method needs a file. Set its file parameter to a .py file.")
    return FunctionEnlarger(load_file(_load, parameters.file, "file"), Path(parameters.file).name, problem)


PYTHON = Method(
    "python",
    "Python file",
    "Runs upscale(image, scale) from a .py file.",
    PythonParameters,
    _fit,
    cost=_COST,
    runs_files=(".py",),
    runs_code=True,
)
