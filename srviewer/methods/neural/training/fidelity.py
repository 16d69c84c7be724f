"""Teaching a network to come as close to the truth as it can."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from srviewer.imaging.arrays import Array
from srviewer.methods.neural.architecture import WINDOW
from srviewer.methods.neural.training.descent import Loss
from srviewer.methods.neural.training.forward import enlarge, folded, to_ycbcr
from srviewer.methods.neural.training.pairs import Pair, Pool

_KNEE = 0.04
"""Past this error the loss grows as its log, as PSNR does, so that no patch of text outweighs the rest."""
_MISJUDGEMENT = 0.05


@dataclass(frozen=True)
class Batches:
    make_pair: Callable[[int, Generator], Pair]
    scale_shares: Mapping[int, float]
    count: int
    side: int
    reuse: int = 10
    luma_only: bool = False

    def drawer(self, random: Generator) -> Callable[[], tuple[int, Tensor, Tensor, Tensor]]:
        """A function that gives a scale, and patches of that scale: LR, HR and their codes of damage."""
        pools = {
            scale: Pool(partial(self.make_pair, scale), self.reuse, random) for scale in self.scale_shares
        }

        def draw() -> tuple[int, Tensor, Tensor, Tensor]:
            scale = int(random.choice(list(pools), p=list(self.scale_shares.values())))
            lr, hr, codes = pools[scale].batch(self.count, self.side, WINDOW // 2)
            planes = [to_ycbcr(lr), to_ycbcr(hr)]
            if self.luma_only:
                planes[0][:, 1:] = planes[1][:, 1:] = 0
            return scale, planes[0], planes[1], torch.from_numpy(_misjudged(codes, random))

        return draw


def fidelity_loss(
    batches: Batches, dilations: tuple[int, ...], chroma_weight: float, random: Generator
) -> Loss:
    """Each channel's own RMS error. Under one joint RMS, chroma's small errors would never be learned."""
    draw, channel_weights = batches.drawer(random), torch.tensor([1.0, chroma_weight, chroma_weight])

    def loss(weights: dict[str, Tensor]) -> Tensor:
        scale, lr, hr, codes = draw()
        rms = rms_errors(enlarge(folded(weights, codes, scale), dilations, lr, scale), hr, scale)
        return (_KNEE * torch.log1p(rms / _KNEE) @ channel_weights).mean()

    return loss


def rms_errors(made: Tensor, truth: Tensor, scale: int) -> Tensor:
    """For each patch and channel, without the rim that padding spoils most."""
    return ((made - truth)[..., scale:-scale, scale:-scale].square().mean((2, 3)) + 2e-7).sqrt()


def _misjudged(codes: Array, random: Generator) -> Array:
    """As an estimate would have them, so that the network does not trust the amounts more than it can."""
    errors = random.normal(0, _MISJUDGEMENT, codes.shape) * random.uniform(0, 1.5, (len(codes), 1))
    return (codes + errors * np.minimum(np.abs(codes) * 5, 1)).astype(np.float32)
