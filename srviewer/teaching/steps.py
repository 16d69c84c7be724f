"""A method's pipeline as pictures, with the score of each estimate on the way."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from srviewer.comparison.analysis.maps import DETAIL
from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source
from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, Plane, colour_count
from srviewer.imaging.metrics import Protocol, score
from srviewer.imaging.planes import from_planes, luma, to_planes
from srviewer.imaging.tiling import Region
from srviewer.methods.core.records import Step, Trace
from srviewer.runtime.parallel import Progress, no_progress, share
from srviewer.teaching.traces import stitched


class ShownStep(NamedTuple):
    title: str
    caption: str
    pyramid: Pyramid
    psnr: float | None = None
    limit: float | None = None
    """For a difference: the value at the end of its colour scale, in the image's own units."""


def walk(
    result: Result,
    source: Source,
    protocol: Protocol,
    region: Region,
    progress: Progress = no_progress,
    strength: float = 1,
) -> list[ShownStep]:
    """The steps over a region of the input. All differences share one colour scale."""
    assert result.fitted is not None
    steps: list[Step] = []

    def pick(trace: Trace) -> list[Plane]:
        steps[:] = trace.steps  # every tile has the same titles
        return [step.image for step in trace.steps]

    planes = stitched(result.fitted, region, pick, share(progress, 0, 0.5))
    if not planes:
        raise SrviewerError("This method keeps no record of its steps.")
    large, levels = region.scaled(source.scale), source.levels
    differences = [plane for step, plane in zip(steps, planes, strict=True) if step.kind == "difference"]
    limit = max([1 / 255, *(float(np.percentile(np.abs(plane[::3, ::3]), 99.5)) for plane in differences)])
    shown = []
    for index, (step, plane) in enumerate(zip(steps, planes, strict=True)):
        progress(0.5 + 0.5 * index / len(steps))
        place = large.shape[0] // len(plane), (large.top, large.left)
        if step.kind == "difference":
            pyramid = Pyramid.of(DETAIL.paint(plane, (-limit, limit)), *place)
            in_levels = limit * (levels.white - levels.black)
            shown.append(ShownStep(step.title, step.caption, pyramid, limit=in_levels))
            continue
        coloured = result.pixels[large.slices] if place[0] == 1 else source.problem.image[region.slices]
        is_result = index == len(steps) - 1 and strength == 1
        pixels, psnr = coloured if is_result else _with_luma(coloured, plane, source), None
        if step.kind == "estimate" and source.truth is not None and min(large.shape) > 2 * protocol.border:
            with suppress(SrviewerError):  # the pane says why there is no score
                psnr = score(pixels, source.truth[large.slices], protocol, only=["psnr"]).psnr
        pyramid = Pyramid.of(pixels, *place, levels, source.profile)
        shown.append(ShownStep(step.title, step.caption, pyramid, psnr))
    return shown


def _with_luma(pixels: Image, brightness: Plane, source: Source) -> Image:
    """A step holds only luma. Colour and alpha do not pass through the method, so the result's will do."""
    planes = to_planes(pixels, source.levels)
    planes[: colour_count(pixels)] += brightness - luma(planes)
    return from_planes(planes, pixels, source.levels)
