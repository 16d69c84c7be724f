"""The cards that each method's votes are shown on."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.tiling import Region
from srviewer.methods.core.engine import Fitted
from srviewer.methods.core.explanation import Explanation, trace_region
from srviewer.methods.core.records import Vote
from srviewer.methods.vq.enlarger import VqEnlarger
from srviewer.runtime.parallel import single_threaded_blas
from srviewer.teaching.cards import BarCard, Card, Tile, TileCard
from srviewer.teaching.traces import true_luma

_SEARCHED_EXAMPLES = 40_000
_SHOWN_EXAMPLES = 4
_PLANES = ("estimate", "input")


@dataclass(frozen=True, eq=False)
class VoteCards:
    fitted: Fitted
    truth: Image | None
    explanation: Explanation

    @single_threaded_blas()
    def cards(self, vote: Vote | None) -> list[Card]:
        if vote is None:
            return self._surroundings
        if "distances" in vote.details:
            return self._vq_cards(vote)
        return self._gmm_cards(vote) if "posteriors" in vote.details else self._cascade_cards(vote)

    def true_value(self) -> float | None:
        true = self._true(Region(0, 0, 1, 1).moved(*self.explanation.pixel))
        return None if true is None else float(self._in_levels(true)[0, 0])

    @cached_property
    def _surroundings(self) -> list[Card]:
        """Each part that is added to the interpolation, around the pixel."""
        fitted, explanation = self.fitted, self.explanation
        scale, (row, column) = fitted.problem.scale, explanation.pixel
        region = Region(0, 0, 1, 1).moved(row // scale, column // scale).grown(2)
        mark = row - region.top * scale, column - region.left * scale
        (_, first), *others = trace_region(fitted, region).parts.items()
        tiles = [Tile(explanation.unit * plane, part_title(name), mark) for name, plane in others]
        if (true := self._true(region.scaled(scale))) is not None:
            tiles.append(Tile(explanation.unit * (true - first), "True", mark))
        return [TileCard("Corrections", "Added to the interpolation nearby.", tiles)] if others else []

    def _vq_cards(self, vote: Vote) -> list[Card]:
        enlarger, problem, unit = self.fitted.enlarger, self.fitted.problem, self.explanation.unit
        assert isinstance(enlarger, VqEnlarger)
        box, distances = _whole_pixels(vote.box), vote.details["distances"]
        # Ties go to the class that was really used.
        nearest = [vote.label, *(int(label) for label in np.argsort(distances)[:3] if label != vote.label)][
            :3
        ]
        candidates = [
            Tile(
                _square(enlarger.codebook[label]),
                f"#{label}: {distances[label]:.1f}",
                chosen=label == vote.label,
            )
            for label in nearest
        ]
        side = 2 * problem.scale
        mark = divmod(vote.output, side)
        centre = box.grown(-1)
        detail = [Tile(unit * _square(vote.prediction), "Predicted", mark)]
        if (true := self._true(centre.scaled(problem.scale))) is not None:
            detail.append(
                Tile(unit * (true - trace_region(self.fitted, centre).parts["interpolation"]), "True", mark)
            )
        if vote.predictor.any():
            filters = [
                Tile(_square(row), chosen=place == vote.output) for place, row in enumerate(vote.predictor)
            ]
            rule = TileCard("Predictor", "A filter for each new pixel.", filters, columns=side)
        else:
            rule = TileCard("Stored detail", "Pasted as it is.", [Tile(_square(vote.bias), mark=mark)])
        return [
            TileCard("Input patch", "4×4 pixels.", [Tile(self._in_levels(problem.luma(box)))], "grey"),
            TileCard("Block", "Its detail, L1.", [Tile(unit * vote.patch)], "grey"),
            TileCard(
                "Nearest codevectors",
                "Distances from the normalised block.",
                [Tile(_square(vote.features), "Block"), *candidates],
                "grey",
            ),
            rule,
            TileCard("Detail", "What bilinear lacks here.", detail),
            *_class_examples(enlarger, vote.label),
        ]

    def _gmm_cards(self, vote: Vote) -> list[Card]:
        problem, unit, order = self.fitted.problem, self.explanation.unit, vote.details["order"]
        side = len(vote.patch)
        mark = divmod(int(order[vote.output]), side)
        detail = [Tile(unit * _square(vote.prediction[np.argsort(order)]), "Predicted", mark)]
        box = _whole_pixels(tuple(edge * problem.scale for edge in vote.box))
        # On the way to ×3 or ×4, the truth is of another size than the estimate.
        if box.shape == vote.patch.shape and (true := self._true(box)) is not None:
            detail.append(Tile(unit * (true - vote.patch), "True", mark))
        similar = [
            Tile(_square(patch), str(number)) for number, patch in enumerate(vote.details["matches"], 1)
        ]
        return [
            TileCard("Patch", "From the estimate.", [Tile(self._in_levels(vote.patch), mark=mark)], "grey"),
            TileCard("Prepared", "As the mixture sees it.", [Tile(_square(vote.features))], "grey"),
            BarCard(
                "Posteriors",
                "How well each Gaussian explains it.",
                "Component",
                "Posterior",
                vote.details["posteriors"],
            ),
            TileCard("Detail", "Their predictions, blended.", detail),
            TileCard(
                "Similar patches",
                "From the input, and prepared alike.",
                similar,
                "grey",
            ),
        ]

    def _cascade_cards(self, vote: Vote) -> list[Card]:
        layout, details = vote.details["layout"], vote.details
        sorted_by = int(layout[0, 0])  # the first stage has no estimate yet, and reads the input alone
        patch = self.fitted.problem.luma(_whole_pixels(vote.box)) if sorted_by else vote.patch

        def drawn(weights: Array, plane: int) -> Array:
            kept = np.flatnonzero(layout[: len(weights), 0] == plane)
            places = layout[kept, 1:] // (plane + 1)
            places = places - places.min(axis=0)
            picture = np.full(places.max(axis=0) + 1, np.nan)
            picture[*places.T] = weights[kept]
            return picture

        splits = [
            Tile(drawn(normal / (np.abs(normal).max() or 1), sorted_by), "yes" if node % 2 else "no")
            for normal, node in zip(details["normals"], details["path"][1:], strict=True)
        ]
        prepared, filters = (
            [
                Tile(drawn(weights, plane), name.capitalize())
                for plane, name in enumerate(_PLANES)
                if plane in layout[:, 0]
            ]
            for weights in (vote.features, vote.predictor[vote.output])
        )
        return [
            TileCard("Patch", f"From the {_PLANES[sorted_by]}.", [Tile(self._in_levels(patch))], "grey"),
            TileCard("Prepared", "Turned, and its contrast.", prepared, "grey"),
            TileCard(
                "Path through the tree",
                f"Much of this pattern? The answers lead to leaf {vote.label}.",
                splits,
            ),
            TileCard("Leaf's filter", "The weights for this pixel.", filters),
            *self._surroundings,
        ]

    def _true(self, region: Region) -> Array | None:
        return None if self.truth is None else true_luma(self.truth, self.fitted.problem, region)

    def _in_levels(self, plane: Array) -> Array:
        return self.fitted.problem.levels.black + self.explanation.unit * plane.astype(float)


def part_title(part: str) -> str:
    return part.rpartition(", ")[2].capitalize()


def _class_examples(enlarger: VqEnlarger, label: int) -> list[Card]:
    if len(enlarger.codebook) > 512:  # search-and-paste: the class is the example
        return []
    examples = enlarger.examples
    searched = np.random.default_rng(0).permutation(len(examples.rows))[:_SEARCHED_EXAMPLES]
    members = searched[enlarger.classify(examples.features[searched]) == label][:_SHOWN_EXAMPLES]
    tiles = [
        Tile(_square(vector) / (np.abs(vector).max() or 1))
        for member in members
        for vector in (examples.features[member], examples.targets[member])
    ]
    caption = "From this class: a block, and its detail."
    return [TileCard("Training examples", caption, tiles, "grey", columns=2)] if tiles else []


def _square(vector: Array) -> Array:
    return vector.reshape(math.isqrt(len(vector)), -1)


def _whole_pixels(box: tuple[float, ...]) -> Region:
    return Region(*(round(edge) for edge in box))
