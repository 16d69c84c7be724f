"""Maps of error, similarity and added detail, and the fixed colour scales that all panes share."""

from dataclasses import dataclass

import numpy as np

from srviewer.comparison.source import Source
from srviewer.imaging.arrays import Array, Image, Plane, type_white
from srviewer.imaging.metrics.peak import whites
from srviewer.imaging.metrics.similarity import scored_planes, ssim_map
from srviewer.imaging.tiling import Region, cut
from srviewer.methods.core.registry import PLAIN_METHOD, resolve
from srviewer.runtime.parallel import Progress, map_parallel, no_progress

MAX_MAP_PIXELS = 2**22
_TILE_SIDE = 256
_SSIM_RADIUS = 5


def _ramp(*stops: str) -> Array:
    colours = np.array([list(bytes.fromhex(stop)) for stop in stops])
    places, steps = np.linspace(0, 254, len(stops)), np.arange(255)
    return np.rint([np.interp(steps, places, channel) for channel in colours.T]).T.astype(np.uint8)


# Both read without telling red from green: one rises in lightness, the other runs from blue to orange.
_RISING = _ramp("000004", "320a5e", "781c6d", "bc3754", "ed6925", "fbb61a", "fcffa4")
_DIVERGING = _ramp("c4e6ff", "4aa3f0", "1f5596", "141414", "8f4a0c", "ee8f1f", "ffe2b0")


@dataclass(frozen=True)
class MapKind:
    title: str
    meaning: str
    low: float
    high: float
    """``low`` and ``high`` are the values at the two ends of the colour scale, with no gain."""
    needs_truth: bool = True

    @property
    def signed(self) -> bool:
        return self.low == -self.high

    @property
    def colours(self) -> Array:
        return _DIVERGING if self.signed else _RISING

    def limits(self, gain: float, source: Source) -> tuple[float, float]:
        if self is SSIM:
            return 1, 1 - (1 - self.high) / gain
        # Data that uses little of its type's range has errors that are smaller in proportion.
        used = (source.levels.white - source.levels.black) / type_white(source.input.dtype)
        return self.low * used / gain, self.high * used / gain

    def paint(self, values: Plane, limits: tuple[float, float]) -> Array:
        low, high = limits
        steps = (values - np.float32(low)) * np.float32(254 / (high - low)) + np.float32(0.5)
        return self.colours.take(steps.clip(0, 254).astype(np.uint8), axis=0)


ERROR = MapKind("Error map", "Distance from the truth, in levels of 255", 0, 32)
SSIM = MapKind("SSIM map", "Similarity to the truth around each pixel; brighter is worse", 1, 0.5)
DETAIL = MapKind("Added detail", "Luma added to bicubic, in levels of 255", -32, 32, needs_truth=False)
CLOSER = MapKind(
    "Which is closer", "Levels by which each pane is closer to the truth than its rival", -16, 16
)
MAP_KINDS = (ERROR, SSIM, DETAIL, CLOSER)


def map_extent(shape: tuple[int, int], visible: Region | None) -> tuple[Region, int]:
    """What to map, and the side of the blocks to pool, so that a map's memory is bounded at any size."""
    region = whole = Region.whole(shape)
    if visible and shape[0] * shape[1] > MAX_MAP_PIXELS:
        # Snapped outwards to a coarse grid, so that most pans need no new map.
        grid = max(_TILE_SIDE, 2 ** (max(visible.shape).bit_length() - 2))
        snapped = visible.grown(grid // 2).under(grid).scaled(grid)
        region = snapped.overlap(whole) or whole
    block = 1
    while region.shape[0] * region.shape[1] > MAX_MAP_PIXELS * block**2:
        block *= 2
    return region, block


def compute_map(
    kind: MapKind,
    pixels: Image,
    source: Source,
    channel: str = "y",
    *,
    peak: float | None = None,
    rival: Image | None = None,
    extent: tuple[Region, int] | None = None,
    progress: Progress = no_progress,
) -> Plane:
    """One value for each pixel or block of the extent. ``rival`` is the other result for ``CLOSER``."""
    region, block = extent or (Region.whole(source.shape), 1)
    truth, plain = source.truth, source.enlargement(resolve(PLAIN_METHOD))
    values = np.empty([-(-side // block) for side in region.shape], np.float32)

    given = whites(pixels, truth, peak) if peak and truth is not None and kind is SSIM else None

    def error(result: Image | None, tile: Region) -> Plane:
        assert result is not None and truth is not None
        gaps = np.subtract(*scored_planes(result[tile.slices], truth[tile.slices], channel))
        return np.sqrt(np.square(gaps).mean(axis=0))

    def measure(tile: Region) -> Plane:
        if kind is DETAIL:
            return np.subtract(*scored_planes(pixels[tile.slices], plain.render(tile), "y"))[0]
        if kind is SSIM:
            assert truth is not None
            around, inner = tile.grown(_SSIM_RADIUS), slice(_SSIM_RADIUS, -_SSIM_RADIUS)
            return ssim_map(cut(pixels, around), cut(truth, around), channel, given)[inner, inner]
        return error(rival, tile) - error(pixels, tile) if kind is CLOSER else error(pixels, tile)

    def fill(corner: tuple[int, int]) -> None:
        top, left = corner
        tile = Region(top, left, min(top + _TILE_SIDE, region.bottom), min(left + _TILE_SIDE, region.right))
        pooled = _pool(np.nan_to_num(measure(tile), copy=False), block, keep_strongest=kind is DETAIL)
        place = Region.whole(pooled.shape).moved((top - region.top) // block, (left - region.left) // block)
        values[place.slices] = pooled

    tops, lefts = range(region.top, region.bottom, _TILE_SIDE), range(region.left, region.right, _TILE_SIDE)
    map_parallel(fill, [(top, left) for top in tops for left in lefts], progress)
    return values


def _pool(values: Plane, block: int, keep_strongest: bool) -> Plane:
    """Detail rings around zero, so that its mean over a block would show nothing."""
    if block == 1:
        return values
    padded = np.pad(values, [(0, -side % block) for side in values.shape], "edge")
    phases = np.stack([padded[row::block, column::block] for row in range(block) for column in range(block)])
    if not keep_strongest:
        return phases.mean(axis=0)
    highest, lowest = phases.max(axis=0), phases.min(axis=0)
    return np.where(highest >= -lowest, highest, lowest)
