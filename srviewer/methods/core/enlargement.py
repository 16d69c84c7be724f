"""One image on its way to any size: the method's own steps, and then one resample.

The window's preview and every saved file are made of the same tiles from here.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, Image, Plane, colour_count, has_alpha
from srviewer.imaging.edges import EDGE_REACH
from srviewer.imaging.kernels import BICUBIC, LANCZOS, Kernel
from srviewer.imaging.planes import from_planes, to_planes
from srviewer.imaging.preparation import fill_unusable
from srviewer.imaging.resizing import resized_tile
from srviewer.imaging.sizes import Size
from srviewer.imaging.tiling import Region, folded, split
from srviewer.methods.core.engine import Fitted, pose_problem
from srviewer.methods.core.interface import Copier, Enlarger, Problem
from srviewer.methods.core.method import BEST
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.lazy import cached_property
from srviewer.runtime.parallel import Progress, map_parallel, no_progress, nth_share, share

_TILE_SIDE = 512
_HIDES_DAMAGE = 0.5
"""Shrinking this far averages noise and blocks away, in a fraction of the time that repairing them takes."""


def steps_to(factor: float, spec: MethodSpec) -> tuple[int, ...]:
    """The method's own enlargements on the way to a factor: the least that reach it, cheapest first."""
    scales = spec.scales
    if factor <= _HIDES_DAMAGE and spec.method.repairs and spec.preset == BEST:
        return ()
    if factor <= 1:  # a method that has ×1 cleans the image first
        return (1,) if 1 in scales else ()
    if spec.method.interpolates_with and factor not in scales:
        return ()
    if not (scales := tuple(scale for scale in scales if scale > 1)):
        raise SrviewerError("This model was trained for ×1, and cannot enlarge. Train one for ×2, ×3 or ×4.")
    counts = range(1, math.ceil(math.log2(factor)) + 1)
    routes = (route for count in counts for route in combinations_with_replacement(scales, count))
    return min((route for route in routes if math.prod(route) >= factor), key=math.prod)


