"""The panes' scores as a table that sorts and copies."""

from PySide6.QtWidgets import QSizePolicy

from srviewer.gui.panels.dock_view import DockView
from srviewer.gui.panels.protocol_controls import ProtocolControls
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import column, holding, label, row
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.widgets.table_view import TableView
from srviewer.workflows.scores import NO_TRUTH, pane_table


class ScoresPanel(DockView):
    height_share = 0

    def __init__(self, viewer: Viewer, banner: Banner, dock: Dock) -> None:
        super().__init__(viewer, dock)
        self.table = TableView("Scores", "Scores for the whole image. Click a heading to sort.", banner)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.protocol = ProtocolControls(viewer.comparison, viewer.events)
        self.conditions = label(muted=True, wrap=True)
        copying = row(self.table.copy_row(), None)
        side = holding(column(copying, self.protocol, self.conditions, None, spacing=4))
        self.setLayout(row(self.table, side, spacing=14, margins=(10, 2, 10, 6), grows=self.table))

    def refresh(self) -> None:
        comparison = self.comparison
        table = pane_table(comparison.panes, comparison.baseline, comparison.setup)
        self.table.show_table(table)
        scored = comparison.pane("truth") is not None
        self.conditions.setText(f"Whole image, {table.protocol}" if scored else NO_TRUTH)
