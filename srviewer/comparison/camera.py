"""The one camera that every pane looks through."""

import math
from dataclasses import dataclass

from srviewer.imaging.tiling import Region

Size = tuple[float, float]
"""A pane's width and height in device pixels."""
MAX_ZOOM = 128.0


@dataclass(frozen=True)
class Camera:
    """The point at the middle of each pane, in output pixels, and device pixels per output pixel."""

    x: float
    y: float
    zoom: float

    @classmethod
    def framing(cls, region: Region, viewport: Size) -> "Camera":
        height, width = region.shape
        zoom = min(viewport[0] / max(width, 1), viewport[1] / max(height, 1), MAX_ZOOM)
        return cls(region.left + width / 2, region.top + height / 2, zoom)

    def panned(self, across: float, down: float) -> "Camera":
        """After the picture was dragged by so many device pixels."""
        return Camera(self.x - across / self.zoom, self.y - down / self.zoom, self.zoom)

    def zoomed(self, zoom: float, x: float, y: float) -> "Camera":
        """At another zoom, with the point (x, y) staying where it is on the screen."""
        ratio = self.zoom / zoom
        return Camera(x + (self.x - x) * ratio, y + (self.y - y) * ratio, zoom)

    def kept_on(self, shape: tuple[int, int]) -> "Camera":
        """Moved back if need be, so that the picture is never lost off the edge."""
        return Camera(min(max(self.x, 0), shape[1]), min(max(self.y, 0), shape[0]), self.zoom)

    def filling(self, shape: tuple[int, int], viewport: Size) -> "Camera":
        """Moved so that nothing past the picture's borders shows, or to its middle where that cannot be."""
        x, y = (
            min(max(place, half), side - half) if 2 * (half := room / 2 / self.zoom) < side else side / 2
            for place, side, room in zip((self.x, self.y), shape[::-1], viewport, strict=True)
        )
        return Camera(x, y, self.zoom)

    def origin(self, viewport: Size) -> tuple[int, int]:
        """Where the picture's top left corner is. It is a whole device pixel, so that 100% is exact."""
        return round(viewport[0] / 2 - self.x * self.zoom), round(viewport[1] / 2 - self.y * self.zoom)

    def region(self, viewport: Size) -> Region:
        """The output pixels in view. It may reach past the picture."""
        left, top = self.origin(viewport)
        return Region(
            math.floor(-top / self.zoom),
            math.floor(-left / self.zoom),
            math.ceil((viewport[1] - top) / self.zoom),
            math.ceil((viewport[0] - left) / self.zoom),
        )


def stepped_zoom(zoom: float, factor: float) -> float:
    """A small step stops at 100%, 200% and so on rather than pass them, since pixels are even there."""
    start, end = math.log2(zoom), math.log2(zoom * factor)
    stop = round(end)
    passes = (start - stop) * (end - stop) < 0 and abs(end - start) < 0.6
    return 2.0**stop if passes or abs(end - stop) < 1e-6 else zoom * factor
