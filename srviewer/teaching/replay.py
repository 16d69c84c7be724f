"""Training again, this time watched. The same input and seed give the model that the pane shows."""

import dataclasses
from typing import Any, NamedTuple

from srviewer.imaging.arrays import Array
from srviewer.methods.core.interface import Enlarger, Problem
from srviewer.methods.core.method import Method
from srviewer.methods.core.records import Curve, History
from srviewer.methods.core.spec import MethodSpec
from srviewer.methods.gmm.prior import Prior
from srviewer.runtime.parallel import Progress, no_progress, share
from srviewer.teaching.clouds import Cloud, Projection, learned, tiles_of


class Frame(NamedTuple):
    event: str
    tiles: Array
    cloud: Cloud


class Replay(NamedTuple):
    frames: list[Frame]
    curves: list[Curve]
    """The first has a point for each frame."""


def watch(problem: Problem, method: Method, parameters: Any, progress: Progress) -> tuple[Enlarger, History]:
    history = History()
    if hasattr(parameters, "rounds"):  # only the first is recorded, and later ones do not change it
        parameters = dataclasses.replace(parameters, rounds=1)
    return MethodSpec(method, parameters).fit(
        dataclasses.replace(problem, history=history), progress
    ).enlarger, history


def replay(problem: Problem, method: Method, parameters: Any, progress: Progress = no_progress) -> Replay:
    enlarger, history = watch(problem, method, parameters, share(progress, 0, 0.5))
    model, curves = learned(enlarger), history.curves
    if getattr(parameters, "predictor", "lms") != "lms":
        as_published = dataclasses.replace(parameters, predictor="lms")
        curve = watch(problem, method, as_published, share(progress, 0.5, 1))[1].curves[-1]
        curves.append(dataclasses.replace(curve, title=f"{curve.title} (if chosen)"))
    projection, frames = Projection.of(model), list[Frame]()
    for classes in model.lineage if isinstance(model, Prior) else history.codebooks:
        if isinstance(model, Prior):
            event = "Each Gaussian is refitted to the patches that it explains best."
            event = event if frames else "EM starts from groups around patches drawn at random."
        elif not frames:
            event = "LBG starts with one codevector, the mean of all blocks."
        elif len(classes) > len(frames[-1].tiles):
            event = f"Split: {len(frames[-1].tiles)} becomes {len(classes)}, each pair nudged apart."
        else:
            event = f"Settle: each of the {len(classes)} moves to the mean of the blocks nearest to it."
        frames.append(Frame(event, tiles_of(model, classes), projection.cloud(classes)))
    return Replay(frames, curves)
