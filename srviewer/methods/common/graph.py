"""Building a small network for ONNX Runtime, from weights that are known only once the input is.

The few messages of onnx.proto that this takes are written here, because importing the ``onnx`` package holds
Python's lock for half a second, which would freeze the window and delay every command.
"""

import struct
from collections.abc import Callable

from srviewer.imaging.arrays import Array, Plane

INPUT = "input"
_FLOAT, _INT64, _INTS = 1, 7, 7
"""The format's codes for two types of tensor, and for an attribute that is a list. A float is 1 in both."""


class Graph:
    """Each method adds a node and returns the name of its output."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._last = INPUT

    def node(self, kind: str, *inputs: str | Array, **attributes: float | list[int]) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._last = f"node{len(self._parts)}"
        node = _field(1, *names) + _field(2, self._last) + _field(4, kind)
        for name, value in attributes.items():
            if isinstance(value, list):
                node += _field(5, _field(1, name) + _field(8, *value) + _field(20, _INTS))
            else:
                node += _field(5, _field(1, name) + _field(2, value) + _field(20, _FLOAT))
        self._parts.append(_field(1, node))
        return self._last

    def convolution(self, source: str, weight: Array, bias: Array, stride: int = 1, dilation: int = 1) -> str:
        """With no padding, so the output is smaller."""
        return self.node("Conv", source, weight, bias, strides=[stride] * 2, dilations=[dilation] * 2)

    def compiled(self, channels: int) -> Callable[[Plane], Plane]:
        """From a batch of planes to the last node's output. Any number of threads may call it at once."""
        import onnxruntime

        sides = _field(1, _field(2, "batch"), _field(1, channels), _field(2, "rows"), _field(2, "columns"))
        source = _field(1, INPUT) + _field(2, _field(1, _field(1, _FLOAT) + _field(2, sides)))
        result = _field(1, self._last) + _field(2, _field(1, _field(1, _FLOAT)))
        graph = b"".join(self._parts) + _field(2, "srviewer") + _field(11, source) + _field(12, result)
        model = _field(1, 8) + _field(7, graph) + _field(8, _field(2, 17))  # format 8, operator set 17
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # our own pool spreads the tiles
        # Each session would keep as much memory as its largest tile took, for as long as it lives.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        return lambda batch: session.run(None, {INPUT: batch})[0]

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._parts)}"
        code, stored = (_FLOAT, "<f4") if array.dtype.kind == "f" else (_INT64, "<i8")
        tensor = _field(1, *array.shape) + _field(2, code) + _field(8, name)
        self._parts.append(_field(5, tensor + _field(9, array.astype(stored).tobytes())))
        return name


def _field(number: int, *values: float | str | bytes) -> bytes:
    """One field of a protocol buffer, repeated for each value. Whole numbers must not be negative."""
    encoded = b""
    for value in values:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        elif isinstance(value, float):
            encoded += _varint(number << 3 | 5) + struct.pack("<f", value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(data)) + data
    return encoded


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
