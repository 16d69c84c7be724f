"""The panes' scores as a table that sorts and copies."""

import math
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from srviewer.comparison.scores import conditions, score_table
from srviewer.comparison.tables import Cell, Column, Table
from srviewer.gui.widgets import ElidedLabel, button, column, describe, label, plain_tip, row

if TYPE_CHECKING:
    from srviewer.gui.window import MainWindow

_FORMS = {"CSV": Table.to_csv, "Markdown": Table.to_markdown, "LaTeX": Table.to_latex}
_NO_TRUTH = "Scores need a truth. Choose Shrink and score, or load a truth for this image."


class ScoresPanel(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window, self._comparison = window, window.comparison
        self.table = describe(QTableWidget(), "Scores", "Whole-image scores. Click a heading to sort.")
        self.table.setShowGrid(False)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setTabKeyNavigation(False)
        self.table.setMinimumHeight(80)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setMinimumSectionSize(1)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self._header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._refresh)
        self.table.cellActivated.connect(lambda _, place: self._sort_by(place))
        self.conditions = ElidedLabel(muted=True)
        self.copy_buttons = {
            name: button(name, f"Copy the table as {name}.", partial(self._copy, name)) for name in _FORMS
        }
        footer = row(self.conditions, None, label("Copy as", muted=True), *self.copy_buttons.values())
        extras = [make() for make in window.score_extras]
        layout = column(self.table, footer, *extras, margins=(10, 2, 10, 6))
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)
        window.events.panes_changed.connect(self._refresh)

    def showEvent(self, _: object) -> None:
        self._refresh()

    def _sort_by(self, place: int) -> None:
        """The keyboard's way to sort: Enter in a column, and again to reverse it."""
        was_falling = self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        again = place == self._header.sortIndicatorSection() and was_falling
        self._header.setSortIndicator(
            place, Qt.SortOrder.AscendingOrder if again else Qt.SortOrder.DescendingOrder
        )

    def _sorted_table(self) -> Table:
        table = score_table(self._comparison.panes, self._comparison.baseline, self._comparison.setup)
        place = self._header.sortIndicatorSection()
        if not 0 <= place < len(table.columns):
            return table
        falling = self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        rows = sorted(table.rows, key=lambda cells: _sort_key(cells[place]), reverse=falling)
        return Table(table.columns, rows, table.protocol)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        table = self._sorted_table()
        self.table.setColumnCount(len(table.columns))
        self.table.setRowCount(len(table.rows))
        for place, heading in enumerate(table.columns):
            self.table.setHorizontalHeaderItem(place, _item(heading.title, heading))
            numbers = [cell for cells in table.rows if isinstance(cell := cells[place], float)]
            best = heading.best(numbers) if heading.best and len(numbers) > 1 else math.nan
            for number, cells in enumerate(table.rows):
                mark = "★ " if cells[place] == best else ""
                self.table.setItem(number, place, _item(mark + heading.show(cells[place]), heading))
        self._header.setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        text = conditions(self._comparison.setup) if self._comparison.pane("truth") else _NO_TRUTH
        self.conditions.setText(text)
        self.conditions.setToolTip(plain_tip(text))
        for copier in self.copy_buttons.values():
            copier.setEnabled(bool(table.rows))

    def _copy(self, name: str) -> None:
        QGuiApplication.clipboard().setText(_FORMS[name](self._sorted_table()))
        self._window.banner.tell(f"Copied the scores as {name}.")


def _sort_key(cell: Cell) -> tuple[float, str]:
    return (0, cell.casefold()) if isinstance(cell, str) else (-math.inf if cell is None else cell, "")


def _item(text: str, heading: Column) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    side = Qt.AlignmentFlag.AlignLeft if heading.decimals is None else Qt.AlignmentFlag.AlignRight
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    return item
