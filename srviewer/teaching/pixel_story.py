"""Why one pixel came out as it did, laid out for the eye."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Image
from srviewer.methods.core.cards import Card
from srviewer.methods.core.engine import Fitted
from srviewer.methods.core.explanation import Explanation, explain_pixel
from srviewer.methods.core.method import Method
from srviewer.methods.core.pixel_cards import ExplainedPixel, part_title
from srviewer.methods.core.records import Vote
from srviewer.runtime.parallel import single_threaded_blas

_NEARBY = 12


class Contribution(NamedTuple):
    """One patch, with all that it adds to the pixel, in the image's units."""

    title: str
    vote: Vote
    value: float


@dataclass(frozen=True, eq=False)
class PixelStory:
    method: Method
    pixel: ExplainedPixel
    contributions: list[Contribution]

    @property
    def largest(self) -> int:
        """The patch that adds the most, among those of the first learned part."""
        patches = self.contributions
        first = [abs(patch.value) for patch in patches if patch.vote.part == patches[0].vote.part]
        return int(np.argmax(first)) if first else 0

    @single_threaded_blas()
    def cards(self, index: int) -> list[Card]:
        """The sum, and then the method's own cards. This is slow enough to belong in the background."""
        if not self.contributions:
            return [self.pixel.sum_card, *self.method.pixel_cards(self.pixel)]
        return [self.pixel.sum_card, *self.method.vote_cards(self.pixel, self.contributions[index].vote)]


def pixel_story(method: Method, fitted: Fitted, truth: Image | None, pixel: tuple[int, int]) -> PixelStory:
    explanation = explain_pixel(fitted, pixel)
    return PixelStory(method, ExplainedPixel(fitted, truth, explanation), _contributions(explanation))


def edge_near(pixels: Image, row: int, column: int) -> tuple[int, int]:
    """The pixel nearby with the steepest slope, where there is most to explain."""
    top, left = max(row - _NEARBY, 0), max(column - _NEARBY, 0)
    near = np.nan_to_num(np.atleast_3d(pixels[top : row + _NEARBY, left : column + _NEARBY]).mean(axis=2))
    down, across = np.unravel_index(np.hypot(*np.gradient(near)).argmax(), near.shape)
    return top + int(down), left + int(across)


def _contributions(explanation: Explanation) -> list[Contribution]:
    """A patch from a smaller estimate reaches the pixel by several votes, which are one contribution."""
    parts: dict[str, dict[object, list[Vote]]] = {}
    for vote in explanation.votes:
        parts.setdefault(vote.part, {}).setdefault((vote.box, vote.voter), []).append(vote)
    return [
        Contribution(
            f"{part_title(part)}: patch {number} of {len(patches)}",
            max(votes, key=lambda vote: vote.share),
            explanation.unit * sum(vote.value for vote in votes),
        )
        for part, patches in parts.items()
        for number, votes in enumerate(patches.values(), 1)
    ]
