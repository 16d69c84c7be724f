"""The image step: x = x̄ + Aᵀ(AAᵀ + cI)⁻¹(y − Ax̄), where A shrinks and c = p²β/λ.

AAᵀ is a convolution on the input's grid, so its inverse is one too, and dies out within a few pixels. Cut
short, that filter is a sum of a few separable ones, which keeps the step local and quick.
"""

import math
from functools import lru_cache

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.resampling import Axis, axis_from_taps, resample, shrink

_RADIUS = 3
_OFFSETS = np.arange(-_RADIUS, _RADIUS + 1)
_LEAST_RESPONSE = 0.12
"""A wide blur all but erases the finest detail, and restoring that in full would restore noise."""
_LEAST_TERM = 0.003


def image_step(estimate: Plane, source: Plane, scale: int, kernel: Kernel, damping: float) -> Plane:
    """What to add to ``estimate`` to bring it closer to shrinking to ``source``. ``damping`` is c."""
    error = source - shrink(estimate, scale, kernel)
    first, *others = (
        resample(
            np.float32(strength) * error, *(_spreading(side, scale, kernel, taps) for side in source.shape)
        )
        for strength, taps in _inverse(scale, kernel, damping)
    )
    return sum(others, first)


def image_step_margin(scale: int, kernel: Kernel) -> int:
    """How far the step reaches, in input pixels."""
    return 2 * _reach(scale, kernel) + _RADIUS


def _reach(scale: int, kernel: Kernel) -> int:
    """The input pixels on each side that an output pixel is shrunk into."""
    return math.floor((kernel.radius(scale) + (scale - 1) / 2) / scale)


def _transposed(scale: int, kernel: Kernel) -> Array:
    """Aᵀ along one axis: for each output pixel of an input pixel, the weights of the inputs around it."""
    (places,), (weights,) = kernel.taps(scale, 0, 1)
    reach = _reach(scale, kernel)
    table = np.zeros((scale, 2 * reach + 1))
    used = weights != 0
    table[places[used] % scale, reach - places[used] // scale] = weights[used]
    return table


@lru_cache(maxsize=256)
def _inverse(scale: int, kernel: Kernel, damping: float) -> list[tuple[float, tuple[float, ...]]]:
    """(AAᵀ + cI)⁻¹ as separable terms, each a strength and the taps for both axes."""
    frequencies = np.linspace(0, np.pi, 17)
    response = (np.abs(np.fft.rfft(_transposed(scale, kernel), 32)) ** 2).sum(axis=0)
    response = np.maximum(response, _LEAST_RESPONSE * response[0])
    # The taps that best undo that response, with the most care for the low frequencies that images hold.
    care = 1 / (0.3 + frequencies)
    waves = np.cos(np.outer(frequencies, _OFFSETS)) * care[:, None]
    undone = (np.kron(response, response) + damping)[:, None] * np.kron(waves, waves)
    inverse = np.linalg.lstsq(undone, np.kron(care, care))[0]
    strengths, filters = np.linalg.eigh(inverse.reshape(len(_OFFSETS), -1))
    kept = np.abs(strengths) >= _LEAST_TERM * np.abs(strengths).max()
    return [(strength, tuple(taps)) for strength, taps in zip(strengths[kept], filters.T[kept], strict=True)]


@lru_cache(maxsize=512)
def _spreading(length: int, scale: int, kernel: Kernel, taps: tuple[float, ...]) -> Axis:
    """The filter, and then Aᵀ, along one axis."""
    table = np.array([np.convolve(phase, taps) for phase in _transposed(scale, kernel)])
    indices = np.arange(length).repeat(scale)[:, None] + np.arange(table.shape[1]) - table.shape[1] // 2
    return axis_from_taps(indices, np.tile(table, (length, 1)), length)
