"""From the user's files to the input and truth that every pane shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.results import Result
from srviewer.comparison.setup import Mode, Pasted, Setup
from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.degradation import Degradation, crop_to_multiple
from srviewer.imaging.files import Frame, Picture, open_image, read_image
from srviewer.imaging.footage import Footage, footage_of
from srviewer.imaging.holes import without_holes
from srviewer.imaging.planes import Levels
from srviewer.imaging.preparation import data_levels, fill_unusable
from srviewer.imaging.sizes import Size
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.enlargement import Enlargement
from srviewer.methods.core.interface import SCALES, Problem
from srviewer.methods.core.registry import METHODS
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.parallel import Progress, no_progress, share


class Stamp(NamedTuple):
    """A file as it is now. Once the file has been edited, its stamp is another."""

    path: Path
    version: tuple[int, int] | None

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        try:
            status = path.stat()
        except OSError:
            return cls(path, None)  # reading it will say what is wrong
        return cls(path, (status.st_mtime_ns, status.st_size))


@dataclass(frozen=True)
class Request:
    """The part of a setup that decides the source."""

    image: Stamp | Pasted
    truth: Stamp | None
    size: Size
    degradation: Degradation | None
    """None where the image is the input itself."""
    knows_kernel: bool
    wraps: bool = False
    frame: int = 0

    @classmethod
    def of(cls, setup: Setup, stamps: dict[Path, Stamp]) -> "Request":
        assert setup.image is not None
        image = stamps[setup.image] if isinstance(setup.image, Path) else setup.image
        if setup.ready_input and isinstance(image, Stamp):
            return cls(stamps[setup.ready_input], image, setup.size_in_use, None, False, frame=setup.frame)
        if setup.mode is Mode.SCORE:
            return cls(
                image, None, setup.size_in_use, setup.degradation, setup.knows_kernel, frame=setup.frame
            )
        truth = stamps[setup.truth] if setup.truth else None
        return cls(image, truth, setup.size_in_use, None, False, setup.wraps, setup.frame)

    @property
    def name(self) -> str:
        return self.image.name if isinstance(self.image, Pasted) else self.image.path.name

    @property
    def path(self) -> Path | None:
        return None if isinstance(self.image, Pasted) else self.image.path

    def shows_same_as(self, other: "Request") -> bool:
        """Whether both are of one image, even if its file was edited in between."""
        return self.image == other.image or (self.path is not None and self.path == other.path)


@dataclass(frozen=True, eq=False)
class Source:
    request: Request
    picture: Picture
    """The image as it was read."""
    problem: Problem
    input_result: Result
    truth_result: Result | None
    suited: tuple[str, ...] = ()
    """The methods that are made for this kind of picture."""
    frames: Sequence[Frame] = ()
    """All that its file holds."""
    footage: Mapping[Frame, Footage | None] = field(default_factory=dict)
    """For each kind of frame that has been on show, since finding it can mean reading them all."""
    bookmarks: dict[int, Array] = field(default_factory=dict)
    """Shared by the sources of one animation, so that the slider need not replay it."""

    @property
    def frame(self) -> int:
        """The file may have lost frames since this one was chosen."""
        return min(self.request.frame, max(len(self.frames) - 1, 0))

    @property
    def name(self) -> str:
        return self.request.name

    @property
    def levels(self) -> Levels:
        """The display range that all panes share."""
        return self.problem.levels

    @property
    def profile(self) -> bytes | None:
        return self.picture.metadata.profile

    @property
    def scale(self) -> int:
        return self.problem.scale

    @property
    def input(self) -> Image:
        return self.input_result.pixels

    @property
    def truth(self) -> Image | None:
        return self.truth_result.pixels if self.truth_result else None

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of the output."""
        height, width = self.request.size.of(self.problem.shape)
        return height, width

    @property
    def factor(self) -> float:
        """Output pixels to each of the input's."""
        return self.input_result.pyramid.pixel_size

    @property
    def has_whole_scale(self) -> bool:
        """Whether the output is ``scale`` times the input. At other sizes, ``scale`` means nothing."""
        return self.shape == (self.problem.shape[0] * self.scale, self.problem.shape[1] * self.scale)

    def enlargement(
        self, spec: MethodSpec, strength: float = 1, progress: Progress = no_progress
    ) -> Enlargement:
        return Enlargement.fit(spec, self.problem, self.request.size, strength, progress)


