"""The list that chooses, orders and titles the figure's columns."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from srviewer.comparison.panes import full_title
from srviewer.comparison.state import Comparison
from srviewer.gui.widgets.controls import describe
from srviewer.workflows.figures.content import in_figure_order

_ID = Qt.ItemDataRole.UserRole
_MOVES = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class FigureColumns(QListWidget):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__()
        self._comparison = comparison
        tip = "Tick a column to show it. Drag it, or use Ctrl+arrows, to move it. Double-click to retitle it."
        describe(self, "Columns", tip)
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSpacing(2)
        self.setMinimumHeight(48)
        self.itemChanged.connect(self._pass_on)
        self.model().rowsMoved.connect(self._pass_on)

    def refresh(self) -> None:
        style, panes = self._comparison.setup.figure, in_figure_order(self._comparison.setup)
        wanted = [(p.id, style.titles.get(p.id) or full_title(p), p.id not in style.hidden) for p in panes]
        if wanted == self._entries():
            return
        with QSignalBlocker(self):
            while self.count() > len(wanted):
                self.takeItem(0)
            for number, (pane_id, title, shown) in enumerate(wanted):
                item = self.item(number) or QListWidgetItem(self)
                item.setText(title)
                item.setData(_ID, pane_id)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setCheckState(Qt.CheckState.Checked if shown else Qt.CheckState.Unchecked)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move, row = _MOVES.get(Qt.Key(event.key())), self.currentRow()
        if not (move and event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            super().keyPressEvent(event)
        elif row >= 0 and 0 <= row + move < self.count():
            self.insertItem(row + move, self.takeItem(row))
            self.setCurrentRow(row + move)
            self._pass_on()

    def _entries(self) -> list[tuple[str, str, bool]]:
        items = map(self.item, range(self.count()))
        return [
            (item.data(_ID), item.text().strip(), item.checkState() == Qt.CheckState.Checked)
            for item in items
        ]

    def _pass_on(self, *_: object) -> None:
        comparison, entries = self._comparison, self._entries()
        usual = {pane.id: full_title(pane) for pane in comparison.panes}
        style = replace(
            comparison.setup.figure,
            order=tuple(pane_id for pane_id, _, _ in entries),
            hidden=frozenset(pane_id for pane_id, _, shown in entries if not shown),
            titles={pane_id: title for pane_id, title, _ in entries if title not in ("", usual.get(pane_id))},
        )
        comparison.change(figure=style)
