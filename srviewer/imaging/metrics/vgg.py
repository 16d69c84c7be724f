"""The features of VGG-16 (Simonyan and Zisserman 2015), in which textures that look alike lie close."""

from collections.abc import Callable, Iterator

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from srviewer.errors import SrviewerError

_REPOSITORY = "timm/vgg16.tv_in1k"
_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
_MEAN, _SPREAD = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]


def _max_pool(values: Tensor) -> Tensor:
    return functional.max_pool2d(values, 2)


class Vgg:
    """It downloads the weights, 553 MB, once."""

    def __init__(self, blocks: int = len(_BLOCKS), precision: torch.dtype = torch.float32) -> None:
        self._precision = precision
        with safe_open(_weights_file(), "pt") as stored:
            self._blocks = [
                [
                    (
                        self._ready(stored.get_tensor(f"features.{n}.weight")),
                        stored.get_tensor(f"features.{n}.bias").to(precision),
                    )
                    for n in block
                ]
                for block in _BLOCKS[:blocks]
            ]

    def __call__(self, rgb: Tensor) -> list[Tensor]:
        """The last features of each block, for a batch of planes with white at 1."""
        return list(self.by_block(rgb))

    def by_block(self, rgb: Tensor, pool: Callable[[Tensor], Tensor] = _max_pool) -> Iterator[Tensor]:
        """The same one at a time, since those of a large image take gigabytes."""
        values = self._ready((rgb - _MEAN) / _SPREAD)
        for number, block in enumerate(self._blocks):
            values = pool(values) if number else values
            for weight, bias in block:
                values = functional.conv2d(values, weight, bias, padding=1).relu_()
            yield values.float()

    def _ready(self, planes: Tensor) -> Tensor:
        return planes.to(self._precision, memory_format=torch.channels_last)


def _weights_file() -> str:
    try:
        return hf_hub_download(_REPOSITORY, "model.safetensors")
    except OSError as error:
        raise SrviewerError(
            f"Cannot download VGG-16's weights, {_REPOSITORY} on Hugging Face. They are needed only once, "
            "so try again when you are online."
        ) from error
