"""Which methods can be scored on which datasets at which scales."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from srviewer.comparison.datasets.finding import Dataset
from srviewer.comparison.datasets.names import unique_titles
from srviewer.comparison.datasets.results import ResultFolder
from srviewer.comparison.panes import full_title, plan_panes
from srviewer.comparison.setup import Outside, Setup
from srviewer.errors import SrviewerError
from srviewer.imaging.metrics import metrics_with
from srviewer.runtime.parallel import Progress, no_progress, nth_share
from srviewer.runtime.scheduler import do_nothing
from srviewer.workflows.evaluation.entrants import Entrant
from srviewer.workflows.evaluation.measuring import measure
from srviewer.workflows.evaluation.report import Report
from srviewer.workflows.evaluation.scores import Conditions, Evaluation

Cell = tuple[Dataset, Conditions]


def measure_all(
    cells: Sequence[Cell],
    entrants: Mapping[str, Entrant],
    baseline: str,
    progress: Progress = no_progress,
    cached: bool = True,
    on_part: Callable[[Report], None] = do_nothing,
    needs_all: bool = True,
) -> Report:
    """A method that has nothing for a dataset or a scale leaves a gap there, and a note.

    If it has nothing anywhere, that is an error where the run ``needs_all``.
    """
    gaps = [{title: _gap(entrant, *cell) for title, entrant in entrants.items()} for cell in cells]
    for title, entrant in entrants.items():
        if needs_all and all(gap[title] for gap in gaps):
            raise SrviewerError(gaps[0][title])
        if isinstance(entrant, ResultFolder):
            _refuse_shared_files(entrant, cells)
    notes = tuple(dict.fromkeys(text for gap in gaps for text in gap.values() if text))
    report = Report((), tuple(entrants), baseline, notes)

    def extended(evaluation: Evaluation) -> Report:
        return replace(report, evaluations=(*report.evaluations, evaluation))

    for number, ((dataset, conditions), gap) in enumerate(zip(cells, gaps, strict=True)):
        if present := {title: entrant for title, entrant in entrants.items() if not gap[title]}:
            step = nth_share(progress, number, len(cells))
            report = extended(
                measure(dataset, present, conditions, step, cached, lambda part: on_part(extended(part)))
            )
    if not any(evaluation.rows for evaluation in report.evaluations):
        raise SrviewerError(f"No image could be scored. {[*notes, *report.skipped][-1]}")
    return report


def pane_entrants(setup: Setup) -> tuple[dict[str, Entrant], dict[str, str]]:
    """The panes that can follow a dataset, by title; and those titles, by the panes' ids."""
    folders = {extra.id: extra.folder for extra in setup.extras if isinstance(extra, Outside)}
    found = [(pane, entrant) for pane in plan_panes(setup) if (entrant := pane.spec or folders.get(pane.id))]
    titles = unique_titles((full_title(pane), None) for pane, _ in found)
    named = list(zip(titles, found, strict=True))
    return {title: entrant for title, (_, entrant) in named}, {pane.id: title for title, (pane, _) in named}


def measure_panes(
    setup: Setup, scales: Sequence[int], progress: Progress, on_part: Callable[[Report], None] = do_nothing
) -> Report:
    """A comparison's methods on its datasets, under its protocol."""
    entrants, cells = pane_entrants(setup)[0], []
    for dataset, scale in itertools.product(setup.held, scales):
        # A border that is as wide as the scale on show is so at the others too.
        protocol = setup.protocol_in_use
        protocol = replace(protocol, border=scale) if protocol.border == setup.scale else protocol
        known = setup.knows_kernel and not dataset.is_paired
        cells.append(
            (dataset, Conditions(scale, protocol, setup.degradation, known, metrics_with(setup.metrics)))
        )
    return measure_all(cells, entrants, next(iter(entrants)), progress, on_part=on_part, needs_all=False)


def _gap(entrant: Entrant, dataset: Dataset, conditions: Conditions) -> str:
    """Why a method has no score here, if it has none."""
    scale = conditions.scale
    if not dataset.at(scale):
        held = " and ".join(f"×{each}" for each in dataset.scales)
        return f"The inputs of {dataset.title} are for {held}, not ×{scale}. Or name its truths alone."
    if isinstance(entrant, ResultFolder):
        if entrant.matches(dataset, scale):
            return ""
        return f"{entrant.path} has no ×{scale} result that is named after an image of {dataset.title}."
    try:
        entrant.checked_scale(scale)
    except SrviewerError as error:
        return str(error)
    return ""


def _refuse_shared_files(folder: ResultFolder, cells: Sequence[Cell]) -> None:
    """One file cannot be the result at two scales, or for two datasets."""
    owners: dict[Path, str] = {}
    for dataset, conditions in cells:
        owner = f"{dataset.title} ×{conditions.scale}"
        for path in (path for paths in folder.matches(dataset, conditions.scale).values() for path in paths):
            if owners.setdefault(path, owner) != owner:
                raise SrviewerError(
                    f"{path} could be the result for {owners[path]} or for {owner}. Sort the results into "
                    f"subfolders such as {dataset.name}/x{conditions.scale}."
                )
