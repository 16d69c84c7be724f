"""Damaging a truth in the ways that real pictures are damaged, and saying how."""

import io
import math
from dataclasses import dataclass, replace

import numpy as np
import PIL.Image
from numpy.random import Generator
from scipy.ndimage import gaussian_filter

from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.kernels import BICUBIC, BILINEAR, BOX, LANCZOS, Kernel
from srviewer.imaging.planes import TO_YCBCR
from srviewer.imaging.resampling import axis_from_taps, resample
from srviewer.methods.common.damage import Damage, coarseness


@dataclass(frozen=True)
class Ordeal:
    """In the order in which it happens: blur, shrinking, sharpening, noise, compression and stretching."""

    kernel: Kernel = BICUBIC
    blur: float = 0
    """In LR pixels."""
    sharpening: float = 0
    noise: float = 0
    grain: float = 0
    grey_share: float = 0
    """The share of the noise's variance that all three colours have in common."""
    shot_share: float = 0
    """The share of the noise's variance that grows with brightness."""
    blotch: float = 0
    """A Gaussian's σ that blurs the noise's chroma alone, as cameras do."""
    codec: str = ""
    quality: int = 0
    halves_chroma: bool = True
    stretch: float = 1
    earlier_quality: int = 0
    """That of a JPEG that the picture had been before."""
    later_quality: int = 0
    """That of a JPEG that it was saved as in the end."""

    @classmethod
    def draw(cls, random: Generator, scale: int) -> "Ordeal":
        def chance(share: float) -> bool:
            return random.random() < share

        def between(low: float, high: float) -> float:
            return math.exp(random.uniform(math.log(low), math.log(high)))

        gaussian = Kernel("gaussian", scale * between(0.12, 0.6))
        kernels = [BICUBIC, LANCZOS, BOX, BILINEAR, gaussian]
        codec = str(random.choice(["", "JPEG", "WEBP"], p=[0.43, 0.43, 0.14]))
        stretched = chance(0.3 if codec else 0.06)
        return cls(
            kernel=kernels[random.choice(5, p=[0.5, 0.13, 0.17, 0.06, 0.14])],
            blur=(random.uniform(0.2, 0.9) if chance(0.75) else random.uniform(0.9, 1.6)) * chance(0.4),
            sharpening=random.uniform(0.1, 0.8) * chance(0.06),
            noise=(between(0.7, 14) if chance(0.75) else between(10, 50)) * chance(0.4),
            grain=random.uniform(0.3, 1.1) * chance(0.45),
            grey_share=random.choice([0, 1, random.random()], p=[0.4, 0.15, 0.45]),
            shot_share=random.random() * chance(0.3),
            blotch=random.uniform(0.5, 1.3) * chance(0.25),
            codec=codec,
            quality=int(random.integers(45, 97) if chance(0.8) else random.integers(12, 45)),
            halves_chroma=codec == "WEBP" or chance(0.8),
            stretch=(between(0.75, 1.3) if chance(0.7) else between(1.3, 2.2)) if stretched else 1,
            earlier_quality=int(random.integers(50, 95)) * (bool(codec) and chance(0.1)),
        )

    def jagged(self, random: Generator) -> "Ordeal":
        """As a thumbnail that was made by picking pixels, and perhaps sharpened."""
        kernel, sharpening = Kernel("gaussian", random.uniform(0.25, 0.5)), max(random.uniform(-0.6, 1.2), 0)
        return replace(self, kernel=kernel, blur=0, sharpening=sharpening, stretch=1)

    def passed_around(self, random: Generator) -> "Ordeal":
        """As on the web: a coarse JPEG, perhaps resized, and then saved again at a better quality."""
        return replace(
            self,
            noise=min(self.noise, random.uniform(0, 10)),
            codec="JPEG",
            quality=int(random.integers(20, 75)),
            stretch=math.exp(random.uniform(-0.35, 0.7)) if random.random() < 0.6 else 1,
            later_quality=int(random.integers(60, 95)) * (random.random() < 0.75),
        )

    def apply(self, truth: Array, scale: int, random: Generator) -> tuple[Image, Damage]:
        """The 8-bit LR picture of a square RGB truth with white at 255, and the amounts of its damage."""
        side = len(truth) // scale
        between = round(side / self.stretch)
        stretch, grey = side / between, np.array_equal(truth[..., 0], truth[..., 2])
        small = resized(truth, between, self.kernel, self.blur * scale)
        damage = Damage(stretch=math.log(stretch)).shrunk_with(self.kernel, scale, self.blur)
        if self.sharpening:
            small = small + self.sharpening * (small - gaussian_filter(small, (1, 1, 0)))
            damage = damage._replace(softness=damage.softness - math.log1p(0.71 * self.sharpening))
        if self.noise:
            noise = (small + self._noise(small, grey, random)).clip(0, 255) - small.clip(0, 255)
            # Measured before the blotches form, because blurring leaves their broad part as strong as it was.
            luma, *chroma = (noise @ TO_YCBCR.T).std(axis=(0, 1))
            colourless = noise @ TO_YCBCR[0, :, None]
            small = (
                small.clip(0, 255)
                + colourless
                + gaussian_filter(noise - colourless, (self.blotch, self.blotch, 0))
            )
            damage = damage._replace(luma_noise=luma, chroma_noise=sum(chroma) / 2, grain=self.grain)
        pixels = to_bytes(small)
        if self.earlier_quality:
            pixels = _shifted_jpeg(pixels, self.earlier_quality, random)
            damage = damage._replace(jpeg=coarseness(self.earlier_quality), halved_chroma=1)
        if self.codec:
            pixels, amount = (
                compressed(pixels, self.codec, self.quality, self.halves_chroma),
                coarseness(self.quality),
            )
            if self.codec == "JPEG":
                damage = damage._replace(jpeg=math.hypot(damage.jpeg, amount))
            else:
                damage = damage._replace(webp=amount)
            damage = damage._replace(halved_chroma=max(damage.halved_chroma, self.halves_chroma))
        if between != side:
            kernel = [BICUBIC, BICUBIC, LANCZOS, BILINEAR][random.integers(4)]
            pixels = to_bytes(resized(pixels, side, kernel))
        if self.later_quality:
            pixels = _shifted_jpeg(pixels, self.later_quality, random)
            damage = damage._replace(jpeg=math.hypot(damage.jpeg, coarseness(self.later_quality)))
        return pixels, damage

    def _noise(self, small: Array, grey: bool, random: Generator) -> Array:
        draws, share = random.standard_normal((*small.shape[:2], 4), np.float32), max(self.grey_share, grey)
        noise = math.sqrt(1 - share) * draws[..., :3] + math.sqrt(share) * draws[..., 3:]
        noise = gaussian_filter(noise, (self.grain, self.grain, 0))
        brightness = small.clip(0, 255) / max(small.mean(), 20)
        return noise * (self.noise / noise.std()) * np.sqrt(1 + self.shot_share * (brightness - 1))