@dataclass(frozen=True, eq=False)
class Enlargement:
    """Ready to make any part of the result. Regions are in the result's pixels."""

    problem: Problem
    shape: tuple[int, int]
    steps: tuple[tuple[int, Enlarger], ...]
    """Each with its scale."""
    kernel: Kernel = LANCZOS
    strength: float = 1
    """Blends from bicubic, at 0, to the method, at 1."""

    @classmethod
    def fit(
        cls,
        spec: MethodSpec,
        problem: Problem,
        size: Size,
        strength: float = 1,
        progress: Progress = no_progress,
    ) -> "Enlargement":
        """Every step learns from the input itself, so that none waits for the whole of the one before."""
        spec.require_reachable(size.scale)
        posed = replace(problem.sample, history=problem.history) if problem.sample else problem
        scales, steps = steps_to(size.factor(problem.shape), spec), []
        for number, scale in enumerate(scales):
            fitted = spec.fit(replace(posed, scale=scale), nth_share(progress, number, len(scales)))
            steps.append((scale, fitted.enlarger))
            if isinstance(fitted.enlarger, Copier):
                break
            posed = replace(posed, known_kernel=None, repaired=True)
        height, width = size.of(problem.shape)
        return cls(problem, (height, width), tuple(steps), spec.method.interpolates_with or LANCZOS, strength)

    def applied_to(self, problem: Problem) -> "Enlargement":
        """With all that was fitted and estimated, for another frame of the same size."""
        return replace(self, problem=problem)

    @property
    def note(self) -> str:
        return self.steps[0][1].note if self.steps else ""

    @property
    def found(self) -> Mapping[str, float]:
        return self.steps[0][1].found if self.steps else {}

    @property
    def single_step(self) -> Fitted | None:
        """The fitted method, if its own output is the result, so that its records explain the pixels."""
        return self._chain[0] if len(self.steps) == 1 and self._last_shape == self.shape else None

    @property
    def tiles(self) -> list[Region]:
        last = self._chain[-1] if self.steps else None
        if last and self._last_shape == self.shape:
            return [tile.scaled(last.problem.scale) for tile in last.tiles]
        source_side = last.enlarger.tile_side * last.problem.scale if last else _TILE_SIDE
        side = min(source_side * max(self.shape) // max(self._last_shape), 2 * _TILE_SIDE)
        return split(self.shape, max(side, 1))

    def empty_output(self) -> Image:
        return np.empty(self.shape + self.problem.image.shape[2:], self.problem.image.dtype)

    def run(self, progress: Progress = no_progress) -> Image:
        # Time goes with the pixels that a step makes.
        marks = np.cumsum([0, *np.cumprod([scale for scale, _ in self.steps] or [1]) ** 2])
        shares = [share(progress, *marks[step : step + 2] / marks[-1]) for step in range(len(marks) - 1)]
        for fitted, part in zip(self._chain[1:], shares, strict=False):
            assert isinstance(fitted.problem, _Intermediate)
            fitted.problem.make(Region.whole(fitted.problem.shape), part)
        result = self.empty_output()

        def fill(tile: Region) -> None:
            result[tile.slices] = self.render(tile)

        map_parallel(fill, self.tiles, shares[-1])
        return result

    def render(self, region: Region) -> Image:
        pixels = self._visible(region)
        if self._sensor_white:
            colours = np.atleast_3d(pixels)[..., : colour_count(pixels)]
            np.minimum(colours, self._sensor_white, out=colours)
        if (hidden := self._hidden) is not None and (clear := pixels[..., -1] == 0).any():
            pixels[clear, :-1] = hidden.render(region)[clear] if isinstance(hidden, Enlargement) else hidden
        return pixels

    @cached_property
    def _sensor_white(self) -> int | None:
        """4,095 for 12-bit data. One pixel that overshot it would make the result open half as bright."""
        image, white = self.problem.image, int(self.problem.levels.white)
        if image.dtype != np.uint16 or self.problem.levels.black or white & (white + 1) or white == 65535:
            return None
        return white if np.atleast_3d(image)[..., : colour_count(image)].max() <= white else None

    @cached_property
    def _hidden(self) -> "Enlargement | Array | None":
        """What goes under alpha 0, where textures store data: the colours enlarged alone, or the one colour.

        Visible pixels are made from a copy in which hidden colours are filled in, so these leave no rim.
        """
        problem, given = self.problem, self.problem.given
        copied = self.steps and isinstance(self.steps[-1][1], Copier)
        if given is None or given is problem.image or not has_alpha(given) or copied:
            return None
        colours = fill_unusable(given[..., :-1])
        if not len(under := colours[given[..., -1] == 0]):
            return None
        if (under == under[0]).all():
            return under[0].copy()
        return self.applied_to(pose_problem(colours.copy(), problem.scale, wrap=problem.wraps))

    def _visible(self, region: Region) -> Image:
        problem, last = self.problem, self._chain[-1] if self.steps else None
        if last and self._last_shape == self.shape and (len(self.steps) == 1 or self.strength == 1):
            return last.render_output(region, self.strength)

        def read(part: Region) -> Plane:
            """The last step runs inside the resample, since its whole output may dwarf the result."""
            return to_planes(last.render_output(part), problem.levels) if last else problem.planes(part)

        if last and isinstance(last.enlarger, Copier):
            pixels = last.enlarger.copy(problem, self.shape, region)
            if self.strength == 1:
                return pixels
            planes = to_planes(pixels, problem.levels)
        else:
            planes = resized_tile(read, self._last_shape, self.shape, region, self.kernel, problem.wraps)
        if self.strength != 1:
            plain = resized_tile(problem.planes, problem.shape, self.shape, region, BICUBIC, problem.wraps)
            planes = plain + np.float32(self.strength) * (planes - plain)
        return from_planes(planes, problem.image, problem.levels)

    @property
    def _last_shape(self) -> tuple[int, int]:
        return Region.whole(self.problem.shape).scaled(math.prod(scale for scale, _ in self.steps)).shape

    @cached_property
    def _chain(self) -> list[Fitted]:
        chain: list[Fitted] = []
        for scale, enlarger in self.steps:
            problem = _Intermediate.after(chain[-1], scale) if chain else replace(self.problem, scale=scale)
            chain.append(Fitted(problem, enlarger.reading(problem)))
        return chain


@dataclass(frozen=True, eq=False, kw_only=True)
class _Intermediate(Problem):
    """The output of one step as the input of the next. Its tiles are made when they are first read."""

    maker: Fitted
    tiles: list[Region]
    made: set[Region] = field(default_factory=set)

    @classmethod
    def after(cls, maker: Fitted, scale: int) -> "_Intermediate":
        before, image = maker.problem, maker.empty_output()
        # Small tiles, since a screenful of the result comes from few of the input's pixels.
        tiles = split(before.shape, max(maker.enlarger.tile_side // 2, 1))
        return cls(image, before.levels, scale, repaired=True, wraps=before.wraps, maker=maker, tiles=tiles)

    def planes(self, region: Region) -> Plane:
        self.make(region.grown(EDGE_REACH))
        return super().planes(region)

    def make(self, region: Region, progress: Progress = no_progress) -> None:
        """Two threads may make one tile at once. They write the same pixels, so neither has to wait."""
        if len(self.made) == len(self.tiles):
            return
        before = self.maker.problem
        top, left, bottom, right = region.under(before.scale)
        rows = np.unique(folded(np.arange(top, bottom), before.shape[0], self.wraps))
        columns = np.unique(folded(np.arange(left, right), before.shape[1], self.wraps))
        tops, lefts, bottoms, rights = self._edges
        in_rows = rows.searchsorted(tops) < rows.searchsorted(bottoms)
        touched = np.flatnonzero(in_rows & (columns.searchsorted(lefts) < columns.searchsorted(rights)))

        def fill(tile: Region) -> None:
            if tile not in self.made:
                self.image[tile.scaled(before.scale).slices] = self.maker.render(tile)
                self.made.add(tile)

        map_parallel(fill, [self.tiles[number] for number in touched], progress)

    @cached_property
    def _edges(self) -> Array:
        return np.array(self.tiles).T
