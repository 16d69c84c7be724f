"""An ONNX super-resolution model, and what can be found out about it by running it on test patterns."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Plane
from srviewer.methods.core.interface import SCALES
from srviewer.runtime.lazy import cached_property

MAX_REACH = 48
"""Models with global attention see every pixel. Past this many, context is not worth its time."""
_PROBE_SIDE = 64
_TYPES = {"float": np.float32, "float16": np.float16, "double": np.float64, "uint8": np.uint8}


class Network:
    """Takes and gives planes with white at 1, whatever the model's own layout and type."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.file_size = path.stat().st_size
        self._session = _open_session(path)
        inputs = self._session.get_inputs()
        if len(inputs) != 1:
            raise self._unsuitable(f"it takes {len(inputs)} inputs, and srviewer gives it one image")
        self._input_name, shape = inputs[0].name, inputs[0].shape
        element = inputs[0].type.removeprefix("tensor(").removesuffix(")")
        if element not in _TYPES:
            raise self._unsuitable(f"it takes {element} values, not floats or bytes")
        self._type = _TYPES[element]
        sides = [side if isinstance(side, int) and side > 0 else 0 for side in shape]
        if len(sides) != 4:
            raise self._unsuitable(f"its input has {len(sides)} axes, not batch, channels, rows and columns")
        if sides[0] > 1:
            raise self._unsuitable(f"it takes {sides[0]} images at once. Export it with a batch size of 1")
        self._channels_last = sides[1] not in (1, 3) and sides[3] in (1, 3)
        channels, rows, columns = (sides[3], *sides[1:3]) if self._channels_last else sides[1:]
        if channels not in (0, 1, 3):
            raise self._unsuitable(f"it takes {channels} channels, not one or three")
        self.fixed_shape = (rows, columns)
        """The rows and columns that it insists on, with 0 where any number will do."""
        self.channels = channels or (3 if self._accepts(3, _PROBE_SIDE) else 1)
        self.scale = self._find_scale()

    def run(self, planes: Plane, white: float = 1) -> Plane:
        """``white`` is the value that the model takes for white."""
        result = self._run_unchecked(planes, white)
        expected = (self.channels, planes.shape[1] * self.scale, planes.shape[2] * self.scale)
        if result.shape != expected:
            raise self._unsuitable(f"it does not enlarge every size of input by ×{self.scale}")
        if not np.isfinite(result).all():
            raise self._unsuitable("its output holds NaN or infinite values")
        return result

    @cached_property
    def size_step(self) -> int:
        """Models that pool or attend in windows take only multiples of some size."""
        steps = (1, 2, 4, 8, 16, 32)
        fitting = (step for step in steps if self._accepts(self.channels, _PROBE_SIDE + step, self.scale))
        return next(fitting, _PROBE_SIDE)

    @cached_property
    def white(self) -> float:
        """1 or 255. The file does not say, but only in its own range does a model keep a smooth picture."""
        rows, columns = np.indices(self._shape(_PROBE_SIDE, _PROBE_SIDE))
        shifts = np.arange(self.channels)[:, None, None]
        waves = np.asarray(0.5 + 0.3 * np.sin(rows / 7 + shifts) * np.cos(columns / 9), np.float32)

        def error(white: float) -> float:
            blocks = self._run_unchecked(waves, white).reshape(self.channels, len(rows), self.scale, -1)
            shrunk = blocks.mean(axis=2).reshape(*waves.shape, self.scale).mean(axis=3)
            return float(np.median(np.abs(shrunk - waves)))

        return 255 if error(1) > max(0.02, 4 * error(255)) and error(255) < 0.05 else 1

    @cached_property
    def reach(self) -> int:
        """How many pixels away a change in the input still shows in the output, up to the probe's edge."""
        random = np.random.default_rng(0)
        across = max(32, self.size_step)
        reach, white = 0, self.white
        for axis, shape in ((1, self._shape(128, across)), (2, self._shape(across, 128))):
            before = random.random((self.channels, *shape), np.float32)
            after = before.copy()
            length = before.shape[axis]
            first, last = length * 7 // 16, length * 9 // 16
            band = after.swapaxes(0, axis)[first : last + 1]
            band[...] = random.random(band.shape) > 0.5
            change = np.abs(self.run(after, white) - self.run(before, white)).max(axis=(0, 3 - axis))
            changed = np.flatnonzero(change > 1e-6) // self.scale
            reach = max(reach, first - changed.min(initial=first), changed.max(initial=last) - last)
        return int(reach)

    def _shape(self, rows: int, columns: int) -> tuple[int, int]:
        return self.fixed_shape[0] or rows, self.fixed_shape[1] or columns

    def _grey(self, channels: int, side: int) -> Plane:
        return np.full((channels, *self._shape(side, side)), 0.5, np.float32)

    def _accepts(self, channels: int, side: int, scale: int = 0) -> bool:
        probe = self._grey(channels, side)
        try:
            shape = self._run_unchecked(probe).shape
        except SrviewerError:
            return False
        return not scale or shape[1:] == (probe.shape[1] * scale, probe.shape[2] * scale)

    def _find_scale(self) -> int:
        probe = self._grey(self.channels, _PROBE_SIDE)
        (_, rows, columns), (channels, new_rows, new_columns) = probe.shape, self._run_unchecked(probe).shape
        if channels != self.channels:
            raise self._unsuitable(f"it turns {self.channels} channels into {channels}")
        if (new_rows, new_columns) == (rows, columns):
            raise self._unsuitable(
                "its output is no larger than its input. Export it with its enlarging step"
            )
        for scale in SCALES:
            if (new_rows, new_columns) == (rows * scale, columns * scale):
                return scale
        raise self._unsuitable(
            f"it turns {columns}×{rows} pixels into {new_columns}×{new_rows}, which is not ×2, ×3 or ×4"
        )

    def _run_unchecked(self, planes: Plane, white: float = 1) -> Plane:
        if self._type is np.uint8:
            white, batch = 255, np.rint(planes[None].clip(0, 1) * 255)
        else:
            batch = planes[None] * np.float32(white)
        if self._channels_last:
            batch = batch.transpose(0, 2, 3, 1)
        try:
            result = self._session.run(None, {self._input_name: np.ascontiguousarray(batch, self._type)})[0]
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            size = f"{planes.shape[2]}×{planes.shape[1]}"
            raise self._unsuitable(f"it fails on {size} pixels ({_first_line(error)})") from error
        if not isinstance(result, np.ndarray) or result.ndim != 4 or len(result) != 1:
            raise self._unsuitable("its output is not an image")
        # Models converted from TensorFlow often change the layout on one side only.
        channels_last = result.shape[1] > 4 >= result.shape[3]
        image = result[0].transpose(2, 0, 1) if channels_last else result[0]
        return np.ascontiguousarray(image, np.float32) / np.float32(255 if image.dtype == np.uint8 else white)

    def _unsuitable(self, reason: str) -> SrviewerError:
        return SrviewerError(f"{self.name} cannot be used to enlarge images: {reason}.")


def load_network(source: str | os.PathLike[str]) -> Network:
    """Open a model file. It is opened again only once it has changed."""
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        raise SrviewerError("The onnx method needs a model. Set its model parameter to an .onnx file.")
    path = Path(source).absolute()
    try:
        status = path.stat()
    except OSError as error:
        raise SrviewerError(f"Cannot read the model {source}: {error.strerror or error}.") from error
    return _cached_network(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=4)
def _cached_network(path: Path, modified: int, size: int) -> Network:
    return Network(path)


def _open_session(path: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # tiles already run side by side on our own pool
    options.log_severity_level = 4  # failures reach the user as messages, and some probes are meant to fail
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise SrviewerError(
            f"{path.name} is damaged, or is not an ONNX model that can run here ({_first_line(error)})."
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rpartition(" : ")[2][:200].rstrip(".")
