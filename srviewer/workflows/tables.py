"""A table of text and numbers as CSV, Markdown or LaTeX. Text, such as a file's name, stays text in each."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Cell = str | float | None
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "–": "--",
    "×": r"$\times$", "σ": r"$\sigma$", "λ": r"$\lambda$", "β": r"$\beta$",
    "Δ": r"$\Delta$", "∞": r"$\infty$", "η": r"$\eta$", "−": "$-$",
}  # fmt: skip


@dataclass(frozen=True)
class Column:
    title: str
    decimals: int | None = None
    """None for a column of text."""
    best: Callable[[Sequence[float]], float] | None = None
    """``max`` or ``min``, to set the best number in bold."""

    def show(self, cell: Cell) -> str:
        if cell is None or isinstance(cell, str):
            return cell or ""
        return "∞" if cell == math.inf else f"{cell:.{self.decimals or 0}f}"


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    protocol: str = ""
    """How the numbers were made. Every form carries it."""

    def with_column(self, place: int, column: Column, cells: Sequence[Cell]) -> "Table":
        rows = [(*row[:place], cell, *row[place:]) for row, cell in zip(self.rows, cells, strict=True)]
        return Table([*self.columns[:place], column, *self.columns[place:]], rows, self.protocol)

    def to_csv(self) -> str:
        """Numbers are not rounded, and the protocol is a last column, so that any CSV reader copes."""
        stream = io.StringIO()
        writer = csv.writer(stream)
        titles = [column.title for column in self.columns]
        for number, row in enumerate([titles, *self.rows]):
            last = [self.protocol if number else "Protocol"] if self.protocol else []
            writer.writerow(_inert(cell) for cell in (*row, *last))
        return stream.getvalue()

    def to_markdown(self) -> str:
        header, *body = self._cells(_escape_markdown, "**{}**")
        rule = ["---" if column.decimals is None else "---:" for column in self.columns]
        lines = ["| " + " | ".join(row) + " |" for row in (header, rule, *body)]
        return "\n".join(lines + (["", _escape_markdown(self.protocol)] if self.protocol else [])) + "\n"

    def to_latex(self) -> str:
        """It needs no package."""
        header, *body = (" & ".join(row) + r" \\" for row in self._cells(_escape_latex, r"\textbf{{{}}}"))
        alignment = "".join("l" if column.decimals is None else "r" for column in self.columns)
        lines = [r"\begin{table}", r"\centering"]
        lines += [rf"\caption{{{_escape_latex(self.protocol)}}}"] if self.protocol else []
        lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", header, r"\hline", *body, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}", r"\end{table}"]) + "\n"

    def _cells(self, escape: Callable[[str], str], bold: str) -> list[Sequence[str]]:
        columns = []
        for place, column in enumerate(self.columns):
            cells = [row[place] for row in self.rows]
            numbers = [cell for cell in cells if cell is not None and not isinstance(cell, str)]
            best = column.best(numbers) if column.best and len(numbers) > 1 else math.nan
            texts = [(bold if cell == best else "{}").format(escape(column.show(cell))) for cell in cells]
            columns.append([escape(column.title), *texts])
        return list(zip(*columns, strict=True))


def _inert(cell: Cell) -> Cell:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _escape_latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))
