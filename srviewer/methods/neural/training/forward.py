"""The network in PyTorch, on a batch in which each patch has its own damage, and so its own weights."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from srviewer.imaging.arrays import Array
from srviewer.imaging.planes import TO_YCBCR
from srviewer.methods.neural.architecture import (
    LEAK,
    SCALES,
    WINDOW,
    Architecture,
    Layer,
    constants,
    fold,
    shapes,
)

# Nearly twice as fast where the processor has it, and many times slower where it has not.
PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def initial_weights(architecture: Architecture, seed: int, luma_only: bool = False) -> dict[str, Array]:
    """A network that gives nearly bicubic, whose body starts near the identity."""
    random = np.random.default_rng(seed)
    stored = {name: np.zeros(shape, np.float32) for name, shape in shapes(architecture).items()}
    for name, array in stored.items():
        spread = {"damage": 0.7, "look": 0.5, "scale": 0.3, "factors": 0.2, "body": 0.017, "tail": 0.003}
        array += random.normal(0, spread.get(name.rstrip("0123456789"), 0), array.shape)
        if name.startswith("body"):
            taps = array.shape[1] // len(array)
            array[:, taps // 2 :: taps] += np.eye(len(array))
    stored["head"][0] = random.normal(0, 0.07, stored["head"][0].shape)
    if luma_only:  # these get no gradient from grey patches, and so stay zero
        stored["head"][..., WINDOW**2 :] = 0
        for scale in SCALES:
            stored[f"tail{scale}"][scale**2 :] = 0
    return stored


def to_ycbcr(patches: Array) -> Tensor:
    """From the 8-bit planes of RGB patches. White becomes 1."""
    planes = (TO_YCBCR / 255) @ patches.reshape(-1, 3, patches[0, 0].size).astype(np.float32)
    return torch.from_numpy(planes.reshape(patches.shape))


def folded(stored: dict[str, Tensor], codes: Tensor, scale: int, looks: Tensor | float = 0) -> list[Layer]:
    fixed = {name: torch.from_numpy(array) for name, array in constants(len(stored["head"]), scale).items()}
    return fold(stored, codes, looks, scale, fixed, torch)


def enlarge(layers: list[Layer], dilations: tuple[int, ...], lr: Tensor, scale: int) -> Tensor:
    """The HR patches of all but two pixels on each side. The inner layers pad with zeros to save work."""
    head, *body, tail, linear = layers
    groups = len(head.weight)

    def convolve(planes: Tensor, layer: Layer, padding: int = 0) -> Tensor:
        weight = layer.weight.flatten(0, 1).to(planes.dtype, memory_format=torch.channels_last)
        bias = layer.bias.flatten().to(planes.dtype)
        return functional.conv2d(planes, weight, bias, 1, padding, max(padding, 1), groups)

    planes = lr.reshape(-1, 3 * groups, *lr.shape[2:]).contiguous(memory_format=torch.channels_last)
    features = functional.leaky_relu_(convolve(planes, head).to(PRECISION), LEAK)
    for layer, dilation in zip(body, dilations[:-1], strict=True):
        features = functional.leaky_relu_(convolve(features, layer, dilation), LEAK)
    blocks = (convolve(planes, linear) + convolve(features, tail, dilations[-1])).contiguous()
    return functional.pixel_shuffle(blocks.view(len(lr), -1, *blocks.shape[2:]), scale)
