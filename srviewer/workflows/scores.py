"""What is said about scores: their table, the gains, the best, and how they were measured."""

import math
from collections.abc import Iterable, Sequence

from srviewer.comparison.panes import Pane, full_title
from srviewer.comparison.setup import Mode, Setup
from srviewer.imaging.metrics import METRICS, Score
from srviewer.workflows.tables import Cell, Column, Table

NO_TRUTH = "Scores need a truth. Choose Shrink and score, or load a truth for this image."
ScoreRow = tuple[Sequence[str], Score, float | None]
"""What names the row, its score, and the seconds that its result took."""


def metric_columns(prefix: str = "", ranked: bool = True) -> list[Column]:
    """Where rows are ``ranked``, each column's best number is in bold."""
    columns = []
    for metric in METRICS.values():
        best = max if metric.higher_is_better else min
        columns.append(Column(prefix + metric.heading, metric.decimals, best if ranked else None))
    return columns


def metric_cells(score: Score | None) -> list[Cell]:
    return [score[name] if score else None for name in METRICS]


def score_table(titles: Sequence[str], rows: Iterable[ScoreRow], protocol: str, ranked: bool = True) -> Table:
    """The one table of scores, for panes and for folders, in the window and on the command line."""
    columns = [*map(Column, titles), *metric_columns(ranked=ranked), Column("Time (s)", 3)]
    return Table(
        columns, [(*names, *metric_cells(score), seconds) for names, score, seconds in rows], protocol
    )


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


def pane_table(panes: list[Pane], baseline: Score | None, setup: Setup) -> Table:
    rows = [
        ([full_title(pane)], pane.score, pane.result.seconds) for pane in panes if pane.score and pane.result
    ]
    table = score_table(["Method"], rows, f"{conditions(setup)} Gains are over bilinear.")
    return table.with_column(2, Column("Gain (dB)", 2), [gain_over(baseline, score) for _, score, _ in rows])


def conditions(setup: Setup) -> str:
    """The protocol, and how the input was made. It goes wherever scores do."""
    text = f"×{setup.scale}, scored on {setup.protocol_in_use.describe()}"
    if setup.mode is Mode.ENLARGE:
        return f"{text}; the input came ready-made."
    knowledge = "known to" if setup.knows_kernel else "hidden from"
    return f"{text}; {setup.degradation.describe()}, with the kernel {knowledge} the methods."
