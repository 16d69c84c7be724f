"""Making a small input from a truth: shrink, add noise, compress."""

import dataclasses
import io
import math
import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, as_image, colour_count
from srviewer.imaging.display import to_whole_numbers
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.limits import lenient_pillow, strips
from srviewer.imaging.planes import Levels, from_planes, to_planes
from srviewer.imaging.preparation import data_levels, fill_unusable
from srviewer.imaging.resampling import shrink
from srviewer.imaging.tiling import Region, cut, split
from srviewer.runtime.parallel import Progress, map_parallel, no_progress

SHRINK_KERNELS = ("bicubic", "box", "lanczos", "gaussian")
RANGES = {"sigma": (0.1, 5), "noise": (0, 100), "jpeg": (0, 100), "seed": (0, 2**63)}
_TILE_SIDE = 256
_LONGEST_JPEG_SIDE = 65500


@dataclass(frozen=True)
class Degradation:
    """The default is the standard protocol: bicubic, as MATLAB's ``imresize`` does it, and nothing else."""

    kernel: str = "bicubic"
    sigma: float = 1.0
    """The Gaussian kernel's width, in pixels of the truth."""
    noise: float = 0.0
    """The standard deviation of added noise, on a scale of 0 to 255."""
    jpeg: int = 0
    """JPEG quality from 1 to 100, or 0 for no compression."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.kernel not in SHRINK_KERNELS:
            raise SrviewerError(f"kernel must be one of {', '.join(SHRINK_KERNELS)}, not {self.kernel!r}.")
        for name, (low, high) in RANGES.items():
            value, whole = getattr(self, name), name in ("jpeg", "seed")
            is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
            if not (is_number and low <= value <= high) or (whole and value % 1):
                kind = "a whole number" if whole else "a number"
                raise SrviewerError(f"{name} must be {kind} from {low} to {high}, not {value!r}.")
            object.__setattr__(self, name, int(value) if whole else float(value))  # plain, for JSON

    @property
    def shrink_kernel(self) -> Kernel:
        return Kernel(self.kernel, self.sigma) if self.kernel == "gaussian" else Kernel(self.kernel)

    def describe(self) -> str:
        """Such as ``box shrinking, noise σ = 5, JPEG quality 75``."""
        names = {"lanczos": "Lanczos", "gaussian": f"Gaussian (σ = {self.sigma:g})"}
        parts = [f"{names.get(self.kernel, self.kernel)} shrinking"]
        parts += [f"noise σ = {self.noise:g}"] if self.noise else []
        parts += [f"JPEG quality {self.jpeg}"] if self.jpeg else []
        return ", ".join(parts)

    def apply(self, truth: Image, scale: int, progress: Progress = no_progress) -> Image:
        """The small image, in the truth's type. The truth is first cropped to a multiple of the scale."""
        truth = fill_unusable(crop_to_multiple(as_image(truth), scale))
        scale = int(scale)
        levels = data_levels(truth)
        small = np.empty((truth.shape[0] // scale, truth.shape[1] // scale, *truth.shape[2:]), truth.dtype)
        margin = math.ceil(self.shrink_kernel.radius(scale) / scale)

        def fill(tile: Region) -> None:
            planes = to_planes(cut(truth, tile.grown(margin).scaled(scale)), levels)
            planes = shrink(planes, scale, self.shrink_kernel)[:, margin:-margin, margin:-margin]
            if self.noise:
                colours = planes[: colour_count(truth)]
                random = np.random.default_rng([self.seed, tile.top, tile.left])
                colours += random.standard_normal(colours.shape, np.float32) * (self.noise / 255)
            small[tile.slices] = from_planes(planes, truth, levels)

        map_parallel(fill, split(small.shape, _TILE_SIDE), progress)
        if self.jpeg:
            _compress(np.atleast_3d(small)[..., : colour_count(small)], levels, self.jpeg)
        return small


def known_kernel(name: str | None, sigma: float = 1) -> Kernel | None:
    """What the user says shrank an image, if they say."""
    return None if name is None else Degradation(name, sigma).shrink_kernel


def _compress(colours: Image, levels: Levels, quality: int) -> None:
    """Send the colours through JPEG and back, in place, with the chroma halved as cameras do."""
    import PIL.Image
    from PIL.JpegImagePlugin import JpegImageFile

    if max(colours.shape) > _LONGEST_JPEG_SIDE:
        raise SrviewerError(f"JPEG holds at most {_LONGEST_JPEG_SIDE} pixels a side.")
    pixels = to_whole_numbers(colours, levels, np.dtype(np.uint8))
    stream = io.BytesIO()
    image = PIL.Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    image.save(stream, "JPEG", quality=quality)
    stream.seek(0)
    with lenient_pillow():
        compressed = JpegImageFile(stream)
    decoded = np.atleast_3d(np.asarray(compressed))
    values = np.linspace(*levels, 256)
    table = (values if colours.dtype.kind == "f" else values.round()).astype(colours.dtype)
    for strip in strips(colours.shape):
        colours[strip] = table[decoded[strip]]


def crop_to_multiple(image: Image, scale: int) -> Image:
    """Crop at the bottom and right."""
    if not isinstance(scale, numbers.Real) or not scale >= 1 or scale % 1:
        raise SrviewerError(f"The scale must be a whole number, such as 2, 3 or 4, not {scale!r}.")
    height, width = (int(side // scale * scale) for side in image.shape[:2])
    if not (height and width):
        raise SrviewerError(f"A {image.shape[1]}×{image.shape[0]} image is too small to shrink by {scale}.")
    return image[:height, :width]


def degrade(image: Image, scale: int = 2, **options: Any) -> Image:
    """Shrink an image by a whole factor, to make an input whose truth is known.

    The options are ``kernel``, ``sigma``, ``noise``, ``jpeg`` and ``seed``; see ``Degradation``.

    >>> degrade(np.zeros((9, 12, 3), np.uint8), 2, kernel="box", jpeg=75).shape
    (4, 6, 3)
    """
    names = [field.name for field in dataclasses.fields(Degradation)]
    for name in options.keys() - names:
        raise SrviewerError(f"degrade has no option {name!r}. It takes: {', '.join(names)}.")
    return Degradation(**options).apply(image, scale)
