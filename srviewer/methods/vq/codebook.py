"""The codebook of Eq. 3, by LBG (Linde, Buzo and Gray, 1980): split codevectors, let them settle, repeat."""

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.core.records import Curve, History
from srviewer.methods.vq.blocks import FEATURES, classify_groups, grouped, half_norms
from srviewer.runtime.parallel import Progress, no_progress

SAMPLE = 12288
"""Codevectors are means, so they need far fewer examples than predictors do."""
PASSES = 4
_NUDGE = 0.05


def classify(features: Array, codebook: Array) -> Array:
    """Encoding (section 3.1): the index of each row's nearest codevector."""
    return _assign(grouped(features), len(features), codebook)[0]


def train_codebook(
    features: Array, classes: int, progress: Progress = no_progress, history: History | None = None
) -> Array:
    random = np.random.default_rng(0)
    if len(features) > SAMPLE:
        features = features[random.choice(len(features), SAMPLE, replace=False)]
    groups, energies = grouped(features), np.square(features).sum(axis=1)
    codebook = features.mean(axis=0, keepdims=True)
    codebooks, distortions = [], []
    while True:
        passes = 1 if len(codebook) == 1 else PASSES * (2 if len(codebook) == classes else 1)
        for _ in range(passes):
            labels, sums = _assign(groups, len(features), codebook)
            counts = sums[:, FEATURES, None]
            errors = np.bincount(labels, energies, len(codebook)) - 2 * sums[:, FEATURES + 1]
            codebooks.append(codebook)
            distortions.append(max(errors.sum(), 0) / features.size)
            codebook = np.where(counts > 0, sums[:, :FEATURES] / np.maximum(counts, 1), codebook)
            progress(len(codebook) / classes)
        if len(codebook) == classes:
            break
        # The worst classes split first, so that any number of classes can be reached.
        worst = np.argsort(-errors, kind="stable")[: classes - len(codebook)]
        nudges = _NUDGE * random.standard_normal((len(worst), FEATURES), np.float32)
        codebook = np.vstack([codebook, codebook[worst] + nudges])
        codebook[worst] -= nudges
    if history is not None:
        history.codebooks += [*codebooks, codebook]
        distortions.append(np.square(features - codebook[classify(features, codebook)]).mean())
        passes_made = np.arange(len(distortions))
        history.curves.append(
            Curve("LBG distortion", "Pass", "Mean squared distance", passes_made, np.array(distortions))
        )
    return codebook


def _assign(groups: Array, count: int, codebook: Array) -> tuple[Array, Array]:
    codebook = np.require(codebook, np.float32, ["C", "W"])
    labels, sums = np.empty(count, np.int32), np.zeros((len(codebook), FEATURES + 2), np.float32)
    classify_groups(groups, codebook, half_norms(codebook), labels, sums)
    return labels, sums
