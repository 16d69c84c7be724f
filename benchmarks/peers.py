"""The other upscalers that we are timed against. They need ``pip install ".[peers]"``."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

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
    import cv2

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
    return _timing_only(FSRCNN_LAYERS, "PRelu", image, 2, threads)


def ecbsr(layers: int, width: int, image: Image, scale: int, threads: int) -> Callable[[], object]:
    """ECBSR-M<layers>C<width> (Zhang et al. 2021), with plain ReLUs, which run faster than its PReLUs."""
    shapes = ((1, width, 3), *[(width, width, 3)] * layers, (width, scale**2, 3))
    return _timing_only(shapes, "Relu", image, scale, threads)


def real_esrgan(folder: Path, threads: int) -> Upscaler:
    """Real-ESRGAN general v3 at ×4, the network of Upscayl's lite model. Reading it needs the torch extra."""
    import torch

    stored = torch.load(folder / "realesr-general-x4v3.pth")
    stored = {name: array.numpy() for name, array in stored.get("params", stored).items()}
    parts = ("{}.weight", 0), ("{}.bias", 0), ("{}.weight", 1)
    layers = [
        [stored.get("body." + part.format(layer + step)) for part, step in parts] for layer in range(0, 68, 2)
    ]
    run = _session(layers, "PRelu", 4, threads)

    def upscale(image: Image) -> Image:
        planes = np.moveaxis(image, -1, 0)[None] / np.float32(255)
        large = run(planes)[0] + planes[0].repeat(4, 1).repeat(4, 2)
        return np.moveaxis(255 * large, 0, -1).round().clip(0, 255).astype(np.uint8)

    return upscale


def _timing_only(
    shapes: Sequence[tuple[int, int, int]], activation: str, image: Image, scale: int, threads: int
) -> Callable[[], object]:
    """The bare layers with random weights, on one channel of the image."""
    random = np.random.default_rng(0)
    layers = [
        [
            0.1 * random.standard_normal(shape, np.float32)
            for shape in ((outputs, inputs, side, side), outputs, outputs)
        ]
        for inputs, outputs, side in shapes
    ]
    return partial(_session(layers, activation, scale, threads), image[None, None, ..., 1] / np.float32(255))


def _session(layers: list[list[Any]], activation: str, scale: int, threads: int) -> Callable[[Image], Image]:
    """Each layer is a weight, a bias and PReLU's slopes. Depth to space takes the last activation's place."""
    nodes, weights, last = [], [], "input"
    for index, (weight, bias, slopes) in enumerate(layers):
        names = [f"weight{index}", f"bias{index}"]
        weights += map(numpy_helper.from_array, (weight, bias), names)
        nodes.append(
            helper.make_node("Conv", [last, *names], [f"sum{index}"], pads=[weight.shape[2] // 2] * 4)
        )
        if index + 1 < len(layers):
            inputs = [f"sum{index}"]
            if activation == "PRelu":
                inputs.append(f"slopes{index}")
                weights.append(numpy_helper.from_array(slopes[:, None, None], inputs[-1]))
            nodes.append(helper.make_node(activation, inputs, [last := f"active{index}"]))
    nodes.append(helper.make_node("DepthToSpace", nodes[-1].output, ["output"], blocksize=scale, mode="CRD"))
    source = helper.make_tensor_value_info(
        "input", TensorProto.FLOAT, [1, layers[0][0].shape[1], "rows", "columns"]
    )
    result = helper.make_tensor_value_info("output", TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "peer", [source], [result], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # it would slow the next in turn
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda planes: session.run(None, {"input": planes})[0]
