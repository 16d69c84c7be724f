"""The bounded sample of example pairs that a VQ model keeps: Set B or C of section 2."""

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.core.interface import TrainingSet
from srviewer.methods.core.model import Model
from srviewer.methods.vq.blocks import FEATURES
from srviewer.methods.vq.examples import Pairs, cut_blocks, cut_details, draw_positions
from srviewer.runtime.parallel import Progress

STORED_PAIRS = 24576


def sample_pairs(training_set: TrainingSet, progress: Progress) -> dict[str, Array]:
    """An equal share from each image. A row holds a block and then its detail."""
    scale, kernel = training_set.scale, training_set.degradation.shrink_kernel
    random = np.random.default_rng(0)
    parts = []
    for index in range(training_set.count):
        progress(index / training_set.count)
        lr, hr = training_set.luma_pair(training_set.image(index), index)
        count = STORED_PAIRS * (index + 1) // training_set.count - STORED_PAIRS * index // training_set.count
        at = draw_positions(lr, count, random)
        parts.append(np.hstack([cut_blocks(lr, at, scale, kernel), cut_details(hr, lr, at, scale)]))
    rows = np.concatenate(parts)
    # Eight bits with a step for each row: finer than the noise in any pair.
    steps = np.abs(rows).max(axis=1, initial=1e-6) / np.float32(127)
    return {"pairs": np.rint(rows / steps[:, None]).astype(np.int8), "pair_steps": steps}


def stored_pairs(model: Model) -> Pairs:
    levels = model.array("pairs", np.int8, (None, FEATURES + 4 * model.scale**2))
    steps = model.array("pair_steps", np.float32, (len(levels),))[:, None]
    return Pairs(levels[:, :FEATURES] * steps, levels[:, FEATURES:] * steps)
