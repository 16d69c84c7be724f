"""The form of the networks, which training, enlarging and explaining share.

In YCbCr, ``HR = depth_to_space(linear(LR) + tail(body(head(LR))))``. The head and the linear path read 5×5
pixels and the others 3×3. A leaky ReLU follows the head and each layer of the body.

The damage, the look and the scale are the same all over an image, so they set the weights instead of being
inputs.
"""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.imaging.kernels import BICUBIC
from srviewer.methods.common.damage import Damage

SCALES = (1, 2, 3, 4)
LEAK = 0.1
WINDOW = 5
# These bring every stored weight to about the same size, so that one learning rate suits them all.
_HEAD_GAIN, _TAIL_GAIN, _LINEAR_GAIN, _MIXING_GAIN = 8, 1 / 32, 0.1, 0.5


class Architecture(NamedTuple):
    width: int
    dilations: tuple[int, ...]
    """One for each layer of the body, and one for the tail. 0 stands for a layer that reads one pixel."""
    factors: int
    """How many numbers the damage, the look and the scale are boiled down to, the constant 1 included."""


class Layer(NamedTuple):
    weight: Any
    """Outputs × inputs × rows × columns."""
    bias: Any


def fold(
    stored: Mapping[str, Any], codes: Any, looks: Any, scale: int, constants: Mapping[str, Any], xp: Any
) -> list[Layer]:
    """The head, the body, the tail and the linear path, with a first axis for the ``codes`` of damage.

    ``looks`` is one number, or a column of them. ``xp`` is NumPy for enlarging, and PyTorch for training.
    """
    hidden = xp.tanh(codes @ stored["damage"] + looks * stored["look"] + stored["scale"][scale - 1])
    factors = xp.tanh(hidden @ stored["factors"]) * constants["variable"] + constants["constant"]

    def mixed(name: str) -> Any:
        return (factors @ stored[name].reshape(len(stored[name]), -1)).reshape(-1, *stored[name].shape[1:])

    def zero_sum(filters: Any) -> Any:
        # Filters that ignore the mean make a brighter input give the same result, only brighter.
        filters = filters.reshape(len(codes), -1, 3, WINDOW**2)
        return (filters - filters.mean(-1)[..., None]).reshape(len(codes), -1, 3, WINDOW, WINDOW)

    def square(filters: Any) -> Any:
        side = math.isqrt(filters.shape[-1] // width)
        return filters.reshape(len(codes), -1, width, side, side)

    width, biases, mixings = stored["head"].shape[1], mixed("biases"), mixed("mixings")
    layers = [Layer(_HEAD_GAIN * zero_sum(mixed("head")), biases[:, 0])]
    flat = xp.maximum(biases[:, 0], LEAK * biases[:, 0])[..., None]  # the features of a flat input
    for number in range(mixings.shape[1]):
        weight = stored[f"body{number}"]
        weight = weight + _MIXING_GAIN * mixings[:, number] @ weight
        layers.append(Layer(square(weight), biases[:, number + 1]))
        flat = layers[-1].weight.sum((3, 4)) @ flat + layers[-1].bias[..., None]
        flat = xp.maximum(flat, LEAK * flat)
    tail = square(_TAIL_GAIN * stored[f"tail{scale}"] * (1 + mixed(f"gains{scale}")[..., None]))
    layers.append(Layer(tail, -(tail.sum((3, 4)) @ flat)[..., 0]))  # so that what is flat stays exactly flat
    linear = constants["bicubic"] + _LINEAR_GAIN * zero_sum(mixed(f"linear{scale}"))
    return [*layers, Layer(linear, xp.zeros_like(layers[-1].bias))]


@cache
def constants(factors: int, scale: int) -> dict[str, Array]:
    indices, weights = BICUBIC.taps(1 / scale, 0, scale)
    taps = np.zeros((scale, WINDOW + 4))
    np.add.at(taps, (np.arange(scale)[:, None], indices + 4), weights)
    bicubic = np.einsum("cd,ay,bx->cabdyx", np.eye(3), taps[:, 2:-2], taps[:, 2:-2])
    first = np.arange(factors) == 0
    arrays = {"bicubic": bicubic.reshape(-1, 3, WINDOW, WINDOW), "constant": first, "variable": 0.5 * ~first}
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def shapes(architecture: Architecture) -> dict[str, tuple[int, ...]]:
    """Of the stored arrays."""
    width, dilations, factors = architecture
    depth, hidden, taps = len(dilations) - 1, 32, [9 if dilation else 1 for dilation in dilations]
    found: dict[str, tuple[int, ...]] = {
        "damage": (len(Damage()), hidden),
        "look": (hidden,),
        "scale": (len(SCALES), hidden),
        "factors": (hidden, factors),
        "head": (factors, width, 3 * WINDOW**2),
        "biases": (factors, depth + 1, width),
        "mixings": (factors, depth, width, width),
    }
    found |= {f"body{number}": (width, taps[number] * width) for number in range(depth)}
    for scale in SCALES:
        outputs = 3 * scale**2
        found |= {
            f"tail{scale}": (outputs, taps[-1] * width),
            f"linear{scale}": (factors, outputs, 3 * WINDOW**2),
        }
        found |= {f"gains{scale}": (factors, outputs)}
    return found
