"""Growing a balanced tree. Every node halves its examples with a plane through their leading features."""

from functools import cache

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.cascade.examples import Examples
from srviewer.methods.cascade.patches import LEADING_FEATURES, Footprint
from srviewer.methods.cascade.stage import Tree
from srviewer.runtime.parallel import Progress, map_parallel, nth_share

_FEWEST_TO_SPLIT = 32
_SAMPLE_FOR_SPREAD = 2048
_SAMPLE_FOR_ERROR = 40000
_STEPS = 8


def grow_tree(
    examples: Examples, depth: int, by_error: bool, random: np.random.Generator, progress: Progress
) -> Tree:
    """Splits follow the spread of the patches, or, ``by_error``, whatever lets the predictors do best.

    The second is far better while much error is left. Later there is too little to steer by, and it pays more
    to have several trees that differ.
    """
    tree = Tree(np.zeros((2**depth, LEADING_FEATURES), np.float32), np.zeros(2**depth, np.float32))
    starts = random.standard_normal(tree.normals.shape, np.float32)
    leading = np.ascontiguousarray(examples.features[:, :LEADING_FEATURES])

    def split(job: tuple[int, Array]) -> tuple[Array, Array]:
        node, members = job
        if len(members) < _FEWEST_TO_SPLIT:
            return members, members[:0]
        points = leading.take(members, axis=0)
        normal = _along_spread(points[:_SAMPLE_FOR_SPREAD], starts[node])
        if by_error:
            sample = Examples(*(array.take(members[:_SAMPLE_FOR_ERROR], axis=0) for array in examples))
            normal = _for_least_error(sample, normal)
        tree.normals[node] = normal.astype(np.float16)  # as it will be stored
        scores = points @ tree.normals[node]
        tree.thresholds[node] = np.median(scores)
        second = scores > tree.thresholds[node]
        return members[~second], members[second]

    nodes = [random.permutation(len(leading))]
    for level in range(depth):
        jobs = list(enumerate(nodes, 2**level))
        pairs = map_parallel(split, jobs, nth_share(progress, level, depth))
        nodes = [half for pair in pairs for half in pair]
    return tree


def _along_spread(points: Array, normal: Array) -> Array:
    """A few rounds of 2-means from a random start: enough to cut well, and too few for trees to agree."""
    points = (points - points.mean(axis=0)) @ _fine_detail()
    for _ in range(4):
        normal = _unit(np.sign(points @ normal) @ points)
    return _unit(_fine_detail() @ normal)


@cache
def _fine_detail() -> Array:
    """The Laplacian of the leading features. Patches that share their fine detail miss the same detail too;
    compared as they are, they would be sorted mostly by their slope."""
    places = Footprint(LEADING_FEATURES, 0).points[0]
    adjacent = np.abs(places[:, None] - places).sum(axis=2) == 1
    laplacian = (np.diag(adjacent.sum(axis=0)) - adjacent) / 4
    # Feature 0 is the contrast, so the rest of the central 2×2 stand in for that point.
    laplacian[1:4] += laplacian[0] / 3
    laplacian[0] = 0.04
    return laplacian.astype(np.float32)


def _for_least_error(examples: Examples, normal: Array) -> Array:
    """Tilt the plane so that its two sides want predictors that differ as much as possible.

    One predictor is fitted to all. Each step finds how the two sides would change it, asks of every example
    near the plane which of the two changes it prefers, and tilts the plane to suit.
    """
    points = examples.features[:, :LEADING_FEATURES] - examples.features[:, :LEADING_FEATURES].mean(axis=0)
    inputs, targets = (array * examples.weights[:, None] for array in (examples.features, examples.targets))
    influence = inputs @ _damped_inverse(inputs, 0.003)
    errors = targets - inputs @ (influence.T @ targets)
    sizes = np.einsum("ij,ij->i", errors, errors)
    capping = np.minimum(1, 3 * sizes.mean() / (sizes + 1e-20))  # a few wild examples must not steer
    errors *= np.sqrt(capping)[:, None]
    # Every example prefers the side that it helped to fit; that part of its preference says nothing.
    self_preference = np.einsum("ij,ij->i", inputs, influence) * sizes * capping
    whitening = _damped_inverse(points, 0.01)
    for _ in range(_STEPS):
        scores = points @ normal
        scores -= np.median(scores[:_SAMPLE_FOR_SPREAD])
        sides = np.tanh(scores * (1.3 / (np.abs(scores).mean() + 1e-20)))
        change = influence.T @ (errors * sides[:, None])
        preference = np.einsum("ij,ij->i", inputs @ change, errors) - self_preference * sides
        tilt = _unit(whitening @ ((preference * (1 - sides * sides)) @ points))
        normal = _unit(normal * 2 * (points @ tilt).std() + tilt * scores.std())
    return normal


def _damped_inverse(rows: Array, damping: float) -> Array:
    gram = (rows.T @ rows).astype(np.float64)
    ridge = damping * gram.diagonal().mean() + 1e-9
    return np.linalg.inv(gram + ridge * np.eye(len(gram))).astype(np.float32)


def _unit(vector: Array) -> Array:
    return vector / (np.linalg.norm(vector) + np.float32(1e-20))
