"""Teaching the crisp look: a large network's edges, the truth's colours, and the truth's feel of texture."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.planes import TO_YCBCR, Levels
from srviewer.methods.common.estimate import estimate_damage
from srviewer.methods.core.interface import Problem
from srviewer.methods.neural.training.descent import Loss
from srviewer.methods.neural.training.fidelity import Batches
from srviewer.methods.neural.training.forward import PRECISION, enlarge, folded
from srviewer.methods.neural.training.pairs import PAIR_SIDE, Pair, Truths, blurred, make_pair
from srviewer.methods.neural.training.spoiling import Ordeal, resized, to_bytes

_TRUE_BELOW = 1.5
"""In LR pixels. What is broader than this σ comes from the truth, since the teacher shifts colours."""
_VGG_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21))
_VGG_MEAN, _VGG_SPREAD = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
_TEXTURE_SIDE = 96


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


def crisp_pair(truths: Truths, teacher: Teacher, scale: int, random: Generator) -> Pair:
    """Its HR picture has six channels: the model-made target, and then the truth."""
    lr, truth, damage = make_pair(truths, _ordeal, scale, random)
    if random.random() < 0.75:  # as it will be in use
        damage = estimate_damage(Problem(lr, Levels.of_type(lr), scale)).damage
    errors = resized(teacher(lr), PAIR_SIDE * scale) - truth
    errors -= blurred(errors, _TRUE_BELOW * scale)
    # Where the teacher is far less true than bicubic, as on stars, the target is nearer the truth.
    excess = errors.std() / (1.2 * (resized(lr, PAIR_SIDE * scale) - truth).std() + 1e-3)
    return Pair(lr, np.dstack([to_bytes(truth + errors / max(excess, 1) ** 2), truth]), damage)


def _ordeal(random: Generator, scale: int) -> Ordeal:
    ordeal = Ordeal.draw(random, scale)
    return ordeal.jagged(random, scale) if random.random() < 0.15 else ordeal


def texture_distance(path: Path) -> Callable[[Tensor, Tensor], Tensor]:
    """How far apart YCbCr patches are in the normalised features of VGG-16, which is read from ``path``."""
    from safetensors.torch import load_file

    weights = {
        name: _ready(weight) for name, weight in load_file(path).items() if name.startswith("features")
    }
    to_rgb = torch.tensor(np.linalg.inv(TO_YCBCR))

    def features(patches: Tensor) -> list[Tensor]:
        values = _ready((torch.einsum("ci,niyx->ncyx", to_rgb, patches) - _VGG_MEAN) / _VGG_SPREAD)
        found: list[Tensor] = []
        for block in _VGG_BLOCKS:
            values = functional.max_pool2d(values, 2) if found else values
            for number in block:
                layer = weights[f"features.{number}.weight"], weights[f"features.{number}.bias"]
                values = functional.conv2d(values, *layer, padding=1).relu_()
            found.append(values)
        return found

    def distance(made: Tensor, true: Tensor) -> Tensor:
        pairs = zip(features(made), features(true), strict=True)
        return (
            1
            - torch.stack(
                [functional.cosine_similarity(a.float(), b.float(), eps=1e-3).mean() for a, b in pairs]
            ).mean()
        )

    return distance


def crispness_loss(
    batches: Batches,
    dilations: tuple[int, ...],
    distance: Callable[[Tensor, Tensor], Tensor],
    texture_weight: float,
    random: Generator,
) -> Loss:
    draw, channel_weights = batches.drawer(random), torch.tensor([1, 0.8, 0.8])

    def loss(weights: dict[str, Tensor]) -> Tensor:
        scale, lr, hr, codes = draw()
        made, target, truth = (
            enlarge(folded(weights, codes, scale), dilations, lr, scale),
            hr[:, :3],
            hr[:, 3:],
        )
        total = (made - target)[..., scale:-scale, scale:-scale].abs().mean((0, 2, 3)) @ channel_weights
        if texture_weight and random.random() < 0.4:  # it takes three times as long
            side = min(_TEXTURE_SIDE, made.shape[-1] - 4 * scale)
            first = random.integers(2 * scale, made.shape[-1] - 2 * scale - side + 1)
            count, part = max(2 * _TEXTURE_SIDE**2 // side**2, 1), slice(first, first + side)
            texture = distance(made[:count, :, part, part], truth[:count, :, part, part])
            total = total + texture_weight * texture
        return total

    return loss


def _ready(tensor: Tensor) -> Tensor:
    layout = torch.channels_last if tensor.ndim == 4 else torch.contiguous_format
    return tensor.to(PRECISION, memory_format=layout)
