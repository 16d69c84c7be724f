"""Training a cascade, stage by stage. Examples stream past, so memory does not depend on their number."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array
from srviewer.methods.cascade.examples import CROP_SIDE, Crop, Examples, draw_crop
from srviewer.methods.cascade.parameters import PLANS, CascadeParameters, StagePlan
from srviewer.methods.cascade.stage import Stage, Tree
from srviewer.methods.cascade.storage import decode_stage, encode_tree, stage_arrays
from srviewer.methods.cascade.trees import grow_tree
from srviewer.methods.common.regression import class_members, ridge
from srviewer.methods.core.interface import TrainingSet
from srviewer.methods.core.model import Model
from srviewer.runtime.parallel import Progress, map_parallel, nth_share, share

_Result = TypeVar("_Result")
_BATCH = 48
"""Crops at a time."""
_MOST_CROPS_PER_IMAGE = 32
_FEWEST_PER_LEAF = 128
_PULL_TO_PARENT = 30.0
_LONGEST_STEP = 2.2
"""The training images ask for longer steps than other images bear out."""


def train(training_set: TrainingSet, parameters: CascadeParameters, progress: Progress) -> dict[str, Array]:
    if parameters.input == "graphics":
        raise SrviewerError(
            "Graphics are enlarged with a clean model. Train one, and choose graphics when you use it."
        )
    plans = PLANS[parameters.effort]
    arrays: dict[str, Array] = {}
    stages: list[Stage] = []
    for index, plan in enumerate(plans):
        trainer = StageTrainer(training_set, parameters, stages, plan)
        arrays |= stage_arrays(index, plan.footprint, trainer.run(nth_share(progress, index, len(plans))))
        # The next stage learns from this one as it is stored, rounding and all.
        stages.append(decode_stage(Model("cascade", training_set.scale, {}, {}, arrays), index))
    return arrays


class StageTrainer:
    def __init__(
        self,
        training_set: TrainingSet,
        parameters: CascadeParameters,
        earlier: Sequence[Stage],
        plan: StagePlan,
    ) -> None:
        self.training_set, self.kind, self.earlier, self.plan = training_set, parameters.input, earlier, plan
        self.side = plan.block_side(training_set.scale)
        wanted = math.ceil(parameters.patches * 1e6 / CROP_SIDE**2)
        self.crops = min(wanted, _MOST_CROPS_PER_IMAGE * training_set.count)
        self.random = np.random.default_rng(len(earlier))
        self._order = self.random.permutation(training_set.count)
        self._drawn = 0

    def run(self, progress: Progress) -> list[dict[str, Array]]:
        """Each tree's arrays for the model file.

        A first pass fits every block to the error by itself. But blocks overlap and trees add up, so later
        passes refit the same leaves to what their sum still misses.
        """
        plan = self.plan
        trees = self._grow(share(progress, 0, 0.5))
        window = _window(self.training_set.scale, self.side) / len(trees)
        weights = np.zeros((len(trees), trees[0].leaf_count, plan.footprint.size, self.side**2), np.float32)
        so_far = None
        for done in range(plan.passes):
            watch = nth_share(share(progress, 0.5, 1), done, plan.passes)
            moments = self._moments(trees, so_far, share(watch, 0, 0.8))
            solve = partial(_leaf_weights, features=plan.footprint.size)
            change = np.stack(map_parallel(solve, moments, share(watch, 0.8, 0.85)))
            change *= window
            weights += self._best_step(so_far, self._stage(trees, change), share(watch, 0.85, 1)) * change
            so_far = self._stage(trees, weights)
        return [encode_tree(*each, float(window.max())) for each in zip(trees, weights, moments, strict=True)]

    def _grow(self, progress: Progress) -> list[Tree]:
        plan, count = self.plan, min(self.crops, 5 * _BATCH)
        kept = 1 if plan.by_error else 0.25  # following the spread takes few examples
        crops = count if plan.by_error else min(count, 2 * _BATCH)
        examples = self._examples(crops, kept, None, share(progress, 0, 0.2))
        fitted_on = len(examples.weights) / kept * self.crops / count
        supported_depth = max(int(math.log2(fitted_on / _FEWEST_PER_LEAF + 1)), 1)
        depth = min(plan.depth + 2 - self.training_set.scale, supported_depth)
        watches = [nth_share(share(progress, 0.2, 1), tree, plan.trees) for tree in range(plan.trees)]
        return [grow_tree(examples, depth, plan.by_error, self.random, watch) for watch in watches]

    def _moments(self, trees: list[Tree], so_far: Stage | None, progress: Progress) -> list[Array]:
        size = self.plan.footprint.size + self.side**2
        moments = [np.zeros((tree.leaf_count, size, size), np.float32) for tree in trees]
        for first in range(0, self.crops, _BATCH):
            watch = share(progress, first / self.crops, first / self.crops)
            examples = self._examples(min(_BATCH, self.crops - first), 1, so_far, watch)
            _add_moments(examples, trees, moments, watch)
        return moments

    def _best_step(self, so_far: Stage | None, change: Stage, progress: Progress) -> float:
        """The multiple of ``change`` that helps most on fresh crops. Averaging makes each part too timid."""

        def products(crop: Crop) -> tuple[float, float]:
            missing, gained = crop.inside(crop.missing(so_far)), crop.inside(crop.correction(change))
            return crop.weight * float((missing * gained).sum()), crop.weight * float(np.square(gained).sum())

        agreement, size = np.sum(self._map_crops(products, min(self.crops, _BATCH), progress), axis=0)
        return float(np.clip(agreement / (size + 1e-12), 0, _LONGEST_STEP))

    def _examples(self, crops: int, kept: float, so_far: Stage | None, progress: Progress) -> Examples:
        parts = self._map_crops(
            lambda crop: crop.examples(self.plan.footprint, self.side, so_far, kept), crops, progress
        )
        return Examples(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))

    def _map_crops(
        self, function: Callable[[Crop], _Result], count: int, progress: Progress
    ) -> list[_Result]:
        def one(number: int) -> _Result:
            random = np.random.default_rng([len(self.earlier), number])
            image = self.training_set.image(self._order[number % len(self._order)])
            return function(draw_crop(image, self.training_set, self.kind, self.earlier, random))

        self._drawn += count
        return map_parallel(one, range(self._drawn - count, self._drawn), progress)

    def _stage(self, trees: list[Tree], weights: Array) -> Stage:
        return Stage.of(self.training_set.scale, self.plan.footprint, self.side, trees, weights)


def _add_moments(examples: Examples, trees: list[Tree], moments: list[Array], progress: Progress) -> None:
    rows = np.hstack([examples.features, examples.targets])
    rows *= examples.weights[:, None]
    members = map_parallel(
        lambda tree: class_members(tree.leaves(examples.features), tree.leaf_count), trees, progress
    )

    def add(job: tuple[int, Array]) -> None:
        tree, leaves = job
        for leaf in leaves:
            own = rows.take(members[tree][leaf], axis=0)
            moments[tree][leaf] += own.T @ own

    groups = np.array_split(np.arange(trees[0].leaf_count), 16)
    map_parallel(add, [(tree, leaves) for tree in range(len(trees)) for leaves in groups], progress)


def _leaf_weights(moments: Array, features: int) -> Array:
    """Ridge regression at every node, pulled toward the node's parent."""
    levels = [moments[:, :features]]
    while len(levels[-1]) > 1:
        levels.append(levels[-1][::2] + levels[-1][1::2])
    weights = ridge(levels.pop(), features, 0, 0.01)
    while levels:
        weights = ridge(levels.pop(), features, weights.repeat(2, axis=0), _PULL_TO_PARENT)
    return weights.astype(np.float32)


def _window(scale: int, side: int) -> Array:
    """Each output's share in the average of the blocks that overlap it. A block knows its middle best."""
    taper = np.sin(np.pi * (np.arange(side) + 1) / (side + 1))
    taper /= np.bincount(np.arange(side) % scale, taper)[np.arange(side) % scale]
    return np.outer(taper, taper).ravel().astype(np.float32)
