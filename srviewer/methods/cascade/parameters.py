"""The cascade's options, and the stages that each effort runs."""

from dataclasses import dataclass
from typing import NamedTuple

from srviewer.methods.cascade.patches import Footprint
from srviewer.methods.core.model import MODEL_SUFFIX, Model
from srviewer.methods.core.parameters import parameter


class StagePlan(NamedTuple):
    footprint: Footprint
    trees: int
    depth: int
    """At ×2. Each larger scale has half the leaves, since it has larger blocks and fewer distinct patches."""
    passes: int
    overhang: int = 1
    """The output pixels that a block reaches past the patch's central 2×2, so that more blocks overlap."""
    by_error: bool = False
    """Whether splits are chosen for the least error."""

    def block_side(self, scale: int) -> int:
        return 2 * (scale + self.overhang)


# The first stage reads only the input, since the bicubic estimate has nothing to add to it.
_FAST = [StagePlan(Footprint(estimate=0, source=32), trees=1, depth=11, passes=2, overhang=0, by_error=True)]
_BALANCED = [*_FAST, StagePlan(Footprint(estimate=52, source=12), trees=1, depth=10, passes=2)]
_FOREST = StagePlan(Footprint(estimate=52, source=12), trees=5, depth=10, passes=1)
PLANS = {"fast": _FAST, "balanced": _BALANCED, "best": [*_BALANCED, _FOREST, _FOREST, _FOREST]}
"""Each effort goes on from where the one before stops, so one model serves all three."""


@dataclass(frozen=True)
class CascadeParameters:
    effort: str = parameter(
        "balanced", "Effort", "More stages give a truer picture and take longer.", choices=tuple(PLANS)
    )
    input: str = parameter(
        "auto",
        "Input is",
        "The kind of input, which picks the model: a clean photograph, a JPEG, a noisy one, or text and "
        "flat colour. Auto judges from the pixels.",
        choices=("auto", "clean", "jpeg", "noisy", "graphics"),
    )
    quality: int = parameter(
        0,
        "Input's quality",
        "The quality that a JPEG input was saved at. Lower values smooth more.",
        low=10,
        high=98,
        zero_means="auto",
        advanced=True,
    )
    noise: float = parameter(
        0.0,
        "Noise",
        "The standard deviation of a noisy input's luma, on a scale of 0 to 255. Higher values smooth more.",
        low=0.5,
        high=50,
        zero_means="auto",
        advanced=True,
    )
    model: str | Model = parameter(
        "",
        "Your model",
        "A cascade that you trained, in place of the shipped ones.",
        file_pattern=f"*{MODEL_SUFFIX}",
        advanced=True,
    )
    patches: float = parameter(
        6.0,
        "Patches, in millions",
        "How many patches each pass of training sees. More give a better model and take longer.",
        low=0.01,
        high=100,
        logarithmic=True,
        training_only=True,
    )
