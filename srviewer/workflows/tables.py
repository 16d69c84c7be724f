"""A table of text and numbers in every form that is asked for. Text, such as a file's name, stays text."""

import csv
import html
import io
import itertools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from srviewer.workflows import latex

Cell = str | float | None


@dataclass(frozen=True)
class Column:
    title: str
    decimals: int | None = None
    """None for a column of text."""
    best: Callable[[Sequence[float]], float] | None = None
    """``max`` or ``min``, to mark the best number and the second best."""
    group: str = ""
    """A heading that it shares with its neighbours."""
    signed: bool = False

    @property
    def full_title(self) -> str:
        return f"{self.group} {self.title}".strip()

    def show(self, cell: Cell) -> str:
        if cell is None or isinstance(cell, str):
            return cell or ""
        text = f"{cell:{'+' * self.signed}.{self.decimals or 0}f}".replace("inf", "∞")
        return text.replace("-", "−") if self.signed else text

    def ranks(self, cells: Sequence[Cell]) -> list[int | None]:
        """From 1 for the best. Numbers that print alike share a rank."""
        shown = [
            None if cell is None or isinstance(cell, str) else round(cell, self.decimals) for cell in cells
        ]
        numbers = [number for number in shown if number is not None and not math.isnan(number)]
        order = sorted(set(numbers), reverse=self.best is max) if self.best and len(numbers) > 1 else []
        return [order.index(number) + 1 if number in order else None for number in shown]


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    protocol: str = ""
    """How the numbers were made. Every form carries it."""
    sectioned: bool = False
    """Whether only rows with the same first cell compete, as those of one scale do."""

    def with_column(self, place: int, column: Column, cells: Sequence[Cell]) -> "Table":
        rows = [(*row[:place], cell, *row[place:]) for row, cell in zip(self.rows, cells, strict=True)]
        return replace(self, columns=[*self.columns[:place], column, *self.columns[place:]], rows=rows)

    def marks(self, place: int) -> list[int]:
        """For each cell of a column: 1 for the best, 2 for the second best of more than two, or else 0."""
        marks = [0] * len(self.rows)
        for section in {row[0] for row in self.rows} if self.sectioned else [None]:
            numbers = [n for n, row in enumerate(self.rows) if not self.sectioned or row[0] == section]
            ranks = self.columns[place].ranks([self.rows[number][place] for number in numbers])
            marked = (1, 2) if sum(rank is not None for rank in ranks) > 2 else (1,)
            for number, rank in zip(numbers, ranks, strict=True):
                marks[number] = rank if rank and rank in marked else 0
        return marks

    def to_csv(self) -> str:
        """Numbers are not rounded, and the protocol is a last column, so that any CSV reader copes."""
        stream = io.StringIO()
        writer = csv.writer(stream)
        titles = [column.full_title for column in self.columns]
        for number, row in enumerate([titles, *self.rows]):
            last = [self.protocol if number else "Protocol"] if self.protocol else []
            writer.writerow(_inert(cell) for cell in (*row, *last))
        return stream.getvalue()

    def to_lines(self) -> list[str]:
        """For a terminal."""
        from rich.cells import cell_len

        body = self._body(str, ("{}", "**{}", "*{}"))
        lines = [[column.title for column in self.columns], *body]
        if any(column.group for column in self.columns):
            lines.insert(0, [text for group, span in self._groups for text in (group, *[""] * (span - 1))])
        widths = [max(map(cell_len, cells)) for cells in zip(*lines, strict=True)]

        def padded(column: Column, width: int, text: str) -> str:
            padding = " " * (width - cell_len(text))
            return text + padding if column.decimals is None else padding + text

        texts = ["  ".join(map(padded, self.columns, widths, line)).rstrip() for line in lines]
        return (
            [*texts, f"Protocol: {self._caption('** is best', '* second best')}"] if self.protocol else texts
        )

    def to_markdown(self) -> str:
        header = [_escape_markdown(column.full_title) for column in self.columns]
        rule = ["---" if column.decimals is None else "---:" for column in self.columns]
        body = self._body(_escape_markdown, ("{}", "**{}**", "*{}*"))
        lines = ["| " + " | ".join(row) + " |" for row in (header, rule, *body)]
        caption = self._caption("Bold is best", "italic second best")
        return "\n".join(lines + (["", _escape_markdown(caption)] if caption else [])) + "\n"

    def to_html(self) -> str:
        groups = "".join(f'<th colspan="{span}">{html.escape(group)}</th>' for group, span in self._groups)
        rows = [groups] if any(column.group for column in self.columns) else []
        rows.append("".join(f"<th>{html.escape(column.title)}</th>" for column in self.columns))
        body = self._body(html.escape, ("{}", "<b>{}</b>", "<u>{}</u>"))
        rows += ["".join(f"<td>{cell}</td>" for cell in row) for row in body]
        caption = html.escape(self._caption("Bold is best", "underlined second best"))
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table><p>{caption}</p>"

    def to_latex(self) -> str:
        """It needs no package."""
        body = self._body(latex.escape, ("{}", r"\textbf{{{}}}", r"\underline{{{}}}"))
        head = [[latex.escape(column.title) for column in self.columns]]
        if any(column.group for column in self.columns):
            head.insert(
                0, [rf"\multicolumn{{{n}}}{{c}}{{{latex.escape(group)}}}" for group, n in self._groups]
            )
        sections = [list(rows) for _, rows in itertools.groupby(body, lambda row: self.sectioned and row[0])]
        alignment = "".join("l" if column.decimals is None else "r" for column in self.columns)
        return latex.table(
            alignment, [head, *sections], self._caption("Bold is best", "underlined second best")
        )

    @property
    def _groups(self) -> list[tuple[str, int]]:
        return [(group, len(list(run))) for group, run in itertools.groupby(c.group for c in self.columns)]

    def _caption(self, best: str, second: str) -> str:
        used = {mark for place in range(len(self.columns)) for mark in self.marks(place)}
        if 2 not in used and not (1 in used and self.sectioned):
            return self.protocol
        return f"{self.protocol.removesuffix('.')}. {best}{f', and {second}' * (2 in used)}.".lstrip(". ")

    def _body(self, escape: Callable[[str], str], styles: Sequence[str]) -> list[Sequence[str]]:
        columns = [
            [
                styles[mark].format(escape(column.show(row[place])))
                for row, mark in zip(self.rows, self.marks(place), strict=True)
            ]
            for place, column in enumerate(self.columns)
        ]
        return list(zip(*columns, strict=True))


def _inert(cell: Cell) -> Cell:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))
