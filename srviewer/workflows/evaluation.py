"""Scoring methods on a folder of images."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.files import read_image
from srviewer.imaging.metrics import Protocol, Score, match_truth, score
from srviewer.imaging.sizes import Size
from srviewer.methods.core.engine import check_scale
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.parallel import Progress, no_progress, nth_share, share
from srviewer.runtime.scheduler import work_clock
from srviewer.workflows.datasets import Case, Dataset
from srviewer.workflows.scores import score_table
from srviewer.workflows.tables import Column, Table
from srviewer.workflows.upscaling import Recipe

_WARM_UP_SIDE = 48


@dataclass(frozen=True)
class Conditions:
    scale: int
    protocol: Protocol
    degradation: Degradation = dataclasses.field(default_factory=Degradation)
    """Makes the inputs. For ready-made pairs, only its kernel counts, and only if that is known."""
    kernel_known: bool = True


@dataclass(frozen=True)
class Row:
    case: Case | None
    """None for a mean."""
    label: str
    """Tells the method from itself with other settings."""
    spec: MethodSpec
    score: Score
    seconds: float

    @property
    def image(self) -> str:
        return self.case.name if self.case else "mean"


@dataclass(frozen=True)
class Evaluation:
    conditions: Conditions
    rows: Sequence[Row]
    skipped: Sequence[str] = ()
    """A message for each image that is in no row. Every method is scored on the same images."""
    notes: Sequence[str] = ()

    @property
    def means(self) -> list[Row]:
        means = []
        for label in dict.fromkeys(row.label for row in self.rows):
            rows = [row for row in self.rows if row.label == label]
            mean = Score({name: fmean(row.score[name] for row in rows) for name in rows[0].score})
            means.append(Row(None, label, rows[0].spec, mean, fmean(row.seconds for row in rows)))
        return means

    def describe(self) -> str:
        """The whole protocol, in a sentence."""
        conditions = self.conditions
        inputs = conditions.degradation.describe()
        if any(row.case and row.case.input for row in self.rows):
            inputs = "ready-made inputs" + (f" ({inputs})" if conditions.kernel_known else "")
        return f"×{conditions.scale}, {inputs}; {conditions.protocol.describe()}; MSE on 0–255"

    def table(self, *, per_image: bool = True) -> Table:
        rows = [*(self.rows if per_image else ()), *self.means]
        scores = [((row.image, row.label), row.score, row.seconds) for row in rows]
        table = score_table(["Image", "Method"], scores, self.describe(), ranked=not per_image)
        kernels = [self._kernel_word(row.spec) for row in rows]
        return table.with_column(len(table.columns), Column("Kernel"), kernels)

    def as_dict(self) -> dict[str, Any]:
        conditions, paired = self.conditions, any(row.case and row.case.input for row in self.rows)

        def numbers(row: Row) -> dict[str, float]:
            return row.score | {"seconds": row.seconds}

        return {
            "protocol": {
                "description": self.describe(),
                "scale": conditions.scale,
                **dataclasses.asdict(conditions.protocol),
                "degradation": None if paired else dataclasses.asdict(conditions.degradation),
            },
            "methods": [
                {
                    "method": mean.label,
                    "parameters": mean.spec.values,
                    "knew_kernel": self._kernel_word(mean.spec) == "known",
                    "mean": numbers(mean),
                    "images": [
                        {"image": row.image, **numbers(row)} for row in self.rows if row.label == mean.label
                    ],
                }
                for mean in self.means
            ],
            "skipped": list(self.skipped),
        }

    def _kernel_word(self, spec: MethodSpec) -> str:
        if not spec.method.models_shrinking:
            return "unused"
        return "known" if self.conditions.kernel_known else "unknown"


def evaluate(
    dataset: Dataset,
    specs: Mapping[str, MethodSpec],
    conditions: Conditions,
    progress: Progress = no_progress,
    on_rows: Callable[[list[Row]], None] = lambda rows: None,
) -> Evaluation:
    """Score each labelled method on each image. ``on_rows`` gets an image's rows as soon as it is done."""
    size = Size(check_scale(conditions.scale))
    kernel = conditions.degradation.shrink_kernel if conditions.kernel_known else None
    recipes = {label: Recipe.of(spec, size, kernel=kernel) for label, spec in specs.items()}
    rows: list[Row] = []
    skipped, notes = list(dataset.unpaired), list[str]()
    for number, case in enumerate(dataset.cases):
        step = nth_share(progress, number, len(dataset.cases))
        step(0)
        found = []
        try:
            small, truth = _load(case, conditions, notes)
            for place, (label, recipe) in enumerate(recipes.items()):
                attempt = nth_share(step, place, len(recipes))
                if not rows:  # loading code and models is no part of a method's time
                    recipe.apply(small[:_WARM_UP_SIDE, :_WARM_UP_SIDE], share(attempt, 0, 0))
                start = work_clock()
                result = recipe.apply(small, share(attempt, 0, 0.9))
                seconds = work_clock() - start
                scored = score(result, truth, conditions.protocol, share(attempt, 0.9, 1))
                found.append(Row(case, label, recipe.spec, scored, seconds))
        except SrviewerError as error:
            skipped.append(str(error) if case.truth.name in str(error) else f"{case.truth}: {error}")
            continue
        rows += found
        on_rows(found)
    if not rows:
        raise SrviewerError(f"No image could be scored. {skipped[-1]}")
    return Evaluation(conditions, rows, skipped, notes)


def _load(case: Case, conditions: Conditions, notes: list[str]) -> tuple[Image, Image]:
    pictures = [read_image(path) for path in (case.truth, case.input) if path]
    notes += [note for picture in pictures for note in picture.notes]
    truth, scale = pictures[0].pixels, conditions.scale
    small = pictures[1].pixels if case.input else conditions.degradation.apply(truth, scale)
    try:
        return small, match_truth(truth, Size(scale).of(small.shape), scale)
    except SrviewerError:
        raise SrviewerError(
            f"{case.truth} is {truth.shape[1]}×{truth.shape[0]}, which is not {scale} times its "
            f"{small.shape[1]}×{small.shape[0]} input."
        ) from None
