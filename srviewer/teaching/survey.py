"""How one image uses a codebook or a mixture: where each class lies, how often, and what it gains."""

from dataclasses import dataclass

import numpy as np

from srviewer.comparison.analysis.maps import ERROR
from srviewer.comparison.pyramid import Pyramid
from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.tiling import Region
from srviewer.methods.core.cards import TileCard
from srviewer.methods.core.classes import Classes
from srviewer.methods.core.explanation import true_luma
from srviewer.methods.core.records import Trace
from srviewer.runtime.lazy import cached_property
from srviewer.runtime.parallel import Progress, no_progress
from srviewer.teaching.traces import stitched

ORDERS = ("use", "orientation", "gain")
_SHADE, _LIGHT = (0, 0, 0, 165), (255, 214, 10, 150)


@dataclass(frozen=True, eq=False)
class Survey:
    classes: Classes
    region: Region
    """The part of the input that was surveyed."""
    scale: int
    tiles: Array
    cards: list[TileCard]
    labels: Array
    shares: Array
    gains: Array | None
    """Each class's gain over the method's own interpolation, in dB of luma. NaN if it is unused."""

    @cached_property
    def orientations(self) -> Array:
        return orientations(self.tiles)

    def order(self, by: str) -> Array:
        """The classes, sorted by one of ``ORDERS``."""
        gains = self.shares if self.gains is None else self.gains
        return np.argsort(
            {"use": -self.shares, "orientation": self.orientations, "gain": -gains}[by], kind="stable"
        )

    def label_at(self, row: int, column: int) -> int | None:
        """The class under an output pixel."""
        y, x = row // self.scale - self.region.top, column // self.scale - self.region.left
        height, width = self.labels.shape
        return int(self.labels[y, x]) if 0 <= y < height and 0 <= x < width else None

    def overlay(self, colours: Array | None, chosen: int | None) -> Pyramid:
        """Each patch in its class's colour, if there are colours. All but a chosen class are in shade."""
        table = np.empty((len(self.tiles), 4), np.uint8)
        table[:] = _LIGHT
        if colours is not None:
            table[:, :3], table[:, 3] = colours, 215
        if chosen is not None:
            table[np.arange(len(table)) != chosen] = _SHADE
        origin = self.region.top * self.scale, self.region.left * self.scale
        return Pyramid.of(table.take(self.labels, axis=0), self.scale, origin)


def survey(classes: Classes, truth: Image | None, region: Region, progress: Progress = no_progress) -> Survey:
    fitted, tiles = classes.fitted, classes.tiles()
    scale = fitted.problem.scale

    def pick(trace: Trace) -> list[Array]:
        assert trace.labels is not None
        parts = list(trace.parts.values())
        return [trace.labels] + ([] if truth is None else [parts[0], np.sum(parts, axis=0)])

    labels, *estimates = stitched(fitted, region, pick, progress)
    counts, gains = np.bincount(labels.ravel(), minlength=len(tiles)), None
    if truth is not None:
        true = true_luma(truth, fitted.problem, region.scaled(scale))
        owners = labels.repeat(scale, axis=0).repeat(scale, axis=1).ravel()
        before, after = (
            np.bincount(owners, np.square(estimate - true).ravel(), len(tiles)) + 1e-9
            for estimate in estimates
        )
        gains = np.where(counts > 0, 10 * np.log10(before / after), np.nan)
    return Survey(classes, region, scale, tiles, classes.class_cards(), labels, counts / labels.size, gains)


def orientations(tiles: Array) -> Array:
    """The direction of each tile's edge, in degrees anticlockwise from level, from 0 to 180."""
    down, across = np.gradient(tiles, axis=(1, 2))
    skew, lean = (2 * down * across).sum(axis=(1, 2)), (down**2 - across**2).sum(axis=(1, 2))
    return np.degrees(np.arctan2(skew, lean) / 2) % 180


def class_colours(order: Array) -> Array:
    """Colours that grow lighter along ``order``, so that they read without colour vision."""
    colours = np.empty((len(order), 3), np.uint8)
    colours[order] = ERROR.colours[np.linspace(30, 240, len(order)).astype(int)]
    return colours
