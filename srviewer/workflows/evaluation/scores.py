"""The scores of several methods on one dataset at one scale, and what follows from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import NamedTuple

from srviewer.comparison.datasets.finding import Case, Dataset
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.metrics import METRICS, Protocol, Score, metrics_with
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.lazy import cached_property
from srviewer.workflows.evaluation.entrants import Entrant


@dataclass(frozen=True)
class Conditions:
    scale: int
    protocol: Protocol
    degradation: Degradation = field(default_factory=Degradation)
    """Makes the inputs. For ready-made pairs, only its kernel counts, and only if that is known."""
    kernel_known: bool = True
    metrics: tuple[str, ...] = field(default_factory=metrics_with)


class Measured(NamedTuple):
    score: Score
    seconds: float | None = None
    """None for a result that was made elsewhere."""


class Difference(NamedTuple):
    """One method's score minus another's, over the same images."""

    mean: float
    low: float | None
    high: float | None
    """The ends of the paired 95% interval, from Student's t. One image gives none."""
    wins: int
    images: int


@dataclass(frozen=True)
class Evaluation:
    dataset: Dataset
    conditions: Conditions
    entrants: Mapping[str, Entrant]
    """By title. Those that have nothing for this dataset and scale are absent."""
    rows: Mapping[Case, Mapping[str, Measured]]
    """Every method is scored on the same images."""
    skipped: Sequence[str] = ()
    """A message for each image that is in no row."""
    notes: Sequence[str] = ()

    @cached_property
    def means(self) -> dict[str, Measured]:
        means = {}
        for title in self.entrants if self.rows else ():
            score = Score({name: fmean(self._values(title, name)) for name in self.conditions.metrics})
            seconds = [time for row in self.rows.values() if (time := row[title].seconds) is not None]
            means[title] = Measured(score, fmean(seconds) if seconds else None)
        return means

    @cached_property
    def exact(self) -> list[Case]:
        """Images that some method restores exactly, such as blank ones. No mean of PSNR can hold them."""
        perfect = {
            title: {case for case, row in self.rows.items() if row[title].score.psnr == math.inf}
            for title in self.entrants
        }
        # A copy of the truths keeps its infinite mean, and takes no image from the others.
        exact = set().union(*(cases for cases in perfect.values() if len(cases) < len(self.rows)))
        return [case for case in self.rows if case in exact] if len(exact) < len(self.rows) else []

    @property
    def caveats(self) -> list[str]:
        """What a reader of the means must know."""
        total, caveats = len(self.dataset.at(self.conditions.scale)), []
        if len(self.rows) < total:
            caveats.append(f"only {len(self.rows)} of {total} images")
        if self.exact:
            names = ", ".join(case.name for case in self.exact[:3]) + (", …" if self.exact[3:] else "")
            caveats.append(
                f"mean PSNR leaves out {len(self.exact)} restored exactly, at infinite PSNR ({names})"
            )
        if perfect := [title for title, mean in self.means.items() if mean.score.psnr == math.inf]:
            caveats.append(f"PSNR is infinite where {' or '.join(perfect)} equals the truth")
        return caveats

    def difference(self, title: str, baseline: str, metric: str = "psnr") -> Difference | None:
        from scipy.special import stdtrit

        if not {title, baseline} <= self.means.keys():
            return None
        pairs = zip(self._values(title, metric), self._values(baseline, metric), strict=True)
        gaps = [ours - theirs for ours, theirs in pairs]
        if not all(map(math.isfinite, gaps)):
            return None
        mean, count = fmean(gaps), len(gaps)
        wins = sum(gap > 0 if METRICS[metric].higher_is_better else gap < 0 for gap in gaps)
        if count < 2:
            return Difference(mean, None, None, wins, count)
        half = float(stdtrit(count - 1, 0.975)) * stdev(gaps) / math.sqrt(count)
        return Difference(mean, mean - half, mean + half, wins, count)

    def ranking(self, title: str, baseline: str, metric: str = "psnr") -> list[tuple[Case, float]]:
        """Each image with its difference, from the greatest win to the greatest loss."""
        gaps = []
        for case, row in self.rows.items():
            ours, theirs = row[title].score[metric], row[baseline].score[metric]
            gaps.append((case, 0 if ours == theirs else ours - theirs))
        return sorted(gaps, key=lambda entry: entry[1], reverse=METRICS[metric].higher_is_better)

    @property
    def inputs(self) -> str:
        """How they were made, in words."""
        conditions = self.conditions
        if not any(isinstance(entrant, MethodSpec) for entrant in self.entrants.values()):
            return "results made elsewhere"
        shrinking = conditions.degradation.describe()
        if not self.dataset.is_paired:
            return shrinking
        return "ready-made inputs" + (f" ({shrinking})" if conditions.kernel_known else "")

    def kernel_word(self, title: str) -> str:
        if not (isinstance(spec := self.entrants[title], MethodSpec) and spec.method.models_shrinking):
            return "unused"
        return "known" if self.conditions.kernel_known else "unknown"

    def _values(self, title: str, metric: str) -> list[float]:
        left_out = set(self.exact) if metric == "psnr" else ()
        return [row[title].score[metric] for case, row in self.rows.items() if case not in left_out]
