"""``srviewer.figure``: from an image, a dataset or a saved comparison to the paper's figure."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from srviewer.comparison.datasets.finding import find_dataset
from srviewer.comparison.datasets.results import ResultFolder
from srviewer.comparison.outside_files import pair_scale
from srviewer.comparison.panes import plan_panes
from srviewer.comparison.persistence.comparison_file import COMPARISON_SUFFIX, load_comparison
from srviewer.comparison.setup import FigureStyle, Mode, Outside, Pinned, Setup, View
from srviewer.comparison.state import Comparison
from srviewer.comparison.stepping import holding
from srviewer.errors import SrviewerError
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.files.formats import PathLike
from srviewer.imaging.sizes import UNITS_IN_AN_INCH, amount_and_unit
from srviewer.methods.core.engine import check_scale
from srviewer.methods.core.method import Values
from srviewer.methods.core.registry import METHODS
from srviewer.runtime.parallel import Progress, no_progress, share
from srviewer.workflows.evaluation.entrants import Choices, choose_entrants, own_scale, titled
from srviewer.workflows.figures.choosing import pane_named, with_crops, with_wins
from srviewer.workflows.figures.content import Content
from srviewer.workflows.figures.drawing import draw, save_figure
from srviewer.workflows.figures.layout import lay_out


@dataclass(frozen=True, repr=False)
class Figure:
    """What ``srviewer.figure`` made. A notebook shows it."""

    content: Content
    notes: Sequence[str] = ()

    @property
    def crops(self) -> list[tuple[Any, ...]]:
        """As ``figure`` takes them, to make the same figure again."""
        return [
            (*filter(None, [scene.case_name]), box.left, box.top, *box.shape[::-1])
            for scene in self.content.scenes
            for box in scene.boxes
        ]

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """As .pdf, .png or .svg."""
        save_figure(self.content, Path(path), overwrite=overwrite)

    def __repr__(self) -> str:
        return f"<Figure of {', '.join(self.content.titles.values())} in {self.crops}>"

    def _repr_png_(self) -> bytes:
        return draw(lay_out(self.content), "png")


def figure(
    source: PathLike,
    scale: int | None = None,
    methods: Choices = None,
    *,
    results: Choices = None,
    crops: Iterable[Sequence[Any]] = (),
    wins: str | None = None,
    baseline: str | None = None,
    rows: int = 3,
    columns: Iterable[str] | Mapping[str, str] | None = None,
    hide: Iterable[str] = (),
    width: str | None = None,
    crop_scores: bool = False,
    truth: PathLike | None = None,
    settings: Values | None = None,
    degradation: Degradation | None = None,
    border: int | None = None,
    channel: str | None = None,
    peak: float | None = None,
    run_python: bool = False,
    progress: Progress = no_progress,
) -> Figure:
    """Make a figure of a truth, an input with its ``truth``, a dataset's folder, or a saved comparison.

    ``methods`` and ``results`` are those of ``evaluate``, and a result may also be one file. A crop is
    ``(x, y, width, height)``, with an image's name first in a dataset. Without any, a dataset gives the
    ``rows`` greatest ``wins`` of a method, by default the last, over the ``baseline``, by default the first.
    ``columns`` lists those to show in order, or maps them to titles. ``width`` is such as ``"17cm"``.
    """
    source, notes = Path(source).absolute(), list[str]()
    if source.suffix.lower() == COMPARISON_SUFFIX:
        if methods or scale is not None or settings or truth or degradation:
            raise SrviewerError("A saved comparison sets its own methods, scale, truth and shrinking.")
        saved = load_comparison(source, run_python)
        if saved.scripts:
            raise SrviewerError(
                f"{source.name} would run {', '.join(map(str, saved.scripts))}. If you trust that, allow it "
                "with --run-python, or run_python=True."
            )
        setup, notes = saved.setup, list(saved.warnings)
    else:
        setup = _setup(source, scale, methods, results, truth, settings or {}, degradation)
    scoring: dict[str, Any] = {"border": border, "channel": channel, "peak": peak}
    protocol = replace(setup.protocol_in_use, **{key: v for key, v in scoring.items() if v is not None})
    setup = replace(_with_results(setup, results), protocol=protocol)
    style = _style(setup, columns, hide, width, crop_scores)
    comparison = Comparison()
    if crops := list(crops):
        setup = with_crops(setup, crops)
    elif wins or baseline or (setup.datasets and not setup.all_crops):
        setup = with_wins(comparison, setup, wins, baseline, rows, share(progress, 0, 0.8), notes)
    comparison.restore(replace(setup, figure=style), View())
    content = Content.of(comparison).complete(share(progress, 0.8, 1), comparison)
    return Figure(
        content, [*notes, *(note for scene in content.scenes for note in scene.source.picture.notes)]
    )


def _setup(
    source: Path,
    scale: int | None,
    methods: Choices,
    results: Choices,
    truth: PathLike | None,
    settings: Values,
    degradation: Degradation | None,
) -> Setup:
    datasets = [find_dataset(source)] if os.path.isdir(source) else []  # noqa: PTH112  # it never raises
    if truth and datasets:
        raise SrviewerError("A dataset has its own truths.")
    if degradation and (truth or any(dataset.is_paired for dataset in datasets)):
        raise SrviewerError("The input is ready-made, so it cannot be shrunk or damaged.")
    entrants = (
        choose_entrants(methods, None, settings, datasets) if methods or not (results and datasets) else {}
    )
    if scale is None:
        folders = [ResultFolder.read(path) for _, path in titled(results) if Path(path).is_dir()]
        scale = (
            pair_scale(source, Path(truth)) if truth else own_scale([*entrants.values(), *folders], datasets)
        )
    scale, specs, extras = check_scale(scale), {}, list[Pinned | Outside]()
    for title, entrant in entrants.items():
        if isinstance(entrant, ResultFolder):
            extras.append(Outside(f"method-{len(extras) + 1}", entrant.path, title, entrant))
        elif METHODS.get(title) is entrant.method:
            specs[title] = entrant
        else:
            extras.append(Pinned(f"method-{len(extras) + 1}", entrant, title))
    setup = Setup(source, Path(truth) if truth else None, Mode.ENLARGE if truth else Mode.SCORE, scale)
    setup = replace(
        setup,
        degradation=degradation or Degradation(),
        methods=tuple(specs),
        specs=specs,
        extras=tuple(extras),
    )
    ids = {extra.title: extra.id for extra in extras}
    order = ("input", *(ids.get(title, title) for title in entrants), "truth")
    setup = replace(setup, figure=replace(setup.figure, order=order))
    if datasets and not datasets[0].at(scale):
        raise SrviewerError(f"{datasets[0].title} has no inputs for ×{scale}.")
    return holding(setup, datasets) if datasets else setup


def _with_results(setup: Setup, results: Choices) -> Setup:
    added = []
    for number, (title, given) in enumerate(titled(results), 1):
        path = Path(given).absolute()
        added.append(
            Outside(f"result-{number}", path, title, ResultFolder.read(path) if path.is_dir() else None)
        )
    return replace(setup, extras=(*setup.extras, *added))


def _style(
    setup: Setup, columns: Iterable[str] | None, hide: Iterable[str], width: str | None, crop_scores: bool
) -> FigureStyle:
    style = replace(setup.figure, crop_scores=crop_scores or setup.figure.crop_scores)
    if columns:
        order = tuple(pane_named(setup, name).id for name in columns)
        titles = dict(zip(order, columns.values(), strict=True)) if isinstance(columns, Mapping) else {}
        others = frozenset(pane.id for pane in plan_panes(setup)) - {*order}
        style = replace(style, order=order, hidden=others, titles={**style.titles, **titles})
    if width is not None:
        amount, unit = amount_and_unit(width)
        if unit not in UNITS_IN_AN_INCH:
            raise SrviewerError(f"The figure's width must be such as 17cm, 85mm or 7in, not {width!r}.")
        style = replace(style, inches=amount / UNITS_IN_AN_INCH[unit])
    hidden = style.hidden | {pane_named(setup, name).id for name in hide}
    return replace(style, hidden=hidden)
