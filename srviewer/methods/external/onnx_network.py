"""An ONNX file as a network. The file says little about itself, so the rest is found by running it."""

from pathlib import Path
from typing import Any

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Plane
from srviewer.methods.core.interface import SCALES
from srviewer.methods.external.network import Network, Reading, first_line
from srviewer.methods.external.ranges import find_reading
from srviewer.runtime.lazy import cached_property

_TYPES = {"float": np.float32, "float16": np.float16, "double": np.float64, "uint8": np.uint8}
_STEPS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 56, 64, 96, 128)
_PROBE_SIDES = (64, 96, 120, 112, 128)
"""Each step divides one of them."""
_LIGHT_MODEL_BYTES = 300_000


class OnnxNetwork(Network):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        # A network's time per pixel grows with its weights, and a cancel waits for one tile.
        self.tile_side = 256 if path.stat().st_size < _LIGHT_MODEL_BYTES else 96
        self._session = _open_session(path)
        inputs = self._session.get_inputs()
        if len(inputs) != 1:
            raise self.unsuitable(f"it takes {len(inputs)} inputs, and srviewer gives it one image")
        self._input_name, shape = inputs[0].name, inputs[0].shape
        element = inputs[0].type.removeprefix("tensor(").removesuffix(")")
        if element not in _TYPES:
            raise self.unsuitable(f"it takes {element} values, not floats or bytes")
        self._type = _TYPES[element]
        sides = [side if isinstance(side, int) and side > 0 else 0 for side in shape]
        if len(sides) != 4:
            raise self.unsuitable(f"its input has {len(sides)} axes, not batch, channels, rows and columns")
        if sides[0] > 1:
            raise self.unsuitable(f"it takes {sides[0]} images at once. Export it with a batch size of 1")
        self._channels_last = sides[1] not in (1, 3) and sides[3] in (1, 3)
        channels, rows, columns = (sides[3], *sides[1:3]) if self._channels_last else sides[1:]
        if channels not in (0, 1, 3):
            raise self.unsuitable(f"it takes {channels} channels, not one or three")
        self.fixed_shape = (rows, columns)
        self._measure((channels,) if channels else (3, 1))

    @cached_property
    def reading(self) -> Reading:
        return find_reading(self)

    def forward(self, values: Plane) -> Plane:
        batch = np.rint(values[None].clip(0, 255)) if self._type is np.uint8 else values[None]
        if self._channels_last:
            batch = batch.transpose(0, 2, 3, 1)
        try:
            result = self._session.run(None, {self._input_name: np.ascontiguousarray(batch, self._type)})[0]
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            size = f"{values.shape[2]}×{values.shape[1]}"
            raise self.unsuitable(f"it fails on {size} pixels ({first_line(error)})") from error
        if not isinstance(result, np.ndarray) or result.ndim != 4 or len(result) != 1:
            raise self.unsuitable("its output is not an image")
        # Models converted from TensorFlow often change the layout on one side only.
        channels_last = result.shape[1] > 4 >= result.shape[3]
        return np.ascontiguousarray(result[0].transpose(2, 0, 1) if channels_last else result[0], np.float32)

    def _measure(self, channel_counts: tuple[int, ...]) -> None:
        """Find the channels, the step, the scale and the trim."""
        failures = []
        for self.channels, side in ((count, side) for side in _PROBE_SIDES for count in channel_counts):
            try:
                return self._measure_at(side)
            except SrviewerError as error:
                failures.append(error)
        raise failures[0]

    def _measure_at(self, side: int) -> None:
        (rows, columns), (channels, new_rows, new_columns) = self._shapes(side)
        if channels != self.channels:
            raise self.unsuitable(f"it turns {self.channels} channels into {channels}")
        if new_rows <= rows:
            raise self.unsuitable("its output is no larger than its input. Export it with its enlarging step")
        # Where a side is free, its growth tells a cropped ×4 from a ×3. If not, the least crop is likeliest.
        for scale in SCALES:
            trim, rest = divmod(rows * scale - new_rows, 2 * scale)
            if trim < 0 or rest or new_columns != (columns - 2 * trim) * scale:
                continue
            self.scale, self.trim = scale, trim
            steps = (step for step in _STEPS if side % step == 0 and self._enlarges(side + step))
            if step := next(steps, 0):
                self.size_step = step
                return
        raise self.unsuitable(
            f"it turns {columns}×{rows} pixels into {new_columns}×{new_rows}, which is not ×2, ×3 or ×4"
        )

    def _shapes(self, side: int) -> tuple[tuple[int, int], tuple[int, ...]]:
        shape = self.fixed_shape[0] or side, self.fixed_shape[1] or side
        return shape, self.forward(np.full((self.channels, *shape), 0.5, np.float32)).shape

    def _enlarges(self, side: int) -> bool:
        try:
            given, made = self._shapes(side)
        except SrviewerError:
            return False
        return made[1:] == tuple((length - 2 * self.trim) * self.scale for length in given)


def _open_session(path: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # tiles already run side by side on our own pool
    options.log_severity_level = 4  # failures reach the user as messages, and some probes are meant to fail
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise SrviewerError(
            f"{path.name} is damaged, or is not an ONNX model that can run here ({first_line(error)})."
        ) from error
