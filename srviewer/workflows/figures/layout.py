"""Where everything in a figure goes. The unit is one pixel of the PNG, and every format uses this layout."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from srviewer.comparison.analysis.pixels import shown_crop
from srviewer.comparison.pyramid import Pyramid
from srviewer.imaging.arrays import Array
from srviewer.imaging.metrics import Score
from srviewer.imaging.planes import Levels, from_planes, to_planes
from srviewer.imaging.resampling import resize
from srviewer.imaging.tiling import Region
from srviewer.workflows.figures.content import BOX_COLOURS, Content, Scene
from srviewer.workflows.scores import metric_columns

_CELL_SIDE = 288
_LETTERS_PER_EM = 1.8
_LEAST_POINTS = 6
"""In a narrow figure the text grows, so that it can still be read in print."""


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
    inches: float
    width: int = 0
    height: int = 0
    pictures: list[Picture] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def lay_out(content: Content) -> Page:
    """The titles once, above the columns; then each image, with a row of crops for each of its boxes."""
    scenes, count = content.scenes, len(content.titles)
    cell = _cell_width([box for scene in scenes for box in scene.boxes])
    page = Page(max(2, cell // 72), content.style.inches)
    gap = 4 * page.line_width
    heights = [[box.shape[0] * _zoom(box, cell) for box in scene.boxes] for scene in scenes]
    aspects = [scene.source.shape[1] / scene.source.shape[0] for scene in scenes]
    widest = max(
        aspect * (sum(rows) + (len(rows) - 1) * cell / 4)
        for aspect, rows in zip(aspects, heights, strict=True)
    )
    overview_room = round(min(max(widest, cell), (3 if len(scenes) == 1 else 1.6) * cell))
    first_left = 3 * gap + overview_room
    page.width = first_left + count * (cell + gap)
    font = min(max(cell / 9, _LEAST_POINTS / 72 * page.width / page.inches), cell / 5)
    leading, stacked = round(1.3 * font), font > cell / 8.4
    caption = (scenes[0].source.truth is not None) * (1 + stacked) * leading + gap

    def lines_of(text: str, room: float, size: float = font, most: int = 3) -> list[str]:
        return textwrap.wrap(text, round(_LETTERS_PER_EM * room / size), max_lines=most, placeholder="…")

    def write(lines: Sequence[str], middle: float, below: float, room: float, size: float = font) -> None:
        page.texts += [Text(line, middle, below + n * leading, room, size) for n, line in enumerate(lines, 1)]

    middles = [first_left + index * (cell + gap) + cell / 2 for index in range(count)]
    titles = [lines_of(title, cell) for title in content.titles.values()]
    heading = max(map(len, titles)) * leading
    for lines, middle in zip(titles, middles, strict=True):
        write(lines, middle, heading - len(lines) * leading, cell)

    top = heading + round(font / 3) + gap
    for scene, rows in zip(scenes, heights, strict=True):
        stack = sum(rows) + (len(rows) - 1) * (caption + gap)
        overview = _place_overview(page, scene, Region(0, 0, stack, overview_room).moved(top, gap))
        name = lines_of(f"{scene.name}, ×{scene.source.factor:.3g}", overview_room, most=2)
        write(name, gap + overview_room / 2, overview.bottom, overview_room)
        for box, height, colour in zip(scene.boxes, rows, BOX_COLOURS, strict=False):
            scores, zoom = content.scores(scene, box), _zoom(box, cell)
            for column, middle, score in zip(scene.columns, middles, scores, strict=True):
                crop = shown_crop(column.result.pyramid, box).repeat(zoom, axis=0).repeat(zoom, axis=1)
                place = Region.whole(crop.shape).moved(top, int(middle - crop.shape[1] / 2))
                page.pictures.append(Picture(place, crop))
                page.frames.append(Frame(place, colour, page.line_width))
                if score:
                    page.texts += _score_texts(
                        score, scores, middle, place.bottom + leading, font, stacked * leading
                    )
            top += height + caption + gap
        top = max(top, overview.bottom + len(name) * leading + 2 * gap)

    footnote = lines_of(content.footnote, page.width - 2 * gap, 0.85 * font)
    write(footnote, page.width / 2, top - leading / 2, page.width - 2 * gap, 0.85 * font)
    page.height = top + len(footnote) * leading
    return page


def _score_texts(
    score: Score, row: Sequence[Score | None], middle: float, baseline: float, font: float, drop: float
) -> list[Text]:
    """In parts, since the best PSNR and SSIM may be in different columns. A ``drop`` puts SSIM underneath."""

    def number(name: str, offset: float, room: float, below: float = 0) -> Text:
        (column,), values = metric_columns([name]), [other[name] for other in row if other]
        is_best = column.ranks(values)[values.index(score[name])] == 1
        return Text(
            column.show(score[name]), middle + offset * font, baseline + below, room * font, font, is_best
        )

    if drop:
        return [number("psnr", 0, 4), number("ssim", 0, 4, drop)]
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


def _place_overview(page: Page, scene: Scene, room: Region) -> Region:
    source = scene.source
    ratio = min(room.shape[0] / source.shape[0], room.shape[1] / source.shape[1])
    height, width = (max(1, round(side * ratio)) for side in source.shape)
    place = Region(0, 0, height, width).moved(room.top, room.left + (room.shape[1] - width) // 2)
    pyramid = (source.truth_result or source.input_result).pyramid
    page.pictures.append(Picture(place, _resized(pyramid, place.shape)))
    for box, colour in zip(scene.boxes, BOX_COLOURS, strict=False):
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
