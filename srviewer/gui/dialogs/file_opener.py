"""How an image arrives: dialog, drop, paste, recent files, its neighbours, and edits on disk."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QMimeData, QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu, QWidget

from srviewer.comparison.outside_files import files_in_use
from srviewer.comparison.samples import is_sample
from srviewer.comparison.setup import Pasted
from srviewer.comparison.source import Stamp
from srviewer.comparison.state import Comparison
from srviewer.gui.events import Events
from srviewer.gui.settings import Settings
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import menu_text, timer
from srviewer.gui.widgets.qimage import picture_from
from srviewer.imaging.files import Picture, list_images

_MOST_RECENT = 10
_SETTLING_MS = 400
"""Editors write a file in several steps."""


def local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class FileOpener(QObject):
    many_arrived = Signal(object)
    one_arrived = Signal()

    def __init__(
        self, parent: QWidget, comparison: Comparison, events: Events, banner: Banner, settings: Settings
    ) -> None:
        super().__init__(parent)
        self.handlers: list[Callable[[list[Path], str | None], bool]] = []
        """Asked first about files that arrive, with the pane that they were dropped on. True takes them."""
        self.other_suffixes: list[str] = []
        """The endings of the files that those take."""
        self._parent, self._comparison, self._banner, self._settings = parent, comparison, banner, settings
        self._announced: Picture | None = None
        self._last_tried: Path | None = None
        self._steps = 0
        """Those asked for while the folder was being listed."""
        self._watcher = QFileSystemWatcher(self)
        self._settling = timer(self, _SETTLING_MS, self._reload, once=True)
        self._watcher.fileChanged.connect(lambda: self._settling.start())
        events.source_changed.connect(self._note_source)
        events.setup_changed.connect(self._watch)

    @property
    def folder(self) -> Path:
        """Where the user's last image was."""
        recent = self._settings.recent
        return Path(recent[0]).parent if recent else Path.cwd()

    def ask(self) -> None:
        patterns = prompts.files_to_open("Images, comparisons, lessons and methods", self.other_suffixes)
        if paths := prompts.ask_images(self._parent, self.folder, patterns):
            self.open(paths)

    def ask_folder(self) -> None:
        if folder := prompts.ask_folder(self._parent, "Open a folder of images"):
            self.open([folder])

    def open(self, paths: list[Path], pane_id: str | None = None) -> None:
        """One image is shown. Several, or a folder, go to the strip."""
        if any(handler(paths, pane_id) for handler in self.handlers):
            return
        if len(paths) > 1 or os.path.isdir(paths[0]):  # noqa: PTH112  # this one never raises
            self.many_arrived.emit(paths)
        else:
            self._show(paths[0].absolute())

    def take(self, data: QMimeData, pane_id: str | None = None) -> None:
        """What was dropped or pasted."""
        if paths := local_paths(data):
            self.open(paths, pane_id)
        elif data.hasImage() and not (image := QImage(data.imageData())).isNull():
            self._comparison.scheduler.submit(self, lambda _: Pasted(picture_from(image)), self._show)
        else:
            self._banner.inform("There is no image to paste. Copy an image or its file first.")

    def step(self, direction: int) -> None:
        """Go to the next or previous image in the folder, and on past one that would not open."""
        current = self._comparison.setup.image
        if not isinstance(current, Path):
            return
        scheduler, key = self._comparison.scheduler, (self, "list")
        self._steps = self._steps + direction if scheduler.get(key) else direction

        def go(images: list[Path]) -> None:
            start = self._last_tried if self._last_tried in images else current
            if images:
                number = (
                    images.index(start) + self._steps if start in images else self._steps - (self._steps > 0)
                )
                self._show(images[number % len(images)], mode=self._comparison.setup.mode)

        scheduler.submit(key, lambda _: list_images(current.parent), go)

    def remember(self, path: Path) -> None:
        settings = self._settings
        others = [entry for entry in settings.recent if entry != str(path)]
        settings.recent = [str(path), *others][:_MOST_RECENT]

    def fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in map(Path, self._settings.recent):
            text = menu_text(f"{path.name}  –  {path.parent.name}")
            menu.addAction(text, partial(self.open, [path]))
        if menu.isEmpty():
            menu.addAction("No images yet").setEnabled(False)

    def _show(self, image: Path | Pasted, **changes: object) -> None:
        self._last_tried = image if isinstance(image, Path) else None
        self._banner.hide()
        self.one_arrived.emit()
        self._comparison.scheduler.cancel(self)  # an earlier paste
        self._comparison.scheduler.cancel((self, "list"))
        self._comparison.open(image, **changes)

    def _note_source(self) -> None:
        source = self._comparison.source
        if source is None or source.picture is self._announced:
            return
        self._announced, self._last_tried = source.picture, None
        if source.picture.notes:
            self._banner.warn(" ".join(source.picture.notes))
        if (path := source.request.path) and not (is_sample(path) or self._comparison.setup.case):
            self.remember(path)

    def _watch(self) -> None:
        wanted = {path.as_posix() for path in files_in_use(self._comparison) if Stamp.of(path).version}
        watched = set(self._watcher.files())
        for path in watched - wanted:
            self._watcher.removePath(path)
        for path in wanted - watched:
            self._watcher.addPath(path)

    def _reload(self) -> None:
        # A file that was replaced, as careful editors do it, has to be watched afresh.
        for path in self._watcher.files():
            self._watcher.removePath(path)
        self._comparison.refresh()
