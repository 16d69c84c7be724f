"""``srviewer.upscale``: any size, reached by learned steps and one final resample."""

import math
import numbers
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, Plane, as_image
from srviewer.imaging.degradation import known_kernel
from srviewer.imaging.kernels import BICUBIC, LANCZOS, Kernel
from srviewer.imaging.limits import require_room
from srviewer.imaging.planes import from_planes, to_planes
from srviewer.imaging.resizing import Size, resized_tile
from srviewer.imaging.tiling import Region, split
from srviewer.methods.core.engine import Fitted, pose_problem
from srviewer.methods.core.interface import SCALES, Problem
from srviewer.methods.core.registry import resolve
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.parallel import Progress, map_parallel, no_progress, share

_FIT_SHARE = 0.3
_TILE_SIDE = 512


def upscale(
    image: Image,
    scale: float | None = None,
    method: str | None = None,
    *,
    width: int | None = None,
    height: int | None = None,
    strength: float = 1,
    kernel: str | None = None,
    kernel_sigma: float = 1,
    progress: Progress = no_progress,
    **parameters: Any,
) -> Image:
    """Enlarge an image. The result has the input's type and channels.

    Give any ``scale``, or a ``width`` or ``height``; the default is ×2. With ``model=``, the model's method
    and scale are the defaults. ``strength`` blends from bicubic, at 0, to the method, at 1. ``kernel`` names
    the filter that shrank the image, if that is known. Other keywords are the method's parameters.

    >>> upscale(np.zeros((20, 30, 3), np.uint8), 1.5, "bicubic").shape
    (30, 45, 3)
    """
    known = known_kernel(kernel, kernel_sigma)
    recipe = Recipe.of(resolve(method, parameters), Size.given(scale, width, height), strength, known)
    return recipe.apply(image, progress)


@dataclass(frozen=True)
class Recipe:
    """How to enlarge: checked once, and then applied to any number of images."""

    spec: MethodSpec
    size: Size
    strength: float = 1
    known_kernel: Kernel | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.strength, numbers.Real) and 0 <= self.strength <= 1):
            raise SrviewerError(f"The strength must be a number from 0 to 1, not {self.strength!r}.")

    @classmethod
    def of(
        cls, spec: MethodSpec, size: Size | None = None, strength: float = 1, kernel: Kernel | None = None
    ) -> "Recipe":
        """A size that is left out is the model's scale, or else ×2."""
        recipe = cls(spec, size or Size(spec.checked_scale(None)), strength, kernel)
        recipe._scales()  # refuses a wrong model before any image is read
        return recipe

    def steps(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The method's own enlargements on the way to the size: the least that reach it, cheapest first."""
        scales, factor = self._scales(), self.size.factor(shape)
        if factor <= 1:  # a method that has ×1 cleans the image first
            return (1,) if 1 in scales else ()
        if self.spec.method.interpolates_with and factor not in scales:
            return ()
        if not (scales := tuple(scale for scale in scales if scale > 1)):
            raise SrviewerError(
                "This model was trained for ×1, and cannot enlarge. Train one for ×2, ×3 or ×4."
            )
        counts = range(1, math.ceil(math.log2(factor)) + 1)
        routes = (route for count in counts for route in combinations_with_replacement(scales, count))
        return min((route for route in routes if math.prod(route) >= factor), key=math.prod)

    def apply(self, image: Image, progress: Progress = no_progress, notes: list[str] | None = None) -> Image:
        """The enlarged image. A choice that the method made for it is added to ``notes``."""
        image, title = as_image(image), self.spec.method.title
        shape, steps = self.size.of(image.shape), self.steps(image.shape)
        require_room(shape, image.itemsize)
        problem = original = pose_problem(image, steps[0] if steps else SCALES[0], self.known_kernel)
        if not steps:
            return self._resample(original, None, shape, progress)
        # Time goes with the pixels that a step makes.
        marks = np.cumsum([0, *np.cumprod(steps) ** 2])
        for number in range(len(steps)):
            step = share(progress, marks[number] / marks[-1], marks[number + 1] / marks[-1])
            fitted = self.spec.fit(problem, share(step, 0, _FIT_SHARE))
            running = share(step, _FIT_SHARE, 1)
            if number == 0 and notes is not None and fitted.enlarger.note:
                notes.append(f"{title} chose its settings for this input: {fitted.enlarger.note}.")
            if number + 1 < len(steps):
                problem = replace(pose_problem(fitted.run(running), steps[number + 1]), repaired=True)
        if _enlarged_shape(problem) == shape[:2] and (len(steps) == 1 or self.strength == 1):
            return fitted.run(running, strength=self.strength)
        return self._resample(original, fitted, shape, running)

    def _scales(self) -> tuple[int, ...]:
        """Any size is reached in steps, but a model is refused where another model's scale is asked for."""
        if self.size.scale in self.spec.method.scales:
            self.spec.checked_scale(self.size.scale)
        return self.spec.scales

    def _resample(
        self, original: Problem, last: Fitted | None, shape: tuple[int, ...], progress: Progress
    ) -> Image:
        """Run the last step inside the resample, since its whole output may dwarf the result."""
        result = np.empty(shape, original.image.dtype)
        source_shape = _enlarged_shape(last.problem) if last else original.shape

        def read(region: Region) -> Plane:
            if last is None:
                return original.planes(region)
            return to_planes(last.render_output(region), original.levels)

        def fill(tile: Region) -> None:
            planes = resized_tile(
                read, source_shape, shape, tile, self.spec.method.interpolates_with or LANCZOS
            )
            if self.strength != 1:
                plain = resized_tile(original.planes, original.shape, shape, tile, BICUBIC)
                planes = plain + np.float32(self.strength) * (planes - plain)
            result[tile.slices] = from_planes(planes, original.image, original.levels)

        source_side = last.enlarger.tile_side * last.problem.scale if last else _TILE_SIDE
        side = min(source_side * shape[0] // source_shape[0], 2 * _TILE_SIDE)
        map_parallel(fill, split(shape, max(side, 1)), progress)
        return result


def _enlarged_shape(problem: Problem) -> tuple[int, int]:
    return Region.whole(problem.shape).scaled(problem.scale).shape
