"""What is said about scores: their table, the gains, the best, and how they were measured."""

import math
from collections.abc import Iterable, Mapping

from srviewer.comparison.panes import Pane, full_title
from srviewer.comparison.setup import Mode, Setup
from srviewer.comparison.state import Comparison
from srviewer.imaging.metrics import METRICS, Score
from srviewer.workflows.tables import Cell, Column, Table

NO_TRUTH = "Scores need a truth. Choose Shrink and score, or load a truth for this image."


def metric_columns(names: Iterable[str], prefix: str = "", ranked: bool = True) -> list[Column]:
    """Where rows are ``ranked``, each column's best numbers are marked."""
    columns = []
    for metric in map(METRICS.__getitem__, names):
        best = max if metric.higher_is_better else min
        columns.append(Column(prefix + metric.heading, metric.decimals, best if ranked else None))
    return columns


def metric_cells(score: Score | None, names: Iterable[str]) -> list[Cell]:
    return [score.get(name) if score else None for name in names]


def gain_over(baseline: Score | None, score: Score | None) -> float | None:
    if baseline is None or score is None or not math.isfinite(score.psnr - baseline.psnr):
        return None
    return score.psnr - baseline.psnr


def best_pane(panes: list[Pane]) -> Pane | None:
    """The one with the highest PSNR, once there is a contest and all its results are in."""
    scores = {pane: pane.score.psnr for pane in panes if pane.score}
    if len(set(scores.values())) < 2 or any(pane.job for pane in panes):
        return None
    return max(scores, key=scores.__getitem__)


def contest(comparison: Comparison) -> tuple[Pane, Pane] | None:
    """The selected pane and the baseline. If the selected one cannot stand, the last that can does."""
    rival = comparison.baseline_pane
    others = [pane for pane in comparison.panes if pane.is_scored and pane is not rival]
    ours = comparison.selected if comparison.selected in others else next(reversed(others), None)
    return (ours, rival) if ours and rival else None


def pane_table(
    comparison: Comparison, measured: Mapping[str, Score] | None = None, region: str = ""
) -> Table:
    """``measured`` has the scores of a ``region``, or more metrics than the panes have."""
    baseline, measured = comparison.baseline_pane, measured or {}
    names = [
        name for name, metric in METRICS.items() if name in comparison.setup.metrics or not metric.on_request
    ]

    def score_of(pane: Pane | None) -> Score | None:
        return measured.get(pane.id, None if region else pane.score) if pane else None

    rows = []
    for pane in (pane for pane in comparison.panes if pane.score and pane.result):
        gain = None if pane is baseline else gain_over(score_of(baseline), score_of(pane))
        psnr, *others = metric_cells(score_of(pane), names)
        last = (
            metric_cells(pane.score, ["psnr", "ssim"])
            if region
            else [pane.result.seconds if pane.result else None]
        )
        rows.append((full_title(pane), psnr, gain, *others, *last))
    first, *rest = metric_columns(names)
    ends = metric_columns(["psnr", "ssim"], "Whole ") if region else [Column("Time (s)", 3)]
    columns = [Column("Method"), first, Column("Gain (dB)", 2, signed=True), *rest, *ends]
    details = "".join(
        f" {METRICS[name].detail}." for name in comparison.setup.metrics if METRICS[name].detail
    )
    gains = f" Gains are over {baseline.title}." if baseline else ""
    return Table(columns, rows, f"{region or 'Whole image'}; {conditions(comparison.setup)}{details}{gains}")


def conditions(setup: Setup) -> str:
    """The protocol, and how the input was made. It goes wherever scores do."""
    text = f"×{setup.scale}, scored on {setup.protocol_in_use.describe()}"
    if setup.mode is Mode.ENLARGE or setup.ready_input:
        return f"{text}; the input came ready-made."
    knowledge = "known to" if setup.knows_kernel else "hidden from"
    return f"{text}; {setup.degradation.describe()}, with the kernel {knowledge} the methods."
