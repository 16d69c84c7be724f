"""What each class predicts: a linear function of the block (section 3.2), or Qiu's mean block.

Each trainer returns classes × inputs × outputs. Input 0 is the constant, and the features follow.
"""

from dataclasses import dataclass

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.common.regression import class_members, ridge
from srviewer.methods.common.symmetry import ORIENTATIONS, orientation_orders
from srviewer.methods.core.records import Curve, History
from srviewer.methods.vq.blocks import FEATURES, normalised
from srviewer.methods.vq.examples import BLOCK, Pairs
from srviewer.runtime.compiler import compiled
from srviewer.runtime.parallel import Progress, map_parallel

LMS_PASSES = 5
INPUTS = 1 + FEATURES
_PULL_TO_SHARED = 10.0
_TYPICAL_GAIN = 8 / 255


@dataclass(frozen=True, eq=False)
class Examples:
    """LR–HR pairs, both normalised by the LR block's mean and spread (Eq. 2)."""

    rows: Array
    """For each example: the constant input, the features and the targets."""
    gain: Array

    @classmethod
    def of(cls, pairs: Pairs, normalise: bool) -> "Examples":
        blocks = normalised(pairs.blocks, normalise)
        targets = (pairs.details - blocks.offset[:, None]) / blocks.gain[:, None]
        return cls(np.hstack([blocks.bias_input[:, None], blocks.features, targets]), blocks.gain)

    def in_every_orientation(self, scale: int) -> "Examples":
        constant = np.zeros((ORIENTATIONS, 1), int)
        orders = np.hstack([constant, 1 + orientation_orders(BLOCK), INPUTS + orientation_orders(2 * scale)])
        rows = np.empty((len(self.rows), *orders.shape), np.float32)
        spans = [slice(first, first + 2048) for first in range(0, len(rows), 2048)]
        map_parallel(lambda span: self.rows[span].take(orders, axis=1, out=rows[span], mode="wrap"), spans)
        return Examples(rows.reshape(-1, orders.shape[1]), self.gain.repeat(ORIENTATIONS))

    @property
    def features(self) -> Array:
        return self.rows[:, 1:INPUTS]

    @property
    def targets(self) -> Array:
        return self.rows[:, INPUTS:]


def least_squares(
    examples: Examples, labels: Array, classes: int, progress: Progress, ridge_factor: float = 1
) -> Array:
    """Eq. 4's weights, solved for. Weighting by the spread makes the error in the picture the least.

    ``ridge_factor`` keeps each class closer to one predictor fitted to all.
    """

    def moments_of(members: Array) -> Array:
        rows = examples.rows.take(members, axis=0)
        rows *= examples.gain[members, None] / _TYPICAL_GAIN
        return rows.T @ rows

    moments = np.stack(map_parallel(moments_of, class_members(labels, classes), progress))
    shared = ridge(moments.sum(axis=0), INPUTS, 0, 0.1)
    return ridge(moments, INPUTS, shared, ridge_factor * _PULL_TO_SHARED)


def class_means(examples: Examples, labels: Array, classes: int) -> Array:
    """Qiu's table (section 4.5): each class's mean HR block."""
    sums = [examples.rows.take(members, axis=0).sum(axis=0) for members in class_members(labels, classes)]
    return np.stack([row[None, INPUTS:] / max(row[0], 1) for row in sums])


def lms(
    examples: Examples,
    labels: Array,
    classes: int,
    rate: float,
    progress: Progress,
    history: History | None = None,
) -> Array:
    """LMS (section 3.2), from zero weights. Classes learn apart, so they can learn at the same time."""
    shuffle = np.random.default_rng(0).permutation(len(labels))

    def learn(members: Array) -> tuple[Array, list[float]]:
        rows = examples.rows.take(shuffle[members], axis=0)
        weights = np.zeros((INPUTS, examples.targets.shape[1]), np.float32)
        return weights, [_lms_pass(rows, np.float32(rate), weights) for _ in range(LMS_PASSES)]

    weights, errors = zip(
        *map_parallel(learn, class_members(labels[shuffle], classes), progress), strict=True
    )
    if history is not None:
        curve = np.array([np.square(examples.targets).sum(), *np.sum(errors, axis=0)]) / examples.targets.size
        history.curves.append(Curve("LMS error", "Pass", "Mean squared error", np.arange(len(curve)), curve))
    return np.stack(weights)


@compiled
def _lms_pass(rows: Array, rate: np.float32, weights: Array) -> float:
    """Eq. 6. For each row (x, d): ``weights += min(rate, 1 / (x @ x)) * np.outer(x, d - x @ weights)``"""
    outputs = weights.shape[1]
    error = np.empty(outputs, np.float32)
    squared_error = 0.0
    for example in range(len(rows)):
        energy = np.float32(0)
        for output in range(outputs):
            error[output] = rows[example, INPUTS + output]
        for feature in range(INPUTS):
            value = rows[example, feature]
            energy += value * value
            for output in range(outputs):
                error[output] -= value * weights[feature, output]
        # A step longer than 1 / energy overshoots the example, and the weights would diverge.
        step = rate / max(rate * energy, np.float32(1))
        for feature in range(INPUTS):
            value = step * rows[example, feature]
            for output in range(outputs):
                weights[feature, output] += value * error[output]
        for output in range(outputs):
            squared_error += error[output] * error[output]
    return squared_error
