"""Trying one parameter at several values."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from srviewer.comparison.source import Source
from srviewer.imaging.metrics import Protocol, score
from srviewer.methods.core.method import Method
from srviewer.methods.core.parameters import Parameter
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.parallel import Progress, no_progress, nth_share, share
from srviewer.runtime.scheduler import work_clock

POINTS = 9


class Trial(NamedTuple):
    value: float
    psnr: float | None
    seconds: float


def sweepable(method: Method) -> list[Parameter]:
    return [field for field in method.fields if field.kind in ("integer", "number")]


def sweep_values(field: Parameter, low: float, high: float) -> list[float]:
    """Round values from one end to the other, spaced as the parameter's slider is."""
    low, high = sorted((low, high))
    values = (np.geomspace if field.logarithmic else np.linspace)(low, high, POINTS)[1:-1]
    rounded = [round(value) if field.kind == "integer" else float(f"{value:.2g}") for value in values]
    return sorted({field.parse(value) for value in (low, *rounded, high) if low <= value <= high})


def sweep(
    source: Source,
    spec: MethodSpec,
    name: str,
    values: Sequence[float],
    protocol: Protocol,
    progress: Progress = no_progress,
    strength: float = 1,
) -> Iterator[Trial]:
    """Each trial as soon as it is done. Its time includes fitting, as a pane's does."""
    for index, value in enumerate(values):
        part = nth_share(progress, index, len(values))
        start = work_clock()
        fitted = spec.changed({name: value}).fit(source.problem, share(part, 0, 0.4))
        pixels = fitted.run(share(part, 0.4, 0.9), strength=strength)
        seconds, truth = work_clock() - start, source.truth
        psnr = (
            None if truth is None else score(pixels, truth, protocol, share(part, 0.9, 1), only=["psnr"]).psnr
        )
        yield Trial(value, psnr, seconds)
