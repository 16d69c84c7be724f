"""The widgets of one pane. They are placed apart, because a wipe stacks pictures but not captions."""

from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QRegion
from PySide6.QtWidgets import QMenu, QWidget

from srviewer.comparison.panes import Pane
from srviewer.comparison.setup import Layout
from srviewer.gui.viewer.arrangement import Place
from srviewer.gui.viewer.caption import Caption, Notice
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.viewer.pane_canvas import PaneCanvas
from srviewer.gui.widgets.controls import menu_text, set_style_flag


class PaneView:
    def __init__(self, parent: QWidget, viewer: Viewer, pane: Pane) -> None:
        self._comparison, self._id = viewer.comparison, pane.id
        self.caption, self.canvas = Caption(parent), PaneCanvas(parent, viewer, pane)
        self.notice = Notice(self.canvas, self._comparison.refresh)
        self._uncovered = QRect()
        self.caption.clicked.connect(partial(viewer.select, pane.id))
        self.caption.close_requested.connect(partial(self._comparison.remove, pane.id))
        self.caption.choice_requested.connect(self._offer_other_panes)

    def place(self, place: Place, large: bool) -> None:
        view, compares = self._comparison.view, self._comparison.setup.compares
        self.caption.setGeometry(place.caption)
        self.caption.chooser.setVisible(view.layout is not Layout.GRID and compares)
        set_style_flag(self.caption, "selected", self._id == view.selected and compares)
        set_style_flag(self.caption, "large", large)
        self.canvas.setGeometry(place.picture)
        self._uncovered = place.uncovered or self.canvas.rect()
        self.canvas.setMask(QRegion(place.uncovered or QRect()))
        self.caption.show()
        self.canvas.show()

    def describe(self) -> None:
        """It speaks of the pane whose picture is on show, which may be the truth in place of its own."""
        viewer = self.canvas.viewer
        pane = viewer.shown_in_place_of(self.canvas.pane)
        self.caption.describe(pane, self._comparison, *viewer.replacement_words(pane))
        self.notice.describe(pane, self._uncovered)
        self.canvas.setAccessibleName(pane.title)

    def hide(self) -> None:
        self.caption.hide()
        self.canvas.hide()
        self.canvas.let_go()

    def delete(self) -> None:
        self.hide()
        self.caption.deleteLater()
        self.canvas.deleteLater()

    def _offer_other_panes(self) -> None:
        view, chooser = self._comparison.view, self.caption.chooser
        side, far_side = ("selected", "other") if self._id == view.selected else ("other", "selected")
        menu = QMenu(self.canvas.parentWidget())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for pane in self._comparison.panes:
            choice = {side: pane.id} | ({far_side: self._id} if pane.id == getattr(view, far_side) else {})
            menu.addAction(menu_text(pane.title), partial(self._comparison.look, **choice))
        menu.popup(chooser.mapToGlobal(chooser.rect().bottomLeft()))
