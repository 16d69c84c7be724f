"""LPIPS with VGG-16 (Zhang et al. 2018). It needs the torch extra, and ``pip install --no-deps lpips``."""

from collections.abc import Callable
from importlib.metadata import distribution

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch.nn import functional

from srviewer.imaging.arrays import Image

BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
MEAN, SPREAD = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]


@torch.no_grad()
def lpips_to(truth: Image) -> Callable[[Image], float]:
    """Lower is closer. The truth's features are worked out once."""
    vgg = load_file(hf_hub_download("timm/vgg16.tv_in1k", "model.safetensors"))
    judged = torch.load(str(distribution("lpips").locate_file("lpips/weights/v0.1/vgg.pth")), "cpu")

    def features(image: Image) -> list[torch.Tensor]:
        values, found = (torch.tensor(image).permute(2, 0, 1)[None] / 255 - MEAN) / SPREAD, []
        for block in BLOCKS:
            values = functional.max_pool2d(values, 2) if found else values
            for layer in block:
                values = functional.conv2d(
                    values, vgg[f"features.{layer}.weight"], vgg[f"features.{layer}.bias"], padding=1
                ).relu()
            found.append(values / (values.square().sum(1, keepdim=True).sqrt() + 1e-10))
        return found

    true = features(truth)
    return lambda image: sum(
        ((own - other).square().mean((2, 3), keepdim=True) * judged[f"lin{number}.model.1.weight"])
        .sum()
        .item()
        for number, (own, other) in enumerate(zip(features(image), true, strict=True))
    )
