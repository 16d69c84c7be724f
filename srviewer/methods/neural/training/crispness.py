"""Teaching the crisp look: a large network's edges, the truth's colours, and the truth's feel of texture."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.metrics.vgg import Vgg
from srviewer.imaging.planes import TO_YCBCR, Levels
from srviewer.methods.common.estimate import estimate_damage
from srviewer.methods.core.interface import Problem
from srviewer.methods.neural.training.descent import Loss
from srviewer.methods.neural.training.fidelity import Batches, rms_errors
from srviewer.methods.neural.training.forward import PRECISION, enlarge, folded
from srviewer.methods.neural.training.pairs import PAIR_SIDE, Pair, Truths, blurred, make_pair
from srviewer.methods.neural.training.spoiling import Ordeal, resized, to_bytes

_TRUE_BELOW = 1.5
"""In LR pixels. What is broader than this σ comes from the truth, since the teacher shifts colours."""
_TO_RGB = torch.tensor(np.linalg.inv(TO_YCBCR))
_TEXTURE_SIDE = 96
_SLOPE_WEIGHT, _FAITHFUL_WEIGHT = 0.25, 3


class Teacher:
    """Real-ESRGAN general v3 (Wang et al., BSD-3-Clause): convolutions and PReLUs, added to the input."""

    def __init__(self, path: Path) -> None:
        stored = torch.load(path, weights_only=True)
        self._weights = {name: _ready(weight) for name, weight in stored.get("params", stored).items()}

    @torch.no_grad()
    def __call__(self, lr: Image) -> Array:
        planes = torch.tensor(lr).permute(2, 0, 1)[None] / 255
        values, number = _ready(planes), 0
        while (weight := self._weights.get(f"body.{number}.weight")) is not None:
            bias = self._weights.get(f"body.{number}.bias")
            values = (
                functional.prelu(values, weight)
                if bias is None
                else functional.conv2d(values, weight, bias, padding=1)
            )
            number += 1
        large = functional.pixel_shuffle(values.float() + planes.repeat_interleave(16, 1), 4)
        return 255 * large[0].permute(1, 2, 0).clip(0, 1).numpy()


def crisp_pair(truths: Truths, cartoons: Truths, teacher: Teacher, scale: int, random: Generator) -> Pair:
    """Its HR picture has six channels: the model-made target, and then the truth."""
    # Jagged cartoons are the hardest to smooth, so they get far more than their share.
    source, jagged_share = (cartoons, 0.8) if random.random() < 0.16 else (truths, 0.15)
    lr, truth, damage = make_pair(source, partial(_ordeal, jagged_share), scale, random)
    if random.random() < 0.85:  # as it will be in use
        damage = estimate_damage(Problem(lr, Levels.of_type(lr), scale)).damage
    errors = resized(teacher(lr), PAIR_SIDE * scale) - truth
    errors -= blurred(errors, _TRUE_BELOW * scale)
    # Where the teacher is far less true than bicubic, as on stars, the target is nearer the truth.
    excess = errors.std() / (1.4 * (resized(lr, PAIR_SIDE * scale) - truth).std() + 1e-3)
    return Pair(lr, np.dstack([to_bytes(truth + errors / max(excess, 1) ** 2), truth]), damage)


def _ordeal(jagged_share: float, random: Generator, scale: int) -> Ordeal:
    ordeal = Ordeal.draw(random, scale)
    ordeal = ordeal.jagged(random) if random.random() < jagged_share else ordeal
    return ordeal.passed_around(random) if random.random() < 0.3 + jagged_share / 2 else ordeal


def _texture_distances(vgg: Vgg, made: Tensor, true: Tensor) -> Tensor:
    """How far apart each pair of YCbCr patches is, in normalised features."""
    features = (vgg(torch.einsum("ci,niyx->ncyx", _TO_RGB, patches)) for patches in (made, true))
    likenesses = [functional.cosine_similarity(a, b, eps=1e-3) for a, b in zip(*features, strict=True)]
    return 1 - torch.stack([likeness.mean((1, 2)) for likeness in likenesses]).mean(0)


def crispness_loss(
    batches: Batches, dilations: tuple[int, ...], texture_weight: float, random: Generator
) -> Loss:
    """The look weighs an absolute error from the target against a squared error from the truth.

    So a middling look cleans flat parts fully, which costs little PSNR, and holds back at strong edges.
    """
    draw, channel_weights = batches.drawer(random), torch.tensor([1, 0.8, 0.8])
    vgg = Vgg(4, PRECISION) if texture_weight else None

    def loss(weights: dict[str, Tensor]) -> Tensor:
        scale, lr, hr, codes = draw()
        looks = torch.tensor(random.uniform(0.15, 1.25, len(lr)).clip(max=1), dtype=torch.float32)
        made = enlarge(folded(weights, codes, scale, looks[:, None]), dilations, lr, scale)
        target, truth = hr[:, :3], hr[:, 3:]
        errors = (made - target)[..., scale:-scale, scale:-scale]
        crisp = errors.abs().mean((2, 3)) @ channel_weights
        for axis in (1, 2):  # the eye minds the slopes of luma more than its values
            crisp = crisp + _SLOPE_WEIGHT * scale * errors[:, 0].diff(dim=axis).abs().mean((1, 2))
        faithful = _FAITHFUL_WEIGHT * rms_errors(made, truth, scale) @ channel_weights
        total = torch.lerp(faithful, crisp, looks).mean()
        if vgg and random.random() < 0.4:  # it takes three times as long
            side = min(_TEXTURE_SIDE, made.shape[-1] - 4 * scale)
            first = random.integers(2 * scale, made.shape[-1] - 2 * scale - side + 1)
            count, part = max(2 * _TEXTURE_SIDE**2 // side**2, 1), slice(first, first + side)
            textures = _texture_distances(vgg, made[:count, :, part, part], truth[:count, :, part, part])
            total = total + texture_weight * (looks[:count] * textures).mean()
        return total

    return loss


def _ready(tensor: Tensor) -> Tensor:
    layout = torch.channels_last if tensor.ndim == 4 else torch.contiguous_format
    return tensor.to(PRECISION, memory_format=layout)
