"""What the teaching views show of the GMM: a vote step by step, the first round's mixture, and EM at work."""

from dataclasses import replace

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.core.cards import BarCard, Card, ScatterCard, Tile, TileCard, square
from srviewer.methods.core.classes import Frame, Projection, Replay, SoftClasses
from srviewer.methods.core.pixel_cards import ExplainedPixel, whole_pixels
from srviewer.methods.core.records import Curve, History, Vote
from srviewer.methods.gmm.enlarger import GmmEnlarger
from srviewer.methods.gmm.mixture import Mixture, monomials
from srviewer.methods.gmm.prior import Prior, leading_directions
from srviewer.methods.gmm.training import fit_gmm
from srviewer.runtime.parallel import Progress, single_threaded_blas

_EIGENPATCHES = 4


def vote_cards(pixel: ExplainedPixel, vote: Vote) -> list[Card]:
    details, order = vote.details, vote.details["order"]
    mark = divmod(int(order[vote.output]), len(vote.patch))
    detail = [Tile(pixel.unit * square(vote.prediction[np.argsort(order)]), "Predicted", mark)]
    box = whole_pixels(vote.box, pixel.fitted.problem.scale)
    # On the way to ×3 or ×4, the truth is of another size than the estimate.
    if box.shape == vote.patch.shape and (true := pixel.true_luma(box)) is not None:
        detail.append(Tile(pixel.unit * (true - vote.patch), "True", mark))
    similar = [
        Tile(square(patch), str(number), box=tuple(place))
        for number, (patch, place) in enumerate(zip(details["matches"], details["similar"], strict=True), 1)
    ]
    caption = "How well each Gaussian explains it."
    return [
        TileCard("Patch", "From the estimate.", [Tile(pixel.in_levels(vote.patch), mark=mark)], "grey"),
        TileCard("Prepared", "As the mixture sees it.", [Tile(square(vote.features))], "grey"),
        BarCard("Posteriors", caption, "Component", "Posterior", details["posteriors"]),
        TileCard("Detail", "Their predictions, blended.", detail),
        TileCard("Similar patches", "From the input, and prepared alike.", similar, "grey"),
    ]


class GmmComponents(SoftClasses):
    learner = GmmEnlarger
    enlarger: GmmEnlarger

    @property
    def _prior(self) -> Prior:
        return self.enlarger.priors[0]

    def tiles(self) -> Array:
        return _tiles(self._prior, self._prior.classifier.mixture)

    @single_threaded_blas()
    def scatter(self) -> ScatterCard:
        return _scatter(Projection.of(self._prior.training_features()), self._prior.classifier.mixture)

    def weights(self) -> BarCard:
        weights = self._prior.classifier.mixture.weights
        return BarCard("Weights", "Each Gaussian's share of the mixture.", "Component", "Weight", weights)

    def class_cards(self) -> list[TileCard]:
        cards, caption = [], "Above, the low band. Below, the high band."
        for label, (low, high) in enumerate(zip(*self._prior.eigenpatches(_EIGENPATCHES), strict=True)):
            tiles = [Tile(square(patch)) for patch in (*low, *high[: len(low)])]
            cards.append(TileCard(f"Eigenpatches of {label}", caption, tiles, columns=len(low)))
        return cards

    def criterion(self, progress: Progress) -> Curve:
        return self._watch(progress)[1][-1]

    @single_threaded_blas()
    def replay(self, progress: Progress) -> Replay:
        prior, curves = self._watch(progress)
        projection, frames = Projection.of(prior.training_features()), list[Frame]()
        for mixture in prior.lineage:
            event = "Each Gaussian is refitted to the patches that it explains best."
            event = event if frames else "EM starts from groups around patches drawn at random."
            frames.append(Frame(event, _tiles(prior, mixture), _scatter(projection, mixture)))
        return Replay("Components", frames, curves)

    @single_threaded_blas()
    def _watch(self, progress: Progress) -> tuple[Prior, list[Curve]]:
        """The first round alone, which later ones do not change: its prior, EM's curve and the BIC."""
        history = History()
        problem = replace(self.fitted.problem, history=history)
        enlarger = fit_gmm(problem, replace(self.parameters, rounds=1), progress)
        assert isinstance(enlarger, GmmEnlarger)
        likelihood, bic = history.curves
        return enlarger.priors[0], [likelihood, replace(bic, logarithmic=True)]


def _tiles(prior: Prior, mixture: Mixture) -> Array:
    """A component is drawn as the direction that holds most of its energy."""
    directions = leading_directions(mixture.moments[:, 1:, 1:], 1)[:, 0]
    directions *= np.where((directions * mixture.means).sum(axis=1) < 0, -1, 1)[:, None]
    side = prior.grid.side
    return side * (directions @ prior.classifier.basis).reshape(-1, side, side)


def _scatter(projection: Projection, mixture: Mixture) -> ScatterCard:
    """Each component has its ellipse of one standard deviation."""
    labels = mixture.log_densities(monomials(projection.features.T)).argmax(axis=0)
    axes, angles = projection.axes, np.linspace(0, 2 * np.pi, 41)
    ellipses = np.linalg.cholesky(axes @ mixture.covariances @ axes.T) @ [np.cos(angles), np.sin(angles)]
    return projection.card(labels, mixture.means, (mixture.means @ axes.T)[:, None] + ellipses.mT)
