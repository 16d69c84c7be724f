"""The registry of metrics, and scoring under the protocol of the super-resolution literature."""

import math
import numbers
from collections.abc import Callable, Collection
from dataclasses import dataclass

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, as_image
from srviewer.imaging.metrics.similarity import WHITE, mean_error_and_ssim
from srviewer.imaging.tiling import Region
from srviewer.runtime.lazy import cached_property
from srviewer.runtime.parallel import Progress, no_progress

CHANNELS = ("y", "rgb")


@dataclass(frozen=True)
class Protocol:
    """How two images are compared. Published figures use luma, and a border as wide as the scale."""

    border: int = 0
    channel: str = "y"

    def __post_init__(self) -> None:
        if self.channel not in CHANNELS:
            raise SrviewerError(f"The channel must be y or rgb, not {self.channel!r}.")
        if not isinstance(self.border, numbers.Integral) or self.border < 0:
            raise SrviewerError(f"The border must be a whole number of pixels, not {self.border!r}.")

    def describe(self) -> str:
        channel = "luma (BT.601, 16–235)" if self.channel == "y" else "RGB"
        border = f"{self.border}-pixel" if self.border else "no"
        return f"{channel}, {border} border left out"


@dataclass(frozen=True, eq=False)
class Pair:
    """What a metric is given: two images of one size, with the border left out already."""

    result: Image
    truth: Image
    channel: str
    progress: Progress
    with_ssim: bool

    @cached_property
    def error_and_ssim(self) -> tuple[float, float]:
        return mean_error_and_ssim(self.result, self.truth, self.channel, self.with_ssim, self.progress)


@dataclass(frozen=True)
class Metric:
    """One entry in ``METRICS`` gives it a column in each table of scores, and a key in JSON."""

    title: str
    function: Callable[[Pair], float]
    higher_is_better: bool
    decimals: int
    unit: str = ""

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def text(self, value: float) -> str:
        return "∞" if value == math.inf else f"{value:.{self.decimals}f}"


def _decibels(pair: Pair) -> float:
    error = pair.error_and_ssim[0]
    return 10 * (2 * math.log10(WHITE) - math.log10(error)) if error else math.inf


METRICS = {
    "psnr": Metric("PSNR", _decibels, higher_is_better=True, decimals=2, unit="dB"),
    "ssim": Metric("SSIM", lambda pair: pair.error_and_ssim[1], higher_is_better=True, decimals=4),
    "mse": Metric("MSE", lambda pair: pair.error_and_ssim[0], higher_is_better=False, decimals=2),
}


class Score(dict[str, float]):
    """Each metric's value by its name, which also reads as an attribute: ``score.psnr``."""

    def __getattr__(self, name: str) -> float:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def psnr(result: Image, truth: Image, border: int = 0, channel: str = "y") -> float:
    """Peak signal-to-noise ratio in decibels. The peak is the white of the images' type.

    >>> import numpy as np
    >>> truth = np.zeros((8, 8), np.uint8)
    >>> round(psnr(truth + 1, truth), 2)
    48.13
    """
    return score(result, truth, Protocol(border, channel), only=["psnr"]).psnr


def mse(result: Image, truth: Image, border: int = 0, channel: str = "y") -> float:
    """Mean squared error, on a scale of 0 to 255."""
    return score(result, truth, Protocol(border, channel), only=["mse"]).mse


def ssim(result: Image, truth: Image, border: int = 0, channel: str = "y") -> float:
    """Mean structural similarity (Wang, Bovik, Sheikh and Simoncelli, 2004, equation 13)."""
    return score(result, truth, Protocol(border, channel), only=["ssim"]).ssim


def score(
    result: Image,
    truth: Image,
    protocol: Protocol,
    progress: Progress = no_progress,
    *,
    region: Region | None = None,
    only: Collection[str] | None = None,
) -> Score:
    """Every metric, or ``only`` some. A ``region`` is scored as a crop of what lies inside the border."""
    result, truth = as_image(result, "result"), as_image(truth, "truth")
    if result.shape[:2] != truth.shape[:2]:
        raise _mismatch(result.shape, truth.shape)
    inside = Region.whole(truth.shape).grown(-protocol.border)
    scored = inside.overlap(region or inside)
    if scored is None:
        raise SrviewerError(f"A border of {protocol.border} pixels leaves nothing to score.")
    names = METRICS if only is None else only
    pair = Pair(result[scored.slices], truth[scored.slices], protocol.channel, progress, "ssim" in names)
    return Score({name: METRICS[name].function(pair) for name in names})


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
