"""What a method is given to explain a pixel with, and the cards that suit any method."""

from dataclasses import dataclass

import numpy as np

from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.tiling import Region
from srviewer.methods.core.cards import BarCard, Card, SumCard, Tile, TileCard
from srviewer.methods.core.engine import Fitted
from srviewer.methods.core.explanation import Explanation, trace_region, true_luma
from srviewer.methods.core.records import Vote
from srviewer.runtime.lazy import cached_property


@dataclass(frozen=True, eq=False)
class ExplainedPixel:
    """The truth is here only to be shown beside a prediction, after the method has done its work."""

    fitted: Fitted
    truth: Image | None
    explanation: Explanation

    @property
    def unit(self) -> float:
        """From a method's working range to the image's own units."""
        return self.explanation.unit

    @property
    def decimals(self) -> int:
        return 1 if self.unit > 100 else 4

    def in_levels(self, plane: Array) -> Array:
        return self.fitted.problem.levels.black + self.unit * plane.astype(float)

    def true_luma(self, region: Region) -> Array | None:
        return None if self.truth is None else true_luma(self.truth, self.fitted.problem, region)

    @property
    def sum_card(self) -> SumCard:
        terms = [(part_title(name), value) for name, value in self.explanation.parts.items()]
        true = self.true_luma(Region(0, 0, 1, 1).moved(*self.explanation.pixel))
        references = [] if true is None else [("True luma", float(self.in_levels(true)[0, 0]))]
        return SumCard("The sum", "The terms that make this pixel.", terms, "Luma", self.decimals, references)

    @cached_property
    def corrections(self) -> list[Card]:
        """Each part that is added to the first, around the pixel."""
        scale, (row, column) = self.fitted.problem.scale, self.explanation.pixel
        region = Region(0, 0, 1, 1).moved(row // scale, column // scale).grown(2)
        mark = row - region.top * scale, column - region.left * scale
        (first_name, first), *others = trace_region(self.fitted, region).parts.items()
        tiles = [Tile(self.unit * plane, part_title(name), mark) for name, plane in others]
        if (true := self.true_luma(region.scaled(scale))) is not None:
            tiles.append(Tile(self.unit * (true - first), "True", mark))
        return [TileCard("Corrections", f"Added to the {first_name} nearby.", tiles)] if others else []


def plain_pixel_cards(pixel: ExplainedPixel) -> list[Card]:
    return pixel.corrections


def plain_vote_cards(pixel: ExplainedPixel, vote: Vote) -> list[Card]:
    """All that can be said from what every vote holds."""
    patch, weights = np.atleast_2d(vote.patch), vote.predictor[vote.output]
    caption = "The weights for this pixel."
    rule: Card = BarCard("Filter", caption, "Feature", "Weight", weights)
    if weights.size == patch.size:
        rule = TileCard("Filter", caption, [Tile(weights.reshape(patch.shape), under=patch)])
    cut_out = TileCard("Patch", "As it was cut out.", [Tile(pixel.unit * patch)], "grey")
    return [cut_out, rule, *pixel.corrections]


def part_title(part: str) -> str:
    return part.rpartition(", ")[2].capitalize()


def whole_pixels(box: tuple[float, ...], scale: int = 1) -> Region:
    return Region(*(round(edge * scale) for edge in box))
