"""The description of a method: all that the rest of the application may know about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from srviewer.imaging.arrays import Array
from srviewer.imaging.kernels import Kernel
from srviewer.methods.core.cards import Card
from srviewer.methods.core.classes import Classes
from srviewer.methods.core.interface import SCALES, Enlarger, Problem, TrainingSet
from srviewer.methods.core.model import ModelFormat
from srviewer.methods.core.parameters import Parameter, describe
from srviewer.methods.core.pixel_cards import ExplainedPixel, plain_pixel_cards, plain_vote_cards
from srviewer.methods.core.records import Vote
from srviewer.runtime.parallel import Progress

BEST = "Best"
AS_PUBLISHED = "As published"
Values = Mapping[str, Any]
"""Parameters by name, each a value or its text."""


@dataclass(frozen=True)
class Training:
    """How a method learns a model from the user's images."""

    run: Callable[[TrainingSet, Any, Progress], dict[str, Array]]
    """Makes the arrays of a ``Model``."""
    not_trained: tuple[str, ...] = ()
    """The parameters that choose among models, and so are no part of one."""
    for_damage: Values = field(default_factory=dict)
    """Defaults that differ when the training inputs are noisy or compressed."""
    quick: Values = field(default_factory=dict)
    """What the window offers in place of defaults that would take too long to train unasked."""


@dataclass(frozen=True, eq=False)
class Method:
    """One entry of the registry. Other code asks it what it can do, and never what it is."""

    name: str
    title: str
    summary: str
    parameters: type[Any]
    """A frozen dataclass whose fields are made by ``parameter``."""
    fit: Callable[[Problem, Any, Progress], Enlarger]
    scales: tuple[int, ...] = SCALES
    """The factors that it enlarges by in one step."""
    cost: float = 1
    """Rough time relative to bicubic, so that quick methods can run first."""
    models_shrinking: bool = False
    """Whether knowing the shrinking kernel changes its result."""
    repairs: bool = False
    """Whether it takes ``look``, ``noise``, ``quality`` and ``blur``, and reports them as ``found``."""
    suits: Callable[[Problem], bool] | None = None
    """Set if it is made for one kind of picture. The window offers it for those that pass this test."""
    interpolates_with: Kernel | None = None
    """Set if the method is plain interpolation, which reaches any size in one step."""
    other_presets: Mapping[str, Values] = field(default_factory=dict)
    """Departures from the defaults, which are the preset ``Best``."""
    model_format: ModelFormat | None = None
    """Set if it has a parameter ``model``, for a file of the user's."""
    runs_files: tuple[str, ...] = ()
    """The endings of other programs' files, if all it does is run one. Its first parameter is the file."""
    runs_code: bool = False
    """Whether it runs Python that is not ours, which can change unseen."""
    training: Training | None = None
    warm_ups: tuple[Values, ...] = ()
    """Settings that between them call each of its compiled functions."""
    vote_cards: Callable[[ExplainedPixel, Vote], list[Card]] = plain_vote_cards
    """Shows how one patch came to add what it did to a pixel."""
    pixel_cards: Callable[[ExplainedPixel], list[Card]] = plain_pixel_cards
    """Shows how a pixel was made, where the method records no votes."""
    classes: type[Classes] | None = None
    """Set if it sorts patches into classes that can be shown. Its trace must then hold their labels."""

    @property
    def fields(self) -> tuple[Parameter, ...]:
        """The parameters that bear on enlarging."""
        return tuple(entry for entry in describe(self.parameters) if not entry.training_only)

    @property
    def training_fields(self) -> tuple[Parameter, ...]:
        left_out = self.training.not_trained if self.training else ()
        return tuple(entry for entry in describe(self.parameters) if entry.name not in left_out)

    @property
    def presets(self) -> dict[str, Any]:
        return {name: self.parameters(**values) for name, values in {BEST: {}, **self.other_presets}.items()}

    def find_preset(self, name: str) -> Any:
        """Its parameters, or None. ``as-published`` finds ``As published``."""
        wanted = str(name).lower().replace("-", " ").replace("_", " ")
        return next((preset for title, preset in self.presets.items() if title.lower() == wanted), None)