def resized(square: Array, side: int, kernel: Kernel = BICUBIC, blur: float = 0) -> Array:
    """As floats. ``blur`` is a Gaussian's σ in the square's own pixels."""
    indices, weights = kernel.taps(len(square) / side, 0, side)
    reach = math.ceil(4 * blur)
    weights = gaussian_filter(np.pad(weights, [(0, 0), (reach, reach)]), (0, blur), mode="constant")
    axis = axis_from_taps(indices[:, :1] - reach + np.arange(weights.shape[1]), weights, len(square))
    return np.moveaxis(resample(np.moveaxis(square, -1, 0), axis, axis), 0, -1)


def to_bytes(values: Array) -> Image:
    return np.rint(values).clip(0, 255).astype(np.uint8)


def compressed(pixels: Image, codec: str, quality: int, halves_chroma: bool) -> Image:
    stream = io.BytesIO()
    PIL.Image.fromarray(pixels).save(stream, codec, quality=quality, subsampling=2 * halves_chroma)
    return np.asarray(PIL.Image.open(stream).convert("RGB"))


def _shifted_jpeg(pixels: Image, quality: int, random: Generator) -> Image:
    """On another grid of blocks, as after a crop."""
    top, left = random.integers(8, size=2)
    shifted = np.pad(pixels, ((top, 0), (left, 0), (0, 0)), "edge")
    return compressed(shifted, "JPEG", quality, True)[top:, left:]
