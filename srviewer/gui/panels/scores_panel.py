"""The panes' scores as a table that sorts and copies."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from srviewer.comparison.state import Comparison
from srviewer.gui.events import Events
from srviewer.gui.panels.protocol_controls import ProtocolControls
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import column, holding, label, row
from srviewer.gui.widgets.table_view import TableView
from srviewer.workflows.scores import NO_TRUTH, pane_table


class ScoresPanel(QWidget):
    def __init__(self, comparison: Comparison, events: Events, banner: Banner) -> None:
        super().__init__()
        self._comparison = comparison
        self.table = TableView("Scores", "Scores for the whole image. Click a heading to sort.")
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.protocol = ProtocolControls(comparison, events)
        self.conditions = label(muted=True, wrap=True)
        self.copy_buttons = self.table.copy_buttons(banner.inform)
        copying = row(label("Copy as", muted=True), *self.copy_buttons.values(), None)
        side = holding(column(copying, self.protocol, self.conditions, None, spacing=4))
        layout = row(self.table, side, spacing=14, margins=(10, 2, 10, 6))
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)
        events.panes_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        comparison = self._comparison
        table = pane_table(comparison.panes, comparison.baseline, comparison.setup)
        self.table.show_table(table)
        scored = comparison.pane("truth") is not None
        self.conditions.setText(f"Whole image, {table.protocol}" if scored else NO_TRUTH)
        for copier in self.copy_buttons.values():
            copier.setEnabled(bool(table.rows))
