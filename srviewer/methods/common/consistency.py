"""Making an HR estimate x agree with the LR input y: x + U(AU + cI)⁻¹(y − Ax).

A shrinks, and U spreads the error back over the HR grid. AU is a convolution on the LR grid, so its inverse
is one too, and dies out within a few pixels. A 7×7 filter stands for it, as a sum of a few separable ones,
which keeps the correction local and quick.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.kernels import BICUBIC, Kernel
from srviewer.imaging.resampling import Axis, axis_from_taps, resample, shrink

_RADIUS = 3
_OFFSETS = np.arange(-_RADIUS, _RADIUS + 1)
_LEAST_TERM = 0.003


@dataclass(frozen=True)
class Consistency:
    scale: int
    kernel: Kernel
    """A shrinks with this."""
    spread: Kernel
    """U is the transpose of shrinking with this."""
    inverse: list[tuple[float, tuple[float, ...]]]
    """(AU + cI)⁻¹ as separable terms, each a strength and the taps for both axes."""

    @property
    def margin(self) -> int:
        """How far the correction reaches, in LR pixels."""
        return _reach(self.scale, self.kernel) + _RADIUS + _reach(self.scale, self.spread)

    def correction(self, estimate: Plane, source: Plane) -> Plane:
        """What to add to ``estimate`` so that it shrinks to ``source``."""
        error = source - shrink(estimate, self.scale, self.kernel)
        first, *others = (
            resample(
                np.float32(strength) * error,
                *(_spreading(side, self.scale, self.spread, taps) for side in source.shape),
            )
            for strength, taps in self.inverse
        )
        return sum(others, first)


@lru_cache(maxsize=64)
def back_projection(scale: int, kernel: Kernel) -> Consistency:
    """U is bicubic and c is 0: in one step, where the loop x ← x + U(y − Ax) converges."""
    taps = np.fft.irfft(1 / _response(scale, kernel, BICUBIC, 65, least=0.2), 65)[_OFFSETS]
    return Consistency(scale, kernel, BICUBIC, [(1, tuple(scale * taps / taps.sum()))])


@lru_cache(maxsize=256)
def least_change(scale: int, kernel: Kernel, damping: float) -> Consistency:
    """U is Aᵀ and c is ``damping``: the x′ with the least ‖y − Ax′‖² + c‖x′ − x‖²."""
    response = _response(scale, kernel, kernel, 32, least=0.12)
    # The taps that best undo that response, with the most care for the low frequencies that images hold.
    frequencies = np.linspace(0, np.pi, len(response))
    care = 1 / (0.3 + frequencies)
    waves = np.cos(np.outer(frequencies, _OFFSETS)) * care[:, None]
    undone = (np.kron(response, response) + damping)[:, None] * np.kron(waves, waves)
    inverse = np.linalg.lstsq(undone, np.kron(care, care))[0]
    strengths, filters = np.linalg.eigh(inverse.reshape(len(_OFFSETS), -1))
    kept = np.flatnonzero(np.abs(strengths) >= _LEAST_TERM * np.abs(strengths).max())
    return Consistency(scale, kernel, kernel, [(strengths[at], tuple(filters[:, at])) for at in kept])


def _response(scale: int, kernel: Kernel, spread: Kernel, length: int, least: float) -> Array:
    """The spectrum of AU along one axis, raised to at least that share of its value on flat ground.

    A wide blur all but erases the finest detail, and restoring that in full would restore noise.
    """
    shrinking, spreading = (np.fft.rfft(_transposed(scale, each), length) for each in (kernel, spread))
    response = np.abs((shrinking * spreading.conj()).sum(axis=0))
    return np.maximum(response, least * response[0])


def _reach(scale: int, kernel: Kernel) -> int:
    """The LR pixels on each side that an HR pixel is shrunk into."""
    return math.floor((kernel.radius(scale) + (scale - 1) / 2) / scale)


def _transposed(scale: int, kernel: Kernel) -> Array:
    """Shrinking transposed, along one axis: for each HR pixel of an LR pixel, the LR pixels' weights."""
    (places,), (weights,) = kernel.taps(scale, 0, 1)
    reach = _reach(scale, kernel)
    table = np.zeros((scale, 2 * reach + 1))
    used = weights != 0
    table[places[used] % scale, reach - places[used] // scale] = weights[used]
    return table


@lru_cache(maxsize=512)
def _spreading(length: int, scale: int, spread: Kernel, taps: tuple[float, ...]) -> Axis:
    """The filter, and then U, along one axis."""
    table = np.array([np.convolve(phase, taps) for phase in _transposed(scale, spread)])
    indices = np.arange(length).repeat(scale)[:, None] + np.arange(table.shape[1]) - table.shape[1] // 2
    return axis_from_taps(indices, np.tile(table, (length, 1)), length)
