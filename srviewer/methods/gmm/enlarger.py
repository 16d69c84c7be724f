"""Algorithm 1: the image step and the patch step alternate, to minimise the split EPLL cost of Eq. 4."""

import math
from dataclasses import dataclass

from srviewer.imaging.arrays import Plane
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.resampling import resize
from srviewer.methods.common.consistency import Consistency, least_change
from srviewer.methods.core.interface import Enlarger
from srviewer.methods.core.records import Trace
from srviewer.methods.gmm.parameters import GmmParameters
from srviewer.methods.gmm.prior import Prior
from srviewer.methods.gmm.recorder import Recorder


@dataclass(frozen=True)
class ZoomLevel:
    """The work at one size of the estimate, ``zoom`` times the input's."""

    zoom: int
    rounds: int
    kernel: Kernel
    parameters: GmmParameters

    def image_step(self, rounds_done: int) -> Consistency:
        """Eq. 5. Every pixel lies in p² patches, so it is x̄ + Aᵀ(AAᵀ + (p²β/λ)I)⁻¹(y − Ax̄)."""
        settings = self.parameters
        beta = settings.beta * settings.beta_growth**rounds_done
        return least_change(self.zoom, self.kernel, settings.patch**2 * beta / settings.fidelity)


def plan_levels(scale: int, kernel: Kernel, parameters: GmmParameters) -> list[ZoomLevel]:
    """Patches recur best between nearby scales, so ×3 and ×4 are reached by doubling (section 4.1)."""
    rounds = parameters.rounds
    if scale == 2 or (scale == 3 and parameters.triple == "direct"):
        plan = [(scale, rounds)]
    else:
        # A doubled estimate is smoother than the input was, and more rounds on it only add noise.
        plan = [(2, rounds), (4, 1), (3, 0)] if scale == 3 else [(2, rounds), (4, math.ceil(rounds / 2))]
    return [
        ZoomLevel(zoom, count, Kernel(kernel.name, kernel.sigma * zoom / scale), parameters)
        for zoom, count in plan
    ]


class GmmEnlarger(Enlarger):
    enlarges_other_planes = True
    tile_side = 250
    """Large, because the margin is wide; but a 256-pixel input must still be shared between the cores."""

    def __init__(self, priors: list[Prior], levels: list[ZoomLevel]) -> None:
        self.priors = priors
        """One for each round."""
        self.levels = levels
        self._insets: list[list[int]] = []
        """For each patch step, the input pixels along a tile's border that are already spoilt."""
        self.margin = 0
        for level in levels:
            reach = level.image_step(0).margin
            self.margin += (1 if self._insets else 2) + reach
            self._insets.append([])
            for prior in priors[: level.rounds]:
                self.margin += math.ceil((prior.grid.side - 1) / level.zoom)
                self._insets[-1].append(self.margin)
                self.margin += reach

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        recorder = Recorder(trace, tile, [level.zoom for level in self.levels])
        estimate = tile
        for level, insets in zip(self.levels, self._insets, strict=True):
            estimate = resize(estimate, (level.zoom * tile.shape[0], level.zoom * tile.shape[1]))
            recorder.resized(estimate)
            for done, (prior, inset) in enumerate(zip(self.priors, insets, strict=False)):
                correction = level.image_step(done).correction(estimate, tile)
                estimate += correction
                recorder.constrained(correction, estimate)
                detail = prior.patch_step(estimate, inset * level.zoom)
                recorder.predicted(prior, estimate, detail)
                estimate += detail
            if level.parameters.last_step == "image":
                correction = level.image_step(level.rounds).correction(estimate, tile)
                estimate += correction
                recorder.constrained(correction, estimate)
        return estimate
