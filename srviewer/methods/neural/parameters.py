"""The settings of ``neural``."""

from dataclasses import dataclass

from srviewer.methods.core.model import MODEL_SUFFIX, Model
from srviewer.methods.core.parameters import AUTO, Automatic, parameter


@dataclass(frozen=True)
class NeuralParameters:
    look: Automatic = parameter(
        AUTO,
        "Look",
        "From 0, faithful, to 1, crisp, which makes up clean edges where the input has lost them. "
        "Auto is faithful for clean inputs and for more than 8 bits, and crisper for damaged ones.",
        high=1,
    )
    effort: str = parameter(
        "balanced",
        "Effort",
        "Fast is a smaller network. Best takes the mean over flips and turns of the input.",
        choices=("fast", "balanced", "best"),
    )
    noise: Automatic = parameter(
        AUTO,
        "Noise",
        "The noise to remove: its standard deviation in luma, on a scale of 0 to 255.",
        high=50,
    )
    quality: int = parameter(
        0,
        "Input's quality",
        "The quality that the input was once compressed at. Lower values smooth more; 100 means none.",
        low=10,
        high=100,
        zero_means="auto",
    )
    blur: Automatic = parameter(
        AUTO, "Blur", "The blur to undo: a Gaussian's σ, in pixels of the input.", high=1.6
    )
    input: str = parameter(
        "auto",
        "Input is",
        "Clean and graphics, which is text and flat colour, repair only the amounts that you set. "
        "JPEG and noisy repair that damage even where the pixels show none.",
        choices=("auto", "clean", "jpeg", "noisy", "graphics"),
        advanced=True,
    )
    model: str | Model = parameter(
        "",
        "Your model",
        "A network that you trained, in place of the shipped ones.",
        file_pattern=f"*{MODEL_SUFFIX}",
        advanced=True,
    )
    start: str = parameter(
        "shipped",
        "Start from",
        "Fine-tune the shipped weights, or learn from scratch, which takes ten times the steps.",
        choices=("shipped", "scratch"),
        training_only=True,
    )
    steps: int = parameter(
        4000,
        "Steps",
        "Each learns from about 16,000 input pixels. More give a better model and take longer.",
        low=1,
        high=2**22,
        logarithmic=True,
        training_only=True,
    )
