"""A trained network: as it is stored, and with its weights set for one input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.imaging.planes import TO_YCBCR
from srviewer.methods.common.damage import Damage
from srviewer.methods.common.graph import INPUT, Graph
from srviewer.methods.core.model import Model, shipped_model
from srviewer.methods.neural.architecture import LEAK, WINDOW, Architecture, Layer, constants, fold, shapes
from srviewer.runtime.lazy import cached_property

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

    def tuned(self, damage: Damage, scale: int, share: float = 1) -> "TunedNetwork":
        """``share`` is its part in a mean of several."""
        layers = fold(self.weights, damage.code[None], scale, constants(self.architecture.factors, scale), np)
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

    def posed(self, transpose: bool, flip_down: bool, flip_across: bool) -> "TunedNetwork":
        """The network that poses its input so, enlarges it, and poses the result back."""

        def back(array: Array, rows: int) -> Array:
            array = np.flip(array, (rows,) * flip_down + (rows + 1,) * flip_across)
            return array.swapaxes(rows, rows + 1) if transpose else array

        def blocks_back(array: Array) -> Array:
            return back(array.reshape(3, self.scale, self.scale, -1), 1).reshape(array.shape)

        *inner, tail, linear = (Layer(back(weight, 2), bias) for weight, bias in self.layers)
        outer = (Layer(blocks_back(weight), blocks_back(bias)) for weight, bias in (tail, linear))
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

    def blocks(self, planes: Plane) -> Plane:
        """Planes × scale × scale × rows × columns: the HR blocks, less ``reach`` on each side."""
        result = self._session(planes[None])
        return result.reshape(len(planes), self.scale, self.scale, *result.shape[2:])

    @cached_property
    def _session(self) -> Callable[[Plane], Plane]:
        graph, last = Graph(), INPUT
        *inner, tail, linear = self.layers
        for layer, dilation in zip(inner, self.dilations, strict=False):
            last = graph.node("LeakyRelu", graph.convolution(last, *layer, 1, max(dilation, 1)), alpha=LEAK)
        last = graph.convolution(last, *tail, 1, max(self.dilations[-2], 1))
        rim = np.full(2, self.reach - WINDOW // 2)
        graph.node(
            "Add", last, graph.convolution(graph.node("Slice", INPUT, rim, -rim, np.array([2, 3])), *linear)
        )
        return graph.compiled(linear.weight.shape[1])
