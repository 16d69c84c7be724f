"""Building a small network for ONNX Runtime, from weights that are known only once the input is."""

from collections.abc import Callable
from typing import Any

import numpy as np

from srviewer.imaging.arrays import Array, Plane

INPUT = "input"


class Graph:
    """Each method adds a node and returns the name of its output."""

    def __init__(self) -> None:
        import onnx  # here, so that the methods that have no network do not wait for it

        self._onnx = onnx
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def node(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(
            self._onnx.helper.make_node(kind, names, [f"node{len(self._nodes)}"], **attributes)
        )
        return str(self._nodes[-1].output[0])

    def convolution(self, source: str, weight: Array, bias: Array, stride: int = 1, dilation: int = 1) -> str:
        """With no padding, so the output is smaller."""
        weights = (array.astype(np.float32) for array in (weight, bias))
        return self.node("Conv", source, *weights, strides=[stride] * 2, dilations=[dilation] * 2)

    def compiled(self, channels: int) -> Callable[[Plane], Plane]:
        """From a batch of planes to the last node's output. Any number of threads may call it at once."""
        import onnxruntime

        helper, floats = self._onnx.helper, self._onnx.TensorProto.FLOAT
        source = helper.make_tensor_value_info(INPUT, floats, ["batch", channels, "rows", "columns"])
        result = helper.make_tensor_value_info(self._nodes[-1].output[0], floats, None)
        graph = helper.make_graph(self._nodes, "srviewer", [source], [result], self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # our own pool spreads the tiles
        # Each session would keep as much memory as its largest tile took, for as long as it lives.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        return lambda batch: session.run(None, {INPUT: batch})[0]

    def _constant(self, array: Array) -> str:
        self._constants.append(self._onnx.numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)
