"""Methods × datasets × scales, as the tables that a paper needs."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from srviewer.errors import SrviewerError
from srviewer.imaging.metrics import METRICS, describe_metrics
from srviewer.methods.core.spec import MethodSpec
from srviewer.workflows.evaluation.scores import Difference, Evaluation, Measured
from srviewer.workflows.scores import metric_cells, metric_columns
from srviewer.workflows.tables import Cell, Column, Table


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """What ``srviewer.evaluate`` found. Printed, or in a notebook, it shows its table and its gains."""

    evaluations: Sequence[Evaluation]
    titles: Sequence[str]
    baseline: str
    gaps: Sequence[str] = ()
    """Why a method has no score for some dataset or scale."""

    @property
    def skipped(self) -> list[str]:
        return [text for evaluation in self.evaluations for text in evaluation.skipped]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys([*self.gaps, *(text for each in self.evaluations for text in each.notes)]))

    def on(self, dataset: str | None = None, scale: int | None = None) -> Evaluation:
        """One dataset at one scale. Either can be left out if there is only one."""
        found = [
            each
            for each in self.evaluations
            if dataset in (None, each.dataset.title) and scale in (None, each.conditions.scale)
        ]
        if len(found) != 1:
            raise SrviewerError(
                f"Choose one dataset and scale of: {', '.join(map(_name, self.evaluations))}."
            )
        return found[0]

    def against(self, baseline: str) -> "Report":
        """The same scores, with gains over another of its methods."""
        return dataclasses.replace(self, baseline=baseline)

    def describe(self, metrics: Sequence[str] | None = None) -> str:
        """The whole protocol, in a sentence."""
        first, several = self.evaluations[0].conditions, len(self.evaluations) > 1
        scales = ", ".join(f"×{scale}" for scale in self._scales)
        inputs = {each.dataset.title: each.inputs for each in self.evaluations}
        made = "; ".join(f"{name}: {text}" for name, text in inputs.items())
        made = made if len(set(inputs.values())) > 1 else self.evaluations[0].inputs
        protocol = first.protocol.describe()
        if len({each.conditions.protocol for each in self.evaluations}) > 1:
            protocol = protocol.replace(
                f"{first.protocol.border}-pixel border", "a border as wide as the scale"
            )
        said = "".join(
            f"; {f'{_name(each)}: ' * several}{text}" for each in self.evaluations for text in each.caveats
        )
        return f"{scales}, {made}; {protocol}{describe_metrics(metrics or first.metrics)}{said}"

    def table(self) -> Table:
        """The paper's: a row for each scale and method, and a group of columns for each dataset."""
        names = list(dict.fromkeys(each.dataset.title for each in self.evaluations))
        columns = [Column("Scale"), Column("Method")]
        columns += [dataclasses.replace(c, group=name) for name in names for c in metric_columns(self._shown)]
        means = {(each.dataset.title, each.conditions.scale): each.means for each in self.evaluations}
        rows = []
        for scale in self._scales:
            for title in self.titles:
                found = [means.get((name, scale), {}).get(title) for name in names]
                cells = [cell for mean in found for cell in metric_cells(mean and mean.score, self._shown)]
                rows += [(f"×{scale}", title, *cells)] if any(found) else []
        return Table(columns, rows, self.describe(self._shown), sectioned=True)

    def gains(self) -> Table:
        """Each method minus the baseline, with the paired 95% interval, and the images on which it wins."""
        columns = [Column("Dataset"), Column("Method")]
        for metric in map(METRICS.__getitem__, self._shown):
            columns += [Column(f"Δ {metric.heading}", metric.decimals, signed=True), Column("95% interval")]
        rows = []
        for each, title in self._contests():
            found = [each.difference(title, self.baseline, name) for name in self._shown]
            cells = [
                cell for pair in zip(found, self._shown, strict=True) for cell in _difference_cells(*pair)
            ]
            rows.append((_name(each), title, *cells, found[0] and f"{found[0].wins} of {found[0].images}"))
        protocol = f"Differences from {self.baseline}, with paired t intervals over the images"
        return Table([*columns, Column("Wins in PSNR")], rows, protocol)

    def summary(self) -> Table:
        """Means and the gain in PSNR together, narrow enough for a panel."""
        first, *others = metric_columns(self._shown)
        columns = [
            Column("Dataset"),
            Column("Method"),
            first,
            Column("Gain", 2, signed=True),
            Column("95% interval"),
        ]
        rows = []
        for each in self.evaluations:
            for title, mean in each.means.items():
                gain = each.difference(title, self.baseline) if title != self.baseline else None
                psnr, *cells = metric_cells(mean.score, self._shown)
                wins = gain and f"{gain.wins} of {gain.images}"
                rows.append((_name(each), title, psnr, *_difference_cells(gain, "psnr"), wins, *cells))
        return Table([*columns, Column("Wins"), *others], rows, self.describe(self._shown), sectioned=True)

    def per_image(self, with_statistics: bool = False) -> Table:
        """A row for each image and method, and then each method's mean."""
        metrics, several = self.evaluations[0].conditions.metrics, len(self.evaluations) > 1
        columns = [Column("Dataset"), Column("Scale", 0)] * several + [Column("Image"), Column("Method")]
        columns += [*metric_columns(metrics, ranked=False), Column("Time (s)", 3), Column("Kernel")]
        extras = [
            f"{METRICS[name].title} {part}" for name in metrics for part in ("rank", "gain", "low", "high")
        ]
        extras = extras if with_statistics else []
        rows: list[Sequence[Cell]] = []
        for each in self.evaluations:
            start: list[Cell] = [each.dataset.title, each.conditions.scale] if several else []
            for name, row in [*((case.name, row) for case, row in each.rows.items()), (None, each.means)]:
                for title in filter(row.__contains__, self.titles):
                    cells = [
                        *metric_cells(row[title].score, metrics),
                        row[title].seconds,
                        each.kernel_word(title),
                    ]
                    more = self._statistics(each, title) if extras and name is None else [None] * len(extras)
                    rows.append([*start, name or "mean", title, *cells, *more])
        gains = f"; gains are over {self.baseline}, with paired 95% intervals" if extras else ""
        return Table([*columns, *(Column(title, 4) for title in extras)], rows, self.describe() + gains)

    def to_csv(self) -> str:
        return self.per_image(with_statistics=True).to_csv()

    def to_markdown(self) -> str:
        return "\n".join(table.to_markdown() for table in self._tables)

    def to_latex(self) -> str:
        return "\n".join(table.to_latex() for table in self._tables)

    def as_dict(self) -> dict[str, Any]:
        """With several datasets or scales, each one's entries are listed under ``evaluations``."""
        parts = [self._entries(each) for each in self.evaluations]
        return parts[0] if len(parts) == 1 else {"evaluations": parts, "skipped": self.skipped}

    def __repr__(self) -> str:
        return "\n\n".join("\n".join(table.to_lines()) for table in self._tables)

    def _repr_html_(self) -> str:
        remarks = Table([Column("Notes")], [[text] for text in (*self.skipped, *self.notes)])
        return "".join(table.to_html() for table in (*self._tables, remarks) if table.rows)

    @property
    def _tables(self) -> list[Table]:
        return [table for table in (self.table(), self.gains()) if table.rows]

    @property
    def _scales(self) -> list[int]:
        return sorted({each.conditions.scale for each in self.evaluations})

    @property
    def _shown(self) -> list[str]:
        """MSE says nothing that PSNR does not."""
        return [name for name in self.evaluations[0].conditions.metrics if name != "mse"]

    def _contests(self) -> Iterator[tuple[Evaluation, str]]:
        for each in self.evaluations:
            rivals = each.means if self.baseline in each.means else ()
            yield from ((each, title) for title in rivals if title != self.baseline)

    def _statistics(self, each: Evaluation, title: str) -> list[Cell]:
        cells: list[Cell] = []
        for name in each.conditions.metrics:
            (column,), means = metric_columns([name]), [mean.score[name] for mean in each.means.values()]
            gain = each.difference(title, self.baseline, name) if title != self.baseline else None
            cells += [column.ranks(means)[list(each.means).index(title)], *(gain[:3] if gain else [None] * 3)]
        return cells

    def _entries(self, each: Evaluation) -> dict[str, Any]:
        conditions = each.conditions

        def numbers(measured: Measured) -> dict[str, float | None]:
            return {**measured.score, "seconds": measured.seconds}

        def method(title: str) -> dict[str, Any]:
            entrant = each.entrants[title]
            gains = {name: each.difference(title, self.baseline, name) for name in conditions.metrics}
            return {
                "method": title,
                "parameters": entrant.values
                if isinstance(entrant, MethodSpec)
                else {"folder": str(entrant.path)},
                "knew_kernel": each.kernel_word(title) == "known",
                "mean": numbers(each.means[title]),
                "gain": {name: gain and gain._asdict() for name, gain in gains.items()},
                "images": [{"image": case.name, **numbers(row[title])} for case, row in each.rows.items()],
            }

        return {
            "protocol": {
                "description": dataclasses.replace(self, evaluations=[each]).describe(),
                "dataset": each.dataset.title,
                "scale": conditions.scale,
                **dataclasses.asdict(conditions.protocol),
                "degradation": None if each.dataset.is_paired else dataclasses.asdict(conditions.degradation),
                "baseline": self.baseline,
            },
            "methods": list(map(method, each.means)),
            "skipped": list(each.skipped),
        }


def _difference_cells(difference: Difference | None, metric: str) -> list[Cell]:
    """Its mean, and its interval in words."""
    if difference is None or difference.low is None:
        return [difference and difference.mean, None]
    number = Column("", METRICS[metric].decimals, signed=True).show
    return [difference.mean, f"[{number(difference.low)}, {number(difference.high)}]"]


def _name(evaluation: Evaluation) -> str:
    return f"{evaluation.dataset.title} ×{evaluation.conditions.scale}"
