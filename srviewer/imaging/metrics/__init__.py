"""The registry of metrics, and scoring under the protocol of the super-resolution literature."""

import math
import numbers
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, Plane, as_image
from srviewer.imaging.metrics.peak import whites
from srviewer.imaging.metrics.similarity import (
    WHITE,
    Whites,
    mean_error_and_ssim,
    multiscale_ssim,
    scored_planes,
)
from srviewer.imaging.tiling import Region
from srviewer.runtime.extras import require_torch
from srviewer.runtime.lazy import cached_property
from srviewer.runtime.parallel import Progress, no_progress

CHANNELS = {"y": "luma (BT.601, 16–235)", "rgb": "RGB", "basicsr": "BasicSR's unrounded luma"}


@dataclass(frozen=True)
class Protocol:
    """How two images are compared. Published figures use luma, and a border as wide as the scale."""

    border: int = 0
    channel: str = "y"
    peak: float | None = None
    """The value of white. None is that of the images' type, and refuses those that seem to have another."""

    def __post_init__(self) -> None:
        if self.channel not in CHANNELS:
            raise SrviewerError(f"The channel must be y, rgb or basicsr, not {self.channel!r}.")
        if not isinstance(self.border, numbers.Integral) or self.border < 0:
            raise SrviewerError(f"The border must be a whole number of pixels, not {self.border!r}.")
        if self.peak is not None:
            if not (isinstance(self.peak, numbers.Real) and 0 < float(self.peak) < math.inf):
                raise SrviewerError(f"The peak must be a number above 0, such as 4095, not {self.peak!r}.")
            object.__setattr__(self, "peak", float(self.peak))  # plain, for JSON

    def describe(self) -> str:
        border = f"{self.border}-pixel" if self.border else "no"
        peak = f", peak {self.peak:.10g}" if self.peak else ""
        return f"{CHANNELS[self.channel]}, {border} border left out{peak}"


@dataclass(frozen=True, eq=False)
class Pair:
    """What a metric is given: two images of one size, with the border left out already."""

    result: Image
    truth: Image
    channel: str
    whites: Whites
    progress: Progress
    with_ssim: bool

    @cached_property
    def error_and_ssim(self) -> tuple[float, float]:
        return mean_error_and_ssim(
            self.result, self.truth, self.channel, self.whites, self.with_ssim, self.progress
        )

    def planes(self, channel: str) -> tuple[Plane, Plane]:
        """Whole, from 0 to 255. Where the truth is unknown, it is taken to equal the result."""
        ours, true = scored_planes(self.result, self.truth, channel, self.whites)
        return ours, np.where(np.isnan(true), ours, true)


@dataclass(frozen=True)
class Metric:
    """One entry in ``METRICS`` gives it a column in each table of scores, and a key in JSON."""

    title: str
    function: Callable[[Pair], float]
    higher_is_better: bool
    decimals: int
    unit: str = ""
    on_request: bool = False
    """Whether it is measured only when it is asked for."""
    packages: tuple[str, ...] = ()
    """Those of the torch extra that it needs."""
    detail: str = ""
    """What a protocol must say of it."""

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def text(self, value: float) -> str:
        return "∞" if value == math.inf else f"{value:.{self.decimals}f}"


def _decibels(pair: Pair) -> float:
    error = pair.error_and_ssim[0]
    return 10 * (2 * math.log10(WHITE) - math.log10(error)) if error else math.inf


def _perceptual(title: str, package: str, detail: str) -> Metric:
    def distance(pair: Pair) -> float:
        from srviewer.imaging.metrics import perceptual

        ours, true = pair.planes("rgb")
        return getattr(perceptual, title.lower())(ours / WHITE, true / WHITE, pair.progress)

    packages = (package, "huggingface_hub", "safetensors")
    return Metric(title, distance, False, 4, on_request=True, packages=packages, detail=detail)


def _multiscale(pair: Pair) -> float:
    return multiscale_ssim(*pair.planes(pair.channel), pair.progress)


METRICS = {
    "psnr": Metric("PSNR", _decibels, higher_is_better=True, decimals=2, unit="dB"),
    "ssim": Metric("SSIM", lambda pair: pair.error_and_ssim[1], higher_is_better=True, decimals=4),
    "mse": Metric(
        "MSE", lambda pair: pair.error_and_ssim[0], higher_is_better=False, decimals=2, detail="MSE on 0–255"
    ),
    "ms-ssim": Metric("MS-SSIM", _multiscale, higher_is_better=True, decimals=4, on_request=True),
    "lpips": _perceptual("LPIPS", "lpips", "LPIPS with VGG-16, on RGB"),
    "dists": _perceptual("DISTS", "DISTS_pytorch", "DISTS at full size, on RGB"),
}


