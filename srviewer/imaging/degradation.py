"""Making a small input from a truth."""

from dataclasses import dataclass
from typing import Any

from srviewer.imaging.arrays import Image, as_image
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.planes import Levels, from_planes, to_planes
from srviewer.imaging.resampling import shrink

SHRINK_KERNELS = ("bicubic", "box", "lanczos", "gaussian")


@dataclass(frozen=True)
class Degradation:
    kernel: str = "bicubic"
    sigma: float = 1.0
    """The Gaussian kernel's width, in pixels of the truth."""
    noise: float = 0.0
    """The standard deviation of added noise, on a scale of 0 to 255."""
    jpeg: int = 0
    """JPEG quality from 1 to 100, or 0 for no compression."""
    seed: int = 0

    @property
    def shrink_kernel(self) -> Kernel:
        return Kernel(self.kernel, self.sigma) if self.kernel == "gaussian" else Kernel(self.kernel)

    def apply(self, truth: Image, scale: int) -> Image:
        levels = Levels.of_type(truth)
        small = shrink(to_planes(crop_to_multiple(truth, scale), levels), scale, self.shrink_kernel)
        return from_planes(small, truth, levels)


def crop_to_multiple(image: Image, scale: int) -> Image:
    return image[: image.shape[0] // scale * scale, : image.shape[1] // scale * scale]


def degrade(image: Image, scale: int = 2, **options: Any) -> Image:
    return Degradation(**options).apply(as_image(image), scale)
