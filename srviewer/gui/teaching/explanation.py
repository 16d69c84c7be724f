"""Click a pixel and see why it came out that way."""

from collections.abc import Hashable
from dataclasses import replace

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QComboBox

from srviewer.comparison.panes import INPUT, Pane
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source
from srviewer.gui.teaching.card_strip import CardStrip
from srviewer.gui.teaching.colour_scales import HIGHLIGHT
from srviewer.gui.teaching.method_view import MethodView
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.shapes import outline
from srviewer.gui.viewer.tools import PaneEvent
from srviewer.gui.widgets.controls import combo_box
from srviewer.gui.widgets.dock import Dock
from srviewer.imaging.tiling import Region
from srviewer.methods.core.cards import Card, TileCard
from srviewer.runtime.scheduler import Latest, Work
from srviewer.teaching.lessons import Cue
from srviewer.teaching.pixel_story import PixelStory, edge_near, pixel_story

_MOVES = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}
_CUT_FROM = "#56d8ff"


class ExplainView(MethodView):
    wanted_height = 290

    def __init__(self, viewer: Viewer, dock: Dock) -> None:
        super().__init__(viewer, dock)
        self.pixel: tuple[int, int] | None = None
        self.strip = CardStrip(self.new_plot)
        self._cards_work = Latest(self.scheduler, self._show_cards)
        tip = "Patches overlap, so several add to one pixel. The comma and full stop keys step through them."
        self.contributions = combo_box("Patch", tip)
        self.contributions.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.contributions.currentIndexChanged.connect(self._show_contribution)
        self.lay_out([self.contributions], self.strip)
        self.dock.visibilityChanged.connect(self._forget_pixel)

    def request(self, pane: Pane, result: Result, source: Source) -> tuple[Hashable, Work]:
        camera, fitted = self.comparison.camera, result.fitted
        method = pane.method
        assert fitted is not None and method is not None
        if self.pixel is None or not self.viewer.is_on_picture(self.pixel[1], self.pixel[0]):
            self.pixel = edge_near(result.pixels, *_kept_on(source, int(camera.y), int(camera.x)))
        pixel = self.pixel
        return pixel, lambda progress: pixel_story(method, fitted, source.truth, pixel)

    def present(self) -> None:
        story: PixelStory = self.found
        (row, column), decimals = story.pixel.explanation.pixel, story.pixel.decimals
        with QSignalBlocker(self.contributions):
            self.contributions.clear()
            for title, _, value in story.contributions:
                self.contributions.addItem(f"{title}, adds {value:+.{decimals}f}".replace("-", "−"))
            self.contributions.setCurrentIndex(story.largest)
        self.contributions.setVisible(bool(story.contributions))
        pane = self.comparison.pane(self.pane_id)
        strength = " at full strength" if pane and pane.strength != 1 else ""
        hint = "Click another, or use the arrow keys."
        if story.method.interpolates_with:
            hint = "Nothing is learned here. Click a learned method."
        self.say(f"the pixel at x {column}, y {row}{strength}. {hint}")
        self._show_contribution()

    def withdraw(self) -> None:
        self.contributions.hide()
        self._cards_work.forget()
        self._show_cards([])

    def look_at(self, pixel: tuple[int, int] | None) -> None:
        self.pixel = pixel
        self.viewer.redraw()
        self.follow()

    def take_cue(self, cue: Cue) -> None:
        self.look_at(cue.pixel)

    def nudge(self, step: int) -> None:
        if self.found and (count := self.contributions.count()):
            self.contributions.setCurrentIndex((self.contributions.currentIndex() + step) % count)

    def click(self, event: PaneEvent) -> None:
        self.look_at(event.pixel)

    def key(self, event: QKeyEvent) -> bool:
        source, visible = self.comparison.source, self.comparison.visible_region
        if event.key() not in _MOVES or self.pixel is None or source is None:
            return super().key(event)
        down, across = _MOVES[Qt.Key(event.key())]
        y, x = _kept_on(source, self.pixel[0] + down, self.pixel[1] + across)
        if visible is None or not visible.grown(-1).overlap(Region(y, x, y + 1, x + 1)):
            self.comparison.look(camera=replace(self.comparison.camera, x=x + 0.5, y=y + 0.5))
        self.look_at((y, x))
        return True

    def paint(self, canvas: Canvas, painter: QPainter) -> None:
        source, story = self.comparison.source, self.found
        if self.pixel is None or source is None:
            return

        def placed(box: tuple[float, ...]) -> QRectF:
            top, left, bottom, right = (edge * source.scale for edge in box)
            return QRectF(canvas.to_widget(left, top), canvas.to_widget(right, bottom))

        if story and canvas.pane.id in (self.pane_id, INPUT):
            if story.contributions:
                vote = story.contributions[self.contributions.currentIndex()].vote
                outline(painter, placed(vote.box), "white", dashed=True)
            tiles = (tile for card in self.strip.cards if isinstance(card, TileCard) for tile in card.tiles)
            for name, box in ((tile.label, tile.box) for tile in tiles if tile.box):
                outline(painter, placed(box), _CUT_FROM)
                side = painter.fontMetrics().height()
                tag = QRectF(placed(box).right() + 4, placed(box).top() - 4, side * 0.8, side)
                painter.fillRect(tag, QColor(_CUT_FROM))
                painter.setPen(QColor("black"))
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, name)
        outline(painter, canvas.region_rect(Region(0, 0, 1, 1).moved(*self.pixel)), HIGHLIGHT)

    def _forget_pixel(self, visible: bool) -> None:
        """Opened again, it starts from whatever is in view by then."""
        if not visible:
            self.pixel = None

    def _show_contribution(self) -> None:
        story, index = self.found, self.contributions.currentIndex()
        self._cards_work.request((story, index), lambda progress: story.cards(index))

    def _show_cards(self, cards: list[Card]) -> None:
        self.strip.show_cards(cards)
        self.viewer.redraw()


def _kept_on(source: Source, y: int, x: int) -> tuple[int, int]:
    return min(max(y, 0), source.shape[0] - 1), min(max(x, 0), source.shape[1] - 1)
