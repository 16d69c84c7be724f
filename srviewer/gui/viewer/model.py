"""What the panes show apart from their results: tools, added pictures and the pointer."""

from collections.abc import Hashable
from typing import NamedTuple

from PySide6.QtCore import QObject, QPoint, Signal

from srviewer.comparison.camera import MAX_ZOOM, Camera, stepped_zoom
from srviewer.comparison.panes import INPUT, TRUTH, Pane
from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.results import Result
from srviewer.comparison.setup import Layout
from srviewer.comparison.state import Comparison
from srviewer.gui.events import Events
from srviewer.gui.viewer.tools import PaneTool
from srviewer.imaging.tiling import Region


class _Addition(NamedTuple):
    """A picture that a feature made from a pane's result, and that goes when the result does."""

    pyramid: Pyramid
    result: Result | None
    label: str = ""
    score_text: str | None = None


class Viewer(QObject):
    """The model behind the pane grid. Features change it, and never touch the grid's widgets."""

    pictures_changed = Signal()
    drawing_changed = Signal()
    pointer_moved = Signal()
    focus_requested = Signal()
    menu_requested = Signal(str, QPoint)

    def __init__(self, comparison: Comparison, events: Events) -> None:
        super().__init__(events)
        self.comparison, self.events = comparison, events
        self.tools: list[PaneTool] = []
        self.pointer: tuple[float, float] | None = None
        """Where the mouse is on the picture, in output pixels."""
        self.pointed: str | None = None
        self._replacements: dict[str, _Addition] = {}
        self._overlays: dict[tuple[Hashable, str], _Addition] = {}
        self._peeking = False
        events.panes_changed.connect(self._drop_what_is_outdated)

    # For features that add to the panes

    def use_tool(self, tool: PaneTool, used: bool = True) -> None:
        if used != (tool in self.tools):
            self.tools.append(tool) if used else self.tools.remove(tool)
        self.redraw()

    def set_picture(
        self, pane_id: str, pyramid: Pyramid | None, label: str = "", score_text: str | None = None
    ) -> None:
        """Show ``pyramid`` instead of the pane's own picture, until its result changes.

        Where the result's scores would mislead, ``score_text`` takes their place in the caption.
        """
        self._replacements.pop(pane_id, None)
        if pyramid and (pane := self.comparison.pane(pane_id)):
            self._replacements[pane_id] = _Addition(pyramid, pane.result, label, score_text)
        self.pictures_changed.emit()

    def set_overlay(self, owner: Hashable, pane_id: str, pyramid: Pyramid | None) -> None:
        """Draw an RGBA ``pyramid`` over the pane, until its result changes."""
        self._overlays.pop((owner, pane_id), None)
        if pyramid and (pane := self.comparison.pane(pane_id)):
            self._overlays[owner, pane_id] = _Addition(pyramid, pane.result)
        self.pictures_changed.emit()

    def clear_overlays(self, owner: Hashable) -> None:
        self._overlays = {key: added for key, added in self._overlays.items() if key[0] != owner}
        self.pictures_changed.emit()

    def replacement(self, pane: Pane) -> Pyramid | None:
        added = self._replacements.get(pane.id)
        return added.pyramid if added else None

    def replacement_words(self, pane: Pane) -> tuple[str, str | None]:
        added = self._replacements.get(pane.id)
        return (added.label, added.score_text) if added else ("", None)

    def overlays(self, pane: Pane) -> list[Pyramid]:
        return [added.pyramid for (_, pane_id), added in self._overlays.items() if pane_id == pane.id]

    def redraw(self) -> None:
        self.drawing_changed.emit()

    # What the user asks for

    def select(self, pane_id: str) -> None:
        if self.comparison.view.layout is Layout.GRID and self.comparison.setup.compares:
            self.comparison.choose_pane(pane_id)

    def toggle_alone(self, pane_id: str) -> None:
        view = self.comparison.view
        is_alone = view.layout is Layout.FLIP and view.selected == pane_id
        self.comparison.choose_pane(pane_id, self.comparison.setup.usual_layout if is_alone else Layout.FLIP)

    def zoom_by(self, factor: float, around: tuple[float, float] | None = None) -> None:
        """Around a point of the picture; by default the mouse, or else the middle."""
        comparison, camera = self.comparison, self.comparison.camera
        if comparison.source:
            fitting = Camera.framing(Region.whole(comparison.source.shape), comparison.viewport).zoom
            zoom = min(max(stepped_zoom(camera.zoom, factor), min(fitting / 4, 1)), MAX_ZOOM)
            around = around if around and self.is_on_picture(*around) else self.pointer
            comparison.look(camera=camera.zoomed(zoom, *(around or (camera.x, camera.y))))

    def zoom_to_fit(self) -> None:
        self.comparison.look(camera=None)

    def zoom_to_actual_size(self) -> None:
        self.zoom_by(1 / self.comparison.camera.zoom)

    def peek(self, peeking: bool) -> None:
        """Show the truth in place of the results; or the input, where there is no truth."""
        if peeking != self._peeking:
            self._peeking = peeking
            self.pictures_changed.emit()

    def shown_in_place_of(self, pane: Pane) -> Pane:
        view = self.comparison.view
        stays = view.layout is not Layout.FLIP and not pane.is_scored and pane.id != view.selected
        if not self._peeking or stays:
            return pane
        return self.comparison.pane(TRUTH) or self.comparison.pane(INPUT) or pane

    def is_on_picture(self, x: float, y: float) -> bool:
        source = self.comparison.source
        return source is not None and 0 <= y < source.shape[0] and 0 <= x < source.shape[1]

    def point_at(self, pane_id: str | None, point: tuple[float, float] | None) -> None:
        on_picture = point is not None and self.is_on_picture(*point)
        self.pointed, self.pointer = (pane_id, point) if on_picture else (None, None)
        self.pointer_moved.emit()
        self.redraw()

    def _drop_what_is_outdated(self) -> None:
        panes = {pane.id: pane for pane in self.comparison.panes}

        def holds(pane_id: str, added: _Addition) -> bool:
            return pane_id in panes and panes[pane_id].result is added.result

        self._replacements = {key: added for key, added in self._replacements.items() if holds(key, added)}
        self._overlays = {key: added for key, added in self._overlays.items() if holds(key[1], added)}
        if self.pointed not in panes or not (self.pointer and self.is_on_picture(*self.pointer)):
            self.pointed = self.pointer = None
