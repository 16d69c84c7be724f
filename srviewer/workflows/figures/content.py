"""What goes into a figure, taken from a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from srviewer.comparison.analysis.differences import REGION_SIDE, differing_regions, rivals
from srviewer.comparison.outside_files import files_in_use
from srviewer.comparison.panes import Pane, full_title, plan_panes
from srviewer.comparison.results import Result
from srviewer.comparison.setup import FigureStyle, Setup, View
from srviewer.comparison.source import Source, size_text
from srviewer.comparison.state import Comparison
from srviewer.comparison.stepping import at_case
from srviewer.errors import SrviewerError
from srviewer.imaging.metrics import Protocol, Score, score
from srviewer.imaging.tiling import Region
from srviewer.runtime.lazy import cached_property
from srviewer.runtime.parallel import Progress, no_progress

MAX_BOXES = 6
MAX_ROWS = 24
MAX_BOX_SIDE = 1024
BOX_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#d55e00")
"""From Okabe and Ito's palette, which colour-blind readers can tell apart."""


class Column(NamedTuple):
    result: Result
    is_scored: bool
    score: Score | None


@dataclass(frozen=True)
class Scene:
    """One image's part of the figure."""

    name: str
    case_name: str
    """Empty outside a dataset."""
    source: Source
    columns: tuple[Column, ...]
    chosen_boxes: tuple[Region, ...]
    files: tuple[Path, ...]

    @classmethod
    def of(cls, comparison: Comparison, pane_ids: list[str]) -> "Scene":
        source, setup, columns = comparison.source, comparison.setup, []
        assert source is not None
        for pane in map(comparison.pane, pane_ids):
            if pane is None:
                raise SrviewerError(
                    "A result that is one file has no crops in other images. Hide its column."
                )
            if pane.result is None or (pane.is_scored and source.truth is not None and pane.score is None):
                raise SrviewerError(f"{pane.title}: {pane.error or 'not finished yet.'}")
            columns.append(Column(pane.result, pane.is_scored, pane.score))
        check_boxes(setup.boxes, source.shape)
        name = setup.case.name if setup.case else source.name
        name = name.rpartition(".")[0] or name
        name = f"{setup.dataset.title}: {name}" if setup.dataset else name
        return cls(
            name,
            setup.case.name if setup.case else "",
            source,
            tuple(columns),
            setup.boxes,
            files_in_use(comparison),
        )

    @cached_property
    def boxes(self) -> tuple[Region, ...]:
        """The user's; or else two where the results differ most; or else the middle."""
        if self.chosen_boxes:
            return self.chosen_boxes
        results = [column.result.pixels for column in self.columns if column.is_scored]
        return tuple(differing_regions(rivals(results, self.source), 2) or [middle_of(self.source.shape)])


@dataclass(frozen=True)
class Content:
    """A snapshot, so that a worker can draw it while the comparison moves on."""

    titles: Mapping[str, str]
    """By pane, in the columns' order."""
    parts: tuple[Scene | Setup, ...]
    """A setup stands for an image that is not on show, until ``complete`` has computed it."""
    protocol: Protocol
    style: FigureStyle = field(default_factory=FigureStyle)

    @classmethod
    def of(cls, comparison: Comparison) -> "Content":
        setup, style = comparison.setup, comparison.setup.figure
        panes = [pane for pane in in_figure_order(setup) if pane.id not in style.hidden]
        if comparison.source is None or not panes:
            raise SrviewerError("A figure needs an image and at least one pane.")
        titles = {pane.id: style.titles.get(pane.id) or full_title(pane) for pane in panes}
        cases = {case.truth: case for case in setup.cases}
        crops = {image: boxes for image, boxes in setup.all_crops.items() if image in cases}
        if (rows := sum(map(len, crops.values()))) > MAX_ROWS:
            raise SrviewerError(f"A figure holds at most {MAX_ROWS} rows of crops, not {rows}.")
        shown = tuple(name for name in setup.methods if name in titles)
        needed = replace(setup, methods=shown, extras=tuple(e for e in setup.extras if e.id in titles))
        parts = [
            Scene.of(comparison, list(titles)) if image == setup.image else at_case(needed, cases[image])
            for image in crops
        ]
        return cls(titles, tuple(parts or [Scene.of(comparison, list(titles))]), comparison.protocol, style)

    def complete(self, progress: Progress = no_progress, helper: Comparison | None = None) -> "Content":
        """A ``helper`` that is used again remembers the results that it computed."""
        helper, scenes = helper or Comparison(), list[Scene]()
        for part in self.parts:
            progress(len(scenes) / len(self.parts))
            if isinstance(part, Setup):
                helper.restore(part, View())
            scenes.append(part if isinstance(part, Scene) else Scene.of(helper, list(self.titles)))
        return replace(self, parts=tuple(scenes))

    @property
    def scenes(self) -> list[Scene]:
        scenes = [part for part in self.parts if isinstance(part, Scene)]
        assert len(scenes) == len(self.parts)
        return scenes

    def scores(self, scene: Scene, box: Region) -> list[Score | None]:
        """For each column's caption in the row of this box."""
        truth = scene.source.truth
        if truth is None or not self.style.crop_scores:
            return [column.score for column in scene.columns]
        return [
            score(column.result.pixels, truth, self.protocol, region=box) if column.is_scored else None
            for column in scene.columns
        ]

    @property
    def footnote(self) -> str:
        if self.scenes[0].source.truth is None:
            return ""
        scored = "each crop" if self.style.crop_scores else "the whole image"
        degradation, *others = {scene.source.request.degradation for scene in self.scenes}
        made = f"; {degradation.describe()}" if degradation and not others else ""
        return f"PSNR (dB) / SSIM of {scored}: {self.protocol.describe()}{made}. The best are in bold."


def in_figure_order(setup: Setup) -> list[Pane]:
    """Panes that the user has not placed follow the others, but stay ahead of a truth that is last."""
    order = setup.figure.order
    unplaced = len(order) - (1.5 if order[-1:] == ("truth",) else 0)
    return sorted(plan_panes(setup), key=lambda pane: order.index(pane.id) if pane.id in order else unplaced)


def middle_of(shape: tuple[int, int]) -> Region:
    side = min(REGION_SIDE, *shape)
    return Region(0, 0, side, side).moved((shape[0] - side) // 2, (shape[1] - side) // 2)


def check_boxes(boxes: tuple[Region, ...], shape: tuple[int, int]) -> None:
    if len(boxes) > MAX_BOXES:
        raise SrviewerError(f"A figure holds at most {MAX_BOXES} crops of one image, not {len(boxes)}.")
    for box in boxes:
        name = f"The crop {box.left},{box.top},{box.shape[1]},{box.shape[0]}"
        if box.overlap(Region.whole(shape)) != box:
            raise SrviewerError(f"{name} does not lie inside the {size_text(shape)} result.")
        if max(box.shape) > MAX_BOX_SIDE:
            raise SrviewerError(f"{name} is too large. A side may be at most {MAX_BOX_SIDE} pixels.")
