"""What happened to an input on its way from a sharp picture, as amounts that combine."""

import math
from typing import Any, NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.imaging.kernels import BICUBIC, Kernel

# In cycles per LR pixel: where most of the detail is, and just past what the LR grid can hold.
_DETAIL, _FOLDED = 0.25, 0.6
_SOFTNESS_OF_UNIT_BLUR = 2 * (math.pi * _DETAIL) ** 2
USUAL_QUALITY, USUAL_NOISE = 75, 3.0
"""For an input that is said to be a JPEG, or noisy, and shows no sign of it."""
NOISE_IN_LUMA, NOISE_IN_CHROMA = 0.669, 0.640
"""How much of each colour's own white noise shows there."""
# Each amount is coded as asinh(amount / knee) / span: even steps near zero, and ratios further out.
_KNEES = np.array([0.25, 1, 2, 2, 1, 0.15, 0.15, 1, 1])
_SPANS = np.array([2.5, 0.6, 3, 3, 1, 3, 3, 1.5, 0.6])


class Damage(NamedTuple):
    """All zeros is the standard protocol: shrunk with bicubic, and nothing else."""

    softness: float = 0
    """The log of how much less detail the kernel passes than bicubic does. Sharpening is negative."""
    aliasing: float = 0
    """How much more of what the LR grid cannot hold it passes than bicubic of that softness does."""
    luma_noise: float = 0
    """A standard deviation, on a scale of 0 to 255."""
    chroma_noise: float = 0
    grain: float = 0
    """The width of the noise's specks, as a Gaussian's σ in pixels."""
    jpeg: float = 0
    """The multiple of JPEG's standard quantisation table."""
    webp: float = 0
    halved_chroma: float = 0
    """1 if the compression kept colour at half size."""
    stretch: float = 0
    """The log of how much it was enlarged after it was compressed."""

    @property
    def code(self) -> Array:
        """As the networks read and write it: each amount from about 0 to about 1."""
        return (np.arcsinh(np.array(self) / _KNEES) / _SPANS).astype(np.float32)

    @classmethod
    def from_code(cls, code: Array) -> "Damage":
        return cls(*(np.sinh(code * _SPANS) * _KNEES).tolist())

    @property
    def blur(self) -> float:
        """The softness as a Gaussian's σ, in LR pixels."""
        return math.sqrt(max(self.softness, 0) / _SOFTNESS_OF_UNIT_BLUR)

    @property
    def possible(self) -> "Damage":
        """With no negative amounts, no grain without noise, and no halving without compression."""
        luma, chroma, grain, jpeg, webp, halved = (max(amount, 0) for amount in self[2:8])
        grain, halved = grain * min(luma, 1), min(halved, 1, 20 * (jpeg + webp))
        return Damage(self.softness, self.aliasing, luma, chroma, grain, jpeg, webp, halved, self.stretch)

    def shrunk_with(self, kernel: Kernel, scale: int, blur: float = 0) -> "Damage":
        """With the softness and aliasing of a kernel, after a Gaussian blur of ``blur`` LR pixels."""
        detail, folded = _response(kernel, scale)
        usual_detail, usual_folded = _response(BICUBIC, scale)
        added = _SOFTNESS_OF_UNIT_BLUR * blur**2
        softness = math.log(usual_detail / max(detail, 0.01)) + added
        falloff = (_FOLDED / _DETAIL) ** 2
        aliasing = folded * math.exp(-added * falloff) - usual_folded * math.exp(-max(softness, 0) * falloff)
        return self._replace(softness=softness, aliasing=aliasing)


def ramp(value: Any, start: float, stop: float) -> Any:
    """0 up to ``start``, 1 from ``stop`` on, and a straight line between: a threshold that nothing flips."""
    return np.clip((value - start) / (stop - start), 0, 1)


def coarseness(quality: float) -> float:
    """The multiple of the standard quantisation table that libjpeg uses for a quality of 1 to 100."""
    return 50 / quality if quality < 50 else (100 - quality) / 50


def quality_of(multiple: float) -> int:
    return round(50 / multiple if multiple > 1 else 100 - 50 * multiple)


def _response(kernel: Kernel, scale: int) -> Array:
    indices, weights = kernel.taps(scale, 0, 1)
    return np.abs(np.exp(2j * np.pi * np.outer([_DETAIL, _FOLDED], indices[0] / scale)) @ weights[0])
