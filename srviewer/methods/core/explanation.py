"""Why a pixel came out as it did. Everything here is recorded from the computation that makes the output."""

from dataclasses import dataclass, replace

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, Image, Plane, colour_count
from srviewer.imaging.coverage import alpha_weighting
from srviewer.imaging.planes import Levels, luma, to_planes
from srviewer.imaging.tiling import Region, cut
from srviewer.methods.core.engine import Fitted
from srviewer.methods.core.interface import Copier, Problem
from srviewer.methods.core.records import Step, Trace, Vote
from srviewer.runtime.parallel import single_threaded_blas


@dataclass(frozen=True)
class Explanation:
    pixel: tuple[int, int]
    """Row and column in the output."""
    parts: dict[str, float]
    """Named terms, in the image's own units, that sum to the pixel's luma before rounding and clipping.
    Luma is 0.299 R + 0.587 G + 0.114 B."""
    votes: list[Vote]
    """The patches and weights behind the learned parts, with white at 1 and boxes in input pixels."""
    unit: float
    """What a vote's value is multiplied by to be in the units of ``parts``."""

    @property
    def value(self) -> float:
        return sum(self.parts.values())


def explain_pixel(fitted: Fitted, pixel: tuple[int, int]) -> Explanation:
    problem = fitted.problem
    height, width = (side * problem.scale for side in problem.shape)
    whole = np.shape(pixel) == (2,) and all(isinstance(place, int | np.integer) for place in pixel)
    if not (whole and 0 <= pixel[0] < height and 0 <= pixel[1] < width):
        raise SrviewerError(
            f"{pixel!r} is no (row, column) of the output, which has {height} rows and {width} columns."
        )
    row, column = int(pixel[0]), int(pixel[1])
    top, left = row // problem.scale, column // problem.scale
    trace = trace_region(fitted, Region(top, left, top + 1, left + 1), (row, column))
    if not trace.parts:
        raise SrviewerError("This method keeps no record of its work, so its pixels cannot be explained.")
    unit = problem.levels.white - problem.levels.black
    within = row % problem.scale, column % problem.scale
    parts = {name: unit * float(part[within]) for name, part in trace.parts.items()}
    parts[next(iter(parts))] += problem.levels.black  # the first part is the one that carries the brightness
    return Explanation((row, column), parts, trace.votes, unit)


def trace_region(fitted: Fitted, region: Region, pixel: tuple[int, int] | None = None) -> Trace:
    """The record of one region of the input, as luma, cropped to it. ``pixel`` is in the whole output."""
    problem, enlarger = fitted.problem, fitted.enlarger
    context = fitted.context(region)
    planes, core = fitted.planes_around(region)
    colours = planes[: colour_count(problem.image)]
    trace = Trace()
    if pixel is not None:
        trace.pixel = pixel[0] - context.top * problem.scale, pixel[1] - context.left * problem.scale
    with single_threaded_blas():
        enlarger.enlarge(luma(colours) if enlarger.works_on == "luma" else colours, trace)

    def crop(picture: Array) -> Array:
        picture = luma(picture) if picture.ndim == 3 else picture
        zoom = picture.shape[0] / context.shape[0]
        inside = region.moved(-context.top, -context.left)
        return picture[Region(*(round(edge * zoom) for edge in inside)).slices]

    def placed(vote: Vote) -> Vote:
        top, left, bottom, right = vote.box
        return replace(
            vote, box=(top + context.top, left + context.left, bottom + context.top, right + context.left)
        )

    parts = {name: crop(part) for name, part in trace.parts.items()}
    if parts and fitted.blends_across_alpha(planes):
        enlarged = fitted.enlarge_colours(colours, context, core)
        parts["alpha weighting"] = luma(alpha_weighting(enlarged, planes, problem.scale, core))
    steps = [replace(step, image=crop(step.image)) for step in trace.steps]
    if isinstance(enlarger, Copier):
        copied = luma(to_planes(fitted.render(region), problem.levels))
        parts["neighbour's colour"] = copied - sum(parts.values())
        steps.append(
            Step("Corners", "A corner on a diagonal takes a neighbour's colour.", copied, "estimate")
        )
    return Trace(
        pixel,
        parts,
        steps,
        None if trace.labels is None else crop(trace.labels),
        [placed(vote) for vote in trace.votes],
    )


def true_luma(truth: Image, problem: Problem, region: Region) -> Plane:
    """A region of the truth in the method's working units, mirrored past its border."""
    levels = problem.levels if truth.dtype == problem.image.dtype else Levels.of_type(truth)
    return np.nan_to_num(luma(to_planes(cut(truth, region), levels)), posinf=1, neginf=0)
