"""Stages in a model file, at a few bits a weight.

Weights are rounded where it matters evenly: in coordinates in which the features are uncorrelated and of
equal size, with a step for each leaf that follows how much of the picture the leaf makes. Most then round to
a few small whole numbers, which the archive compresses.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, takewhile

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.cascade.patches import LEADING_FEATURES, Footprint
from srviewer.methods.cascade.stage import Stage, Tree
from srviewer.methods.core.model import Model

_ROUNDING_ERROR = 0.01
"""What rounding may add to a block's squared error, as a share. Averaging removes most of it."""


def encode_tree(tree: Tree, weights: Array, moments: Array, share: float) -> dict[str, Array]:
    """``weights`` is leaves × features × outputs, fitted to ``moments`` and scaled by about ``share``."""
    leaves, features, outputs = weights.shape
    whole = moments.sum(axis=0, dtype=np.float64)
    sizes, directions = np.linalg.eigh(whole[:features, :features])
    sizes = np.sqrt(sizes.clip(min=0) + 1e-6 * sizes.max() + 1e-9)
    input_basis, mean = directions / sizes, weights.mean(axis=0)
    departures = (directions * sizes).T @ (weights - mean)
    rows = departures.reshape(-1, outputs)
    output_basis = np.linalg.eigh(rows.T @ rows)[1].T
    coefficients = departures @ output_basis.T
    reach = np.einsum("lij,ij->l", moments[:, :features, :features], input_basis @ input_basis.T)
    allowed = _ROUNDING_ERROR * share**2 * np.trace(whole[features:, features:]) / leaves
    steps = np.sqrt(12 * allowed / (outputs * np.maximum(reach, 0.01 * features / leaves)))
    steps = np.maximum(steps, np.abs(coefficients).max(axis=(1, 2), initial=1e-9) / 127)
    return {
        "normals": tree.normals.astype(np.float16),
        "thresholds": tree.thresholds,
        "codes": np.rint(coefficients / steps[:, None, None]).astype(np.int8).transpose(2, 1, 0).copy(),
        "steps": steps.astype(np.float32),
        "input_basis": input_basis.astype(np.float32),
        "output_basis": output_basis.astype(np.float32),
        "mean": mean.astype(np.float32),
    }


def stage_arrays(index: int, footprint: Footprint, trees: list[dict[str, Array]]) -> dict[str, Array]:
    arrays = {name: np.stack([tree[name] for tree in trees]) for name in trees[0]}
    arrays["footprint"] = np.array(footprint, np.int32)
    return {f"stage{index}_{name}": array for name, array in arrays.items()}


def stage_count(model: Model) -> int:
    present = takewhile(lambda index: f"stage{index}_footprint" in model.arrays, count())
    return max(len(list(present)), 1)  # a model with none is damaged, as reading its first stage will say


def decode_stage(model: Model, index: int) -> Stage:
    def array(name: str, dtype: type, *shape: int | None) -> Array:
        return model.array(f"stage{index}_{name}", dtype, shape)

    footprint = Footprint(*map(int, array("footprint", np.int32, 2)))
    trees, features, outputs = array("mean", np.float32, None, footprint.size, None).shape
    thresholds = array("thresholds", np.float32, trees, None)
    leaves, side = thresholds.shape[1], math.isqrt(outputs)
    fits = side * side == outputs and side % 2 == 0 and side <= 4 * model.scale
    if not (fits and footprint.is_possible and leaves.bit_count() == 1):
        raise model.damaged(f"stage {index + 1} has an impossible shape")
    normals = array("normals", np.float16, trees, leaves, LEADING_FEATURES).astype(np.float32)
    coded = zip(
        array("codes", np.int8, trees, outputs, features, leaves),
        array("steps", np.float32, trees, leaves),
        array("input_basis", np.float32, trees, features, features),
        array("output_basis", np.float32, trees, outputs, outputs),
        array("mean", np.float32, trees, features, outputs),
        strict=True,
    )
    forest = [Tree(*arrays) for arrays in zip(normals, thresholds, strict=True)]
    return Stage.of(
        model.scale, footprint, side, forest, (piece for tree in coded for piece in _decoded(*tree))
    )


load_stage = lru_cache(maxsize=12)(decode_stage)


def _decoded(
    codes: Array, steps: Array, input_basis: Array, output_basis: Array, mean: Array
) -> Iterator[Array]:
    """The weights, a few leaves at a time: all at once they would need several times the memory."""
    for first in range(0, len(steps), 64):
        leaves = slice(first, first + 64)
        coefficients = np.ascontiguousarray(codes[..., leaves].T) * steps[leaves, None, None]
        yield input_basis @ coefficients @ output_basis + mean
