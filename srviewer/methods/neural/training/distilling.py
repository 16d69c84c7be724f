"""Teaching a network by a larger one's answers (Hinton et al. 2015).

Most of a truth's finest detail cannot be predicted, and only adds noise to the gradient. A teacher's
answer has none of it, so a student learns several times as fast.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from srviewer.imaging.kernels import BILINEAR
from srviewer.methods.common.damage import Damage
from srviewer.methods.neural.enlarger import summed
from srviewer.methods.neural.network import Network
from srviewer.methods.neural.training.pairs import PAIR_SIDE, Pair, Truths, clean_pair
from srviewer.methods.neural.training.spoiling import resized, to_bytes

_POINTS_SHARE = 0.04


def taught_pairs(
    truths: Truths, teacher: Network, orientations: Sequence[int], share: float
) -> Callable[[int, Generator], Pair]:
    """Clean pairs, in whose targets the teacher's mean over ``orientations`` has this ``share``."""
    posed = {
        scale: [
            teacher.tuned(Damage(), scale, share=share / len(orientations)).oriented(each).for_planes(3)
            for each in orientations
        ]
        for scale in (2, 3, 4)
    }

    def make(scale: int, random: Generator) -> Pair:
        if random.random() < _POINTS_SHARE:
            return _points(scale, random)
        lr, truth, damage = clean_pair(truths, scale, random)
        reach = posed[scale][0].reach
        padded = np.pad(np.moveaxis(lr, -1, 0), [(0, 0), (reach, reach), (reach, reach)], "symmetric")
        inside = slice(scale * reach, -scale * reach)
        answer = np.moveaxis(summed(posed[scale], padded / np.float32(255))[:, inside, inside], 0, -1)
        return Pair(lr, to_bytes(255 * answer + (1 - share) * truth), damage)

    return make


def _points(scale: int, random: Generator) -> Pair:
    """One-pixel stars, which keep their light. No shrinking makes them, so the teacher has met none."""
    sky = np.full((PAIR_SIDE, PAIR_SIDE, 1), random.uniform(0, 60))
    sky[tuple(random.integers(PAIR_SIDE, size=(2, 50)))] += random.uniform(15, 195, (50, 1))
    lr = to_bytes(sky.repeat(3, axis=2))
    return Pair(lr, to_bytes(resized(lr, PAIR_SIDE * scale, BILINEAR)), Damage())
