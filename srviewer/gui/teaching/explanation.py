"""Click a pixel and see why it came out that way."""

from collections.abc import Hashable
from dataclasses import replace

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QComboBox, QWidget

from srviewer.comparison.panes import INPUT, Pane
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source
from srviewer.gui.teaching.colour_scales import HIGHLIGHT
from srviewer.gui.teaching.method_view import MethodView
from srviewer.gui.teaching.tiles import TilePanel
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.shapes import outline
from srviewer.gui.viewer.tools import PaneEvent
from srviewer.gui.widgets.controls import column, describe, label, row
from srviewer.gui.widgets.dock import Dock
from srviewer.imaging.tiling import Region
from srviewer.runtime.scheduler import Latest, Work
from srviewer.teaching.cards import BarCard, Card
from srviewer.teaching.lessons import Cue
from srviewer.teaching.pixel_story import PixelStory, edge_near, pixel_story
from srviewer.teaching.vote_cards import part_title

_MOVES = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}
_SIMILAR = "#56d8ff"
_MOST_PANELS = 6


class ExplainView(MethodView):
    wanted_height = 290

    def __init__(self, viewer: Viewer, dock: Dock) -> None:
        super().__init__(viewer, dock)
        self.pixel: tuple[int, int] | None = None
        self.cards: list[Card] = []
        self._cards_work = Latest(self.scheduler, self._show_cards)
        tip = "Patches overlap, so several add to one pixel. The comma and full stop keys step through them."
        self.contributions = describe(QComboBox(), "Patch", tip)
        self.contributions.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.contributions.currentIndexChanged.connect(self._show_contribution)
        self.names, self.values = label(), label()
        self.values.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._panels, self._bars = [TilePanel() for _ in range(_MOST_PANELS)], self.new_plot()
        self._widgets: list[QWidget] = [*self._panels, self._bars]
        self._strip = row(
            column(label("The sum", heading=True), row(self.names, self.values), None), spacing=12
        )
        for widget in self._widgets:
            self._strip.addWidget(widget)
            widget.hide()
        self.lay_out([self.contributions], self._strip)
        self.dock.visibilityChanged.connect(self._forget_pixel)

    def request(self, pane: Pane, result: Result, source: Source) -> tuple[Hashable, Work]:
        camera, fitted = self.comparison.camera, result.fitted
        assert fitted is not None
        if self.pixel is None or not self.viewer.is_on_picture(self.pixel[1], self.pixel[0]):
            self.pixel = edge_near(result.pixels, *_kept_on(source, int(camera.y), int(camera.x)))
        pixel = self.pixel
        return pixel, lambda progress: pixel_story(fitted, source.truth, pixel)

    def present(self) -> None:
        story: PixelStory = self.found
        explanation = story.explanation
        decimals = 1 if explanation.unit > 100 else 4
        lines = [(part_title(name), f"{value:+.{decimals}f}") for name, value in explanation.parts.items()]
        lines[0] = lines[0][0], lines[0][1].removeprefix("+")
        lines.append(("= Luma", f"{explanation.value:.{decimals}f}"))
        if story.true_value is not None:
            lines += [("", ""), ("True luma", f"{story.true_value:.{decimals}f}")]
        self.names.setText("\n".join(name for name, _ in lines))
        self.values.setText("\n".join(value for _, value in lines).replace("-", "−"))
        with QSignalBlocker(self.contributions):
            self.contributions.clear()
            self.contributions.addItems(
                [
                    f"{contribution.title}, adds {contribution.value:+.{decimals}f}".replace("-", "−")
                    for contribution in story.contributions
                ]
            )
            self.contributions.setCurrentIndex(story.loudest)
        self.contributions.setVisible(bool(story.contributions))
        pane = self.comparison.pane(self.pane_id)
        strength = " at full strength" if pane and pane.strength != 1 else ""
        hint = (
            "Click another, or use the arrow keys."
            if story.contributions
            else "No patch is used. Click a learned method."
        )
        self.say(f"the pixel at x {explanation.pixel[1]}, y {explanation.pixel[0]}{strength}. {hint}")
        self._show_contribution()

    def withdraw(self) -> None:
        self.names.clear()
        self.values.clear()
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

    def click_pane(self, event: PaneEvent) -> None:
        self.look_at(event.pixel)

    def key_in_pane(self, event: QKeyEvent) -> bool:
        source, visible = self.comparison.source, self.comparison.visible_region
        if event.key() not in _MOVES or self.pixel is None or source is None:
            return False
        down, across = _MOVES[Qt.Key(event.key())]
        y, x = _kept_on(source, self.pixel[0] + down, self.pixel[1] + across)
        if visible is None or not visible.grown(-1).overlap(Region(y, x, y + 1, x + 1)):
            self.comparison.look(camera=replace(self.comparison.camera, x=x + 0.5, y=y + 0.5))
        self.look_at((y, x))
        return True

    def paint_pane(self, canvas: Canvas, painter: QPainter) -> None:
        source, story = self.comparison.source, self.found
        if self.pixel is None or source is None:
            return

        def placed(box: tuple[float, ...]) -> QRectF:
            top, left, bottom, right = (edge * source.scale for edge in box)
            return QRectF(canvas.to_widget(left, top), canvas.to_widget(right, bottom))

        if story and story.contributions and canvas.pane.id in (self.pane_id, INPUT):
            vote = story.contributions[self.contributions.currentIndex()].vote
            outline(painter, placed(vote.box), "white", dashed=True)
            for number, box in enumerate(vote.details.get("similar", ()), 1):
                outline(painter, placed(box), _SIMILAR)
                side = painter.fontMetrics().height()
                tag = QRectF(placed(box).right() + 4, placed(box).top() - 4, side * 0.8, side)
                painter.fillRect(tag, QColor(_SIMILAR))
                painter.setPen(QColor("black"))
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, str(number))
        outline(painter, canvas.region_rect(Region(0, 0, 1, 1).moved(*self.pixel)), HIGHLIGHT)

    def _forget_pixel(self, visible: bool) -> None:
        """Opened again, it starts from whatever is in view by then."""
        if not visible:
            self.pixel = None

    def _show_contribution(self) -> None:
        story, index = self.found, self.contributions.currentIndex()
        self._cards_work.request((story, index), lambda progress: story.cards(index))

    def _show_cards(self, cards: list[Card]) -> None:
        self.cards, spare = cards, list(self._panels)
        shown: list[QWidget] = []
        for place, card in enumerate(cards, 1):
            widget: QWidget = self._bars
            if isinstance(card, BarCard):
                self._bars.show_bars(card.title, card.x_label, card.y_label, card.values)
                self._bars.setToolTip(card.caption)
                stretch = 5
            else:
                widget = panel = spare.pop(0)
                panel.show_card(card)
                stretch = 2 if len(card.tiles) == 1 else 3 if len(card.tiles) < 10 or card.columns else 5
            self._strip.removeWidget(widget)
            self._strip.insertWidget(place, widget, stretch)
            shown.append(widget)
        for widget in self._widgets:
            widget.setVisible(widget in shown)
        self.viewer.redraw()


def _kept_on(source: Source, y: int, x: int) -> tuple[int, int]:
    return min(max(y, 0), source.shape[0] - 1), min(max(x, 0), source.shape[1] - 1)
