"""``srviewer.evaluate``: methods × datasets × scales."""

import os
from collections.abc import Iterable, Sequence

from srviewer.comparison.datasets.finding import Dataset, find_datasets
from srviewer.errors import SrviewerError
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.files.formats import PathLike
from srviewer.imaging.metrics import Protocol, metrics_with
from srviewer.methods.core.engine import check_scale
from srviewer.methods.core.method import Values
from srviewer.runtime.parallel import Progress, no_progress
from srviewer.workflows.evaluation.entrants import Choices, Entrant, choose_entrants, own_scale
from srviewer.workflows.evaluation.planning import Cell, measure_all
from srviewer.workflows.evaluation.report import Report
from srviewer.workflows.evaluation.scores import Conditions


def evaluate(
    folders: PathLike | Iterable[PathLike],
    scale: int | Iterable[int] | None = None,
    methods: Choices = None,
    *,
    results: Choices = None,
    metrics: str | Iterable[str] = (),
    baseline: str | None = None,
    settings: Values | None = None,
    inputs: PathLike | None = None,
    degradation: Degradation | None = None,
    blind: bool = False,
    border: int | None = None,
    channel: str = "y",
    peak: float | None = None,
    cache: bool = True,
    progress: Progress = no_progress,
) -> Report:
    """Score methods on each dataset at each scale.

    ``methods`` are names, files of networks or Python, and functions, and ``results`` are folders. Each takes
    one, a list, or a dict from titles to them. ``metrics`` are measured beside PSNR, SSIM and MSE. Gains are
    over the ``baseline``, or else the first method. ``settings`` go to each method that has them.
    """
    datasets = find_datasets([folders] if isinstance(folders, str | os.PathLike) else list(folders), inputs)
    entrants = choose_entrants(methods, results, settings or {}, datasets)
    if baseline is not None:
        baseline, entrants = _with_baseline(baseline, entrants, datasets)
    if scale is None:
        scale = own_scale(entrants.values(), datasets)
    scales = sorted({check_scale(each) for each in (scale if isinstance(scale, Iterable) else [scale])})
    if not scales:
        raise SrviewerError("Give at least one scale.")
    names, cells = metrics_with([metrics] if isinstance(metrics, str) else metrics), list[Cell]()
    for dataset in datasets:
        if dataset.is_paired and degradation and (degradation.noise or degradation.jpeg):
            raise SrviewerError(
                f"The inputs of {dataset.title} are ready-made. For noise or JPEG, name the folder of truths."
            )
        known = not blind and (degradation is not None or not dataset.is_paired)
        for each in scales:
            protocol = Protocol(each if border is None else border, channel, peak)
            cells.append((dataset, Conditions(each, protocol, degradation or Degradation(), known, names)))
    return measure_all(cells, entrants, baseline or next(iter(entrants)), progress, cache)


def _with_baseline(
    name: str, entrants: dict[str, Entrant], datasets: Sequence[Dataset]
) -> tuple[str, dict[str, Entrant]]:
    """Its title. A method that is named only as the baseline joins the table."""
    if found := [title for title in entrants if title == name] or [
        t for t in entrants if t.casefold() == name.casefold()
    ]:
        return found[0], entrants
    try:
        ((title, added),) = choose_entrants(name, None, {}, datasets).items()
    except SrviewerError as error:
        raise SrviewerError(
            f"The baseline must be a method, or one of {', '.join(entrants)}, not {name!r}."
        ) from error
    if same := [other for other, entrant in entrants.items() if entrant == added]:
        return same[0], entrants
    return title, {title: added} | entrants
