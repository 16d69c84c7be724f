"""Estimating the damage from the pixels alone: a JPEG saved again as PNG is still a JPEG.

A tiny network describes squares from all over the input. It weighs them, since a flat square
shows noise and a busy one shows blur, and concludes from their weighted means.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array, Plane, colour_count
from srviewer.imaging.kernels import BOX
from srviewer.imaging.planes import TO_YCBCR, to_planes
from srviewer.imaging.resampling import shrink
from srviewer.imaging.tiling import Region, cut
from srviewer.methods.common.damage import Damage, ramp
from srviewer.methods.common.graph import INPUT, Graph
from srviewer.methods.core.interface import Problem
from srviewer.methods.core.model import shipped_model
from srviewer.runtime.parallel import map_parallel

SIDE = 44
_SQUARES = 32
_SPREAD = np.array([0.7548776662, 0.5698402910])
"""Multiples of these cover a unit square evenly and never line up, as steps of the golden ratio do a line."""
_DOUBT = (0.2, 1.5)
"""Between these log odds the damage fades in. Repairing a clean input costs more than missing a little."""
_TRAINED_PIXELS, _THUMBNAIL_ODDS = 7 * SIDE**2, 2
"""Where the squares overlap, the network sees the same pixels again, and is surer than it should be."""
_FEWEST_PIXELS, _FEWEST_FOR_BLUR = (16**2, 56**2), (96**2, 128**2)
_SLIGHT_BLUR, _BLUR_ODDS = (0.13, 0.25), 3
"""Less is the network's own error; and the log odds that blur alone adds, which go if it is not believed."""
_EDGE_STEPS = (12, 20)
"""In grey levels, from one block of 4×4 pixels to the next. A quarter of a photograph's are mostly larger."""
_FAINTEST = 0.06
"""In the units of the code. Less than this of any amount is the network's own error."""
STRIDES = (1, 2, 2, 1, 1)
_VIEWS = 4
LAYERS = {
    "first": (3 * 25, 16),
    "second": (16 * 4, 32),
    "third": (32 * 9, 32),
    "fourth": (32 * 9, 48),
    "fifth": (48, 64),
    "square": (64, 96),
    "attention": (96, _VIEWS),
    "picture": (96, 96),
    "answer": (96, 2 + len(Damage())),
}
"""Inputs and outputs."""
_FIRST_GAINS = [2.0 ** (2 + number % 4 * 1.3) for number in range(16)]
"""Each filter saturates at another contrast, so that together they span faint noise and hard edges."""


class Estimate(NamedTuple):
    damage: Damage = Damage()
    graphics: float = 0
    """From 0 to 1: how surely it is text or flat colour, with the sharp edges that a renderer gives."""
    edges: float = 1
    """From 0, for a sky, stars or a lone cell, to 1, for a picture with edges in many places."""


def estimate_damage(problem: Problem) -> Estimate:
    """It takes the same time for any size of input, and changes little when the input changes little."""
    if problem.repaired:
        return Estimate()
    weights, describe = _network()
    squares, pixels = _squares(problem), np.prod(problem.shape)
    features = np.concatenate(map_parallel(describe, np.split(squares, 4)))
    damaged, drawn, *amounts = conclude(weights, features[None, ..., 0, 0], np)[0]
    damaged -= _THUMBNAIL_ODDS * (1 - ramp(pixels, 0, _TRAINED_PIXELS))
    edges = _edges(squares)
    # A soft subject looks just like blur, and sharpening it does great harm. Only many edges are proof,
    # and in a small grey picture they may all be one cell's.
    proof = edges * (ramp(pixels, *_FEWEST_FOR_BLUR) if np.array_equal(squares[:, 0], squares[:, 2]) else 1)
    blurred = ramp(amounts[0], *_SLIGHT_BLUR)
    amounts[0] = min(amounts[0], amounts[0] * proof * blurred)
    damaged -= _BLUR_ODDS * blurred * (1 - proof)
    code = np.array(amounts) * ramp(damaged, *_DOUBT)
    graphics = float(ramp(drawn, 0, 2) * ramp(Damage.from_code(code).aliasing, 0.05, 0.2))
    code *= ramp(pixels, *_FEWEST_PIXELS)
    code *= ramp(np.abs(code), _FAINTEST / 2, 2 * _FAINTEST)
    damage = Damage.from_code(code).possible
    # A renderer neither blurs nor sharpens.
    return Estimate(damage._replace(softness=damage.softness * (1 - graphics)), graphics, edges)


