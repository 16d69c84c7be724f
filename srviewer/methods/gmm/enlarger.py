"""Enlarging: from bicubic, the patch step and the image step take turns."""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from srviewer.imaging.arrays import Plane
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.resampling import enlarge
from srviewer.methods.gmm.imagestep import image_step, image_step_margin
from srviewer.methods.gmm.mixture import monomial_count
from srviewer.methods.gmm.parameters import GmmParameters
from srviewer.methods.gmm.prior import Prior
from srviewer.methods.gmm.recording import Recorder
from srviewer.methods.interface import Enlarger
from srviewer.methods.records import Trace

_TILE_WORK = 2.5e7
"""Patches × monomials in a tile. It keeps a tile, and so the wait for a cancel, under a tenth of a second."""


@dataclass(frozen=True)
class Solver:
    """The image steps at one size of the estimate, ``zoom`` times the input's."""

    zoom: int
    kernel: Kernel
    side: int
    parameters: GmmParameters

    def correction(self, estimate: Plane, source: Plane, rounds_done: int) -> Plane:
        beta = self.parameters.beta * self.parameters.beta_growth**rounds_done
        return image_step(
            estimate, source, self.zoom, self.kernel, self.side**2 * beta / self.parameters.fidelity
        )


def solvers_for(scale: int, kernel: Kernel, parameters: GmmParameters) -> list[Solver]:
    """One for each enlargement: ×4 is ×2 twice."""
    side = parameters.patch or (8 if scale == 3 else 6)
    last = Solver(scale, kernel, side, parameters)
    halfway = dataclasses.replace(last, zoom=2, kernel=Kernel(kernel.name, kernel.sigma / 2))
    return [halfway, last] if scale == 4 else [last]


class GmmEnlarger(Enlarger):
    def __init__(self, priors: list[Prior], solvers: list[Solver]) -> None:
        self.priors, self.solvers = priors, solvers
        """A prior for each round."""
        # A doubled estimate is already smoother than the input was, and more rounds there only add noise.
        self._rounds = [priors, priors[: math.ceil(len(priors) / 2)]][: len(solvers)]
        self._insets: list[list[int]] = []
        """For each patch step, the input pixels along a tile's border that are already spoilt."""
        self.margin, work = 0, 0.0
        for solver, rounds in zip(solvers, self._rounds, strict=True):
            reach = image_step_margin(solver.zoom, solver.kernel)
            self.margin += (1 if self._insets else 2) + reach
            self._insets.append([])
            for prior in rounds:
                self.margin += math.ceil((prior.grid.side - 1) / solver.zoom)
                self._insets[-1].append(self.margin)
                self.margin += reach
                work += (solver.zoom / prior.grid.step) ** 2 * monomial_count(len(prior.classifier.basis))
        self.tile_side = int(np.clip(math.sqrt(_TILE_WORK / work) - self.margin, 96, 256))

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        recorder = Recorder(trace, tile, self.solvers[-1].zoom)
        estimate = tile
        for solver, rounds, insets in zip(self.solvers, self._rounds, self._insets, strict=True):
            estimate = enlarge(estimate, solver.zoom * len(tile) // len(estimate))
            recorder.interpolated(estimate)
            for done, (prior, inset) in enumerate(zip(rounds, insets, strict=True)):
                correction = solver.correction(estimate, tile, done)
                estimate += correction
                recorder.constrained(correction, estimate)
                detail = prior.patch_step(estimate, inset * solver.zoom)
                recorder.predicted(prior, estimate, detail)
                estimate += detail
            if solver.parameters.last_step == "image":
                correction = solver.correction(estimate, tile, len(rounds))
                estimate += correction
                recorder.constrained(correction, estimate)
        return estimate
