"""What a method that sorts patches into classes gives the Codebook, Mixture and Training views."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array
from srviewer.methods.core.cards import BarCard, ScatterCard, TileCard
from srviewer.methods.core.engine import Fitted
from srviewer.methods.core.interface import Enlarger
from srviewer.methods.core.records import Curve
from srviewer.runtime.parallel import Progress

_SCATTER_POINTS = 2000


class Frame(NamedTuple):
    """One pass of training."""

    event: str
    tiles: Array
    scatter: ScatterCard


class Replay(NamedTuple):
    noun: str
    """What the tiles are, in the plural."""
    frames: list[Frame]
    curves: list[Curve]
    """The first has a point for each frame."""


class Classes(ABC):
    """The classes of one fitted method. Its functions are slow, so call them in the background."""

    learner: type[Enlarger]
    """Any other enlarger is the method's fallback, and has no classes."""

    def __init__(self, fitted: Fitted, parameters: Any) -> None:
        if not isinstance(fitted.enlarger, self.learner):
            raise SrviewerError("This input is too small or too flat to learn from. Open a larger one.")
        self.fitted, self.parameters = fitted, parameters
        self.enlarger: Any = fitted.enlarger

    @abstractmethod
    def tiles(self) -> Array:
        """Classes × rows × columns: a patch that stands for each."""

    @abstractmethod
    def scatter(self) -> ScatterCard: ...

    @abstractmethod
    def replay(self, progress: Progress) -> Replay:
        """Training again, this time watched. The same input and seed give the same classes."""

    def class_cards(self) -> list[TileCard]:
        """More about each class, if there is more to show."""
        return []


class Codebook(Classes):
    """Each patch belongs to the class of its nearest codevector."""


class SoftClasses(Classes):
    """A mixture: each patch belongs to every class in part."""

    @abstractmethod
    def weights(self) -> BarCard: ...

    @abstractmethod
    def class_cards(self) -> list[TileCard]: ...

    @abstractmethod
    def criterion(self, progress: Progress) -> Curve:
        """How good each number of classes would be. The least is best."""


@dataclass(frozen=True, eq=False)
class Projection:
    """A sample of the training patches, and the plane of their first two principal components."""

    features: Array
    axes: Array

    @classmethod
    def of(cls, features: Array) -> "Projection":
        count = min(_SCATTER_POINTS, len(features))
        sample = features[np.random.default_rng(0).choice(len(features), count, replace=False)]
        centred = sample - sample.mean(axis=0)
        return cls(sample, np.linalg.eigh(centred.T @ centred).eigenvectors.T[::-1][:2])

    def card(self, labels: Array, centres: Array, outlines: Array | None = None) -> ScatterCard:
        """``centres`` are features, as the patches are. ``outlines`` lie in the plane already."""
        names = "Patches ● and centres ◆", "Some training patches.", "1st principal axis", "2nd axis"
        return ScatterCard(*names, self.features @ self.axes.T, labels, centres @ self.axes.T, outlines)