def _edges(squares: Plane) -> float:
    blocks = shrink(squares[:, 1], 4, BOX)
    steps = np.hypot(blocks[:, 1:, 1:] - blocks[:, :-1, :-1], blocks[:, 1:, :-1] - blocks[:, :-1, 1:])
    return float(ramp(np.sort(steps, None)[3 * steps.size // 4], *_EDGE_STEPS))


def _squares(problem: Problem) -> Plane:
    places = (np.arange(_SQUARES)[:, None] * _SPREAD + 0.5) % 1
    corners = np.rint(places * (np.array(problem.shape) - SIDE)).astype(int)
    pixels = np.vstack([cut(problem.image, Region(0, 0, SIDE, SIDE).moved(*corner)) for corner in corners])
    planes = to_planes(pixels, problem.levels)[: colour_count(pixels)].reshape(-1, _SQUARES, SIDE, SIDE)
    # The network has only ever seen eight bits.
    return np.broadcast_to(np.rint(255 * planes.clip(0, 1)), (3, *planes.shape[1:])).swapaxes(0, 1).copy()


@cache
def _network() -> tuple[dict[str, Array], Callable[[Plane], Plane]]:
    weights = {name: array.astype(np.float64) for name, array in shipped_model("damage").arrays.items()}
    (first, bias), *others = filters(weights, np)
    graph = Graph()
    last = graph.node(
        "Tanh", graph.convolution(INPUT, np.einsum("oiyx,ic->ocyx", first, TO_YCBCR / 255), bias)
    )
    for (weight, bias), stride in zip(others, STRIDES[1:], strict=True):
        last = graph.node("Relu", graph.convolution(last, weight, bias, stride))
    graph.node("GlobalAveragePool", last)
    return weights, graph.compiled(3)


def filters(weights: Mapping[str, Any], xp: Any) -> list[tuple[Any, Any]]:
    """The weight and the bias of each convolution. A tanh follows the first, and a ReLU the others."""
    first = weights["first"].reshape(16, 3, 25)
    first = (first - first.mean(-1)[..., None]) * xp.asarray(_FIRST_GAINS)[:, None, None]
    found, channels = [(first.reshape(16, 3, 5, 5), weights["first_bias"])], 16
    for name in list(LAYERS)[1 : len(STRIDES)]:
        inputs, outputs = LAYERS[name]
        side = round((inputs / channels) ** 0.5)
        found.append((weights[name].reshape(outputs, channels, side, side), weights[f"{name}_bias"]))
        channels = outputs
    return found


def conclude(weights: Mapping[str, Any], features: Any, xp: Any) -> Any:
    """From pictures × squares × features: the log odds of damage, those of a drawing, and the damage's code.

    ``xp`` is NumPy, or PyTorch in training.
    """

    def dense(name: str, values: Any) -> Any:
        return values @ weights[name].T + weights[f"{name}_bias"]

    squares = dense("square", xp.log(features + 0.02) / 2 + 0.5).clip(min=0)
    # Bounded, so that no one square, with a hot pixel in it, can outvote the rest.
    shares = xp.exp(2 * xp.tanh(dense("attention", squares)))[..., None]
    views = (squares.reshape(*squares.shape[:2], _VIEWS, -1) * shares).sum(1) / shares.sum(1)
    answers = dense("answer", dense("picture", views.reshape(len(views), -1)).clip(min=0))
    return answers * xp.asarray([3.0, 3.0] + [0.3] * len(Damage()))
