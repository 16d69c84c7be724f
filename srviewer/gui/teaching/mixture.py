"""The mixture: all that the codebook shows, with each component's weight and eigenpatches, and the BIC."""

from srviewer.gui.teaching.codebook import CodebookView
from srviewer.gui.teaching.tiles import TilePanel
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.dock import Dock
from srviewer.methods.core.records import Curve
from srviewer.methods.gmm.prior import Prior
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Latest
from srviewer.teaching.cards import Tile, TileCard
from srviewer.teaching.clouds import learned
from srviewer.teaching.replay import watch

_EIGENPATCHES = 4


class MixtureView(CodebookView):
    methods = ("gmm",)
    usual_method = "gmm"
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
        self._choosing = Latest(self.scheduler, self._show_criterion, priority=Priority.REPLAY)

    def present(self) -> None:
        super().present()
        self.weights.setVisible(not self.cloud_button.isChecked())
        pane = self.comparison.pane(self.pane_id)
        if self.found and pane and pane.spec and pane.result and pane.result.fitted:
            task = pane.result.fitted.problem, pane.spec.method, pane.spec.parameters
            self._choosing.request(pane.result, lambda progress: watch(*task, progress)[1].curves[-1])

    def withdraw(self) -> None:
        super().withdraw()
        self._choosing.forget()
        for plot in self.plots:
            plot.clear()

    def choose(self, label: int | None) -> None:
        super().choose(label)
        if self.found is None:
            return
        prior = self._prior()
        weights = prior.classifier.mixture.weights
        self.weights.show_bars("Weights", "Component", "Weight", weights, label)
        label = int(self.found.order("use")[0]) if label is None else label
        low, high = (patches[label] for patches in prior.eigenpatches(_EIGENPATCHES))
        tiles = [Tile(patch.reshape(prior.grid.side, -1)) for patch in (*low, *high[: len(low)])]
        title, caption = (
            f"Eigenpatches of {label}",
            "Above, the low band. Below, the high band.",
        )
        self.eigenpatches.show_card(TileCard(title, caption, tiles, columns=len(low)))

    def _prior(self) -> Prior:
        pane = self.comparison.pane(self.pane_id)
        assert pane and pane.result and pane.result.fitted
        prior = learned(pane.result.fitted.enlarger)
        assert isinstance(prior, Prior)
        return prior

    def _show_criterion(self, curve: Curve) -> None:
        self.criterion.show_curve(curve, curve.x[curve.y.argmin()], logarithmic=True)
