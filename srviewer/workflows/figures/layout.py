"""Where everything in a figure goes. The unit is one pixel of the PNG, and every format uses this layout."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from srviewer.comparison.analysis.pixels import shown_crop
from srviewer.comparison.pyramid import Pyramid
from srviewer.imaging.arrays import Array
from srviewer.imaging.metrics import METRICS, Score
from srviewer.imaging.planes import Levels, from_planes, to_planes
from srviewer.imaging.resampling import resize
from srviewer.imaging.tiling import Region
from srviewer.workflows.figures.content import BOX_COLOURS, Content

_CELL_SIDE = 288
_LETTERS_PER_LINE = 16


class Picture(NamedTuple):
    place: Region
    pixels: Array
    """Eight bits, and exactly as large as ``place``, so that nothing is left for a viewer to blur."""


class Frame(NamedTuple):
    around: Region
    colour: str
    width: int


class Text(NamedTuple):
    text: str
    x: float
    """Its middle."""
    baseline: float
    room: float
    """The width that it must fit."""
    size: float
    bold: bool = False


@dataclass
class Page:
    line_width: int
    width: int = 0
    height: int = 0
    pictures: list[Picture] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def lay_out(content: Content) -> Page:
    cell = _cell_width(content.boxes)
    page = Page(line_width=max(2, cell // 72))
    gap, font = 4 * page.line_width, cell / 9
    leading = round(1.3 * font)
    titles = [
        textwrap.wrap(c.title, _LETTERS_PER_LINE, max_lines=3, placeholder="…") for c in content.columns
    ]
    title_lines = max(1, *map(len, titles))
    caption = (title_lines + (content.source.truth is not None)) * leading + gap
    zooms = [_zoom(box, cell) for box in content.boxes]
    heights = [box.shape[0] * zoom for box, zoom in zip(content.boxes, zooms, strict=True)]
    stack = sum(heights) + (len(heights) - 1) * (caption + gap)

    def write(lines: Sequence[str], under: Region, room: float) -> None:
        for number, line in enumerate(lines, 1):
            middle = (under.left + under.right) / 2
            page.texts.append(Text(line, middle, under.bottom + number * leading, room, font))

    overview = _place_overview(page, content, gap, (stack, 3 * cell))
    overview_room = max(overview.shape[1], cell)
    name = content.source.name.rpartition(".")[0] or content.source.name
    letters = _LETTERS_PER_LINE * overview_room // cell
    write(
        textwrap.wrap(f"{name}, ×{content.source.factor:.3g}", letters, max_lines=2), overview, overview_room
    )

    top, first_left = gap, 3 * gap + overview_room
    for box, zoom, height, colour in zip(content.boxes, zooms, heights, BOX_COLOURS, strict=False):
        scores = content.scores(box)
        for index, (column, title, score) in enumerate(zip(content.columns, titles, scores, strict=True)):
            crop = shown_crop(column.result.pyramid, box).repeat(zoom, axis=0).repeat(zoom, axis=1)
            left = first_left + index * (cell + gap) + (cell - crop.shape[1]) // 2
            place = Region.whole(crop.shape).moved(top, left)
            page.pictures.append(Picture(place, crop))
            page.frames.append(Frame(place, colour, page.line_width))
            write(title, place, cell)
            if score:
                baseline = place.bottom + (title_lines + 1) * leading
                page.texts += _score_texts(score, scores, (place.left + place.right) / 2, baseline, font)
        top += height + caption + gap

    page.width = first_left + len(content.columns) * (cell + gap)
    page.height = max(top, overview.bottom + 2 * leading + gap)
    if content.footnote:
        room = page.width - 2 * gap
        page.texts.append(Text(content.footnote, page.width / 2, page.height + font / 2, room, 0.85 * font))
        page.height += leading
    return page


def _score_texts(
    score: Score, row: Sequence[Score | None], middle: float, baseline: float, font: float
) -> list[Text]:
    """In three parts, since the best PSNR and the best SSIM may be in different columns."""
    all_scores = [other for other in row if other]

    def number(name: str, offset: float, room: float) -> Text:
        is_best = len(all_scores) > 1 and score[name] == max(other[name] for other in all_scores)
        return Text(
            METRICS[name].text(score[name]), middle + offset * font, baseline, room * font, font, is_best
        )

    return [
        number("psnr", -2.35, 3.4),
        Text("/", middle - 0.35 * font, baseline, font, font),
        number("ssim", 2, 4),
    ]


def _cell_width(boxes: Sequence[Region]) -> int:
    """A width that every box nearly fills when it is magnified by a whole number."""
    widths = [box.shape[1] for box in boxes]
    least = max(_CELL_SIDE, *widths)
    return min(range(least, 2 * least), key=lambda cell: round(max(cell % w for w in widths) / cell, 2))


def _zoom(box: Region, cell: int) -> int:
    """A tall, thin box is magnified less, or its row would run off any page."""
    return max(1, min(cell // box.shape[1], 3 * cell // box.shape[0]))


def _place_overview(page: Page, content: Content, margin: int, room: tuple[int, int]) -> Region:
    source = content.source
    ratio = min(room[0] / source.shape[0], room[1] / source.shape[1])
    height, width = (max(1, round(side * ratio)) for side in source.shape)
    # A narrow one is centred over a caption that is as wide as the others.
    indent = max(0, _cell_width(content.boxes) - width) // 2
    place = Region(0, 0, height, width).moved(margin, margin + indent)
    pyramid = (source.truth_result or source.input_result).pyramid
    page.pictures.append(Picture(place, _resized(pyramid, place.shape)))
    for box, colour in zip(content.boxes, BOX_COLOURS, strict=False):
        marked = Region(*(round(edge * ratio) for edge in box)).moved(place.top, place.left)
        # Edged with white, since the picture may be of the box's own colour.
        page.frames.append(Frame(marked, "white", page.line_width * 3 // 2))
        page.frames.append(Frame(marked, colour, page.line_width))
    return place


def _resized(pyramid: Pyramid, shape: tuple[int, int]) -> Array:
    large_enough = [layer for layer in pyramid.layers if layer.shape[0] >= 2 * shape[0]]
    layer = np.ascontiguousarray((large_enough or pyramid.layers[:1])[-1])
    levels = Levels.of_type(layer)
    return from_planes(resize(to_planes(layer, levels), shape), layer, levels)
