"""The road through a method: split into luma, chroma and alpha; enlarge tile by tile; merge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, Plane, as_image, colour_count, has_alpha
from srviewer.imaging.coverage import alpha_weighting
from srviewer.imaging.edges import CHROMA, CHROMA_TO_RGB, along_edges, edges_within, separated, without_halos
from srviewer.imaging.footage import Footage
from srviewer.imaging.kernels import NEAREST, Kernel
from srviewer.imaging.planes import from_planes, luma, to_planes
from srviewer.imaging.preparation import data_levels, fill_unusable
from srviewer.imaging.resampling import enlarge
from srviewer.imaging.tiling import Region, split
from srviewer.methods.core.interface import SCALES, Copier, Enlarger, Problem
from srviewer.methods.core.records import History
from srviewer.runtime.parallel import Progress, map_parallel, no_progress

_INTERPOLATION_MARGIN = 3


def check_scale(scale: float, scales: Sequence[int] = SCALES) -> int:
    if scale not in scales:
        allowed = " or ".join(", ".join(map(str, scales)).rsplit(", ", 1))
        raise SrviewerError(f"The scale must be {allowed}, not {scale!r}.")
    return int(scale)


def pose_problem(
    image: Image,
    scale: int,
    known_kernel: Kernel | None = None,
    history: History | None = None,
    *,
    wrap: bool = False,
    footage: Footage | None = None,
) -> Problem:
    """Check and prepare an input. This reads every pixel, so share one problem between methods."""
    given = as_image(image)
    image = fill_unusable(given, wrap)
    levels = footage.levels if footage else data_levels(image)
    problem = Problem(image, levels, scale, known_kernel, history, wraps=wrap, given=given)
    if footage is None:
        return problem
    return replace(problem, sample=replace(problem, image=footage.filled, given=footage.sample))


@dataclass(frozen=True, eq=False)
class Fitted:
    """A method that is ready to enlarge any part of one input. Regions are in input pixels."""

    problem: Problem
    enlarger: Enlarger

    @property
    def tiles(self) -> list[Region]:
        return split(self.problem.shape, self.enlarger.tile_side)

    def context(self, region: Region) -> Region:
        """What the method reads to enlarge a region. It starts on the grid of a further shrinking."""
        top, left, bottom, right = region.grown(max(self.enlarger.margin, _INTERPOLATION_MARGIN))
        return Region(top - top % self.problem.scale, left - left % self.problem.scale, bottom, right)

    def empty_output(self) -> Image:
        image, scale = self.problem.image, self.problem.scale
        return np.empty((image.shape[0] * scale, image.shape[1] * scale, *image.shape[2:]), image.dtype)

    def run(
        self,
        progress: Progress = no_progress,
        *,
        strength: float = 1,
        tiles: Sequence[Region] | None = None,
    ) -> Image:
        """The whole output, from its own tiles unless others are given."""
        result = self.empty_output()

        def fill(tile: Region) -> None:
            result[tile.scaled(self.problem.scale).slices] = self.render(tile, strength)

        map_parallel(fill, self.tiles if tiles is None else tiles, progress)
        return result

    def render(self, region: Region, strength: float = 1) -> Image:
        """One region of the output. ``strength`` blends from bicubic, at 0, to the method, at 1."""
        problem, scale = self.problem, self.problem.scale
        planes, core = self.planes_around(region)
        colours, kernel = colour_count(problem.image), self.enlarger.other_planes_kernel
        if isinstance(self.enlarger, Copier):
            shape = Region.whole(problem.shape).scaled(scale).shape
            pixels = self.enlarger.copy(problem, shape, region.scaled(scale))
            if strength == 1:
                return pixels
            result = to_planes(pixels, problem.levels)
        else:
            result = self.enlarge_colours(planes[:colours], self.context(region), core)
        if len(planes) > len(result):
            result = np.concatenate([result, enlarge(planes[colours:], scale, kernel, core)])
        if self.enlarger.enlarges_other_planes and len(planes) > 1:
            self._sharpen_other_planes(result, region)
        if strength != 1:
            result = strength * result + (1 - strength) * enlarge(planes, scale, region=core)
        if self.blends_across_alpha(planes):
            result[:colours] += alpha_weighting(result[:colours], planes, scale, core)
        return from_planes(result, problem.image, problem.levels)

    def _sharpen_other_planes(self, result: Plane, region: Region) -> None:
        """Where chroma or alpha has edges of its own, put the method's enlargement in place of bicubic's."""
        problem, scale = self.problem, self.problem.scale
        for kind, box, weight in edges_within(region, problem.image, problem.levels, scale, problem.wraps):
            if kind == CHROMA and self.enlarger.colours_are_sharp:
                continue
            planes, core = self.planes_around(box)
            source = separated(planes)[kind]
            sharp = without_halos(np.stack([*map(self.enlarger.enlarge_plane, source)]), source, scale)
            plain = enlarge(source, scale, region=core)
            change = weight * (sharp[:, *core.slices] - plain)
            target = result[:, *box.moved(-region.top, -region.left).scaled(scale).slices]
            if kind == CHROMA:
                change = along_edges(change, source, scale, core)
                if self.enlarger.works_on == "rgb":  # its own chroma gives way
                    change += weight * (plain - separated(target)[kind])
                target[:3] += np.tensordot(CHROMA_TO_RGB, change, 1)
            else:
                target[kind] += change

    def render_output(self, region: Region, strength: float = 1) -> Image:
        """As ``render``, for a region that is given in output pixels."""
        scale = self.problem.scale
        under = region.under(scale)
        return self.render(under, strength)[region.moved(-under.top * scale, -under.left * scale).slices]

    def planes_around(self, region: Region) -> tuple[Plane, Region]:
        """The planes of a region's context, and where the region lies once they are enlarged."""
        context = self.context(region)
        core = region.moved(-context.top, -context.left).scaled(self.problem.scale)
        return self.problem.planes(context), core

    def blends_across_alpha(self, planes: Plane) -> bool:
        uneven = has_alpha(self.problem.image) and planes[-1].min() < planes[-1].max()
        return uneven and self.enlarger.other_planes_kernel != NEAREST

    def enlarge_colours(self, colours: Plane, context: Region, core: Region) -> Plane:
        enlarger = self.enlarger
        if enlarger.works_on == "rgb":
            return enlarger.enlarge_at(colours, context)[:, *core.slices]
        brightness = luma(colours)
        sharp = enlarger.enlarge_at(brightness, context)[None, *core.slices]
        if len(colours) == 1:
            return sharp
        # Each colour's distance from luma is chroma, in any of its usual forms.
        result = enlarge(colours - brightness, self.problem.scale, enlarger.other_planes_kernel, core)
        result += sharp
        return result
