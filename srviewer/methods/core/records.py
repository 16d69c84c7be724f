"""What a method records about its own work when asked. Its explanations are made from these."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from srviewer.imaging.arrays import Array, Plane

StepKind = Literal["estimate", "picture", "difference"]


@dataclass(frozen=True)
class Step:
    """One picture on the way from input to output, at any resolution."""

    title: str
    caption: str
    image: Plane
    kind: StepKind
    """An estimate has the output's size and can be scored. A difference is signed, around zero."""


@dataclass(frozen=True)
class Vote:
    """What one patch adds to one output pixel. Patches overlap, so a pixel gets several votes."""

    part: str
    """The named part that this vote belongs to."""
    box: tuple[float, float, float, float]
    """The patch's top, left, bottom and right, in input pixels."""
    patch: Array
    """The patch as it was cut out."""
    features: Array
    """What the predictor multiplies: the patch normalised and, in the cascade, turned. A vector."""
    label: int
    """The class, leaf or likeliest component."""
    predictor: Array
    """Outputs × features: the weights that were used for this patch."""
    bias: Array
    """One for each output."""
    output: int
    """The output that lands on the pixel."""
    share: float
    """This vote's weight in the average of the overlapping patches."""
    gain: float = 1.0
    offset: float = 0.0
    """With ``gain``, undoes the normalisation."""
    voter: int = 0
    """Tells apart the predictors that each vote on one patch, such as the trees of a forest."""
    details: dict[str, Array] = field(default_factory=dict)
    """What is particular to the method, such as ``distances``. Only its own cards read these."""

    @property
    def prediction(self) -> Array:
        """The whole predicted block, as a vector."""
        return self.gain * (self.predictor.astype(np.float64) @ self.features + self.bias) + self.offset

    @property
    def value(self) -> float:
        return self.share * float(self.prediction[self.output])


@dataclass
class Trace:
    """Filled in by ``Enlarger.enlarge``. Everything in it covers the tile that was passed."""

    pixel: tuple[int, int] | None = None
    """The output pixel of the tile, as row and column, whose votes are wanted."""
    parts: dict[str, Plane] = field(default_factory=dict)
    """Named terms of the output's size that sum to the output. None is a remainder."""
    steps: list[Step] = field(default_factory=list)
    labels: Array | None = None
    """The class of the patch at each pixel of the input, or of the output where patches are cut from that."""
    votes: list[Vote] = field(default_factory=list)


@dataclass(frozen=True)
class Curve:
    """A quantity that training followed."""

    title: str
    x_label: str
    y_label: str
    x: Array
    y: Array
    logarithmic: bool = False
    """Whether x is best drawn so."""


@dataclass
class History:
    """Filled in by a method's ``fit``."""

    curves: list[Curve] = field(default_factory=list)
    codebooks: list[Array] = field(default_factory=list)
    """The codevectors after each split and each settling pass, classes × features."""
