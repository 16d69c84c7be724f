"""What the teaching views show of VQ: a vote step by step, the codebook, and LBG at work."""

from dataclasses import replace
from typing import Any

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.core.cards import Card, ScatterCard, Tile, TileCard, square
from srviewer.methods.core.classes import Codebook, Frame, Projection, Replay
from srviewer.methods.core.explanation import trace_region
from srviewer.methods.core.pixel_cards import ExplainedPixel, whole_pixels
from srviewer.methods.core.records import History, Vote
from srviewer.methods.vq.codebook import classify
from srviewer.methods.vq.enlarger import VqEnlarger
from srviewer.methods.vq.examples import BLOCK
from srviewer.methods.vq.parameters import SearchParameters, VqParameters
from srviewer.methods.vq.training import fit
from srviewer.runtime.parallel import Progress, share, single_threaded_blas

_SEARCHED_EXAMPLES = 40_000
_SHOWN_EXAMPLES = 4
_SHOWN_CODEVECTORS = 3


def vote_cards(pixel: ExplainedPixel, vote: Vote) -> list[Card]:
    enlarger, problem, unit = pixel.fitted.enlarger, pixel.fitted.problem, pixel.unit
    assert isinstance(enlarger, VqEnlarger)
    box, distances = whole_pixels(vote.box), vote.details["distances"]
    # Ties go to the class that was really used.
    nearest = list(dict.fromkeys([vote.label, *np.argsort(distances)[:_SHOWN_CODEVECTORS].tolist()]))
    candidates = [
        Tile(
            square(enlarger.codebook[label]), f"#{label}: {distances[label]:.1f}", chosen=label == vote.label
        )
        for label in nearest[:_SHOWN_CODEVECTORS]
    ]
    side, centre = 2 * problem.scale, box.grown(-1)
    mark = divmod(vote.output, side)
    detail = [Tile(unit * square(vote.prediction), "Predicted", mark)]
    if (true := pixel.true_luma(centre.scaled(problem.scale))) is not None:
        bilinear = trace_region(pixel.fitted, centre).parts["interpolation"]
        detail.append(Tile(unit * (true - bilinear), "True", mark))
    if vote.predictor.any():
        filters = [Tile(square(row), chosen=place == vote.output) for place, row in enumerate(vote.predictor)]
        rule = TileCard("Predictor", "A filter for each new pixel.", filters, columns=side)
    else:
        rule = TileCard("Stored detail", "Pasted as it is.", [Tile(square(vote.bias), mark=mark)])
    compared = [Tile(square(vote.features), "Block"), *candidates]
    return [
        TileCard("Input patch", "4×4 pixels.", [Tile(pixel.in_levels(problem.luma(box)))], "grey"),
        TileCard("Block", "Its detail, L1.", [Tile(unit * vote.patch)], "grey"),
        TileCard("Nearest codevectors", "Distances from the normalised block.", compared, "grey"),
        rule,
        TileCard("Detail", "What bilinear lacks here.", detail),
        *_class_examples(enlarger, vote.label),
    ]


def _class_examples(enlarger: VqEnlarger, label: int) -> list[Card]:
    if isinstance(enlarger.parameters, SearchParameters):  # the class is the example
        return []
    examples = enlarger.examples
    searched = np.random.default_rng(0).permutation(len(examples.rows))[:_SEARCHED_EXAMPLES]
    members = searched[classify(examples.features[searched], enlarger.codebook) == label][:_SHOWN_EXAMPLES]
    tiles = [
        Tile(square(vector) / (np.abs(vector).max() or 1))
        for member in members
        for vector in (examples.features[member], examples.targets[member])
    ]
    caption = "From this class: a block, and its detail."
    return [TileCard("Training examples", caption, tiles, "grey", columns=2)] if tiles else []


class VqCodebook(Codebook):
    learner = VqEnlarger
    enlarger: VqEnlarger

    def tiles(self) -> Array:
        return self.enlarger.codebook.reshape(-1, BLOCK, BLOCK)

    @single_threaded_blas()
    def scatter(self) -> ScatterCard:
        return _scatter(Projection.of(self.enlarger.examples.features), self.enlarger.codebook)

    @single_threaded_blas()
    def replay(self, progress: Progress) -> Replay:
        history = self._watch(self.parameters, share(progress, 0, 0.5))
        if isinstance(self.parameters, VqParameters) and self.parameters.predictor != "lms":
            curve = self._watch(replace(self.parameters, predictor="lms"), share(progress, 0.5, 1)).curves[-1]
            history.curves.append(replace(curve, title=f"{curve.title} (if chosen)"))
        projection, frames = Projection.of(self.enlarger.examples.features), list[Frame]()
        for codebook in history.codebooks:
            if not frames:
                event = "LBG starts with one codevector, the mean of all blocks."
            elif len(codebook) > len(frames[-1].tiles):
                event = f"Split: {len(frames[-1].tiles)} becomes {len(codebook)}, each pair nudged apart."
            else:
                event = f"Settle: each of the {len(codebook)} moves to the mean of the blocks nearest to it."
            frames.append(Frame(event, codebook.reshape(-1, BLOCK, BLOCK), _scatter(projection, codebook)))
        return Replay("Codevectors", frames, history.curves)

    def _watch(self, parameters: Any, progress: Progress) -> History:
        history = History()
        fit(replace(self.fitted.problem, history=history), parameters, progress)
        return history


def _scatter(projection: Projection, codebook: Array) -> ScatterCard:
    return projection.card(classify(projection.features, codebook), codebook)
