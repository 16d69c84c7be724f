"""The linear filter that made a pixel.

The signs of a network's units sort each neighbourhood into a class, as the VQ codebook does. While no
sign changes, every layer is linear, and so the pixel is exactly one filter of the input, plus a constant.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.planes import LUMA_WEIGHTS, TO_YCBCR
from srviewer.imaging.resampling import enlarge
from srviewer.imaging.tiling import Region
from srviewer.methods.core.cards import Card, Tile, TileCard
from srviewer.methods.core.pixel_cards import ExplainedPixel
from srviewer.methods.core.records import Step, Trace, Vote
from srviewer.methods.neural.architecture import LEAK, WINDOW, constants
from srviewer.methods.neural.network import TunedNetwork

_PART = "predicted detail"
_SHOWN = 5
"""Pixels on each side, in the close view. Nearly all of a filter's weight lies within them."""


def record(networks: Sequence[TunedNetwork], tile: Plane, result: Plane, trace: Trace) -> None:
    scale = networks[0].scale
    plain = enlarge(tile, scale)
    trace.parts |= {"interpolation": plain, _PART: result - plain}
    trace.steps += [
        Step("Input", "The small image: all that the method is given.", tile, "picture"),
        Step("Bicubic", "The first estimate.", plain, "estimate"),
        Step(
            "Predicted detail",
            "The network gives each pixel a filter of its own.",
            result - plain,
            "difference",
        ),
        Step("After the network", "The estimate with that added.", result, "estimate"),
    ]
    if trace.pixel is not None:
        trace.votes.append(_vote(networks, tile.reshape(-1, *tile.shape[-2:]), trace.pixel))


def _vote(networks: Sequence[TunedNetwork], planes: Plane, pixel: tuple[int, int]) -> Vote:
    """In YCbCr, or in grey. The predictor is what the networks add to bicubic's filter."""
    scale, reach = networks[0].scale, max(network.reach for network in networks)
    (row, down), (column, across) = divmod(pixel[0], scale), divmod(pixel[1], scale)
    box = Region(row, column, row + 1, column + 1).grown(reach)
    window = planes[:, *box.slices].astype(np.float64)
    output = np.zeros((len(planes), scale, scale))
    output[:, down, across] = LUMA_WEIGHTS if len(planes) == 3 else 1
    weights, constant = np.zeros_like(window), 0.0
    for network in networks:
        own, offset = linear_filter(network, _middle(window, network.reach), output.ravel())
        _middle(weights, network.reach)[...] += own
        constant += offset
    if len(planes) == 3:
        window, weights = (
            np.tensordot(TO_YCBCR, window, 1),
            np.tensordot(np.linalg.inv(TO_YCBCR).T, weights, 1),
        )
    added = weights.copy()
    _middle(added, WINDOW // 2)[0] -= constants(1, scale)["bicubic"][down * scale + across, 0]
    return Vote(
        _PART,
        box,
        window[0],
        window.ravel(),
        0,
        added.reshape(1, -1),
        np.array([constant]),
        0,
        1,
        details={"filter": weights},
    )


def linear_filter(network: TunedNetwork, window: Array, output: Array) -> tuple[Array, float]:
    """The weights over ``window``, and the constant, of one mix of the middle pixel's outputs."""
    *inner, tail, linear = network.layers
    values, slopes = window, []
    for (weight, bias), dilation in zip(inner, network.dilations, strict=False):
        side = values.shape[1] - dilation * (weight.shape[2] - 1)
        sums = bias[:, None, None] + sum(
            np.tensordot(weight[..., y, x], values[:, *place], 1)
            for y, x, place in _taps(weight, dilation, side)
        )
        slopes.append(np.where(sums > 0, 1, LEAK))
        values = sums * slopes[-1]
    # Back from the output: how much each unit, and at last each input pixel, counts for it.
    counts, constant = output[:, None, None], 0.0
    steps = zip([*inner, tail], network.dilations, [*slopes, 1], strict=False)
    for (weight, bias), dilation, slope in reversed(list(steps)):
        counts = counts * slope
        constant += float(bias @ counts.sum(axis=(1, 2)))
        wider = np.zeros((weight.shape[1], *2 * [counts.shape[1] + dilation * (weight.shape[2] - 1)]))
        for y, x, place in _taps(weight, dilation, counts.shape[1]):
            wider[:, *place] += np.tensordot(weight[..., y, x].T, counts, 1)
        counts = wider
    _middle(counts, WINDOW // 2)[...] += np.tensordot(output, linear.weight, 1)
    return counts, constant


def vote_cards(pixel: ExplainedPixel, vote: Vote) -> list[Card]:
    weights = vote.details["filter"]
    near = _middle(weights, _SHOWN)
    patch, mark = _middle(vote.patch, _SHOWN), (_SHOWN, _SHOWN)
    added = _middle(vote.predictor.reshape(weights.shape), _SHOWN)[0]
    constant = f"{pixel.unit * float(vote.bias[0]):+.{pixel.decimals}f}"
    whole = [
        Tile(plane, name, under=vote.patch)
        for plane, name in zip(weights, ("Luma", "Cb", "Cr"), strict=False)
    ]
    return [
        TileCard("Patch", "The input around this pixel.", [Tile(pixel.in_levels(patch), mark=mark)], "grey"),
        TileCard("Filter", f"The input times this, {constant}.", [Tile(near[0], under=patch)]),
        TileCard("Beyond bicubic", "The same, less bicubic's weights.", [Tile(added, under=patch)]),
        TileCard("Whole reach", "Faint weights, magnified.", whole, reach=float(np.abs(near).max()) / 10),
        *pixel.corrections,
    ]


def _taps(weight: Array, dilation: int, side: int) -> list[tuple[int, int, tuple[slice, slice]]]:
    """Each row and column of a filter, with the inputs that it reads for a square of outputs."""
    places = product(range(weight.shape[2]), repeat=2)
    return [(y, x, Region(0, 0, side, side).moved(y * dilation, x * dilation).slices) for y, x in places]


def _middle(planes: Array, reach: int) -> Array:
    centre = planes.shape[-1] // 2
    return planes[..., centre - reach : centre + reach + 1, centre - reach : centre + reach + 1]
