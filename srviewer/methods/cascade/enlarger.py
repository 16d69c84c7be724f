"""Enlarging: bicubic, and then each stage's correction to the estimate before it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from srviewer.imaging.arrays import Plane
from srviewer.imaging.edges import local_range
from srviewer.imaging.kernels import BICUBIC, Kernel
from srviewer.imaging.planes import LUMA_WEIGHTS
from srviewer.imaging.resampling import enlarge, shrink
from srviewer.methods.cascade.explanation import class_map, stage_votes
from srviewer.methods.cascade.patches import Guide
from srviewer.methods.cascade.stage import Stage
from srviewer.methods.common.consistency import back_projection
from srviewer.methods.core.interface import Enlarger
from srviewer.methods.core.records import Step, Trace
from srviewer.runtime.parallel import checkpoint


class Cascade(Enlarger):
    enlarges_other_planes = True

    def __init__(self, stages: Sequence[Stage], softness: float, other_kernel: Kernel | None = None) -> None:
        """``other_kernel`` shrank the input, where that is not the bicubic that the stages learned from."""
        self.stages, self.softness, self.other_kernel = stages, softness, other_kernel
        self.scale = stages[0].scale
        # Each stage needs a rim of sound estimate around it, so each works on less of the tile than the last.
        self.margin = 2 + (4 + back_projection(self.scale, other_kernel).margin if other_kernel else 0)
        self._borders = []
        for stage in stages:
            resizing = 0 if self.scale == 2 else 1
            self._borders.append(
                self.margin + resizing + (stage.footprint.reach if stage.footprint.estimate else 2)
            )
            self.margin = self._borders[-1] + stage.spread - 1
        work = sum(stage.packed[:, 0].size for stage in stages)
        self.tile_side = min(max(math.isqrt(2**28 // work), 128), 320)

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        estimate = enlarge(tile, self.scale)
        if trace is not None:
            trace.parts["interpolation"] = estimate.copy()
            trace.steps += [
                Step("Input", "The small image: all that the method is given.", tile, "picture"),
                Step("Bicubic", "The first estimate.", estimate.copy(), "estimate"),
            ]
        if self.other_kernel:
            consistent = estimate + back_projection(self.scale, self.other_kernel).correction(estimate, tile)
            difference = shrink(consistent, self.scale, BICUBIC) - tile
            tile = tile + difference
            caption = "Makes the input what bicubic shrinking would have given, which the stages expect."
            estimate = _added(estimate, enlarge(difference, self.scale), trace, "kernel correction", caption)
        guide = Guide.of(tile, self.softness)
        for number, (stage, border) in enumerate(zip(self.stages, self._borders, strict=True), 1):
            checkpoint()
            guide.show(estimate)
            change = np.zeros_like(estimate)
            stage.add_correction(guide, change, border)
            if trace is not None and number == 1:
                trace.labels = class_map(stage, guide)
            if trace is not None and trace.pixel is not None:
                trace.votes += stage_votes(stage, guide, trace.pixel, f"stage {number}")
            caption = "A tree sorts each patch into a class, whose filter predicts what is still missing."
            estimate = _added(estimate, change, trace, f"stage {number}", caption)
        return estimate


class GraphicsCascade(Enlarger):
    """For text and flat colour, where the eye finds the faintest halo or fringe.

    Each colour is enlarged by itself, so that colour edges are as sharp as the luma's. No pixel may leave the
    range of the input pixels around it.
    """

    works_on = "rgb"
    enlarges_other_planes = colours_are_sharp = True

    def __init__(self, cascade: Cascade) -> None:
        self.cascade = cascade
        self.margin, self.tile_side = cascade.margin, min(cascade.tile_side, 192)

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        traces = [None if trace is None else Trace(trace.pixel) for _ in tile]
        estimate = np.stack([self.cascade.enlarge(*pair) for pair in zip(tile, traces, strict=True)])
        if trace is not None:
            _merge_colours([each for each in traces if each is not None], trace)
        limited = estimate.clip(*local_range(tile, self.cascade.scale))
        caption = "Takes back whatever overshoots the input pixels nearby."
        return _added(estimate, limited - estimate, trace, "halo limit", caption)


def _added(estimate: Plane, change: Plane, trace: Trace | None, part: str, caption: str) -> Plane:
    estimate += change
    if trace is not None:
        trace.parts[part] = change
        trace.steps += [
            Step(part.capitalize(), caption, change, "difference"),
            Step(f"After {part}", "The estimate with that added.", estimate.copy(), "estimate"),
        ]
    return estimate


def _merge_colours(colours: list[Trace], trace: Trace) -> None:
    trace.parts |= {name: np.stack([colour.parts[name] for colour in colours]) for name in colours[0].parts}
    for steps in zip(*(colour.steps for colour in colours), strict=True):
        trace.steps.append(replace(steps[0], image=np.stack([step.image for step in steps])))
    trace.labels = colours[len(colours) // 2].labels
    for colour, weight in zip(colours, LUMA_WEIGHTS if len(colours) == 3 else [1], strict=True):
        trace.votes += [replace(vote, share=vote.share * weight) for vote in colour.votes]
