"""A ``Table`` on the screen. It sorts, marks the best numbers, and copies itself in the order shown."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QBoxLayout, QHeaderView, QTableWidget, QTableWidgetItem

from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import button, describe, label, plain_tip, row
from srviewer.workflows.tables import Cell, Column, Table

_FORMS = ("CSV", "Markdown", "LaTeX")
_MARKS = ("", "★ ", "☆ ")


class TableView(QTableWidget):
    row_chosen = Signal(int)
    """With the row's place in the table as it was given, whatever the sorting."""

    def __init__(self, name: str, tip: str, banner: Banner, rows_open: bool = False) -> None:
        """Enter sorts by the current column; or, if ``rows_open``, chooses the current row."""
        super().__init__()
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        describe(self, name, tip)
        self._banner, self._table = banner, Table([], [])
        self.copy_buttons = {
            form: button(form, f"Copy the table as {form}.", partial(self._copy, form)) for form in _FORMS
        }
        self._order: Sequence[int] = ()
        self._copied: object = None
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        modes = QTableWidget.SelectionMode
        self.setSelectionMode(modes.SingleSelection if rows_open else modes.NoSelection)
        self.setMinimumHeight(80)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self._header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._fill)
        if rows_open:
            for signal in (self.cellClicked, self.cellActivated):
                signal.connect(lambda number, _: self.row_chosen.emit(self._order[number]))
        else:
            self.cellActivated.connect(lambda _, place: self._sort_by(place))

    @property
    def shown(self) -> Table:
        return replace(self._table, rows=[self._table.rows[number] for number in self._order])

    def show_table(self, table: Table, complete: bool = True, copied: object = None) -> None:
        """``copied`` is what the buttons copy in its place, such as a whole report."""
        self._copied = copied
        for copier in self.copy_buttons.values():
            copier.setEnabled(complete and bool(table.rows))
        self._table = table
        self._fill()

    def mark_row(self, number: int | None) -> None:
        """By its place in the table as it was given."""
        if number is None:
            self.clearSelection()
        elif self.currentRow() != self._order.index(number) or not self.selectedItems():
            self.selectRow(self._order.index(number))

    def copy_row(self) -> QBoxLayout:
        return row(label("Copy as", muted=True), *self.copy_buttons.values())

    def _copy(self, form: str) -> None:
        QGuiApplication.clipboard().setText(getattr(self._copied or self.shown, f"to_{form.lower()}")())
        self._banner.inform(f"Copied the scores as {form}.")

    def _sort_by(self, place: int) -> None:
        was_falling = self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        again = place == self._header.sortIndicatorSection() and was_falling
        self._header.setSortIndicator(
            place, Qt.SortOrder.AscendingOrder if again else Qt.SortOrder.DescendingOrder
        )

    def _fill(self) -> None:
        columns, rows, sorted_by = self._table.columns, self._table.rows, self._header.sortIndicatorSection()
        self._order = range(len(rows))
        if 0 <= sorted_by < len(columns):
            falling = self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            self._order = sorted(self._order, key=lambda n: _sort_key(rows[n][sorted_by]), reverse=falling)
        self.setColumnCount(len(columns))
        self.setRowCount(len(rows))
        for place, heading in enumerate(columns):
            title = _item(heading.title, heading)
            title.setToolTip(plain_tip(heading.title))
            self.setHorizontalHeaderItem(place, title)
            marks = self._table.marks(place)
            for line, number in enumerate(self._order):
                self.setItem(
                    line, place, _item(_MARKS[marks[number]] + heading.show(rows[number][place]), heading)
                )
            modes = QHeaderView.ResizeMode
            self._header.setSectionResizeMode(
                place, modes.ResizeToContents if heading.decimals is None else modes.Stretch
            )


def _sort_key(cell: Cell) -> tuple[float, str]:
    return (0, cell.casefold()) if isinstance(cell, str) else (-math.inf if cell is None else cell, "")


def _item(text: str, heading: Column) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    side = Qt.AlignmentFlag.AlignLeft if heading.decimals is None else Qt.AlignmentFlag.AlignRight
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    return item
