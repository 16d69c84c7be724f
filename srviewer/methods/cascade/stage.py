"""One stage: trees that sort patches into classes, and a linear predictor for each class."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.methods.cascade.patches import LEADING_FEATURES, Footprint, Guide, block_places, cut_patches
from srviewer.runtime.compiler import compiled
from srviewer.runtime.simd import LANES, fma, load, load_halves, peek, poke, prefetch, splat, store, total

_RUN = 2 * LANES
_BATCH = 64


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are numbered as in a heap: the root is 1, and the children of n are 2n and 2n + 1."""

    normals: Array
    """Nodes × leading features. A patch goes to the second child if normal · features > threshold."""
    thresholds: Array

    @property
    def leaf_count(self) -> int:
        return len(self.thresholds)

    def leaves(self, features: Array) -> Array:
        leaves = np.empty(len(features), np.intp)
        _descend(features, self.normals, self.thresholds, leaves)
        return leaves


@dataclass(frozen=True, eq=False)
class Stage:
    """Each patch predicts a block in each tree, and all blocks are added up: the weights do the averaging."""

    scale: int
    footprint: Footprint
    side: int
    """Of a predicted block, in output pixels."""
    normals: Array
    thresholds: Array
    packed: Array
    """Trees × leaves × runs of 16 outputs × features × 8 pairs of bfloat16. Fetching a leaf's weights from
    memory takes longer than using them, so they are kept at half size."""

    @classmethod
    def of(
        cls, scale: int, footprint: Footprint, side: int, trees: list[Tree], weights: Iterable[Array]
    ) -> "Stage":
        """``weights`` gives leaves × features × outputs, tree after tree, in pieces of any size."""
        packed = np.empty(
            (len(trees), trees[0].leaf_count, -(-side * side // _RUN), footprint.size, LANES), np.uint32
        )
        unfilled = packed.reshape(-1, *packed.shape[2:])
        for piece in weights:
            unfilled[: len(piece)] = _packed(piece)
            unfilled = unfilled[len(piece) :]
        normals, thresholds = (
            np.stack([tree.normals for tree in trees]),
            np.stack([tree.thresholds for tree in trees]),
        )
        return cls(scale, footprint, side, normals, thresholds, packed)

    @property
    def trees(self) -> list[Tree]:
        return [Tree(*arrays) for arrays in zip(self.normals, self.thresholds, strict=True)]

    def predictor(self, tree: int, leaf: int) -> Array:
        """Outputs × features, exactly as they are applied."""
        pairs = self.packed[tree, leaf].transpose(0, 2, 1)
        bits = np.concatenate([pairs << 16, pairs & 0xFFFF0000], axis=1)
        return np.ascontiguousarray(bits).view(np.float32).reshape(-1, self.footprint.size)[: self.side**2]

    @property
    def spread(self) -> int:
        """How far a block reaches from its patch's centre, in input pixels."""
        return -(-self.side // (2 * self.scale))

    def add_correction(self, guide: Guide, target: Plane, border: int = 0) -> None:
        """Add the correction to ``target``, from the patches ``border`` input pixels or more inside."""
        border = max(border, self.footprint.reach)
        offsets, places = self.footprint.offsets(guide), block_places(self.side, target.shape[1])
        _add_correction(*guide, offsets, self.normals, self.thresholds, self.packed, places, border, target)


def _packed(weights: Array) -> Array:
    leaves, features, outputs = weights.shape
    padded = np.zeros((leaves, features, outputs + -outputs % _RUN), np.float32)
    padded[..., :outputs] = weights
    halves = (padded.view(np.uint32) + 0x8000).reshape(leaves, features, -1, 2, LANES)
    pairs = (halves[..., 0, :] >> 16) | (halves[..., 1, :] & 0xFFFF0000)
    return pairs.transpose(0, 2, 1, 3)


@compiled
def _descend(features: Array, normals: Array, thresholds: Array, leaves: Array) -> None:
    """From node 1 down to a leaf: ``node = 2 * node + (normals[node] @ x[:32] > thresholds[node])``"""
    size, count = features.shape[1], len(thresholds)
    for first in range(0, len(leaves), _BATCH):
        last = min(first + _BATCH, len(leaves))
        for patch in range(first, last):
            poke(leaves, patch, 1)
        # A level at a time for the whole batch: each step down waits on the last, but patches do not.
        while peek(leaves, first) < count:
            for patch in range(first, last):
                node, products = peek(leaves, patch), splat(0)
                for lane in range(0, LEADING_FEATURES, LANES):
                    normal = load(normals, node * LEADING_FEATURES + lane)
                    products = fma(load(features, patch * size + lane), normal, products)
                poke(leaves, patch, 2 * node + (total(products) > peek(thresholds, node)))
        for patch in range(first, last):
            poke(leaves, patch, peek(leaves, patch) - count)


@compiled
def _predict(features: Array, leaves: Array, packed: Array, blocks: Array) -> None:
    """``blocks += np.einsum("pf,pfo->po", features, weights[leaves])``, with the weights in ``packed``."""
    runs, size = packed.shape[1], packed.shape[2]
    for patch in range(len(leaves)):
        at = peek(leaves, patch) * runs * size * LANES
        ahead = peek(leaves, min(patch + 2, len(leaves) - 1)) * runs * size * LANES - at
        for run in range(runs):
            block = (patch * runs + run) * _RUN
            low0, high0 = load(blocks, block), load(blocks, block + LANES)
            low1 = high1 = low2 = high2 = low3 = high3 = splat(0)
            for feature in range(patch * size, (patch + 1) * size, 4):
                prefetch(packed, at + ahead)
                prefetch(packed, at + ahead + 2 * LANES)
                value, (low, high) = splat(peek(features, feature)), load_halves(packed, at)
                low0, high0 = fma(value, low, low0), fma(value, high, high0)
                value, (low, high) = splat(peek(features, feature + 1)), load_halves(packed, at + LANES)
                low1, high1 = fma(value, low, low1), fma(value, high, high1)
                value, (low, high) = splat(peek(features, feature + 2)), load_halves(packed, at + 2 * LANES)
                low2, high2 = fma(value, low, low2), fma(value, high, high2)
                value, (low, high) = splat(peek(features, feature + 3)), load_halves(packed, at + 3 * LANES)
                low3, high3 = fma(value, low, low3), fma(value, high, high3)
                at += 4 * LANES
            store(blocks, block, (low0 + low1) + (low2 + low3))
            store(blocks, block + LANES, (high0 + high1) + (high2 + high3))


@compiled
def _add_correction(
    guide: Plane,
    softness: np.float32,
    offsets: Array,
    normals: Array,
    thresholds: Array,
    packed: Array,
    places: Array,
    border: int,
    target: Plane,
) -> None:
    """For each patch x: ``target[centre + places[orientation]] += gain * sum(x @ w[leaf] for w in trees)``"""
    height, width = guide.shape[1] // 2, guide.shape[2] // 2
    scale, outputs, pitch = target.shape[1] // width, places.shape[1], packed.shape[2] * _RUN
    count = width + 1 - 2 * border
    features, blocks = np.empty((count, offsets.shape[1]), np.float32), np.empty((count, pitch), np.float32)
    centres, orientations, leaves = (
        np.empty(count, np.intp),
        np.empty(count, np.intp),
        np.empty(count, np.intp),
    )
    gains = np.empty(count, np.float32)
    for row in range(border, height + 1 - border):
        for patch in range(count):
            poke(centres, patch, 4 * row * width + 2 * (border + patch))
        for at in range(0, blocks.size, LANES):
            store(blocks, at, splat(0))
        cut_patches(guide, softness, offsets, centres, features, orientations, gains)
        for tree in range(len(packed)):
            _descend(features, normals[tree], thresholds[tree], leaves)
            _predict(features, leaves, packed[tree], blocks)
        for patch in range(count):
            centre = (row * width * scale + border + patch) * scale
            gain, order = peek(gains, patch), peek(orientations, patch) * outputs
            for first in range(0, outputs, 4):
                for output in range(4):
                    at = centre + peek(places, order + first + output)
                    poke(target, at, peek(target, at) + gain * peek(blocks, patch * pitch + first + output))
