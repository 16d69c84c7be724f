"""What is said about the panes' scores: the gains, the best, and how they were measured."""

import math

from srviewer.comparison.panes import Pane, full_title
from srviewer.comparison.setup import Mode, Setup
from srviewer.imaging.metrics import Score
from srviewer.workflows.tables import Column, Table

NO_TRUTH = "Scores need a truth. Choose Shrink and score, or load a truth for this image."
_COLUMNS = (
    Column("Method"),
    Column("PSNR (dB)", 2, max),
    Column("Gain (dB)", 2),
    Column("SSIM", 4, max),
    Column("MSE", 2, min),
    Column("Time (s)", 3),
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


def score_table(panes: list[Pane], baseline: Score | None, setup: Setup) -> Table:
    rows = [
        (full_title(pane), score.psnr, gain_over(baseline, score), score.ssim, score.mse, pane.result.seconds)
        for pane in panes
        if (score := pane.score) and pane.result
    ]
    return Table(_COLUMNS, rows, f"{conditions(setup)} Gains are over bilinear.")


def conditions(setup: Setup) -> str:
    """The protocol, and how the input was made. It goes wherever scores do."""
    text = f"×{setup.scale}, scored on {setup.protocol_in_use.describe()}"
    if setup.mode is Mode.ENLARGE:
        return f"{text}; the input came ready-made."
    knowledge = "known to" if setup.knows_kernel else "hidden from"
    return f"{text}; {setup.degradation.describe()}, with the kernel {knowledge} the methods."
