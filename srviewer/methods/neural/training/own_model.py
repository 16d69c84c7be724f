"""``srviewer train -m neural``: one network, from the user's own images."""

import zlib
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.degradation import Degradation
from srviewer.methods.core.interface import TrainingSet
from srviewer.methods.neural.choices import damage_of
from srviewer.methods.neural.mixing import adapts, size_for
from srviewer.methods.neural.network import Network, shipped_network
from srviewer.methods.neural.parameters import NeuralParameters
from srviewer.methods.neural.training.descent import Checkpoint, descend
from srviewer.methods.neural.training.fidelity import Batches, fidelity_loss
from srviewer.methods.neural.training.forward import initial_weights
from srviewer.methods.neural.training.pairs import PAIR_SIDE, Pair, Truths, make_pair, square_of
from srviewer.methods.neural.training.spoiling import Ordeal, to_bytes
from srviewer.runtime.parallel import Progress

_RATES = {"shipped": 1e-3, "scratch": 3e-3}


def train(images: TrainingSet, parameters: NeuralParameters, progress: Progress) -> dict[str, Array]:
    scale, degradation = images.scale, images.degradation
    photos = [_as_rgb_bytes(images.image(number)) for number in range(images.count)]
    if adapts(parameters.input):
        truths = Truths(photos, [], 0)
        supply = partial(make_pair, truths, Ordeal.draw)
    else:
        supply = partial(_exact_pair, photos, degradation)
    # The network for clean inputs knows nothing of damage, and its ×1 does nothing.
    clean = not adapts(parameters.input) and not any(damage_of(degradation, scale)) and scale > 1
    network = shipped_network(f"{size_for(parameters.effort)}-{'clean' if clean else 'repair'}")
    architecture, luma_only = network.architecture, not network.sees_colour
    start = (
        network.weights
        if parameters.start == "shipped"
        else initial_weights(architecture, degradation.seed, luma_only)
    )
    batches = Batches(supply, {scale: 1}, count=10, side=40, luma_only=luma_only)
    purpose = f"{[zlib.crc32(photo.data) for photo in photos]} {scale} {degradation} {parameters}"
    checkpoint = Checkpoint(images.checkpoint, purpose) if images.checkpoint else None
    loss = partial(fidelity_loss, batches, architecture.dilations, 0.5)
    weights = descend(
        start, loss, parameters.steps, _RATES[parameters.start], checkpoint, progress, degradation.seed
    )
    return Network(architecture, weights).arrays


def _exact_pair(photos: list[Image], degradation: Degradation, scale: int, random: Generator) -> Pair:
    """With nothing varied, since the user's images are to be like those that the model will meet."""
    truth = square_of(photos[random.integers(len(photos))], PAIR_SIDE * scale, random)
    grey = (truth == truth[..., :1]).all()
    lr = replace(degradation, seed=int(random.integers(2**31))).apply(
        truth[..., :1] if grey else truth, scale
    )
    return Pair(np.broadcast_to(lr, (PAIR_SIDE, PAIR_SIDE, 3)), truth, damage_of(degradation, scale))


def _as_rgb_bytes(image: Image) -> Image:
    pixels = np.atleast_3d(image if image.dtype == np.uint8 else to_bytes(255 * image))
    return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))
