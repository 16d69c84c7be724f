"""The strip's tiles. Only those in sight are read, so that ten thousand files cost no more than ten."""

from collections import OrderedDict
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from srviewer.gui.enlarging.file_list import Entry, FileList, Index, Stage
from srviewer.gui.widgets.controls import timer
from srviewer.gui.widgets.qimage import image_from
from srviewer.gui.widgets.theme import LIGHT, colours
from srviewer.imaging.files import read_thumbnail
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Scheduler

_PICTURE = QSize(96, 60)
_PADDING = 5
_MOST_KEPT = 400


class Thumbnails(QStyledItemDelegate):
    def __init__(self, view: QListView, files: FileList, scheduler: Scheduler) -> None:
        super().__init__(view)
        self._view, self._files, self._scheduler = view, files, scheduler
        self.pictures: OrderedDict[Path, QImage] = OrderedDict()
        """Null for a file that cannot be read."""
        self._soon = timer(self, 0, self._read_next, once=True)
        files.modelReset.connect(self._forget)

    @property
    def tile_size(self) -> QSize:
        return _PICTURE + QSize(2 * _PADDING, 2 * _PADDING + self._view.fontMetrics().height() + 2)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.tile_size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, palette, tile = (
            self._files.entries[index.row()],
            colours(),
            QRect(option.rect.topLeft(), self.tile_size),
        )
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(palette.accent), 1.5))
            painter.setBrush(QColor(palette.tint))
            painter.drawRoundedRect(QRectF(tile).adjusted(1, 1, -1, -1), 6, 6)
        frame = QRect(tile.left() + _PADDING, tile.top() + _PADDING, _PICTURE.width(), _PICTURE.height())
        painter.fillRect(frame, QColor(palette.hover))
        if (picture := self.pictures.get(entry.path)) is None:
            self._soon.start()
        elif not picture.isNull():
            area = QRect(frame.topLeft(), picture.size().scaled(_PICTURE, Qt.AspectRatioMode.KeepAspectRatio))
            area.moveCenter(frame.center())
            painter.drawImage(area, picture)
        metrics = painter.fontMetrics()
        name = metrics.elidedText(entry.path.name, Qt.TextElideMode.ElideMiddle, frame.width())
        painter.setPen(QColor(palette.text))
        painter.drawText(
            tile.adjusted(0, 0, 0, 1 - _PADDING),
            Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom,
            name,
        )
        if text := entry.state_text:
            badge = QRect(
                0, 0, min(metrics.horizontalAdvance(text) + 10, frame.width()), metrics.height() + 2
            )
            badge.moveBottomRight(frame.bottomRight())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(_badge_colour(entry)))
            painter.drawRoundedRect(badge, 4, 4)
            painter.setPen(QColor("white"))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()

    def _forget(self) -> None:
        self._scheduler.cancel(self)
        self.pictures.clear()

    def _read_next(self) -> None:
        """One at a time, so that scrolling on leaves no queue behind."""
        view, width = self._view, self.tile_size.width()
        first = view.horizontalScrollBar().value() // width
        in_sight = self._files.entries[first : first + view.width() // width + 2]
        entry = next((entry for entry in in_sight if entry.path not in self.pictures), None)
        if entry is None or self._scheduler.get(self):
            return
        side = round(_PICTURE.width() * view.devicePixelRatioF())

        def read(_: object) -> QImage:
            return image_from(read_thumbnail(entry.path, side))

        def keep(picture: QImage) -> None:
            self.pictures[entry.path] = picture
            while len(self.pictures) > _MOST_KEPT:
                self.pictures.popitem(last=False)
            view.viewport().update()
            self._soon.start()

        def fail(message: str) -> None:
            if entry.stage is Stage.LISTED:
                entry.stage, entry.words = Stage.FAILED, message
                self._files.changed.emit()
            keep(QImage())

        self._scheduler.submit(self, read, keep, fail, priority=Priority.ANALYSIS)


def _badge_colour(entry: Entry) -> str:
    """The same in both themes, since it lies on a picture."""
    if entry.stage is Stage.DONE:
        return "#8a5a00" if entry.has_notes else LIGHT.good
    return LIGHT.bad if entry.stage is Stage.FAILED else LIGHT.accent if entry.done else LIGHT.muted
