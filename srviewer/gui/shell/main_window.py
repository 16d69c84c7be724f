"""The main window, which owns the models and the widgets that are always there."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QDialog, QLineEdit, QMenu, QWidget

from srviewer.comparison.panes import Pane
from srviewer.comparison.state import Comparison
from srviewer.gui.dialogs.file_opener import FileOpener, local_paths
from srviewer.gui.enlarging.file_list import FileList
from srviewer.gui.enlarging.save_all_dialog import SaveAllDialog
from srviewer.gui.enlarging.save_dialog import SaveDialog
from srviewer.gui.enlarging.side_panel import SidePanel
from srviewer.gui.enlarging.strip import Strip
from srviewer.gui.events import Events
from srviewer.gui.panels.method_panel import MethodPanel
from srviewer.gui.settings import Settings, pack, settings_path, unpack
from srviewer.gui.shell.frame import Frame
from srviewer.gui.shell.status_bar import StatusBar
from srviewer.gui.shell.toolbar import Toolbar
from srviewer.gui.viewer.canvas import Canvas
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.pane_grid import PaneGrid
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import column, holding, set_style_flag
from srviewer.gui.widgets.theme import THEMES, apply_theme, icon
from srviewer.gui.workers import Workers
from srviewer.runtime.scheduler import Scheduler

FIRST_SIZE = QSize(1600, 1000)


class MainWindow(Frame):
    def __init__(self, settings_file: Path | None = None) -> None:
        super().__init__()
        self._settings_file = settings_file or settings_path()
        self.settings = Settings.load(self._settings_file)
        self.set_theme(self.settings.theme)
        self.pane_menu_hooks: list[Callable[[QMenu, Pane], None]] = []

        self._was_plain = False
        middle = QWidget()
        self.events, self.workers, self.banner = Events(self), Workers(self), Banner(middle)
        self.scheduler = Scheduler(
            self.workers.spawn, self.workers.post, self.events.tasks_changed.emit, self.banner.warn
        )
        self.comparison = Comparison(self.scheduler, self.events.announce)
        self.settings.give_to(self.comparison)
        self.viewer = Viewer(self.comparison, self.events)
        self.grid, self.status = PaneGrid(self.viewer, self.appearance), StatusBar(self.viewer)
        self.files = FileOpener(self, self.comparison, self.events, self.banner, self.settings)
        self.file_list = FileList(self, self.scheduler)
        self.strip = Strip(self.file_list, self.comparison, self.events, self.banner)
        self.toolbar = Toolbar(self.comparison, self.events, self.files, self.save)
        self.method_panel = MethodPanel(self.comparison, self.events)
        self.side_panel = SidePanel(self.comparison, self.events, self.method_panel, self.banner)
        self.top_area = column(spacing=0)
        middle.setLayout(column(self.top_area, self.grid, spacing=0, grows=self.grid))
        self.setCentralWidget(holding(column(middle, self.strip, spacing=0, grows=middle)))
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)

        self.viewer.menu_requested.connect(self._show_pane_menu)
        self.files.many_arrived.connect(self.strip.take_many)
        self.files.one_arrived.connect(self.strip.make_way)
        for signal in (self.file_list.changed, self.events.setup_changed):
            signal.connect(lambda: self.toolbar.name_saving(self.strip.is_ready))
        self.events.setup_changed.connect(self._show_title)
        self.events.setup_changed.connect(lambda: self.comparison.prefetcher.follow(self.comparison.setup))
        self.events.setup_changed.connect(self._clear_the_way)
        self.appearance.presenting_changed.connect(self._match_presenting)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self._show_title()
        self.setWindowIcon(icon("srviewer"))
        self.setAcceptDrops(True)

    def set_theme(self, theme: str) -> None:
        self.settings.theme = theme if theme in THEMES else THEMES[0]
        apply_theme(self.settings.theme)
        self.appearance.theme_changed.emit()

    def save(self) -> None:
        self.side_panel.finish_editing()
        if self.strip.is_ready and self.comparison.source:
            self.show_dialog(
                SaveAllDialog(self, self.comparison, self.file_list, self.settings, self.save_one)
            )
        else:
            self.save_one()

    def save_one(self, pane_id: str | None = None) -> None:
        self.side_panel.finish_editing()
        if self.comparison.source:
            self.show_dialog(SaveDialog(self, self.comparison, self.banner, self.settings, pane_id))

    def step(self, direction: int) -> None:
        """To the next or previous image of the dataset, the strip, or else the folder."""
        if self.comparison.setup.case:
            self.comparison.step(direction)
        else:
            self.strip.step(direction) if self.strip.holds_the_image else self.files.step(direction)

    def show_dialog(self, dialog: QDialog) -> None:
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def reset_layout(self) -> None:
        self.set_presenting(False)
        self.restoreState(self._first_docks)

    def restore_layout(self) -> None:
        """Once every dock has been added."""
        self._first_docks = self.saveState()
        if not self.restoreGeometry(unpack(self.settings.geometry)):
            self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize()))
        self.restoreState(unpack(self.settings.docks))
        self.grid.take_focus()

    def _follow_system_theme(self) -> None:
        self.set_theme(self.settings.theme)

    def _show_title(self) -> None:
        source, setup = self.comparison.source, self.comparison.setup
        name = source and source.name
        if setup.dataset and setup.case:
            cases = setup.dataset.at(setup.scale)
            name = (
                f"{setup.case.name}, {cases.index(setup.case) + 1} of {len(cases)} in {setup.dataset.title}"
            )
        self.setWindowTitle(f"{name} – srviewer" if name else "srviewer")

    def _clear_the_way(self) -> None:
        """Before and after have no use for the panels that were open for scoring and teaching."""
        setup = self.comparison.setup
        if not (setup.compares or self._was_plain):
            self.put_docks_aside()
        elif not setup.takes_any_size and not self.appearance.presenting:
            self.bring_docks_back()
        self._was_plain = not setup.compares

    def _match_presenting(self) -> None:
        set_style_flag(self.banner, "large", self.appearance.presenting)

    def _show_pane_menu(self, pane_id: str, position: QPoint) -> None:
        if pane := self.comparison.pane(pane_id):
            self.viewer.select(pane_id)
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for hook in self.pane_menu_hooks:
                hook(menu, pane)
            if pane.is_scored:
                menu.addSeparator()
                menu.addAction("Remove pane", lambda: self.comparison.remove(pane_id))
            menu.popup(position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        typing = isinstance(self.focusWidget(), QLineEdit | QAbstractSpinBox)
        alone = not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
        if event.key() == Qt.Key.Key_Shift and alone and not typing:
            self.viewer.peek(True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Shift or not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.viewer.peek(False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self.viewer.peek(False)  # Shift's release will go to another window
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()) or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager may delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        under = self.childAt(event.position().toPoint())
        canvas = under.parent() if under else None
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.files.take(event.mimeData(), canvas.pane.id if isinstance(canvas, Canvas) else None)

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and not self.strip.may_stop():
            event.ignore()
            return
        if self.isVisible():
            self.bring_docks_back()
            self.settings.take_from(self.comparison)
            self.settings.geometry, self.settings.docks = map(pack, self.layout_state())
            self.settings.save(self._settings_file)
        self.scheduler.close()
        self.hide()
        self.workers.join()
        event.accept()
