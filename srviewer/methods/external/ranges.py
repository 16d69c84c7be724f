"""The range of values that a network takes. No file states it, and a wrong one still gives a picture."""

import itertools
import math

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Levels, Plane
from srviewer.imaging.files import read_image
from srviewer.imaging.planes import luma, to_planes
from srviewer.imaging.resampling import shrink
from srviewer.imaging.tiling import Region, cut
from srviewer.locations import SAMPLE_IMAGES
from srviewer.methods.external.network import Network, Reading

RANGES = {"1": (0, 1), "255": (0, 255), "-1..1": (-1, 1)}
_SIDE, _EDGE = 64, 4
_PLAUSIBLE = 0.15
"""The greatest root mean square error, with white at 1, of a picture that is still the input."""
_CLEARLY_WORSE = 1.5
_RARE_INPUT = _CLEARLY_WORSE**2
"""Few networks take −1 to 1, so that comes into question only where it is clearly better."""
_SAME_PICTURE = 0.25 / 255


def find_reading(network: Network) -> Reading:
    """The one under which real detail, once enlarged, shrinks back to the input."""
    probe, trim = _detail(network), network.trim
    wanted = probe[:, *Region.whole(probe.shape[1:]).grown(-trim).slices]
    edge = min(_EDGE, min(wanted.shape[1:]) // 4)
    inner = (slice(None), *Region.whole(wanted.shape[1:]).grown(-edge).slices)
    trials = []
    for takes in RANGES.values():
        output = network.forward(probe * np.float32(takes[1] - takes[0]) + np.float32(takes[0]))
        for black, white in RANGES.values() if np.isfinite(output).all() else ():
            picture = ((output - np.float32(black)) / np.float32(white - black)).clip(0, 1)
            error = _distance(shrink(picture, network.scale)[inner], wanted[inner])
            trials.append((error * (_RARE_INPUT if takes[0] else 1), Reading(takes, (black, white)), picture))
    trials.sort(key=lambda trial: trial[0])
    if not trials or trials[0][0] > _PLAUSIBLE:
        raise _unclear(network, "in no usual range does its output shrink back to its input")
    close = list(itertools.takewhile(lambda trial: trial[0] <= _CLEARLY_WORSE * trials[0][0], trials))
    if any(_distance(picture, close[0][2]) > _SAME_PICTURE for _, _, picture in close):
        raise _unclear(network, f"{close[0][1].words} and {close[1][1].words} suit it about as well")
    return min((reading for _, reading, _ in close), key=lambda reading: reading != Reading())


def _detail(network: Network) -> Plane:
    """A shrunken face, hair and badge: what such networks are trained on."""
    photograph = read_image(SAMPLE_IMAGES / "astronaut.png").pixels
    region = Region.whole(network.probe_shape(_SIDE, _SIDE)).scaled(4).moved(40, 110)
    planes = shrink(to_planes(cut(photograph, region), Levels.of_type(photograph)), 4).clip(0, 1)
    return planes if network.channels == 3 else luma(planes)[None]


def _distance(first: Plane, second: Plane) -> float:
    return math.sqrt(np.square(first - second).mean())


def _unclear(network: Network, reason: str) -> SrviewerError:
    return SrviewerError(
        f"Which values does {network.name} take? That is unclear, since {reason}. Set its white to 1, 255 "
        "or -1..1, and its output_white too if that differs."
    )
