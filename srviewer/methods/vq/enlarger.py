"""Reconstruction (section 3.3): bilinear, plus predicted detail, plus the input constraint."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.kernels import BILINEAR, BOX, NEAREST, Kernel
from srviewer.imaging.resampling import enlarge, shrink
from srviewer.methods.common.consistency import back_projection
from srviewer.methods.core.interface import Enlarger
from srviewer.methods.core.records import Step, StepKind, Trace, Vote
from srviewer.methods.vq.blocks import FEATURES, half_norms, normalised, predict_detail
from srviewer.methods.vq.examples import BLOCK, low_band, low_band_margin
from srviewer.methods.vq.parameters import ExampleParameters
from srviewer.methods.vq.predictors import Examples
from srviewer.runtime.lazy import cached_property


class VqEnlarger(Enlarger):
    """Serves all three methods: a look-up table is a predictor with only a bias, and search-and-paste is a
    look-up table with one class for each example."""

    enlarges_other_planes = True

    def __init__(
        self,
        scale: int,
        parameters: ExampleParameters,
        codebook: Array,
        table: Array,
        examples: Callable[[], Examples],
        pyramid_kernel: Kernel,
        constraint_kernel: Kernel,
    ) -> None:
        self.scale, self.parameters = scale, parameters
        self.pyramid_kernel, self.consistency = pyramid_kernel, back_projection(scale, constraint_kernel)
        self.codebook = np.require(codebook, np.float32, ["C", "W"])
        self._norms = half_norms(self.codebook)
        self._outputs = table.shape[2]
        self._table = np.pad(table.astype(np.float32), [(0, 0), (0, 0), (0, -self._outputs % 16)])
        self._load_examples = examples
        self.margin = low_band_margin(scale, pyramid_kernel) + 2
        if parameters.constraint == "backprojection":
            self.margin += self.consistency.margin
        self.tile_side = min(320, math.isqrt(2**26 // len(codebook)))

    @cached_property
    def examples(self) -> Examples:
        """What it learned from."""
        return self._load_examples()

    @property
    def biases(self) -> Array:
        """Classes × outputs."""
        return self._table[:, 0, : self._outputs]

    @property
    def predictors(self) -> Array:
        """Classes × outputs × features."""
        if self._table.shape[1] == 1:
            return np.broadcast_to(np.float32(0), (len(self.codebook), self._outputs, FEATURES))
        return self._table[:, 1:, : self._outputs].transpose(0, 2, 1)

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        blurred = low_band(tile, self.scale, self.pyramid_kernel)
        difference = tile - blurred  # L1, section 2
        smooth = enlarge(tile, self.scale, BILINEAR)
        detail, labels = np.zeros_like(smooth), np.zeros(tile.shape, np.int32)
        predict_detail(
            difference, self.parameters.normalise, self.codebook, self._norms, self._table, detail, labels
        )
        estimate = smooth + detail  # Eq. 7
        constraint = self._constraint(estimate, tile)
        result = estimate + constraint
        if trace is not None:
            trace.labels = labels
            trace.parts |= {
                "interpolation": smooth,
                "predicted detail": detail,
                "input constraint": constraint,
            }
            pictures = tile, blurred, difference, smooth, detail, estimate, constraint, result
            trace.steps += [
                Step(title, caption, picture, kind)
                for (title, kind, caption), picture in zip(_STEPS, pictures, strict=True)
            ]
            if trace.pixel is not None:
                trace.votes += self._votes(difference, labels, trace.pixel)
        return result

    def _constraint(self, estimate: Plane, tile: Plane) -> Plane:
        if self.parameters.constraint == "backprojection":
            return self.consistency.correction(estimate, tile)
        if self.parameters.constraint == "block-mean":  # Eq. 8
            return enlarge(tile - shrink(estimate, self.scale, BOX), self.scale, NEAREST)
        return np.zeros_like(estimate)

    def _votes(self, difference: Plane, labels: Array, pixel: tuple[int, int]) -> list[Vote]:
        scale, votes = self.scale, []
        for row, column in product(*((place // scale - 1, place // scale) for place in pixel)):
            patch = difference[row - 1 : row + BLOCK - 1, column - 1 : column + BLOCK - 1]
            block = normalised(patch.reshape(1, -1), self.parameters.normalise)
            label = int(labels[row, column])
            votes.append(
                Vote(
                    part="predicted detail",
                    box=(row - 1, column - 1, row + BLOCK - 1, column + BLOCK - 1),
                    patch=patch,
                    features=block.features[0],
                    label=label,
                    predictor=self.predictors[label],
                    bias=self.biases[label] * block.bias_input[0],
                    output=(pixel[0] - row * scale) * 2 * scale + pixel[1] - column * scale,
                    share=1 / 4,
                    gain=float(block.gain[0]),
                    offset=float(block.offset[0]),
                    details={"distances": np.linalg.norm(self.codebook - block.features, axis=1)},
                )
            )
        return votes


_STEPS: tuple[tuple[str, StepKind, str], ...] = (
    ("Input, I1", "picture", "The small image: all that the method is given."),
    (
        "Pyramid, I2",
        "picture",
        "The input shrunk once more and enlarged again. It has lost its finest detail.",
    ),
    ("Difference, L1", "difference", "The detail that the input has. Its 4×4 blocks are classified."),
    ("Bilinear", "estimate", "The first estimate. It lacks detail one level finer than L1."),
    (
        "Predicted detail, L0",
        "difference",
        "Each block's class predicts that detail, and overlaps are averaged.",
    ),
    ("Sum", "estimate", "Bilinear plus the predicted detail."),
    ("Input constraint", "difference", "What must be added for the sum to shrink back to the input."),
    ("Result", "estimate", "The sum with the constraint applied."),
)
