"""``srviewer.upscale``: any size, reached by learned steps and one final resample."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, Plane, as_image
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.kernels import BICUBIC, LANCZOS, Kernel
from srviewer.imaging.limits import require_room
from srviewer.imaging.planes import from_planes, to_planes
from srviewer.imaging.resizing import Size, resized_tile
from srviewer.imaging.tiling import Region, split
from srviewer.methods.core.engine import Fitted, fit, pose_problem
from srviewer.methods.core.interface import SCALES, Method, Problem
from srviewer.methods.core.model import Model, load_model
from srviewer.methods.core.registry import choose_method
from srviewer.methods.external.onnx import ONNX_SUFFIX, model_scale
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
    recipe = Recipe.from_keywords(
        scale,
        method,
        width=width,
        height=height,
        strength=strength,
        kernel=kernel,
        kernel_sigma=kernel_sigma,
        **parameters,
    )
    return recipe.apply(image, progress)


@dataclass(frozen=True)
class Recipe:
    """How to enlarge: checked once, and then applied to any number of images."""

    method: Method
    parameters: Any
    size: Size
    strength: float = 1
    known_kernel: Kernel | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.strength, numbers.Real) and 0 <= self.strength <= 1):
            raise SrviewerError(f"The strength must be a number from 0 to 1, not {self.strength!r}.")

    @classmethod
    def named(
        cls,
        method: str | None,
        values: Mapping[str, Any],
        size: Size | None = None,
        strength: float = 1,
        known_kernel: Kernel | None = None,
    ) -> "Recipe":
        """From what a user gives. A method or size that is left out is the model's, or else the default."""
        chosen = choose_method(method, values.get("model"))
        parameters = chosen.configure(**values)
        model = getattr(parameters, "model", None)
        size = size or Size(_model_scale(model) if model else 2)
        _scales(parameters, size)
        return cls(chosen, parameters, size, strength, known_kernel)

    @classmethod
    def from_keywords(
        cls,
        scale: float | None,
        method: str | None,
        *,
        width: int | None = None,
        height: int | None = None,
        strength: float = 1,
        kernel: str | None = None,
        kernel_sigma: float = 1,
        **parameters: Any,
    ) -> "Recipe":
        """From the keywords of ``upscale``."""
        size = None if scale is None and width is None and height is None else Size(scale, width, height)
        known = None if kernel is None else Degradation(kernel, kernel_sigma).shrink_kernel
        return cls.named(method, parameters, size, strength, known)

    def steps(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The method's own enlargements on the way to the size: the least that reach it, cheapest first."""
        scales, factor = _scales(self.parameters, self.size), self.size.factor(shape)
        if factor <= 1 or (self.method.interpolates_with and factor not in scales):
            return ()
        counts = range(1, math.ceil(math.log2(factor)) + 1)
        routes = (route for count in counts for route in combinations_with_replacement(scales, count))
        return min((route for route in routes if math.prod(route) >= factor), key=math.prod)

    def apply(self, image: Image, progress: Progress = no_progress, notes: list[str] | None = None) -> Image:
        """The enlarged image. A choice that the method made for it is added to ``notes``."""
        image = as_image(image)
        shape, steps = self.size.of(image.shape), self.steps(image.shape)
        require_room(shape, image.itemsize)
        problem = original = pose_problem(image, steps[0] if steps else SCALES[0], self.known_kernel)
        if not steps:
            return self._resample(original, None, shape, progress)
        # Time goes with the pixels that a step makes.
        marks = np.cumsum([0, *np.cumprod(steps) ** 2])
        for number in range(len(steps)):
            step = share(progress, marks[number] / marks[-1], marks[number + 1] / marks[-1])
            fitted = fit(problem, self.method, self.parameters, share(step, 0, _FIT_SHARE))
            running = share(step, _FIT_SHARE, 1)
            if number == 0 and notes is not None and fitted.enlarger.note:
                notes.append(
                    f"{self.method.title} chose its settings for this input: {fitted.enlarger.note}."
                )
            if number + 1 < len(steps):
                problem = pose_problem(fitted.run(running), steps[number + 1])
        if _enlarged_shape(problem) == shape[:2] and (len(steps) == 1 or self.strength == 1):
            return fitted.run(running, strength=self.strength)
        return self._resample(original, fitted, shape, running)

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
            planes = resized_tile(read, source_shape, shape, tile, self.method.interpolates_with or LANCZOS)
            if self.strength != 1:
                plain = resized_tile(original.planes, original.shape, shape, tile, BICUBIC)
                planes = plain + np.float32(self.strength) * (planes - plain)
            result[tile.slices] = from_planes(planes, original.image, original.levels)

        source_side = last.enlarger.tile_side * last.problem.scale if last else _TILE_SIDE
        side = min(source_side * shape[0] // source_shape[0], 2 * _TILE_SIDE)
        map_parallel(fill, split(shape, max(side, 1)), progress)
        return result


def _scales(parameters: Any, size: Size) -> tuple[int, ...]:
    """The steps that a method can take. A user's model has one, and is refused where another is asked for."""
    model = getattr(parameters, "model", None)
    if not model:
        return SCALES
    scale = _model_scale(model)
    if size.scale in SCALES and size.scale != scale:
        name = model.name if isinstance(model, Model) else Path(model).name
        raise SrviewerError(
            f"{name} was trained for ×{scale}, not ×{size.scale:g}. "
            f"Use ×{scale}, or a model for ×{size.scale:g}."
        )
    return (scale,)


def _model_scale(model: Any) -> int:
    is_network = not isinstance(model, Model) and model.lower().endswith(ONNX_SUFFIX)
    return model_scale(model) if is_network else load_model(model).scale


def _enlarged_shape(problem: Problem) -> tuple[int, int]:
    return Region.whole(problem.shape).scaled(problem.scale).shape
