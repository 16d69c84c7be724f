"""Choosing the patches to learn from. Flat ones teach little, so they are drawn less often."""

import numpy as np

from srviewer.imaging.arrays import Array, Plane


def contrast_weights(plane: Plane, flat: float, full: float) -> Array:
    """For each corner between four pixels: ``flat`` on flat ground, rising with the contrast up to 1.

    A contrast of ``full`` adds 1.
    """
    contrast = np.abs(plane[:-1, :-1] - plane[1:, 1:]) + np.abs(plane[:-1, 1:] - plane[1:, :-1])
    return np.minimum(flat + contrast / full, 1)


def weighted_sample(weights: Array, count: int, random: np.random.Generator) -> Array:
    """Up to ``count`` different flat indices, each with a chance in proportion to its weight, shuffled."""
    ranks = random.random(weights.size) / weights.ravel()
    drawn = np.argpartition(ranks, count)[:count] if count < len(ranks) else np.arange(len(ranks))
    # The order that argpartition leaves depends on the processor's vector instructions.
    return drawn[np.argsort(ranks[drawn])]


def weighted_places(weights: Array, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """The rows and columns of such a sample, in reading order, which is the quickest to cut."""
    return np.divmod(np.sort(weighted_sample(weights, count, random)), max(weights.shape[1], 1))
