"""What goes into a figure, taken from a comparison."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from srviewer.comparison.analysis.differences import REGION_SIDE, differing_regions, rivals
from srviewer.comparison.outside_files import files_in_use
from srviewer.comparison.panes import full_title
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source, size_text
from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.imaging.metrics import Protocol, Score, score
from srviewer.imaging.tiling import Region
from srviewer.runtime.lazy import cached_property

MAX_BOXES = 6
MAX_BOX_SIDE = 1024
BOX_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#d55e00")
"""From Okabe and Ito's palette, which colour-blind readers can tell apart."""


class Column(NamedTuple):
    title: str
    result: Result
    is_scored: bool
    score: Score | None


@dataclass(frozen=True)
class Content:
    """A snapshot, so that a worker can draw it while the comparison moves on."""

    source: Source
    columns: tuple[Column, ...]
    chosen_boxes: tuple[Region, ...]
    protocol: Protocol
    files: tuple[Path, ...]
    crop_scores: bool = False
    """Whether captions score each crop, and not the whole image."""

    @classmethod
    def of(
        cls, comparison: Comparison, left_out: Collection[str] = (), crop_scores: bool = False
    ) -> "Content":
        source = comparison.source
        panes = [pane for pane in comparison.panes if pane.id not in left_out]
        if source is None or not panes:
            raise SrviewerError("A figure needs an image and at least one pane.")
        columns = []
        for pane in panes:
            if pane.result is None or (pane.is_scored and source.truth is not None and pane.score is None):
                raise SrviewerError(f"{pane.title}: {pane.error or 'not finished yet.'}")
            columns.append(Column(full_title(pane), pane.result, pane.is_scored, pane.score))
        check_boxes(comparison.setup.boxes, source.shape)
        files = files_in_use(comparison)
        return cls(source, tuple(columns), comparison.setup.boxes, comparison.protocol, files, crop_scores)

    @cached_property
    def boxes(self) -> tuple[Region, ...]:
        """The user's; or else two where the results differ most; or else the middle."""
        if self.chosen_boxes:
            return self.chosen_boxes
        height, width = self.source.shape
        side = min(REGION_SIDE, height, width)
        middle = Region(0, 0, side, side).moved((height - side) // 2, (width - side) // 2)
        results = [column.result.pixels for column in self.columns if column.is_scored]
        return tuple(differing_regions(rivals(results, self.source), 2) or [middle])

    def scores(self, box: Region) -> list[Score | None]:
        """For each column's caption in the row of this box."""
        truth = self.source.truth
        if truth is None or not self.crop_scores:
            return [column.score for column in self.columns]
        return [
            score(column.result.pixels, truth, self.protocol, region=box) if column.is_scored else None
            for column in self.columns
        ]

    @property
    def footnote(self) -> str:
        if self.source.truth is None:
            return ""
        scored = "each crop" if self.crop_scores else "the whole image"
        degradation = self.source.request.degradation
        made = f"; {degradation.describe()}" if degradation else ""
        return f"PSNR (dB) / SSIM of {scored}: {self.protocol.describe()}{made}. The best are in bold."


def check_boxes(boxes: tuple[Region, ...], shape: tuple[int, int]) -> None:
    if len(boxes) > MAX_BOXES:
        raise SrviewerError(f"A figure holds at most {MAX_BOXES} crops, not {len(boxes)}.")
    for box in boxes:
        name = f"The crop {box.left},{box.top},{box.shape[1]},{box.shape[0]}"
        if box.overlap(Region.whole(shape)) != box:
            raise SrviewerError(f"{name} does not lie inside the {size_text(shape)} result.")
        if max(box.shape) > MAX_BOX_SIDE:
            raise SrviewerError(f"{name} is too large. A side may be at most {MAX_BOX_SIDE} pixels.")
