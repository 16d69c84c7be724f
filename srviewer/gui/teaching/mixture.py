"""The mixture: all that the codebook shows, with each component's weight and eigenpatches, and the BIC."""

from srviewer.gui.teaching.codebook import CodebookView
from srviewer.gui.teaching.tiles import TilePanel
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.dock import Dock
from srviewer.methods.core.classes import SoftClasses
from srviewer.methods.core.records import Curve
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Latest


class MixtureView(CodebookView):
    needs = SoftClasses
    wanted_height = 270
    noun, tile_meaning = "Component", "each Gaussian of round 1, with its"
    surveyed_side = 512

    def __init__(self, viewer: Viewer, dock: Dock) -> None:
        super().__init__(viewer, dock)
        self.eigenpatches, self.weights, self.criterion = TilePanel(), self.new_plot(), self.new_plot()
        self.weights.picked.connect(self.choose)
        self.plots += [self.weights, self.criterion]
        self.content.insertWidget(1, self.eigenpatches, 2)
        for plot in self.plots[1:]:
            self.content.addWidget(plot, 2)
        self._choosing = Latest(self.scheduler, self._show_criterion, priority=Priority.ANALYSIS)

    def present(self) -> None:
        super().present()
        self.weights.setVisible(not self.cloud_button.isChecked())
        if self.found:
            self._choosing.request(self.found.classes.fitted, self.found.classes.criterion)

    def withdraw(self) -> None:
        super().withdraw()
        self._choosing.forget()
        for plot in self.plots:
            plot.clear()

    def choose(self, label: int | None) -> None:
        super().choose(label)
        if self.found is None:
            return
        self.weights.show_bars(self.found.classes.weights(), label)
        self.eigenpatches.show_card(self.found.cards[self.found.order("use")[0] if label is None else label])

    def _show_criterion(self, curve: Curve) -> None:
        self.criterion.show_curve(curve, curve.x[curve.y.argmin()])
