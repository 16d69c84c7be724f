"""The picture area of one pane, seen through the shared camera."""

import time
from functools import reduce

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QPainter, QPen, QPixmap, QRegion, QResizeEvent
from PySide6.QtWidgets import QGraphicsView, QWidget

from srviewer.comparison.drafts import Draft
from srviewer.comparison.panes import Pane
from srviewer.comparison.pyramid import Pyramid
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.gestures import Gestures
from srviewer.gui.viewer.layer import Layer
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.theme import colours
from srviewer.imaging.tiling import Region

_STALE_OPACITY = 0.7
_GRACE_SECONDS = 0.3
"""An old picture fades only after this, or each step of a slider would flicker."""


class PaneCanvas(Canvas):
    def __init__(self, parent: QWidget, viewer: Viewer, pane: Pane) -> None:
        self._gestures: Gestures | None = None  # Qt sends events while the view is being built
        super().__init__(parent, pane)
        self.viewer, self.stale_draft, self.draft = viewer, Layer(), Layer()
        self._overlays: list[Layer] = []
        self._stale_since: float | None = None
        self._progress_shown = (False, 0)
        self._drawn: object = None
        self._gestures = Gestures(self, viewer)
        for layer in (self.picture, self.stale_draft, self.draft):
            self.addItem(layer)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        # ``refresh`` asks for each frame. Left to itself, the scene would ask for a second one.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.setAcceptDrops(False)  # they go on to the window
        self.viewport().setAcceptDrops(False)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def refresh(self) -> None:
        """Catch up with the pane's state and the camera."""
        comparison, viewer = self.viewer.comparison, self.viewer
        camera, ratio = comparison.camera, self.devicePixelRatioF()
        self._corner = QPointF(*camera.origin(comparison.viewport)) / ratio
        self.magnification = camera.zoom / ratio

        pane = viewer.shown_in_place_of(self.pane)
        replacement = viewer.replacement(pane)
        draft = pane.job.draft if pane.job and not pane.result else None
        self.picture.show_picture(replacement or self._own_picture(pane))
        is_shown = pane.result or (draft and draft.glimpse)
        self._stale_since = None if is_shown else self._stale_since or time.monotonic()
        self._progress_shown = faded, _ = self._progress(pane)
        self.picture.setOpacity(_STALE_OPACITY if faded else 1)
        for layer, shown in ((self.stale_draft, None if faded else pane.stale_draft), (self.draft, draft)):
            layer.show_picture(shown.pyramid if shown else None)
            layer.clip = self._filled_area(shown) if shown else None
        # Seen through a transparent picture, the old one would give it a rim.
        covered = [layer.clip for layer in (self.stale_draft, self.draft) if layer.clip is not None]
        self.picture.clip = reduce(QRegion.subtracted, covered, QRegion(self.rect())) if covered else None
        age = draft.filled_share + bool(draft.glimpse) if draft else 0
        self._show_overlays(viewer.overlays(pane))
        layers = (self.picture, self.stale_draft, self.draft, *self._overlays)
        drawn = (camera, comparison.viewport, self._progress_shown, [layer.generation for layer in layers])
        if drawn == self._drawn:
            return  # most news is of another pane
        self._drawn = drawn
        for layer in layers:
            layer_age = age if layer is self.draft else 0
            layer.place(self._corner, self.magnification, camera.zoom, QSizeF(self.size()), layer_age)
        self.viewport().update()

    def let_go(self) -> None:
        """A hidden pane is not refreshed, so it must not keep its old pictures alive."""
        for layer in (self.picture, self.stale_draft, self.draft, *self._overlays):
            layer.show_picture(None)

    def show_progress(self) -> None:
        """Refresh only if that would show something new, since drawing takes time from the work."""
        if self._progress(self.viewer.shown_in_place_of(self.pane)) != self._progress_shown:
            self.refresh()

    def _progress(self, pane: Pane) -> tuple[bool, int]:
        """Whether the picture is faded, and how many new tiles are in view."""
        if pane.result:
            return False, 0
        is_recent = time.monotonic() - (self._stale_since or 0) < _GRACE_SECONDS
        draft, visible = pane.job.draft if pane.job else None, self.viewer.comparison.visible_region
        tiles = len(draft.filled_parts(visible)) if draft and visible else 0
        return pane.stopped or not (pane.stale or pane.stale_draft) or not is_recent, tiles

    def _own_picture(self, pane: Pane) -> Pyramid | None:
        source = self.viewer.comparison.source
        if pane.result or pane.error or source is None:
            return pane.result.pyramid if pane.result else None
        return pane.stale or source.input_result.pyramid

    def _filled_area(self, draft: Draft) -> QRegion:
        area, visible = QRegion(), self.viewer.comparison.visible_region
        for part in draft.filled_parts(visible) if visible else ():
            area += self.region_rect(part).intersected(QRectF(self.rect())).toAlignedRect()
        return area

    def _show_overlays(self, pyramids: list[Pyramid]) -> None:
        while len(self._overlays) < len(pyramids):
            self._overlays.append(Layer())
            self.addItem(self._overlays[-1])
        for number, layer in enumerate(self._overlays):
            layer.show_picture(pyramids[number] if number < len(pyramids) else None)

    def drawBackground(self, painter: QPainter, _: QRectF) -> None:
        painter.fillRect(self.rect(), QColor(colours().surround))
        source, pyramid = self.viewer.comparison.source, self.picture.pyramid
        if source and pyramid and pyramid.layers[0].shape[2] == 4:
            area = self.region_rect(Region.whole(source.shape)).intersected(QRectF(self.rect()))
            painter.fillRect(area, _chequers())

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        if self.viewer.comparison.source is None:
            return
        for tool in self.viewer.tools:
            painter.save()
            tool.paint(self, painter)
            painter.restore()
        if self.viewer.pointer and self.viewer.pointed != self.pane.id:
            _draw_crosshair(painter, self.to_widget(*self.viewer.pointer))

    def viewportEvent(self, event: QEvent) -> bool:
        return bool(self._gestures and self._gestures.handle(event)) or super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(bool(self._gestures and self._gestures.press_key(event)))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """The keyboard's menu key comes here, and not to the viewport."""
        self.viewer.menu_requested.emit(self.pane.id, event.globalPos())

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.setSceneRect(QRectF(self.rect()))


def _chequers() -> QPixmap:
    tile = QPixmap(16, 16)
    tile.fill(QColor("#b4b4b4"))
    with QPainter(tile) as painter:
        for corner in (0, 8):
            painter.fillRect(corner, corner, 8, 8, QColor("#8c8c8c"))
    return tile


def _draw_crosshair(painter: QPainter, centre: QPointF) -> None:
    """White on a dark outline, to show on any picture, and open in the middle, to hide nothing."""
    centre = QPointF(centre.toPoint())
    for pen in (QPen(QColor(0, 0, 0, 150), 3), QPen(QColor("white"), 1)):
        painter.setPen(pen)
        for arm in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
            painter.drawLine(centre + arm * 4, centre + arm * 11)
