"""The methods that learn nothing and only interpolate."""

from srviewer.imaging.arrays import Plane
from srviewer.imaging.kernels import BICUBIC, BILINEAR, LANCZOS, NEAREST, Kernel
from srviewer.imaging.resampling import enlarge
from srviewer.methods.core.interface import Enlarger
from srviewer.methods.core.method import Method
from srviewer.methods.core.parameters import NoParameters
from srviewer.methods.core.records import Step, Trace


class Interpolator(Enlarger):
    works_on = "rgb"
    margin = 3
    tile_side = 320  # so quick that handing out small tiles would take as long as the work

    def __init__(self, scale: int, kernel: Kernel) -> None:
        self.scale = scale
        self.other_planes_kernel = kernel

    def enlarge(self, tile: Plane, trace: Trace | None = None) -> Plane:
        result = enlarge(tile, self.scale, self.other_planes_kernel)
        if trace is not None:
            trace.parts["interpolation"] = result
            caption = "Each new pixel is a fixed weighted mean of the input pixels around it."
            trace.steps.append(Step("Interpolation", caption, result, "estimate"))
        return result


def _interpolation(kernel: Kernel, summary: str) -> Method:
    return Method(
        kernel.name,
        kernel.name.capitalize(),
        summary,
        NoParameters,
        lambda problem, parameters, progress: Interpolator(problem.scale, kernel),
        interpolates_with=kernel,
    )


NEAREST_METHOD = _interpolation(NEAREST, "Repeats each pixel.")
BILINEAR_METHOD = _interpolation(BILINEAR, "Blends the four nearest pixels. Gains are measured from it.")
BICUBIC_METHOD = _interpolation(BICUBIC, "Fits a cubic through 4×4 pixels, as most image editors do.")
LANCZOS_METHOD = _interpolation(LANCZOS, "A windowed sinc over 6×6 pixels: sharper, with some ringing.")
