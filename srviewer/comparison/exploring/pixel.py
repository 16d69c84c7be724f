"""Why one pixel came out as it did, laid out for the eye."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from srviewer.comparison.exploring.cards import BarCard, Card, Tile, TileCard
from srviewer.comparison.exploring.tracing import true_luma
from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.parallel import single_threaded_blas
from srviewer.imaging.tiling import Region
from srviewer.methods.engine import Fitted
from srviewer.methods.explaining import Explanation, explain_pixel, trace_region
from srviewer.methods.records import Vote
from srviewer.methods.vq.enlarger import VqEnlarger

_SEARCHED_EXAMPLES = 40_000
_SHOWN_EXAMPLES = 4
_NEARBY = 12


class Voice(NamedTuple):
    """One patch, with all that it adds to the pixel, in the image's units."""

    title: str
    vote: Vote
    value: float


@dataclass(frozen=True, eq=False)
class PixelStory:
    fitted: Fitted
    truth: Image | None
    explanation: Explanation
    voices: list[Voice]
    _surroundings: list[Card] = field(repr=False)

    @property
    def loudest(self) -> int:
        """The patch that adds the most, among those of the first learned part."""
        first = [abs(voice.value) for voice in self.voices if voice.vote.part == self.voices[0].vote.part]
        return int(np.argmax(first)) if first else 0

    @property
    def true_value(self) -> float | None:
        row, column = self.explanation.pixel
        true = self._true(Region(row, column, row + 1, column + 1))
        return None if true is None else float(self._in_levels(true)[0, 0])

    @single_threaded_blas()
    def cards(self, voice: int) -> list[Card]:
        if not self.voices:
            return self._surroundings
        vote = self.voices[voice].vote
        if "distances" in vote.details:
            return self._vq_cards(vote)
        return self._gmm_cards(vote) if "posteriors" in vote.details else self._cascade_cards(vote)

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

        def drawn(weights: Array, plane: int) -> Array:
            # Feature 0 is the patch's contrast, which has no place in it.
            kept = np.flatnonzero(layout[1 : len(weights), 0] == plane) + 1
            places = layout[kept, 1:] // (plane + 1)
            places = places - places.min(axis=0)
            picture = np.full(places.max(axis=0) + 1, np.nan)
            picture[*places.T] = weights[kept]
            return picture

        splits = [
            Tile(drawn(normal / (np.abs(normal).max() or 1), 0), "yes" if node % 2 else "no")
            for normal, node in zip(details["normals"], details["path"][1:], strict=True)
        ]
        planes = [(plane, name) for plane, name in enumerate(("Estimate", "Input")) if plane in layout[1:, 0]]
        filters = [Tile(drawn(vote.predictor[vote.output], plane), name) for plane, name in planes]
        return [
            TileCard("Patch", "From the estimate.", [Tile(self._in_levels(vote.patch))], "grey"),
            TileCard("Prepared", "Normalised and turned.", [Tile(drawn(vote.features, 0))], "grey"),
            TileCard(
                "Path through the tree",
                f"Each split asks: is there much of this pattern? The answers lead to leaf {vote.label}.",
                splits,
            ),
            TileCard("Leaf's filter", "The weights for this pixel.", filters),
            *self._surroundings,
        ]

    def _true(self, region: Region) -> Array | None:
        return None if self.truth is None else true_luma(self.truth, self.fitted.problem, region)

    def _in_levels(self, plane: Array) -> Array:
        return self.fitted.problem.levels.black + self.explanation.unit * plane.astype(float)


@single_threaded_blas()
def tell(fitted: Fitted, truth: Image | None, pixel: tuple[int, int]) -> PixelStory:
    explanation = explain_pixel(fitted, pixel)
    return PixelStory(
        fitted, truth, explanation, _voices(explanation), _surroundings(fitted, truth, explanation)
    )


def edge_near(pixels: Image, row: int, column: int) -> tuple[int, int]:
    """The pixel nearby with the steepest slope, where there is most to explain."""
    top, left = max(row - _NEARBY, 0), max(column - _NEARBY, 0)
    near = np.nan_to_num(np.atleast_3d(pixels[top : row + _NEARBY, left : column + _NEARBY]).mean(axis=2))
    down, across = np.unravel_index(np.hypot(*np.gradient(near)).argmax(), near.shape)
    return top + int(down), left + int(across)


def _voices(explanation: Explanation) -> list[Voice]:
    """A patch from a smaller estimate reaches the pixel by several votes, which are one voice."""
    parts: dict[str, dict[object, list[Vote]]] = {}
    for vote in explanation.votes:
        parts.setdefault(vote.part, {}).setdefault((vote.box, int(vote.details.get("tree", 0))), []).append(
            vote
        )
    return [
        Voice(
            f"{part_title(part)}: patch {number} of {len(patches)}",
            max(votes, key=lambda vote: vote.share),
            explanation.unit * sum(vote.value for vote in votes),
        )
        for part, patches in parts.items()
        for number, votes in enumerate(patches.values(), 1)
    ]


def part_title(part: str) -> str:
    return part.rpartition(", ")[2].capitalize()


def _surroundings(fitted: Fitted, truth: Image | None, explanation: Explanation) -> list[Card]:
    """Each part that is added to the interpolation, around the pixel."""
    scale, (row, column) = fitted.problem.scale, explanation.pixel
    region = Region(0, 0, 1, 1).moved(row // scale, column // scale).grown(2)
    mark = row - region.top * scale, column - region.left * scale
    (_, first), *others = trace_region(fitted, region).parts.items()
    tiles = [Tile(explanation.unit * plane, part_title(name), mark) for name, plane in others]
    if truth is not None:
        missing = true_luma(truth, fitted.problem, region.scaled(scale)) - first
        tiles.append(Tile(explanation.unit * missing, "True", mark))
    caption = "Added to the interpolation nearby."
    return [TileCard("Corrections", caption, tiles)] if others else []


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
