"""The frame of the window: menus and docks that any feature can add to, and presentation mode."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QTabWidget, QToolBar

from srviewer.gui.widgets.controls import menu_text, plain_tip, set_style_flag
from srviewer.gui.widgets.dock import Content, Dock
from srviewer.gui.widgets.theme import Appearance

MENUS = ("File", "View", "Methods", "Analyse", "Learn", "Help")
_AREAS = {
    "left": (Qt.DockWidgetArea.LeftDockWidgetArea, QSize(298, 400)),
    "right": (Qt.DockWidgetArea.RightDockWidgetArea, QSize(340, 400)),
    "bottom": (Qt.DockWidgetArea.BottomDockWidgetArea, QSize(600, 160)),
}


class Frame(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.appearance = Appearance(self)
        self.docks: list[Dock] = []
        self.key_help: list[tuple[str, str]] = []
        """Keys and gestures that no menu entry has, and what they do."""
        self._menus: dict[str, QMenu] = {}
        self._before_presenting: tuple[QByteArray, QByteArray] | None = None
        self._put_aside: list[Dock] = []
        self.setDockOptions(QMainWindow.DockOption.AllowTabbedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        self.setCorner(Qt.Corner.BottomLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        for title in MENUS:
            self.menu(title)

    def menu(self, path: str) -> QMenu:
        """The menu at a path such as ``Help/Lessons``, made if it is new."""
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            menu = self._menus[path] = QMenu(menu_text(title) if parent else f"&{title}", self)
            menu.setToolTipsVisible(True)
            (self.menu(parent) if parent else self.menuBar()).addMenu(menu)
        return self._menus[path]

    def add_action(
        self,
        menu: str,
        text: str,
        slot: Callable[..., Any],
        shortcut: str = "",
        tip: str = "",
        checkable: bool = False,
    ) -> QAction:
        """A checkable action passes its new state to ``slot``. Shortcuts are separated by ``; ``."""
        action = QAction(text, self, checkable=checkable)
        action.setShortcuts(QKeySequence.listFromString(shortcut) if shortcut else [])
        action.setToolTip(plain_tip(tip))
        action.triggered.connect(lambda: slot(action.isChecked()) if checkable else slot())
        if menu:
            self.menu(menu).addAction(action)
        self.addAction(action)  # its keys must work while the menu bar is hidden
        return action

    def add_choices(
        self, menu: str, choices: Mapping[Any, tuple[str, str]], choose: Callable, current: Callable[[], Any]
    ) -> None:
        """Entries of which one is ticked. ``choices`` gives each value's text and tooltip."""
        group, actions = QActionGroup(self), {}
        for value, (text, tip) in choices.items():
            actions[value] = self.add_action(menu, text, lambda _, v=value: choose(v), "", tip, True)
            group.addAction(actions[value])
        self.menu(menu).aboutToShow.connect(lambda: actions[current()].setChecked(True))

    def key_groups(self) -> dict[str, list[tuple[str, str]]]:
        """Every key and what it does, by menu. Made from the menus, so that it cannot fall behind them."""
        groups = {"In the panes": self.key_help, **{title: [] for title in MENUS}}
        for path, menu in self._menus.items():
            for action in menu.actions():
                if keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
                    effect = action.text().replace("&&", "&").removesuffix("…")
                    groups[path.split("/")[0]].append((keys, effect))
        return groups

    def add_dock(
        self,
        name: str,
        title: str,
        factory: Callable[[Dock], Content],
        area: Literal["left", "right", "bottom"] = "bottom",
        visible: bool = False,
        shortcut: str = "",
        tip: str = "",
        menu: str = "View",
    ) -> Dock[Content]:
        """The settings store its place under ``name``. Docks in one area are tabbed together."""
        place, size = _AREAS[area]
        neighbours = [dock for dock in self.docks if self.dockWidgetArea(dock) == place]
        dock = Dock(title, factory, size, self.appearance)
        dock.setObjectName(name)
        self.docks.append(dock)
        self.addDockWidget(place, dock)
        if neighbours:
            self.tabifyDockWidget(neighbours[-1], dock)
        dock.setVisible(visible)

        def toggle(_: bool) -> None:
            dock.close() if dock.on_show else dock.present()
            action.setChecked(dock.on_show)

        action = self.add_action(menu, title, toggle, shortcut, tip, checkable=True)
        dock.visibilityChanged.connect(action.setChecked)
        return dock

    def put_docks_aside(self) -> None:
        """Show only the first, which has the main controls, until ``bring_docks_back``."""
        shown = [dock for dock in self.docks[1:] if not dock.isHidden()]
        if self.docks and not self.appearance.presenting:
            self.docks[0].show()
        self._put_aside += shown
        for dock in shown:
            dock.hide()

    def bring_docks_back(self) -> None:
        while self._put_aside:
            self._put_aside.pop(0).show()

    def set_presenting(self, presenting: bool) -> None:
        """Give the whole screen to the panes, and afterwards put everything back."""
        if presenting == self.appearance.presenting:
            return
        if self._before_presenting is None:
            self._before_presenting = self.layout_state()
            for widget in (*self.docks, *self.findChildren(QToolBar)):
                widget.hide()
            self.showFullScreen()
        else:
            (geometry, docks), self._before_presenting = self._before_presenting, None
            self.showNormal()
            self.restoreGeometry(geometry)
            self.restoreState(docks)
        for dock in self.docks:
            set_style_flag(dock.title_bar, "large", presenting)
        self.menuBar().setVisible(not presenting)
        self.statusBar().setVisible(not presenting)
        self.appearance.presenting = presenting
        self.appearance.presenting_changed.emit()

    def layout_state(self) -> tuple[QByteArray, QByteArray]:
        """The window's geometry and its docks' places, as they are when it is not presenting."""
        return self._before_presenting or (self.saveGeometry(), self.saveState())
