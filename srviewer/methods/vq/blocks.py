"""The inner loops of VQ: normalise a block, find its nearest codevector, and predict its detail.

Blocks travel in groups of 32, feature by feature, so that one instruction serves eight blocks.
"""

from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.methods.vq.examples import BLOCK
from srviewer.runtime.compiler import compiled
from srviewer.runtime.simd import LANES, fma, if_less, load, peek, poke, root, splat, store

FEATURES = BLOCK * BLOCK
GROUP = 4 * LANES
_SPREAD_FLOOR = 1.5 / 255
"""Dividing by less than this would blow rounding noise up into structure."""
_FIXED_GAIN = 8 / 255
"""Without normalisation all blocks are divided by one typical spread, so that the paper's LMS rate suits."""


class Normalised(NamedTuple):
    """Eq. 2, with σ in place of σ²: ``block = gain × features + offset``."""

    features: Array
    offset: Array
    gain: Array
    bias_input: Array
    """Eq. 5's constant input. It fades from 1 to 0 as a block turns flat, so flat stays flat."""


def grouped(rows: Array) -> Array:
    """Examples × features as groups × features × 32, padded with zeros."""
    padded = np.zeros((-(-len(rows) // GROUP) * GROUP, FEATURES), np.float32)
    padded[: len(rows)] = rows
    return np.ascontiguousarray(padded.reshape(-1, GROUP, FEATURES).transpose(0, 2, 1))


def normalised(blocks: Array, enabled: bool) -> Normalised:
    groups = grouped(blocks)
    moments = np.empty((len(groups), 3, GROUP), np.float32)
    _normalise_groups(groups, enabled, moments)
    features = groups.transpose(0, 2, 1).reshape(-1, FEATURES)[: len(blocks)]
    return Normalised(features, *(moments[:, row].ravel()[: len(blocks)] for row in range(3)))


def half_norms(codebook: Array) -> Array:
    """The nearest codevector c to x is the one with the largest x·c − |c|²/2."""
    return 0.5 * np.square(codebook).sum(axis=1)


@compiled
def _normalise(group: Array, enabled: bool, moments: Array) -> None:
    """Eq. 2, in place: ``group = (group - group.mean(0)) / np.maximum(group.std(0), _SPREAD_FLOOR)``"""
    for lane in range(0, GROUP, LANES):
        mean = energy = splat(0)
        for feature in range(FEATURES):
            mean = fma(load(group, feature * GROUP + lane), splat(1 / FEATURES), mean)
        for feature in range(FEATURES):
            deviation = load(group, feature * GROUP + lane) - mean
            energy = fma(deviation, deviation, energy)
        spread = root(energy * splat(1 / FEATURES))
        gain = if_less(spread, splat(_SPREAD_FLOOR), splat(_SPREAD_FLOOR), spread)
        store(moments, 2 * GROUP + lane, spread / gain)
        if not enabled:
            mean, gain = splat(0), splat(_FIXED_GAIN)
        store(moments, lane, mean)
        store(moments, GROUP + lane, gain)
        inverse = splat(1) / gain
        for feature in range(FEATURES):
            store(group, feature * GROUP + lane, (load(group, feature * GROUP + lane) - mean) * inverse)


@compiled
def _normalise_groups(groups: Array, enabled: bool, moments: Array) -> None:
    """``groups = (groups - offset) / gain``, and ``moments`` gets the offset, gain and constant input."""
    for index in range(len(groups)):
        _normalise(groups[index], enabled, moments[index])


@compiled
def _nearest(group: Array, codebook: Array, norms: Array, best: Array) -> None:
    """Section 3.1: ``scores = codebook @ group - norms[:, None]; best = scores.max(0), scores.argmax(0)``"""
    for lane in range(0, GROUP, LANES):
        store(best, lane, splat(-np.inf))
        store(best, GROUP + lane, splat(0))

    def keep(lane: int, score: Array, label: int, rival_score: Array, rival: int) -> None:
        winner = if_less(score, rival_score, splat(rival), splat(label))
        score = if_less(score, rival_score, rival_score, score)
        record = load(best, lane)
        store(best, GROUP + lane, if_less(record, score, winner, load(best, GROUP + lane)))
        store(best, lane, if_less(record, score, score, record))

    for a in range(0, len(codebook), 2):  # two codevectors at once share the loads
        b = min(a + 1, len(codebook) - 1)
        a0 = a1 = a2 = a3 = splat(-peek(norms, a))
        b0 = b1 = b2 = b3 = splat(-peek(norms, b))
        for feature in range(group.shape[0]):
            of_a, of_b = (
                splat(peek(codebook, a * FEATURES + feature)),
                splat(peek(codebook, b * FEATURES + feature)),
            )
            x0, x1 = load(group, feature * GROUP), load(group, feature * GROUP + LANES)
            x2, x3 = load(group, feature * GROUP + 2 * LANES), load(group, feature * GROUP + 3 * LANES)
            a0, a1, a2, a3 = fma(x0, of_a, a0), fma(x1, of_a, a1), fma(x2, of_a, a2), fma(x3, of_a, a3)
            b0, b1, b2, b3 = fma(x0, of_b, b0), fma(x1, of_b, b1), fma(x2, of_b, b2), fma(x3, of_b, b3)
        keep(0, a0, a, b0, b)
        keep(LANES, a1, a, b1, b)
        keep(2 * LANES, a2, a, b2, b)
        keep(3 * LANES, a3, a, b3, b)


@compiled
def classify_groups(groups: Array, codebook: Array, norms: Array, labels: Array, sums: Array) -> None:
    """``labels = (x @ codebook.T - norms).argmax(1); np.add.at(sums, labels, np.c_[x, ones, scores])``"""
    best = np.empty(2 * GROUP, np.float32)
    for index in range(len(groups)):
        group = groups[index]
        _nearest(group, codebook, norms, best)
        for lane in range(min(GROUP, len(labels) - index * GROUP)):
            label = int(best[GROUP + lane])
            labels[index * GROUP + lane] = label
            row = label * (FEATURES + 2)
            for feature in range(FEATURES):
                poke(sums, row + feature, peek(sums, row + feature) + peek(group, feature * GROUP + lane))
            sums[label, FEATURES] += 1
            sums[label, FEATURES + 1] += best[lane]


@compiled
def predict_detail(
    difference: Plane,
    enabled: bool,
    codebook: Array,
    norms: Array,
    table: Array,
    detail: Plane,
    labels: Array,
) -> None:
    """Eq. 4 and section 3.3: predict L0 from L1. Four HR blocks overlap at each pixel.

    For each block, ``detail[place] += (gain * np.r_[constant, x] @ table[label] + offset) / 4``.
    ``table`` is classes × inputs × outputs, the outputs padded to a multiple of 16. Input 0 is the constant;
    a look-up table has no other. A block's label goes to the top left pixel of its centre.
    """
    height, width = difference.shape
    scale = detail.shape[1] // width
    inputs, pitch = table.shape[1], table.shape[2]
    group, moments = np.empty((FEATURES, GROUP), np.float32), np.empty((3, GROUP), np.float32)
    best, blocks = np.empty(2 * GROUP, np.float32), np.empty((GROUP, pitch), np.float32)
    places = np.empty(4 * scale * scale, np.intp)
    for output in range(len(places)):
        places[output] = (scale + output // (2 * scale)) * width * scale + scale + output % (2 * scale)
    # Groups run on from one row to the next; the blocks that straddle two rows are dropped at the end.
    count = (height - BLOCK + 1) * width - BLOCK + 1
    y = x = 0
    for wanted in range(0, count, GROUP):
        first = min(wanted, count - GROUP)
        for feature in range(FEATURES):
            for lane in range(0, GROUP, LANES):
                values = load(difference, first + feature // BLOCK * width + feature % BLOCK + lane)
                store(group, feature * GROUP + lane, values)
        _normalise(group, enabled, moments)
        _nearest(group, codebook, norms, best)
        for lane in range(GROUP):
            offset, gain = splat(peek(moments, lane) / 4), splat(peek(moments, GROUP + lane) / 4)
            bias_input = splat(peek(moments, 2 * GROUP + lane))
            for output in range(0, pitch, 2 * LANES):
                at = int(peek(best, GROUP + lane)) * inputs * pitch + output
                low, high = bias_input * load(table, at), bias_input * load(table, at + LANES)
                for feature in range(inputs - 1):
                    at += pitch
                    value = splat(peek(group, feature * GROUP + lane))
                    low, high = fma(value, load(table, at), low), fma(value, load(table, at + LANES), high)
                store(blocks, lane * pitch + output, fma(low, gain, offset))
                store(blocks, lane * pitch + output + LANES, fma(high, gain, offset))
        for lane in range(wanted - first, GROUP):
            if x <= width - BLOCK:
                poke(labels, (y + 1) * width + x + 1, int(peek(best, GROUP + lane)))
                corner = (y * width * scale + x) * scale
                for output in range(len(places)):
                    at = corner + peek(places, output)
                    poke(detail, at, peek(detail, at) + peek(blocks, lane * pitch + output))
            y, x = (y, x + 1) if x + 1 < width else (y + 1, 0)
