"""What the teaching views share: each follows one method's pane, and works only while it can be seen."""

from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLayout, QListView, QListWidget, QSizePolicy, QSlider, QWidget

from srviewer.comparison.panes import Pane
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source, size_text
from srviewer.gui.panels.dock_view import DockView
from srviewer.gui.teaching.plots import Plot
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.controls import ElidedLabel, button, column, describe, holding, label, row
from srviewer.gui.widgets.dock import Dock
from srviewer.imaging.tiling import Region
from srviewer.methods.core.method import Method
from srviewer.methods.core.registry import PAPER_METHODS, get_method
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Latest, Work
from srviewer.teaching.lessons import Cue
from srviewer.teaching.traces import window_around

_NO_LIMIT = 2**24 - 1
_NUDGES = {Qt.Key.Key_Comma: -1, Qt.Key.Key_Period: 1}


class MethodView(DockView):
    """It follows the selected pane if that suits it, and otherwise the last one that did."""

    needs: type | None = None
    """The kind of ``Classes`` that a method must have to be shown here."""
    wanted_height = 270
    priority = Priority.REQUEST

    def __init__(self, viewer: Viewer, dock: Dock) -> None:
        super().__init__(viewer, dock, viewer.events.view_changed, viewer.events.camera_changed)
        self.pane_id = ""
        self.found: Any = None
        """What the work gave, or None while that is out of date."""
        self.meaning = ElidedLabel(muted=True)
        self._latest = Latest(self.scheduler, self._take, self._give_up, self.priority)
        self._failed = False
        self._result: Result | None = None
        self._sized_for: tuple[bool, bool] | None = None
        method = next(filter(self._can_show, map(get_method, PAPER_METHODS)))
        self.notice, self.body = label(muted=True), QWidget()
        self.offer = button(
            f"Show {method.title}", method.summary, lambda: self.comparison.show_method(method.name)
        )
        self._placeholder = holding(row(self.notice, self.offer, None))
        self.setLayout(column(self._placeholder, self.body, margins=(12, 0, 12, 4), grows=self.body))
        dock.appearance.presenting_changed.connect(self.follow)

    # For each view to fill in

    def request(self, pane: Pane, result: Result, source: Source) -> tuple[Hashable, Work]:
        """The work to do in the background, and all that it depends on apart from the result."""
        raise NotImplementedError

    def present(self) -> None:
        """Draw ``found``."""

    def withdraw(self) -> None:
        """Take off the panes whatever ``present`` put there."""

    def fit_to_room(self) -> None:
        """The dock has a new size."""

    def take_cue(self, cue: Cue) -> None:
        """Be set up by a lesson."""

    def nudge(self, step: int) -> None:
        """The keys for previous and next."""

    # For each view to use

    def lay_out(self, controls: list[QWidget], content: QLayout | QWidget) -> None:
        header = row(self.meaning, None, *controls, spacing=8)
        self.body.setLayout(column(header, content, spacing=4, grows=content))

    def new_plot(self) -> Plot:
        return Plot(self.dock.appearance, self.scheduler)

    def say(self, text: str, region: Region | None = None) -> None:
        """The line that says what is shown, and of which pane."""
        pane, source = self.comparison.pane(self.pane_id), self.comparison.source
        is_part = region is not None and source is not None and region.shape != source.problem.shape
        scope = f" ({size_text(region.shape)} input pixels around the view)" if region and is_part else ""
        self.meaning.set_long_text(f"{pane.title if pane else ''}{scope}: {text}")

    def region_in_view(self, source: Source, side: int) -> Region:
        camera = self.comparison.camera
        return window_around(source.problem.shape, camera.y / source.scale, camera.x / source.scale, side)

    def suits(self, pane: Pane) -> bool:
        return pane.method is not None and self._can_show(pane.method)

    # Following

    def refresh(self) -> None:
        suitable = {pane.id: pane for pane in self.comparison.panes if self.suits(pane)}
        learned = [pane.id for pane in suitable.values() if pane.method and not pane.method.interpolates_with]
        wanted = (self.comparison.view.selected, self.pane_id, *learned, *suitable)
        pane = next((suitable[pane_id] for pane_id in wanted if pane_id in suitable), None)
        source = self.comparison.source
        if pane is None or pane.id != self.pane_id or pane.result is not self._result:
            self._let_go()
        if pane is None:
            self._show_notice("None of the methods on show has anything for this view.", offer=True)
            return
        self.pane_id = pane.id
        if source and not source.has_whole_scale:
            self._show_notice("This view shows one step of a method. Choose the size ×2, ×3 or ×4.")
            return
        if pane.result and source:
            self._result = pane.result
            key, work = self.request(pane, pane.result, source)
            self._failed &= not self._latest.request((pane.result, key), work)
        if pane.error or pane.stopped:
            self._show_notice(f"{pane.title} has no result.")
        elif not self._failed:
            self._show_notice("")
            if self.found is None:
                self.say("working…")

    def rest(self) -> None:
        self._let_go()
        self.dock.setMaximumHeight(_NO_LIMIT)
        self._sized_for = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._later(self.fit_to_room)

    def key(self, event: QKeyEvent) -> bool:
        if event.key() in _NUDGES:
            self.nudge(_NUDGES[Qt.Key(event.key())])
        return event.key() in _NUDGES

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(MethodView.key(self, event))  # a view's other keys are for the panes alone

    def _can_show(self, method: Method) -> bool:
        return self.needs is None or (method.classes is not None and issubclass(method.classes, self.needs))

    def _let_go(self) -> None:
        self._latest.forget()
        self._result, self._failed = None, False
        if self.found is not None:
            self.found = None
            self.withdraw()

    def _take(self, found: Any) -> None:
        self.found = found
        self.present()

    def _give_up(self, message: str) -> None:
        self.found, self._failed = None, True
        self.withdraw()
        self._show_notice(message)

    def _show_notice(self, text: str, offer: bool = False) -> None:
        """With nothing to show, the dock gives its room back to the images."""
        self.notice.setText(text)
        self.offer.setVisible(offer)
        self._placeholder.setVisible(bool(text))
        self.body.setVisible(not text)
        state = bool(text), self.dock.appearance.presenting
        if state != self._sized_for:
            self._sized_for = state
            self.setStyleSheet("* { font-size: 17px; }" if self.dock.appearance.presenting else "")
            self.dock.setMaximumHeight(72 if text else _NO_LIMIT)
            self._later(self.make_room)

    def _later(self, slot: Callable[[], None]) -> None:
        """Once Qt has finished laying the docks out."""
        QTimer.singleShot(0, self, slot)

    def make_room(self) -> None:
        presenting = self.dock.appearance.presenting
        height = min(round(self.wanted_height * (1.2 if presenting else 1)), self.dock.window_height // 2)
        if self.dock.on_show and self.body.isVisible():
            # The user's own height stands if it is enough. On a projector, the images need all the rest.
            self.dock.grow_to(height, may_shrink=presenting)


def gallery(name: str, tip: str) -> QListWidget:
    """Pictures with captions, which take whatever room there is."""
    widget = describe(QListWidget(), name, tip)
    widget.setProperty("quiet", True)
    widget.setStyleSheet("QListView::item { padding: 0; }")
    widget.setViewMode(QListView.ViewMode.IconMode)
    widget.setMovement(QListView.Movement.Static)
    widget.setResizeMode(QListView.ResizeMode.Adjust)
    widget.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
    widget.setTextElideMode(Qt.TextElideMode.ElideNone)
    widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
    widget.setMinimumSize(150, 50)
    return widget


def scrubber(name: str, on_move: Callable[[int], None]) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setPageStep(1)
    slider.setFixedWidth(170)
    slider.valueChanged.connect(on_move)
    return describe(slider, name, "Drag to scrub, or press the comma and full stop keys.")
