"""``srviewer.upscale``, and the recipe that it shares with batches and the window."""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, as_image
from srviewer.imaging.degradation import known_kernel
from srviewer.imaging.footage import Footage
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.limits import require_room
from srviewer.imaging.sizes import Length, Size
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.enlargement import Enlargement
from srviewer.methods.core.interface import SCALES, Problem
from srviewer.methods.core.method import BEST, Values
from srviewer.methods.core.registry import Choice, resolve
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.parallel import Progress, no_progress, share

EDGES = ("mirror", "wrap")
_FIT_SHARE = 0.2


def upscale(
    image: Image,
    scale: float | None = None,
    method: Choice | None = None,
    *,
    width: Length | None = None,
    height: Length | None = None,
    long_side: Length | None = None,
    paper: str | None = None,
    dpi: float | None = None,
    edges: str = "mirror",
    strength: float = 1,
    kernel: str | None = None,
    kernel_sigma: float = 1,
    progress: Progress = no_progress,
    **parameters: Any,
) -> Image:
    """Enlarge an image. The result has the input's type and channels.

    Give any ``scale``; or a ``width``, ``height`` or ``long_side``, in pixels or as ``"29.7cm"`` at a
    ``dpi``; or a ``paper``. The default is ×2. With ``model=``, the model's method and scale are used.
    ``edges="wrap"`` keeps a tiling texture seamless. ``strength`` blends from bicubic, at 0, to the method,
    at 1. ``kernel`` names the filter that shrank the image, if that is known. Other keywords are the method's
    parameters. ``method`` is a name, the path of a network or a Python file, or a ``function(image, scale)``.

    >>> import numpy as np
    >>> upscale(np.zeros((20, 30, 3), np.uint8), 1.5, "bicubic").shape
    (30, 45, 3)
    >>> upscale(np.zeros((20, 30), np.uint8), method="bicubic", width="2in", dpi=150).shape
    (200, 300)
    """
    sizes = {"scale": scale, "width": width, "height": height, "long_side": long_side, "paper": paper}
    others = {"edges": edges, "strength": strength, "kernel": kernel, "kernel_sigma": kernel_sigma}
    return Recipe.given(method, parameters, dpi=dpi, **sizes, **others).apply(image, progress)


@dataclass(frozen=True)
class Recipe:
    """How to enlarge: checked once, and then applied to any number of images."""

    spec: MethodSpec
    size: Size
    strength: float = 1
    known_kernel: Kernel | None = None
    edges: str = "mirror"

    def __post_init__(self) -> None:
        if not (isinstance(self.strength, numbers.Real) and 0 <= self.strength <= 1):
            raise SrviewerError(f"The strength must be a number from 0 to 1, not {self.strength!r}.")
        if self.edges not in EDGES:
            raise SrviewerError(f"The edges must be {' or '.join(EDGES)}, not {self.edges!r}.")

    @classmethod
    def of(
        cls,
        spec: MethodSpec,
        size: Size | None = None,
        strength: float = 1,
        kernel: Kernel | None = None,
        edges: str = "mirror",
    ) -> "Recipe":
        """A size that is left out is the model's scale, or else ×2."""
        size = size or Size(spec.checked_scale(None))
        spec.require_reachable(size.scale)  # refuses a wrong model before any image is read
        return cls(spec, size, strength, kernel, edges)

    @classmethod
    def given(cls, method: Choice | None, settings: Values, /, **keywords: Any) -> "Recipe":
        """From the keywords of ``upscale``. Those that are none of its own join the method's settings."""
        sizes = {entry.name: keywords.pop(entry.name, None) for entry in fields(Size)}
        kernel = known_kernel(keywords.pop("kernel", None), keywords.pop("kernel_sigma", 1))
        strength, edges = keywords.pop("strength", 1), keywords.pop("edges", "mirror")
        spec = resolve(method, {**keywords, **settings})
        return cls.of(spec, Size.given(spec.checked_scale(None), **sizes), strength, kernel, edges)

    def pose(self, image: Image, footage: Footage | None = None) -> Problem:
        return pose_problem(image, SCALES[0], self.known_kernel, wrap=self.edges == "wrap", footage=footage)

    def fit(self, image: Image, progress: Progress = no_progress) -> Enlargement:
        image = as_image(image)
        require_room(self.size.of(image.shape), image.itemsize)
        return Enlargement.fit(self.spec, self.pose(image), self.size, self.strength, progress)

    def apply(self, image: Image, progress: Progress = no_progress, notes: list[str] | None = None) -> Image:
        """The enlarged image. A choice that the method made for it is added to ``notes``."""
        enlargement = self.fit(image, share(progress, 0, _FIT_SHARE))
        if notes is not None and enlargement.note:
            notes.append(self.words_for(enlargement.note))
        return enlargement.run(share(progress, _FIT_SHARE, 1))

    def words_for(self, note: str) -> str:
        """A method's note may repeat what the user has set, which the method did not choose."""
        return f"{self.spec.method.title} {'chose' if self.spec.preset == BEST else 'used'}: {note}."

    def without_choices(self, notes: Iterable[str]) -> list[str]:
        """For the window, whose controls show those."""
        opening = self.words_for("").removesuffix(".")
        return [note for note in notes if opening not in note]
