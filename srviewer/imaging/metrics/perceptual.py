"""LPIPS and DISTS. Their few learned weights are read from their authors' packages."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Plane
from srviewer.imaging.limits import available_memory
from srviewer.imaging.metrics.vgg import Vgg
from srviewer.runtime.parallel import Progress

_LEAST_SIDE = 16
_BYTES_PER_PIXEL = 6 * 64 * 4
"""The first block's 64 features of both images, and the copies that comparing them takes."""
_backbone = cache(Vgg)


@torch.inference_mode()
def lpips(result: Plane, truth: Plane, progress: Progress) -> float:
    """Zhang, Isola, Efros, Shechtman and Wang, 2018, equation 1: version 0.1, on VGG-16."""
    weights, distance = _learned("lpips", "weights/v0.1/vgg.pth"), 0.0
    blocks = zip(*map(_backbone().by_block, _batches(result, truth)), strict=True)
    for number, pair in enumerate(blocks):
        ours, true = (features / (features.norm(dim=1, keepdim=True) + 1e-10) for features in pair)
        errors = ours.sub_(true).square_().mean((0, 2, 3))
        distance += float(errors @ weights[f"lin{number}.model.1.weight"].flatten())
        progress((number + 1) / 5)
    return distance


@torch.inference_mode()
def dists(result: Plane, truth: Plane, progress: Progress) -> float:
    """Ding, Ma, Wang and Simoncelli, 2020, at the images' own size."""

    def stages(rgb: Tensor) -> Iterator[Tensor]:
        return chain([rgb], _backbone().by_block(rgb, _root_mean_square_pool))

    weights, textures, structures = _learned("DISTS_pytorch", "weights.pt"), [], []
    for number, (ours, true) in enumerate(zip(*map(stages, _batches(result, truth)), strict=True)):
        our_mean, true_mean = ours.mean((2, 3), keepdim=True), true.mean((2, 3), keepdim=True)
        ours, true = ours - our_mean, true - true_mean
        variances = ours.square().mean((2, 3)) + true.square().mean((2, 3))
        textures.append(((2 * our_mean * true_mean + 1e-6) / (our_mean**2 + true_mean**2 + 1e-6)).flatten())
        structures.append(((2 * (ours * true).mean((2, 3)) + 1e-6) / (variances + 1e-6)).flatten())
        progress(number / 5)
    shares = torch.cat([weights["alpha"].flatten(), weights["beta"].flatten()])
    return float(shares @ (1 - torch.cat(textures + structures)) / shares.sum())


def _root_mean_square_pool(values: Tensor) -> Tensor:
    """Under a Hann window, which aliases less than taking the maximum."""
    taps, channels = torch.tensor([0.25, 0.5, 0.25]), values.shape[1]
    window = torch.outer(taps, taps).repeat(channels, 1, 1, 1)
    return (functional.conv2d(values.square(), window, stride=2, padding=1, groups=channels) + 1e-12).sqrt()


def _batches(*images: Plane) -> list[Tensor]:
    _, height, width = images[0].shape
    if min(height, width) < _LEAST_SIDE:
        raise SrviewerError(f"LPIPS and DISTS need {_LEAST_SIDE} pixels a side, not {width}×{height}.")
    if height * width * _BYTES_PER_PIXEL > available_memory():
        raise SrviewerError(f"There is not enough memory for LPIPS or DISTS of {width}×{height} pixels.")
    return [torch.from_numpy(planes).expand(1, 3, -1, -1) for planes in images]


@cache
def _learned(package: str, name: str) -> dict[str, Tensor]:
    """The package is not imported, since that would load torchvision for nothing."""
    spec = find_spec(package)
    assert spec and spec.origin
    return torch.load(Path(spec.origin).parent / name, map_location="cpu", weights_only=True)
