"""A trained network: as it is stored, and with its weights set for one input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.planes import TO_YCBCR
from srviewer.methods.common.damage import Damage
from srviewer.methods.common.graph import INPUT, Graph
from srviewer.methods.common.symmetry import orientation_orders
from srviewer.methods.core.model import Model, shipped_model
from srviewer.methods.neural.architecture import LEAK, WINDOW, Architecture, Layer, constants, fold, shapes
from srviewer.runtime.compiler import compiled
from srviewer.runtime.lazy import cached_property
from srviewer.runtime.simd import peek, poke

_MOST_REACH = 40


@dataclass(frozen=True, eq=False)
class Network:
    architecture: Architecture
    weights: Mapping[str, Array]

    @classmethod
    def of(cls, model: Model) -> "Network":
        model.require("neural")
        dilations = model.array("dilations", np.uint8, (None,)).tolist()
        if not 0 < sum(dilations) <= _MOST_REACH:
            raise model.damaged("its dilations array is missing or wrong")
        factors, width, _ = model.array("head", np.float16, (None, None, None)).shape
        architecture = Architecture(width, tuple(dilations), factors)
        wanted = shapes(architecture).items()
        return cls(
            architecture,
            {name: model.array(name, np.float16, shape).astype(np.float32) for name, shape in wanted},
        )

    @property
    def arrays(self) -> dict[str, Array]:
        """For a ``Model``. Half precision changes no score by as much as 0.001 dB."""
        arrays = {name: self.weights[name].astype(np.float16) for name in shapes(self.architecture)}
        return arrays | {"dilations": np.array(self.architecture.dilations, np.uint8)}

    @property
    def sees_colour(self) -> bool:
        return bool(self.weights["head"][..., WINDOW**2 :].any())

    def tuned(self, damage: Damage, scale: int, look: float = 0, share: float = 1) -> "TunedNetwork":
        """``share`` is its part in a mean of several."""
        fixed = constants(self.architecture.factors, scale)
        layers = fold(self.weights, damage.code[None], look, scale, fixed, np)
        head, *body, tail, linear = (Layer(weight[0], bias[0]) for weight, bias in layers)
        tail, linear = (Layer(share * weight, share * bias) for weight, bias in (tail, linear))
        return TunedNetwork((head, *body, tail, linear), (1, *self.architecture.dilations, 1), scale)


@cache
def shipped_network(name: str) -> Network:
    return Network.of(shipped_model(f"neural-{name}"))


@dataclass(frozen=True, eq=False)
class TunedNetwork:
    """Plain convolutions: the head, the body, the tail, and last the linear path."""

    layers: tuple[Layer, ...]
    dilations: tuple[int, ...]
    scale: int

    @property
    def reach(self) -> int:
        """How many LR pixels away an input still counts."""
        return WINDOW // 2 + sum(self.dilations[1:-1])

    def oriented(self, orientation: int) -> "TunedNetwork":
        """With every filter, and each block of outputs, in one of the eight orientations."""

        def reordered(array: Array, side: int, shape: tuple[int, int, int]) -> Array:
            return array.reshape(shape)[:, orientation_orders(side)[orientation]].reshape(array.shape)

        *inner, tail, linear = (
            Layer(reordered(weight, weight.shape[2], (-1, weight[0, 0].size, 1)), bias)
            for weight, bias in self.layers
        )
        outer = (
            Layer(*(reordered(array, self.scale, (3, self.scale**2, -1)) for array in layer))
            for layer in (tail, linear)
        )
        return TunedNetwork((*inner, *outer), self.dilations, self.scale)

    def for_planes(self, count: int) -> "TunedNetwork":
        """Reading and writing one grey plane, or three of RGB, where it was trained on YCbCr."""
        into, out_of = (TO_YCBCR, np.linalg.inv(TO_YCBCR)) if count == 3 else (np.eye(3, 1), np.eye(1, 3))

        def reading(layer: Layer) -> Layer:
            return Layer(np.einsum("oiyx,ic->ocyx", layer.weight, into), layer.bias)

        def writing(layer: Layer) -> Layer:
            return Layer(*((out_of @ array.reshape(3, -1)).reshape(-1, *array.shape[1:]) for array in layer))

        head, *body, tail, linear = self.layers
        return TunedNetwork(
            (reading(head), *body, writing(tail), writing(reading(linear))), self.dilations, self.scale
        )

    def add_to(self, result: Plane, planes: Plane, margin: int) -> None:
        """Add the enlarged ``planes`` to ``result``, but for a margin that is at least the ``reach``."""
        rim, step = margin - self.reach, self._step
        inside = planes[:, rim : -rim or None, rim : -rim or None]
        if any(spare := [-side % step for side in inside.shape[1:]]):
            inside = np.pad(inside, [(0, 0), (0, spare[0]), (0, spare[1])])
        blocks = self._session(np.ascontiguousarray(inside)[None])[0]
        _add_blocks(blocks, step * self.scale, margin * self.scale, result)

    @property
    def _step(self) -> int:
        """ONNX Runtime makes 16 channels in the time of one, so a tail with few serves 2×2 pixels at once."""
        tail = self.layers[-2].weight
        return 2 if len(tail) <= 4 and tail.shape[2] == 3 and self.dilations[-2] == 1 else 1

    @cached_property
    def _session(self) -> Callable[[Plane], Plane]:
        graph, last, step = Graph(), INPUT, self._step
        *inner, tail, linear = self.layers
        for layer, dilation in zip(inner, self.dilations, strict=False):
            last = graph.node("LeakyRelu", graph.convolution(last, *layer, 1, max(dilation, 1)), alpha=LEAK)
        last = graph.convolution(last, *_strided(tail, self.scale, step), step, max(self.dilations[-2], 1))
        rim = np.full(2, self.reach - WINDOW // 2)
        middle = graph.node("Slice", INPUT, rim, -rim, np.array([2, 3]))
        graph.node("Add", last, graph.convolution(middle, *_strided(linear, self.scale, step), step))
        return graph.compiled(linear.weight.shape[1])


def _strided(layer: Layer, scale: int, step: int) -> Layer:
    """The layer that makes the blocks of ``step`` × ``step`` pixels as one larger block."""
    weight = layer.weight.reshape(-1, scale, scale, *layer.weight.shape[1:])
    side = weight.shape[-1]
    wide = np.zeros((len(weight), step, scale, step, scale, weight.shape[3], *2 * [side + step - 1]))
    for down, across in product(range(step), repeat=2):
        wide[:, down, :, across, ..., down : down + side, across : across + side] = weight
    bias = np.broadcast_to(layer.bias.reshape(-1, 1, scale, 1, scale), wide.shape[:5])
    return Layer(wide.reshape(-1, *wide.shape[5:]), bias.ravel())


@compiled
def _add_blocks(blocks: Plane, side: int, margin: int, result: Plane) -> None:
    """``result[:, margin:-margin, margin:-margin] += depth_to_space(blocks)``, less what does not fit."""
    planes, height, width = result.shape
    area, pitch = blocks[0].size, blocks.shape[2]
    for plane in range(planes):
        for y in range(height - 2 * margin):
            row = (plane * height + margin + y) * width + margin
            for across in range(side):
                source = ((plane * side + y % side) * side + across) * area + y // side * pitch
                for x in range((width - 2 * margin - across + side - 1) // side):
                    at = row + across + side * x
                    poke(result, at, peek(result, at) + peek(blocks, source + x))
