"""Everything that the user has chosen. A ``Setup`` and a ``View`` are the whole state of a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from srviewer.comparison.camera import Camera
from srviewer.comparison.datasets.finding import Case, Dataset
from srviewer.comparison.datasets.results import ResultFolder
from srviewer.errors import SrviewerError
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.files import Picture
from srviewer.imaging.metrics import Protocol
from srviewer.imaging.sizes import Size
from srviewer.imaging.tiling import Region
from srviewer.methods.core import registry
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.lazy import cached_property


class Mode(StrEnum):
    SCORE = "score"
    """The image is the truth. It is shrunk, and each method is scored on getting it back."""
    ENLARGE = "enlarge"
    """The image is the input."""


class Layout(StrEnum):
    GRID = "grid"
    FLIP = "flip"
    WIPE = "wipe"


def default_methods(mode: Mode) -> tuple[str, ...]:
    """Those that are compared at first."""
    scored = registry.BASELINE_METHOD, *registry.PAPER_METHODS
    wanted = scored if mode is Mode.SCORE else (registry.PLAIN_METHOD,)
    return tuple(name for name in registry.METHODS if name in (*wanted, registry.DEFAULT_METHOD))


@dataclass(frozen=True, eq=False)
class Pasted:
    """An image that has no file."""

    picture: Picture
    name: str = "Pasted image"


@dataclass(frozen=True)
class Pinned:
    """A method held at fixed parameters, to compare it with itself."""

    id: str
    spec: MethodSpec
    title: str = ""


@dataclass(frozen=True)
class Outside:
    """A result that was made elsewhere, or a folder of them."""

    id: str
    path: Path
    title: str = ""
    folder: ResultFolder | None = None


@dataclass(frozen=True)
class FigureStyle:
    order: tuple[str, ...] = ()
    """Of the panes' ids."""
    hidden: frozenset[str] = frozenset()
    titles: Mapping[str, str] = field(default_factory=dict)
    inches: float = 7.0
    """Its width. This is that of the text on a two-column page."""
    crop_scores: bool = False
    """Whether captions score each crop, and not the whole image."""

    def __post_init__(self) -> None:
        if not 1 <= self.inches <= 100:
            raise SrviewerError("A figure's width must be from 1 to 100 inches, which is 2.6 to 254 cm.")


@dataclass(frozen=True)
class Setup:
    """What is compared."""

    image: Path | Pasted | None = None
    truth: Path | None = None
    """The user's own truth for ``image``, in ``Mode.ENLARGE``."""
    mode: Mode = Mode.SCORE
    scale: int = 2
    degradation: Degradation = field(default_factory=Degradation)
    knows_kernel: bool = True
    """Whether methods are told the degradation's kernel."""
    protocol: Protocol | None = None
    """None is the published one, whose border follows the scale."""
    methods: tuple[str, ...] = default_methods(Mode.SCORE)
    specs: Mapping[str, MethodSpec] = field(default_factory=dict)
    """By method name. A method that is absent has its defaults."""
    extras: tuple[Pinned | Outside, ...] = ()
    strength: float = 1.0
    """In ``Mode.ENLARGE``, blends from bicubic, at 0, to each method that does more than interpolate."""
    boxes: tuple[Region, ...] = ()
    """Crops for a figure, in output pixels."""
    size: Size | None = None
    """In ``Mode.ENLARGE`` with no truth, any size in place of ``scale``."""
    wraps: bool = False
    """In ``Mode.ENLARGE``, whether the image is a texture that repeats."""
    method: str = registry.DEFAULT_METHOD
    """The one that makes the saved result. Selecting a pane never changes it."""
    frame: int = 0
    """Which of the image's frames, pages or bands is on show."""
    datasets: tuple[Dataset, ...] = ()
    """In ``Mode.SCORE``, what is stepped through and scored. ``image`` is then one of their truths."""
    baseline: str = ""
    """The pane that gains are measured from, if the user has chosen one."""
    metrics: tuple[str, ...] = ()
    """Those that are measured beside the usual ones."""
    crops: Mapping[Path, tuple[Region, ...]] = field(default_factory=dict)
    """The boxes of the datasets' images, as each had them when it was last left."""
    figure: FigureStyle = field(default_factory=FigureStyle)

    @property
    def held(self) -> tuple[Dataset, ...]:
        return self.datasets if self.mode is Mode.SCORE else ()

    @property
    def cases(self) -> list[Case]:
        return [case for dataset in self.held for case in dataset.at(self.scale)]

    @cached_property
    def _place(self) -> tuple[Dataset, Case] | None:
        places = ((dataset, case) for dataset in self.held for case in dataset.at(self.scale))
        return next((place for place in places if place[1].truth == self.image), None)

    @property
    def dataset(self) -> Dataset | None:
        return self._place[0] if self._place else None

    @property
    def case(self) -> Case | None:
        return self._place[1] if self._place else None

    @property
    def place_of_results(self) -> tuple[Dataset, Case] | None:
        """What a folder of results is matched to. An image by itself is a dataset of one."""
        if self._place or not isinstance(self.image, Path):
            return self._place
        case = Case((path := self.truth or self.image).name, path, self.image if self.truth else None)
        return Dataset(path.parent, path.parent.name, (case,)), case

    @property
    def ready_input(self) -> Path | None:
        """A dataset's own input for the truth on show, which takes the place of shrinking."""
        return self.case.input if self.case else None

    @property
    def files(self) -> list[Path]:
        """The input's and the truth's."""
        return [path for path in (self.image, self.truth, self.ready_input) if isinstance(path, Path)]

    @property
    def all_crops(self) -> dict[Path, tuple[Region, ...]]:
        own = {self.image: self.boxes} if isinstance(self.image, Path) else {}
        return {image: boxes for image, boxes in {**self.crops, **own}.items() if boxes}

    @property
    def protocol_in_use(self) -> Protocol:
        return self.protocol or Protocol(border=self.scale)

    @property
    def takes_any_size(self) -> bool:
        return self.mode is Mode.ENLARGE and self.truth is None

    @property
    def size_in_use(self) -> Size:
        return self.size if self.size and self.takes_any_size else Size(self.scale)

    @property
    def compares(self) -> bool:
        """False while there is only the image before and after."""
        return not self.takes_any_size or self.methods != (self.method,) or bool(self.extras)

    @property
    def usual_layout(self) -> Layout:
        return Layout.GRID if self.compares else Layout.WIPE

    def spec_of(self, method: str) -> MethodSpec:
        return self.specs.get(method) or registry.resolve(method)

    def strength_of(self, spec: MethodSpec) -> float:
        blends = self.mode is Mode.ENLARGE and spec.method.interpolates_with is None
        return self.strength if blends else 1.0


@dataclass(frozen=True)
class View:
    """How it is looked at."""

    layout: Layout = Layout.GRID
    selected: str = registry.DEFAULT_METHOD
    """The pane that is copied, shown alone, and on the right of the wipe."""
    other: str = "input"
    """The pane on the left of the wipe."""
    wipe: float = 0.5
    camera: Camera | None = None
    """None fits the whole picture, whatever the size of the panes."""
