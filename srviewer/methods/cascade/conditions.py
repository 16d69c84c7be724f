"""The kind of input, which picks the model, and the strength of its damage, which tunes it."""

from dataclasses import dataclass

from srviewer.imaging.degradation import Degradation
from srviewer.methods.cascade import diagnosis
from srviewer.methods.cascade.parameters import CascadeParameters
from srviewer.methods.core.interface import Problem

_USUAL_QUALITY = 75
_USUAL_NOISE = 3.0


@dataclass(frozen=True)
class Condition:
    kind: str
    quality: int = 0
    noise: float = 0
    """In luma, on a scale of 0 to 255."""

    @classmethod
    def of_degradation(cls, degradation: Degradation) -> "Condition":
        noise = degradation.noise * diagnosis.luma_noise_share(3)
        return cls("jpeg" if degradation.jpeg else "noisy" if noise else "clean", degradation.jpeg, noise)

    @classmethod
    def of_input(cls, problem: Problem, parameters: CascadeParameters) -> "Condition":
        """What the user has said, and for the rest what the pixels show."""
        kind = parameters.input
        if kind == "auto" and (parameters.quality or parameters.noise):
            kind = "jpeg" if parameters.quality else "noisy"
        if kind in ("clean", "graphics"):
            return cls(kind)
        if kind == "auto" and diagnosis.is_graphics(problem):
            return cls("graphics")
        sample = diagnosis.Sample(problem)
        if kind != "noisy":
            quality = parameters.quality or diagnosis.jpeg_quality(sample)
            if quality or kind == "jpeg":
                return cls("jpeg", quality=quality or _USUAL_QUALITY)
        noise = parameters.noise or diagnosis.noise_level(sample)
        return cls("noisy", noise=noise or _USUAL_NOISE) if noise or kind == "noisy" else cls("clean")

    @property
    def softness(self) -> float:
        """The contrast below which a patch counts as faint. It grows in step with the damage."""
        if not (self.quality or self.noise):
            return 4 / 255
        coarseness = diagnosis.coarseness_of_quality(self.quality) if self.quality else 0
        return max(16 * coarseness, 2 * self.noise, 1) / 255

    def describe(self) -> str:
        return {
            "clean": "clean input",
            "jpeg": f"JPEG, quality {self.quality}",
            "noisy": f"noisy, σ = {self.noise:.1f}",
            "graphics": "text and flat colour",
        }[self.kind]
