"""Where the captions and pictures go. All pictures get the same size, since they share one camera."""

import math
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize

from srviewer.comparison.setup import Layout, View

GAP = 2
_PANE_ASPECT = 4 / 3


class Place(NamedTuple):
    caption: QRect
    picture: QRect
    uncovered: QRect | None = None
    """The part of the picture that a wipe leaves in sight, in the picture's own coordinates."""


def arrange(pane_ids: list[str], view: View, room: QSize, caption_height: int) -> dict[str, Place]:
    """The panes that the layout shows."""
    if view.selected not in pane_ids or view.other not in pane_ids:
        return {}
    if view.layout is Layout.GRID:
        return dict(zip(pane_ids, _grid(len(pane_ids), room, caption_height), strict=True))
    whole = _grid(1, room, caption_height)[0]
    if view.layout is Layout.FLIP or view.other == view.selected:
        return {view.selected: whole}
    half, (width, height) = room.width() // 2, (whole.picture.width(), whole.picture.height())
    split = min(max(round(view.wipe * width), 1), width - 1)  # an empty mask would be no mask
    left, right = QRect(0, 0, split, height), QRect(split, 0, width - split, height)
    return {
        view.other: Place(whole.caption.adjusted(0, 0, -half - GAP, 0), whole.picture, left),
        view.selected: Place(whole.caption.adjusted(room.width() - half, 0, 0, 0), whole.picture, right),
    }


def _grid(count: int, room: QSize, caption_height: int) -> list[Place]:
    def cell(columns: int) -> tuple[int, int]:
        rows = math.ceil(count / columns)
        return (room.width() + GAP) // columns, (room.height() + GAP) // rows

    def merit(columns: int) -> float:
        width, height = cell(columns)
        filled = count / (columns * math.ceil(count / columns))
        return min(width / _PANE_ASPECT, height - caption_height) * filled

    columns = max(range(1, count + 1), key=merit)
    width, height = cell(columns)
    corners = ((number % columns * width, number // columns * height) for number in range(count))
    return [
        Place(
            QRect(left, top, width - GAP, caption_height),
            QRect(left, top + caption_height, max(width - GAP, 1), max(height - GAP - caption_height, 1)),
        )
        for left, top in corners
    ]