def load_source(request: Request, earlier: Source | None, progress: Progress) -> Source:
    """``earlier`` saves reading the same file again."""
    if (
        earlier
        and request.degradation is request.truth is None
        and replace(earlier.request, size=request.size) == request
    ):
        return _resized(earlier, request)
    same = earlier if earlier and earlier.request.image == request.image else None
    bookmarks = same.bookmarks if same else {}
    picture, frames, known, footage = _read(request, same, bookmarks, share(progress, 0, 0.4))
    progress(0.4)
    small, truth = _input_and_truth(request, without_holes(picture), share(progress, 0.4, 0.6))
    progress(0.6)
    kernel = request.degradation.shrink_kernel if request.degradation and request.knows_kernel else None
    problem = pose_problem(small, SCALES[0], kernel, wrap=request.wraps, footage=footage)
    levels, profile = problem.levels, picture.metadata.profile
    progress(0.8)
    shown = Result(small, Pyramid.of(problem.image, levels=levels, profile=profile))
    progress(0.9)
    truth_result = None if truth is None else fixed_result(truth, problem, profile)
    suited = tuple(name for name, method in METHODS.items() if method.suits and method.suits(problem))
    return _resized(
        Source(request, picture, problem, shown, truth_result, suited, frames, known, bookmarks), request
    )


def _read(
    request: Request, same: Source | None, bookmarks: dict[int, Array], progress: Progress
) -> tuple[Picture, Sequence[Frame], Mapping[Frame, Footage | None], Footage | None]:
    """The picture, its file's frames, the footage that is known so far, and the picture's own."""
    if isinstance(request.image, Pasted):
        return request.image.picture, (), {}, None
    if same and len(same.frames) == 1:
        return same.picture, same.frames, {}, None
    known = dict(same.footage) if same else {}
    with open_image(request.image.path, bookmarks) as file:
        index = min(request.frame, len(file.frames) - 1)
        frame, enlarges = file.frames[index], request.degradation is None
        if enlarges and frame not in known:
            known[frame] = footage_of(file, index, progress)
        picture = same.picture if same and same.frame == index else file.read(index)
        return picture, file.frames, known, known[frame] if enlarges else None


def _resized(source: Source, request: Request) -> Source:
    """For the request's size, with no pixel read again."""
    shape = source.problem.shape
    factor = max(request.size.of(shape)) / max(shape)
    problem = replace(source.problem, scale=int(factor) if factor in SCALES else SCALES[0])
    shown = Result(source.input, source.input_result.pyramid.magnified(factor))
    return replace(source, request=request, problem=problem, input_result=shown)


def _input_and_truth(request: Request, pixels: Image, progress: Progress) -> tuple[Image, Image | None]:
    scale = int(request.size.factor(pixels.shape))
    if request.degradation is not None:
        if min(pixels.shape[:2]) < scale:
            raise SrviewerError(
                f"{request.name} is {size_text(pixels.shape)}, too small to shrink by {scale}. "
                "Choose Enlarge my image instead."
            )
        return request.degradation.apply(pixels, scale, progress), crop_to_multiple(pixels, scale)
    if request.truth is None:
        return pixels, None
    return pixels, read_at_output_size(request.truth.path, pixels.shape, scale, request.frame)


def read_at_output_size(path: Path, input_shape: tuple[int, ...], scale: int, frame: int) -> Image:
    """A truth or an outside result. It may be cropped as the protocol crops, but it is never resized."""
    pixels = read_image(path, frame).pixels
    fitting = [s for s in SCALES if (pixels.shape[0] // s, pixels.shape[1] // s) == input_shape[:2]]
    if scale in fitting:
        return crop_to_multiple(pixels, scale)
    wanted = size_text((input_shape[0] * scale, input_shape[1] * scale))
    advice = (
        f"It fits ×{fitting[0]}." if fitting else "Resizing it would change the scores, so it is not used."
    )
    raise SrviewerError(
        f"{path.name} is {size_text(pixels.shape)}, but the {size_text(input_shape)} input "
        f"gives {wanted} at ×{scale}. {advice}"
    )


def fixed_result(pixels: Image, problem: Problem, profile: bytes | None) -> Result:
    """A picture that no method made. The input's display range means nothing to one of another type."""
    shown = np.ascontiguousarray(fill_unusable(pixels))
    own_levels = problem.levels if pixels.dtype == problem.image.dtype else data_levels(shown)
    return Result(pixels, Pyramid.of(shown, levels=own_levels, profile=profile))


def size_text(shape: tuple[int, ...]) -> str:
    return f"{shape[1]} × {shape[0]}"
