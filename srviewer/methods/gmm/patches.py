"""Cutting patches out of an estimate, and adding predictions back."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.methods.common.symmetry import fold_pose, oriented_offsets
from srviewer.runtime.compiler import compiled
from srviewer.runtime.lazy import cached_property
from srviewer.runtime.simd import LANES, fma, load, peek, poke, splat, store, total

FLAT_CONTRAST = 4 / 255
"""Normalising does not magnify patches that are flatter than this."""
FIXED_CONTRAST = 32 / 255
"""What patches are divided by when they are not normalised."""
_TIE = 1e-5
"""Symmetric patches are common, at borders and in drawings. Rounding errors must not choose their pose."""
OUTPUT_RUN = 5 * LANES
"""Predictions are made this many pixels at a time."""


class Patches(NamedTuple):
    """Patches as the mixture sees them, and what it takes to undo that."""

    corners: Array
    """The flat index of each patch's first pixel in the padded plane."""
    vectors: Array
    """Patches × pixels, without their mean, divided by their gain and folded into one pose."""
    gains: Array
    """Negative where the patch was negated."""
    orientations: Array


@dataclass(frozen=True)
class PatchGrid:
    """Where patches lie on a plane, and how they are prepared."""

    side: int
    step: int
    first: int
    """One patch starts at this row and column."""
    normalise: bool
    fold: bool

    def pad(self, plane: Plane) -> Plane:
        """Mirror the borders, with room for the compiled loops to read whole vectors."""
        return np.pad(plane, ((self.side, self.side), (self.side, self.side + LANES)), "symmetric")

    def crop(self, padded: Plane) -> Plane:
        return padded[self.side : -self.side, self.side : -self.side - LANES]

    def starts(self, low: int, high: int) -> Array:
        """Along one axis, the starts of the patches that touch ``range(low, high)``."""
        earliest = low - self.side + 1
        return np.arange(earliest + (self.first - earliest) % self.step, high, self.step)

    def overlaps(self, places: Array) -> Array:
        """Along one axis, the number of patches that cover each of these pixels."""
        return -(((places - self.first) % self.step - self.side) // self.step)

    def corners(self, padded: Plane, tops: Array, lefts: Array) -> Array:
        return ((tops[:, None] + self.side) * padded.shape[1] + lefts + self.side).ravel()

    def places(self, padded: Plane) -> Array:
        """For each of the eight orientations, the flat offsets of a patch's pixels from its corner."""
        return oriented_offsets(self.side, padded.shape[1])

    def cut(self, padded: Plane, corners: Array) -> Patches:
        count = len(corners)
        vectors = np.empty((count, self.side**2), np.float32)
        patches = Patches(corners, vectors, np.empty(count, np.float32), np.empty(count, np.intp))
        _cut(padded, self._probes, self.places(padded), self.normalise, self.fold, *patches)
        return patches

    def cut_alike(self, padded: Plane, patches: Patches) -> Array:
        """The same places of another plane, oriented and scaled as these patches were."""
        places = self.places(padded).take(patches.orientations, axis=0)
        places += patches.corners[:, None]
        return padded.take(places) / patches.gains[:, None]

    @cached_property
    def _probes(self) -> Array:
        """Weights that measure a patch's mean, its centre and its two slopes, with rows padded to vectors."""
        y, x = np.indices((self.side, self.side)) - (self.side - 1) / 2
        even = np.full(x.shape, 1 / x.size)
        centre = np.exp(-(x * x + y * y) / (2 * (self.side / 5) ** 2))
        centre /= centre.sum()
        probes = np.stack([even, centre, centre * x, centre * y], axis=1)
        return np.pad(probes, ((0, 0), (0, 0), (0, -self.side % LANES))).astype(np.float32)


@compiled
def _cut(
    padded: Plane,
    probes: Array,
    places: Array,
    normalise: bool,
    fold: bool,
    corners: Array,
    vectors: Array,
    gains: Array,
    orientations: Array,
) -> None:
    """Section 3.2.1, plus gain and pose: ``vector = (oriented(patch, o) - patch.mean()).ravel() / gain``"""
    side, _, width = probes.shape
    pitch, area = padded.shape[1], side * side
    for index in range(len(corners)):
        corner = corners[index]
        # Measured from one of its own pixels, a flat patch is exactly zero.
        base = peek(padded, corner + (side // 2) * (pitch + 1))
        sums = squares = centres = across = down = splat(0)
        for y in range(side):
            for x in range(0, width, LANES):
                values = load(padded, corner + y * pitch + x) - splat(base)
                at = 4 * width * y + x
                weighted = values * load(probes, at)
                sums = sums + weighted
                squares = fma(weighted, values, squares)
                centres = fma(values, load(probes, at + width), centres)
                across = fma(values, load(probes, at + 2 * width), across)
                down = fma(values, load(probes, at + 3 * width), down)
        mean, gain, orientation = total(sums), np.float32(FIXED_CONTRAST), 0
        if normalise:
            gain = np.float32(math.sqrt(max(total(squares) - mean * mean, 0) + FLAT_CONTRAST**2))
        if fold:
            sign, orientation = fold_pose(total(centres) - mean, total(across), total(down), _TIE)
            gain *= sign
        gains[index], orientations[index] = gain, orientation
        factor, mean = np.float32(1) / gain, mean + base
        for pixel in range(area):
            value = peek(padded, corner + peek(places, orientation * area + pixel))
            poke(vectors, index * area + pixel, (value - mean) * factor)


@compiled
def add_predictions(
    terms: Array,
    posteriors: Array,
    predictors: Array,
    places: Array,
    corners: Array,
    gains: Array,
    orientations: Array,
    sums: Plane,
) -> None:
    """Eq. 10. For each patch, ``sums[place] += gain * np.einsum("k,f,kfo", posterior, term, predictors)``.

    ``terms`` starts with a row of ones and the features. ``predictors`` is components × those rows × outputs,
    padded to whole runs.
    """
    components, size, width = predictors.shape
    count, area = len(corners), places.shape[1]
    block = np.empty(width, np.float32)
    likely = np.empty(components + 1, np.intp)
    for index in range(count):
        found = 0
        for component in range(components):
            poke(likely, found, component)
            found += peek(posteriors, component * count + index) > 0
        for output in range(0, width, OUTPUT_RUN):
            a = b = c = d = e = splat(0)
            for rank in range(found):
                component = peek(likely, rank)
                weight = peek(posteriors, component * count + index) * gains[index]
                for feature in range(size):
                    value = splat(weight * peek(terms, feature * count + index))
                    at = (component * size + feature) * width + output
                    a = fma(value, load(predictors, at), a)
                    b = fma(value, load(predictors, at + LANES), b)
                    c = fma(value, load(predictors, at + 2 * LANES), c)
                    d = fma(value, load(predictors, at + 3 * LANES), d)
                    e = fma(value, load(predictors, at + 4 * LANES), e)
            store(block, output, a)
            store(block, output + LANES, b)
            store(block, output + 2 * LANES, c)
            store(block, output + 3 * LANES, d)
            store(block, output + 4 * LANES, e)
        corner, orientation = corners[index], orientations[index]
        for output in range(area):
            at = corner + peek(places, orientation * area + output)
            poke(sums, at, peek(sums, at) + peek(block, output))
