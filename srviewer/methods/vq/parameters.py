"""The options of the VQ paper (Li, Lam, Qiu, Shen and Wang, 2009) and of its two rivals."""

from dataclasses import dataclass

from srviewer.methods.core.model import MODEL_SUFFIX, Model
from srviewer.methods.core.parameters import parameter


@dataclass(frozen=True)
class ExampleParameters:
    training: str = parameter(
        "general",
        "Training set",
        "Where the examples come from: photographs, faces, the input itself, or the input and one of those.",
        choices=("general", "faces", "self", "self+general", "self+faces"),
    )
    constraint: str = parameter(
        "backprojection",
        "Input constraint",
        "How the result is made to agree with the input. The paper corrects each block's mean.",
        choices=("backprojection", "block-mean", "none"),
    )
    model: str | Model = parameter(
        "",
        "Your model",
        "A vq model that you trained. It takes the place of the general or the face examples.",
        file_pattern=f"*{MODEL_SUFFIX}",
        advanced=True,
    )
    normalise: bool = parameter(
        True, "Normalise blocks", "Give each block zero mean and unit spread before use.", advanced=True
    )
    augment: bool = parameter(
        True,
        "More examples",
        "Also learn from flipped and rotated examples, and shrink the input on every grid.",
        advanced=True,
    )


@dataclass(frozen=True)
class SearchParameters(ExampleParameters):
    examples: int = parameter(
        8192,
        "Examples",
        "How many examples each block is compared with.",
        low=16,
        high=32768,
        logarithmic=True,
    )


@dataclass(frozen=True)
class LookupParameters(ExampleParameters):
    classes: int = parameter(
        68,
        "Classes",
        "The number of codevectors, and so of kinds of block.",
        low=1,
        high=512,
        logarithmic=True,
    )


@dataclass(frozen=True)
class VqParameters(LookupParameters):
    predictor: str = parameter(
        "least-squares",
        "Predictor training",
        "Solve for each class's weights at once, or learn them example by example as the paper does.",
        choices=("least-squares", "lms"),
        advanced=True,
    )
    rate: float = parameter(
        0.005, "LMS rate", "The step size η of LMS.", low=0.0001, high=0.1, logarithmic=True, advanced=True
    )
