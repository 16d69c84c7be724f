"""A figure's columns and crops, from their names or from where one method beats another."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

from srviewer.comparison.analysis.differences import winning_regions
from srviewer.comparison.panes import Pane, plan_panes
from srviewer.comparison.setup import Setup, View
from srviewer.comparison.state import Comparison
from srviewer.comparison.stepping import at_case
from srviewer.errors import SrviewerError
from srviewer.imaging.tiling import Region
from srviewer.runtime.parallel import Progress
from srviewer.workflows.evaluation.planning import measure_panes, pane_entrants
from srviewer.workflows.figures.content import MAX_BOXES, MAX_ROWS, Scene, in_figure_order, middle_of


def pane_named(setup: Setup, name: str) -> Pane:
    """By its id or its title."""
    panes = plan_panes(setup)
    found = [pane for pane in panes if pane.id == name] or [
        p for p in panes if p.title.casefold() == name.casefold()
    ]
    if not found:
        names = ", ".join(pane.title if pane.removable else pane.id for pane in panes)
        raise SrviewerError(f"There is no column {name!r}. Choose from: {names}.")
    return found[0]


def with_crops(setup: Setup, crops: list[Sequence[Any]]) -> Setup:
    boxes: dict[Any, tuple[Region, ...]] = {}
    for crop in crops:
        if not (
            isinstance(crop, Sequence)
            and len(crop) in (4, 5)
            and all(isinstance(n, Integral) for n in crop[-4:])
        ):
            raise SrviewerError(
                f"A crop is (x, y, width, height), or (image, x, y, width, height), not {crop!r}."
            )
        if len(crop) == 4 and len(setup.cases) > 1:
            raise SrviewerError(
                f"In a dataset, a crop starts with its image's name, such as {setup.cases[0].name}."
            )
        left, top, width, height = map(int, crop[-4:])
        image = _image_named(setup, str(crop[0])) if len(crop) == 5 else setup.image
        boxes[image] = (*boxes.get(image, ()), Region(top, left, top + height, left + width))
    return _showing(setup, boxes)


def with_wins(
    comparison: Comparison,
    setup: Setup,
    wins: str | None,
    baseline: str | None,
    rows: int,
    progress: Progress,
    notes: list[str],
) -> Setup:
    """The best crop of each of a dataset's best images, or the best crops of a lone image."""
    if not 1 <= rows <= (most := MAX_ROWS if setup.cases else MAX_BOXES):
        raise SrviewerError(f"The rows must be from 1 to {most}, not {rows}.")
    scored = [pane for pane in in_figure_order(setup) if pane.is_scored]
    ours = pane_named(setup, wins) if wins else next(reversed(scored), None)
    rival = (
        pane_named(setup, baseline)
        if baseline
        else next((p for p in scored if ours and p.id != ours.id), None)
    )
    if not (ours and rival and ours.is_scored and rival.is_scored and ours.id != rival.id):
        raise SrviewerError("Finding wins takes two methods. Add another, or give the crops.")
    pair = (ours.id, rival.id)
    methods = tuple(name for name in setup.methods if name in pair)
    two = replace(setup, methods=methods, extras=tuple(e for e in setup.extras if e.id in pair), metrics=())
    setups = [two]
    if setup.cases:
        report, titles = measure_panes(two, [setup.scale], progress), pane_entrants(two)[1]
        if not titles.keys() >= {*pair}:
            raise SrviewerError("A result that is one file cannot be ranked over a dataset. Name its folder.")
        if report.gaps:
            raise SrviewerError(report.gaps[0])
        notes += report.skipped
        ranked = [
            entry for each in report.evaluations for entry in each.ranking(titles[ours.id], titles[rival.id])
        ]
        setups = [at_case(two, case) for case, _ in sorted(ranked, key=lambda entry: -entry[1])[:rows]]
    boxes = {}
    for there in setups:
        comparison.restore(there, View())
        scene = Scene.of(comparison, list(pair))
        if (truth := scene.source.truth) is None:
            raise SrviewerError("Finding wins takes a truth.")
        results = [column.result.pixels for column in scene.columns]
        found = winning_regions(
            results[0], results[1], truth, setup.protocol_in_use, 1 if setup.cases else rows
        )
        boxes[there.image] = tuple(found or [middle_of(scene.source.shape)])
    return _showing(setup, boxes)


def _showing(setup: Setup, boxes: dict[Any, tuple[Region, ...]]) -> Setup:
    first = next(iter(boxes))
    return replace(setup, image=first, boxes=boxes[first], crops=boxes if setup.cases else {})


def _image_named(setup: Setup, name: str) -> Path:
    found = [case for case in setup.cases if name in (case.name, case.name.rpartition(".")[0])]
    if len(found) != 1:
        raise SrviewerError(f"The dataset has {len(found) or 'no'} images named {name!r}.")
    return found[0].truth
