"""Back-projection: correct an estimate until shrinking it gives the input again.

The usual loop, x ← x + U(y − Ax), shrinks with A and spreads the error with bicubic U. It converges to
x + U(AU)⁻¹(y − Ax). A and U are separable and (AU)⁻¹ dies out within a few pixels, so one pass gets there.
"""

import math
from functools import lru_cache

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.kernels import BICUBIC, Kernel
from srviewer.imaging.resampling import Axis, axis_from_taps, enlarge, resample, shrink
from srviewer.methods.core.interface import Enlarger
from srviewer.methods.core.method import Method
from srviewer.methods.core.parameters import NoParameters
from srviewer.methods.core.records import Step, Trace

_INVERSE_RADIUS = 3
_LEAST_RESPONSE = 0.2
"""A wide blur all but erases the finest detail; restoring more than five times that would restore noise."""


def correction(estimate: Plane, source: Plane, scale: int, kernel: Kernel) -> Plane:
    """What to add to ``estimate`` so that it shrinks to ``source``."""
    error = source - shrink(estimate, scale, kernel)
    return resample(error, *(_spreading(side, scale, kernel) for side in source.shape))


def correction_margin(scale: int, kernel: Kernel) -> int:
    """How far the correction reaches, in input pixels."""
    return math.ceil(kernel.radius(scale) / scale) + _INVERSE_RADIUS + 2


@lru_cache(maxsize=256)
def _spreading(length: int, scale: int, kernel: Kernel) -> Axis:
    """U(AU)⁻¹ along one axis."""
    indices, weights = BICUBIC.taps(1 / scale, 0, length * scale)
    indices = indices[:, :, None] + np.arange(-_INVERSE_RADIUS, _INVERSE_RADIUS + 1)
    weights = weights[:, :, None] * _inverse_filter(scale, kernel)
    return axis_from_taps(indices.reshape(len(indices), -1), weights.reshape(len(indices), -1), length)


@lru_cache(maxsize=64)
def _inverse_filter(scale: int, kernel: Kernel) -> Array:
    impulse = np.zeros((1, 65), np.float32)
    impulse[0, 32] = 1
    response = np.abs(np.fft.rfft(shrink(enlarge(impulse, scale), scale, kernel)[0].astype(float)))
    inverse = np.fft.irfft(1 / np.maximum(response, _LEAST_RESPONSE), 65)
    taps = inverse[np.arange(-_INVERSE_RADIUS, _INVERSE_RADIUS + 1)]
    return taps / taps.sum()


class BackProjector(Enlarger):
    def __init__(self, scale: int, kernel: Kernel) -> None:
        self.scale, self.kernel = scale, kernel
        self.margin = 2 + correction_margin(scale, kernel)

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        smooth = enlarge(tile, self.scale)
        constraint = correction(smooth, tile, self.scale, self.kernel)
        result = smooth + constraint
        if trace is not None:
            trace.parts |= {"interpolation": smooth, "input constraint": constraint}
            trace.steps += [
                Step(
                    "Bicubic",
                    "Interpolation blurs: shrunk again, it is softer than the input.",
                    smooth,
                    "estimate",
                ),
                Step(
                    "Correction", "What was lost, spread back over the large image.", constraint, "difference"
                ),
                Step("Result", "This shrinks back to the input. Nothing was learned.", result, "estimate"),
            ]
        return result


BACKPROJECTION = Method(
    "backprojection",
    "Back-projection",
    "Bicubic, corrected until it shrinks back to the input. The baseline that learning has to beat.",
    NoParameters,
    lambda problem, parameters, progress: BackProjector(problem.scale, problem.kernel),
    cost=2,
    models_shrinking=True,
)
