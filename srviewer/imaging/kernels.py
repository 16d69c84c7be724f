"""Resampling kernels, and the weights that they give along one axis."""

from dataclasses import dataclass

import numpy as np

from srviewer.imaging.arrays import Array


@dataclass(frozen=True)
class Kernel:
    """``nearest``, ``box``, ``bilinear``, ``bicubic``, ``lanczos`` or ``gaussian``."""

    name: str
    sigma: float = 1.0
    """The Gaussian's width, in pixels of the larger image."""

    def radius(self, step: float) -> float:
        """How far it reaches in source pixels, where an output pixel is ``step`` source pixels wide."""
        if self.name == "gaussian":
            return 3 * self.sigma + 0.5
        if self.name == "nearest":
            return 0.5
        return {"box": 0.5, "bilinear": 1, "bicubic": 2, "lanczos": 3}[self.name] * max(step, 1)

    def weights(self, offsets: Array, step: float) -> Array:
        """The unnormalised weights of source pixels at these offsets from an output pixel's centre."""
        radius = self.radius(step)
        inside = (offsets > -radius) & (offsets <= radius)
        x = np.abs(offsets) / max(step, 1)  # shrinking widens the kernel, so that nothing aliases
        match self.name:
            case "bilinear":
                return inside * (1 - x)
            case "bicubic":  # Keys' kernel with a = -0.5
                return inside * np.where(
                    x <= 1, (1.5 * x - 2.5) * x * x + 1, ((2.5 - 0.5 * x) * x - 4) * x + 2
                )
            case "lanczos":
                return inside * np.sinc(x) * np.sinc(x / 3)
            case "gaussian":
                return inside * np.exp(-0.5 * (offsets / self.sigma) ** 2)
        return inside.astype(float)

    def taps(self, step: float, first: float, count: int) -> tuple[Array, Array]:
        """Source indices and weights, ``count`` × taps each, for outputs from number ``first`` on.

        Pixel centres are aligned, as in MATLAB's ``imresize``.
        """
        centres = (np.arange(count)[:, None] + first + 0.5) * step - 0.5
        radius = self.radius(step)
        indices = np.floor(centres - radius).astype(int) + np.arange(int(np.ceil(2 * radius)) + 2)
        weights = self.weights(indices - centres, step)
        return indices, weights / weights.sum(axis=1, keepdims=True)


NEAREST = Kernel("nearest")
BOX = Kernel("box")
BILINEAR = Kernel("bilinear")
BICUBIC = Kernel("bicubic")
LANCZOS = Kernel("lanczos")
