"""Back-projection: bicubic, corrected so that shrinking it gives the input again."""

from srviewer.imaging.arrays import Plane
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.resampling import enlarge
from srviewer.methods.common.consistency import back_projection
from srviewer.methods.core.interface import Enlarger
from srviewer.methods.core.method import Method
from srviewer.methods.core.parameters import NoParameters
from srviewer.methods.core.records import Step, Trace


class BackProjector(Enlarger):
    def __init__(self, scale: int, kernel: Kernel, note: str = "") -> None:
        self.scale, self.consistency, self.note = scale, back_projection(scale, kernel), note
        self.margin = 2 + self.consistency.margin

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        smooth = enlarge(tile, self.scale)
        constraint = self.consistency.correction(smooth, tile)
        result = smooth + constraint
        if trace is not None:
            trace.parts |= {"interpolation": smooth, "input constraint": constraint}
            blurs = "Interpolation blurs: shrunk again, it is softer than the input."
            lost = "What was lost, spread back over the large image."
            trace.steps += [
                Step("Bicubic", blurs, smooth, "estimate"),
                Step("Correction", lost, constraint, "difference"),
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
