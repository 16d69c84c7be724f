"""The other upscalers that we are timed against. They need ``pip install ".[peers]"``."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import PIL.Image
from onnx import TensorProto, helper, numpy_helper

from srviewer.imaging.arrays import Image

Upscaler = Callable[[Image], Image]
FSRCNN_LAYERS = ((1, 56, 5), (56, 12, 1), *[(12, 12, 3)] * 4, (12, 56, 1), (56, 4, 5))
"""Channels in, channels out and kernel side."""


def opencv(folder: Path, name: str, scale: int, threads: int) -> Upscaler:
    """``name`` is FSRCNN or ESPCN."""
    cv2.setNumThreads(threads)
    network = cv2.dnn_superres.DnnSuperResImpl_create()
    network.readModel(str(folder / f"{name}_x{scale}.pb"))
    network.setModel(name.lower(), scale)
    return lambda image: network.upsample(image if image.ndim == 2 else image[..., ::-1]).reshape(
        image.shape[0] * scale, -1, *image.shape[2:]
    )[..., :: 1 if image.ndim == 2 else -1]


def pillow_bicubic(image: Image) -> PIL.Image.Image:
    return PIL.Image.fromarray(image).resize((2 * image.shape[1], 2 * image.shape[0]), PIL.Image.BICUBIC)


def onnx_fsrcnn(image: Image, threads: int) -> Callable[[], object]:
    """FSRCNN's layers at ×2 with random weights, on one channel of the image: for timing only."""
    random = np.random.default_rng(0)
    nodes, weights, last = [], [], "input"
    for index, (inputs, outputs, side) in enumerate(FSRCNN_LAYERS):
        for name, shape in {
            "w": (outputs, inputs, side, side),
            "b": (outputs,),
            "slope": (outputs, 1, 1),
        }.items():
            weights.append(
                numpy_helper.from_array(0.1 * random.standard_normal(shape, np.float32), f"{name}{index}")
            )
        nodes.append(
            helper.make_node("Conv", [last, f"w{index}", f"b{index}"], [f"c{index}"], pads=[side // 2] * 4)
        )
        nodes.append(helper.make_node("PRelu", [f"c{index}", f"slope{index}"], [last := f"a{index}"]))
    nodes[-1] = helper.make_node("DepthToSpace", [nodes[-2].output[0]], ["output"], blocksize=2)
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("input", "output")]
    graph = helper.make_graph(nodes, "fsrcnn", *ends, weights[:-1])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # it would slow the next in turn
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    plane = image[None, None, ..., 1] / np.float32(255)
    return lambda: session.run(None, {"input": plane})
