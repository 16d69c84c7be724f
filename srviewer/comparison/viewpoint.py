"""How a comparison is looked at: the layout, the selection and the camera."""

import dataclasses
from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from srviewer.comparison.camera import Camera, Size
from srviewer.comparison.camera_placement import first_camera, moved_camera, settled_camera
from srviewer.comparison.panes import INPUT
from srviewer.comparison.setup import Layout, Setup, View
from srviewer.comparison.source import Request, Source
from srviewer.imaging.tiling import Region


class Change(Enum):
    SETUP = auto()
    SOURCE = auto()
    PANES = auto()
    VIEW = auto()
    CAMERA = auto()


class Viewpoint:
    """The part of ``Comparison`` that starts no work. It changes the view, and only reads the rest."""

    def __init__(self, notify: Callable[[Change], None]) -> None:
        self.setup, self.view = Setup(), View()
        self.source: Source | None = None
        """The one on show. While another is loading, no pane has a result."""
        self.viewport: Size = (400, 400)
        self._notify = notify
        self._loading: Request | None = None
        self._placed: Camera | None = None
        """Where the camera was put for before and after, until the user moves it."""

    @property
    def loading(self) -> bool:
        return self._loading is not None

    @property
    def camera(self) -> Camera:
        whole = Region.whole(self.source.shape if self.source else (1, 1))
        return self.view.camera or Camera.framing(whole, self.viewport)

    @property
    def visible_region(self) -> Region | None:
        source = self.source
        return self.camera.region(self.viewport).overlap(Region.whole(source.shape)) if source else None

    def look(self, **changes: Any) -> None:
        """Set fields of ``view``."""
        if changes.get("camera") and self.source and not self.loading:
            changes["camera"] = changes["camera"].kept_on(self.source.shape)
        if changes.get("layout", self.view.layout) is not Layout.FLIP and not self.setup.compares:
            changes |= {"selected": self.setup.method, "other": INPUT}  # before is always on the left
        old, self.view = self.view, dataclasses.replace(self.view, **changes)
        if "camera" in changes:
            self._placed = None
        if dataclasses.replace(old, camera=self.view.camera) != self.view:
            self._notify(Change.VIEW)
        if old.camera != self.view.camera:
            self._notify(Change.CAMERA)

    def choose_pane(self, pane_id: str, layout: Layout | None = None) -> None:
        """Select a pane. The one that was selected before becomes the other side of the wipe."""
        view = self.view
        other = view.other if pane_id == view.selected else view.selected
        self.look(selected=pane_id, other=other, layout=layout or view.layout)

    def show_region(self, region: Region) -> None:
        self.look(camera=Camera.framing(region, self.viewport))

    def resize_viewport(self, viewport: Size) -> None:
        if viewport != self.viewport:
            self.viewport = viewport
            self._settle_camera()
            self._notify(Change.CAMERA)

    def _region_shown(self, pane_id: str) -> Region:
        """What to fill first. A wipe hides part of each of its panes."""
        region, view = self.camera.region(self.viewport), self.view
        if view.layout is not Layout.WIPE:
            return region
        line = region.left + round(view.wipe * region.shape[1])
        sides = {view.other: region._replace(right=line + 2), view.selected: region._replace(left=line - 2)}
        return sides.get(pane_id, region)

    def _settle_camera(self) -> None:
        if self._placed and self.source:
            camera = settled_camera(self._placed, self.source, self.viewport)
            self.view = dataclasses.replace(self.view, camera=camera)

    def _keep_camera(self, source: Source) -> None:
        """For another image of a dataset, unless the place that it looks at is off that one."""
        camera = self.view.camera
        if camera and camera.kept_on(source.shape) != camera:
            self.view = dataclasses.replace(self.view, camera=None)

    def _place_camera(self, same: Source | None, source: Source) -> None:
        compares = self.setup.compares
        if same and (compares or not same.request.degradation):
            camera = moved_camera(self._placed or self.view.camera, same, source, compares)
        else:
            camera = first_camera(source, compares)
        self._placed = None if compares else camera
        self.view = dataclasses.replace(self.view, camera=camera)
        self._settle_camera()
