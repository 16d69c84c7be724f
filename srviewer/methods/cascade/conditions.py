"""The kind of input, which picks the model, and the strength of its damage, which tunes it."""

from dataclasses import dataclass

from srviewer.imaging.degradation import Degradation
from srviewer.methods.cascade.parameters import CascadeParameters
from srviewer.methods.common.damage import NOISE_IN_LUMA, USUAL_NOISE, USUAL_QUALITY, coarseness, quality_of
from srviewer.methods.common.estimate import estimate_damage
from srviewer.methods.core.interface import Problem

# Below these, the model for clean inputs does better than those for damaged ones.
_LEAST_COARSENESS, _LEAST_NOISE = coarseness(96), 0.8


@dataclass(frozen=True)
class Condition:
    kind: str
    quality: int = 0
    noise: float = 0
    """In luma, on a scale of 0 to 255."""

    @classmethod
    def of_degradation(cls, degradation: Degradation) -> "Condition":
        noise = degradation.noise * NOISE_IN_LUMA
        return cls("jpeg" if degradation.jpeg else "noisy" if noise else "clean", degradation.jpeg, noise)

    @classmethod
    def of_input(cls, problem: Problem, parameters: CascadeParameters) -> "Condition":
        """What the user has said, and for the rest what the pixels show."""
        kind, quality, noise = parameters.input, parameters.quality, parameters.noise
        if kind in ("clean", "graphics"):
            return cls(kind)
        if problem.repaired:
            return cls("clean")
        if kind == "auto" and (quality or noise):
            kind = "jpeg" if quality else "noisy"
        damage, graphics, _ = estimate_damage(problem)
        compression = max(damage.jpeg, damage.webp)
        found_quality = max(quality_of(compression), 10) if compression > _LEAST_COARSENESS else 0
        found_noise = damage.luma_noise if damage.luma_noise > _LEAST_NOISE else 0
        # It has one model for each, so the greater damage picks the model.
        if kind == "jpeg" or (kind == "auto" and found_quality and 8 * compression > found_noise):
            return cls("jpeg", quality or found_quality or USUAL_QUALITY, noise)
        if kind == "noisy" or found_noise:
            return cls("noisy", quality, noise or found_noise or USUAL_NOISE)
        return cls("graphics" if graphics > 0.5 else "clean")

    @property
    def softness(self) -> float:
        """The contrast below which a patch counts as faint. It grows in step with the damage."""
        if not (self.quality or self.noise):
            return 4 / 255
        steps = coarseness(self.quality) if self.quality else 0
        return max(16 * steps, 2 * self.noise, 1) / 255

    def describe(self) -> str:
        return {
            "clean": "clean input",
            "jpeg": f"JPEG, quality {self.quality}",
            "noisy": f"noisy, σ = {self.noise:.1f}",
            "graphics": "text and flat colour",
        }[self.kind]