def metrics_with(asked: Iterable[str] = ()) -> tuple[str, ...]:
    """The names of the usual metrics and of these, which are checked before any long work."""
    wanted = {str(name).lower().replace("_", "-") for name in asked}
    for name in wanted:
        if name not in METRICS:
            raise SrviewerError(f"There is no metric {name!r}. Choose from: {', '.join(METRICS)}.")
        if METRICS[name].packages:
            require_torch(METRICS[name].title, *METRICS[name].packages)
    return tuple(name for name, metric in METRICS.items() if name in wanted or not metric.on_request)


def describe_metrics(names: Iterable[str]) -> str:
    """What follows a protocol's own description."""
    return "".join(f"; {METRICS[name].detail}" for name in names if METRICS[name].detail)


class Score(dict[str, float]):
    """Each metric's value by its name, which also reads as an attribute: ``score.psnr``."""

    def __getattr__(self, name: str) -> float:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def psnr(
    result: Image, truth: Image, border: int = 0, channel: str = "y", peak: float | None = None
) -> float:
    """Peak signal-to-noise ratio in decibels. ``peak`` is the value of white, if it is not the type's.

    >>> import numpy as np
    >>> truth = np.zeros((8, 8), np.uint8)
    >>> round(psnr(truth + 1, truth), 2)
    48.13
    """
    return score(result, truth, Protocol(border, channel, peak), only=["psnr"]).psnr


def mse(result: Image, truth: Image, border: int = 0, channel: str = "y", peak: float | None = None) -> float:
    """Mean squared error, on a scale of 0 to 255."""
    return score(result, truth, Protocol(border, channel, peak), only=["mse"]).mse


def ssim(
    result: Image, truth: Image, border: int = 0, channel: str = "y", peak: float | None = None
) -> float:
    """Mean structural similarity (Wang, Bovik, Sheikh and Simoncelli, 2004, equation 13)."""
    return score(result, truth, Protocol(border, channel, peak), only=["ssim"]).ssim


def score(
    result: Image,
    truth: Image,
    protocol: Protocol,
    progress: Progress = no_progress,
    *,
    region: Region | None = None,
    only: Collection[str] | None = None,
) -> Score:
    """The usual metrics, or ``only`` some. A ``region`` is scored as a crop of what is inside the border."""
    result, truth = _scorable(result, "result", protocol), _scorable(truth, "truth", protocol)
    if result.shape[:2] != truth.shape[:2]:
        raise _mismatch(result.shape, truth.shape)
    inside = Region.whole(truth.shape).grown(-protocol.border)
    scored = inside.overlap(region or inside)
    if scored is None:
        raise SrviewerError(f"A border of {protocol.border} pixels leaves nothing to score.")
    names, found = metrics_with() if only is None else only, whites(result, truth, protocol.peak)
    crops = result[scored.slices], truth[scored.slices]
    pair = Pair(*crops, protocol.channel, found, progress, "ssim" in names)
    return Score({name: METRICS[name].function(pair) for name in names})


def _scorable(image: Any, name: str, protocol: Protocol) -> Image:
    """Signed and wide integers have no white of their own, so they need the peak."""
    if isinstance(image, np.ndarray) and image.dtype.kind in "iu" and image.dtype.str[1:] not in ("u1", "u2"):
        if protocol.peak is None:
            raise SrviewerError(
                f"The {name} holds {image.dtype} values, whose white is not known. Set the peak."
            )
        image = image.astype(np.float64)
    return as_image(image, name)


def match_truth(truth: Image, shape: tuple[int, ...], scale: int) -> Image:
    """The truth for a result of this shape: cropped if it is only not a multiple of the scale."""
    if all(side in (ours, ours + side % scale) for side, ours in zip(truth.shape[:2], shape, strict=False)):
        return truth[: shape[0], : shape[1]]
    raise _mismatch(shape, truth.shape)


def _mismatch(result: tuple[int, ...], truth: tuple[int, ...]) -> SrviewerError:
    return SrviewerError(
        f"The result is {result[1]}×{result[0]} and the truth is {truth[1]}×{truth[0]}. "
        "They must be the same size; check the scale."
    )
