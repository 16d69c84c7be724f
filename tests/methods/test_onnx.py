import json

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image

import srviewer
from srviewer.cli import app
from srviewer.errors import Cancelled, SrviewerError
from srviewer.imaging.degradation import degrade
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.registry import resolve
from srviewer.methods.external.onnx import model_scale
from srviewer.workflows.upscaling import upscale

node = onnx.helper.make_node


def save(path, nodes, shape, weights=(), inputs=("x",), element=onnx.TensorProto.FLOAT):
    graph = onnx.helper.make_graph(
        nodes,
        "test",
        [onnx.helper.make_tensor_value_info(name, element, shape) for name in inputs],
        [onnx.helper.make_tensor_value_info("y", element, None)],
        [onnx.numpy_helper.from_array(np.float32(array), name) for name, array in dict(weights).items()],
    )
    onnx.save(
        onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)], ir_version=9), path
    )
    return str(path)


def network(path, channels=3, scale=2, size=("h", "w"), dilation=1, stride=1, channels_last=False):
    """Nearest-neighbour enlargement plus the output of two random layers."""
    random = np.random.default_rng(1)
    weights = {
        "w1": random.normal(0, 0.1, (6, channels * stride**2, 5, 5)),
        "w2": random.normal(0, 0.02, (channels * (scale * stride) ** 2, 6, 3, 3)),
        "scales": [1, 1, scale, scale],
    }
    first, last = ([0, 3, 1, 2], [0, 2, 3, 1]) if channels_last else ([0, 1, 2, 3],) * 2
    nodes = [
        node("Transpose", ["x"], ["in"], perm=first),
        node("SpaceToDepth", ["in"], ["packed"], blocksize=stride),
        node("Conv", ["packed", "w1"], ["a"], pads=[2 * dilation] * 4, dilations=[dilation] * 2),
        node("Relu", ["a"], ["b"]),
        node("Conv", ["b", "w2"], ["c"], pads=[1] * 4),
        node("DepthToSpace", ["c"], ["detail"], blocksize=scale * stride),
        node("Resize", ["in", "", "scales"], ["base"], mode="nearest"),
        node("Add", ["base", "detail"], ["out"]),
        node("Transpose", ["out"], ["y"], perm=last),
    ]
    return save(path, nodes, [1, *size, channels] if channels_last else [1, channels, *size], weights)


def run_whole(model, image):
    batch = np.atleast_3d(image).transpose(2, 0, 1)[None]
    return onnxruntime.InferenceSession(model).run(None, {"x": batch})[0][0].transpose(1, 2, 0).squeeze()


def noise(*shape):
    return np.random.default_rng(2).random(shape, np.float32)


@pytest.mark.parametrize(
    ("channels", "scale", "options"),
    [(3, 2, {}), (1, 3, {}), (3, 4, {}), (1, 2, {"dilation": 9}), (3, 2, {"stride": 2})],
)
def test_tiles_equal_one_run_on_the_whole_image(tmp_path, channels, scale, options):
    model = network(tmp_path / "m.onnx", channels, scale, **options)
    image = noise(270, 302, channels).squeeze()
    assert model_scale(model) == scale
    np.testing.assert_allclose(upscale(image, scale, "onnx", model=model), run_whole(model, image), atol=1e-5)


@pytest.mark.parametrize("options", [{"size": (40, 56)}, {"size": (40, "w")}, {"channels_last": True}])
@pytest.mark.parametrize("shape", [(40, 56, 3), (93, 71, 3)])
def test_fixed_sizes_and_other_layouts_give_the_same_pixels(tmp_path, options, shape):
    image = noise(*shape)
    result = upscale(image, 2, "onnx", model=network(tmp_path / "m.onnx", **options))
    np.testing.assert_allclose(result, run_whole(network(tmp_path / "plain.onnx"), image), atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"channels": 1}, {"size": (32, 32)}, {"stride": 4}])
@pytest.mark.parametrize("shape", [(1, 1), (7, 5, 2), (9, 35, 3), (11, 6, 4)])
def test_any_image_keeps_its_type_and_channels(tmp_path, options, shape):
    image = (noise(*shape) * 65535).astype(np.uint16)
    result = upscale(image, 2, "onnx", model=network(tmp_path / "m.onnx", **options))
    assert (result.dtype, result.shape) == (np.uint16, (2 * shape[0], 2 * shape[1], *shape[2:]))


def test_a_one_channel_model_makes_the_luma_of_a_colour_image(tmp_path):
    model, image = network(tmp_path / "m.onnx", channels=1), noise(30, 40, 3)
    weights = np.float32([0.299, 0.587, 0.114])
    result = upscale(image, 2, "onnx", model=model)
    np.testing.assert_allclose(result @ weights, run_whole(model, image @ weights), atol=1e-5)


def test_a_model_trained_on_0_to_255_is_recognised(tmp_path):
    nodes = [node("Resize", ["x", "", "s"], ["big"], mode="nearest"), node("Add", ["big", "one"], ["y"])]
    model = save(tmp_path / "m.onnx", nodes, [1, 3, "h", "w"], {"s": [1, 1, 2, 2], "one": 1})
    image = np.full((8, 8, 3), 100, np.uint8)
    assert (upscale(image, 2, "onnx", model=model) == 101).all()
    assert (upscale(image, 2, "onnx", model=model, white=1) == 255).all()


@pytest.mark.parametrize("element", ["FLOAT16", "DOUBLE", "UINT8"])
def test_other_number_types_and_a_free_channel_count_work(tmp_path, element):
    element = getattr(onnx.TensorProto, element)
    nodes = [
        node("Cast", ["x"], ["small"], to=onnx.TensorProto.FLOAT),
        node("Resize", ["small", "", "s"], ["big"], mode="nearest"),
        node("Cast", ["big"], ["y"], to=element),
    ]
    model = save(tmp_path / "m.onnx", nodes, ["n", "c", "h", "w"], {"s": [1, 1, 2, 2]}, element=element)
    image = (noise(9, 7, 3) * 255).astype(np.uint8)
    np.testing.assert_array_equal(upscale(image, 2, "onnx", model=model), image.repeat(2, 0).repeat(2, 1))


def test_a_model_that_sees_the_whole_image_says_that_tiles_may_show(tmp_path):
    nodes = [
        node("GlobalAveragePool", ["x"], ["mean"]),
        node("Add", ["x", "mean"], ["sum"]),
        node("Resize", ["sum", "", "s"], ["y"], mode="nearest"),
    ]
    model = save(tmp_path / "m.onnx", nodes, [1, 1, "h", "w"], {"s": [1, 1, 2, 2]})
    for path, warns in ((model, True), (network(tmp_path / "local.onnx"), False)):
        note = (
            resolve("onnx", {"model": path, "white": 1}).fit(pose_problem(noise(400, 300), 2)).enlarger.note
        )
        assert ("tiles may show" in note) == warns


def test_upscale_and_evaluate_take_their_scale_from_the_model(tmp_path, capsys):
    model, folder = network(tmp_path / "m.onnx", scale=3), tmp_path / "set"
    folder.mkdir()
    truth = (noise(30, 36, 3) * 255).astype(np.uint8)
    Image.fromarray(truth).save(folder / "a.png")

    def expected(image):
        return np.rint(run_whole(model, np.float32(image / 255)).clip(0, 1) * 255)

    app(
        ["upscale", str(folder / "a.png"), "-o", str(tmp_path / "b.png"), "--set", f"model={model}"],
        standalone_mode=False,
    )
    np.testing.assert_allclose(Image.open(tmp_path / "b.png"), expected(truth), atol=1)
    capsys.readouterr()
    options = ["-m", "onnx", "--set", f"model={model}", "--channel", "rgb", "--border", "0", "--json"]
    app(["evaluate", str(folder), *options], standalone_mode=False)
    error = np.mean((expected(degrade(truth, 3)) - truth) ** 2)
    assert json.loads(capsys.readouterr().out)["methods"][0]["mean"]["mse"] == pytest.approx(error, rel=1e-4)


def test_progress_is_reported_and_cancels(tmp_path):
    seen = []

    def progress(done):
        seen.append(done)
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        upscale(noise(600, 600), 2, "onnx", model=network(tmp_path / "m.onnx", 1), progress=progress)
    assert seen == sorted(seen) and len(seen) > 3 and seen[-1] < 1


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda path: network(path, channels=4), "takes 4 channels"),
        (lambda path: network(path, scale=1), "no larger than its input"),
        (lambda path: network(path, scale=5), "64×64 pixels into 320×320"),
        (lambda path: network(path, scale=3), "×3, not ×2"),
        (lambda path: save(path, [node("Flatten", ["x"], ["y"])], [1, 3, 8, 8]), "output is not an image"),
        (lambda path: save(path, [node("Relu", ["x"], ["y"])], [1, 10]), "2 axes"),
        (lambda path: save(path, [node("Relu", ["x"], ["y"])], [4, 3, 8, 8]), "batch size of 1"),
        (lambda path: save(path, [node("Add", ["x", "z"], ["y"])], [1, 3, 8, 8], inputs="xz"), "2 inputs"),
        (lambda path: path.write_text("not a model") and path, "m.onnx is damaged"),
        (lambda path: path, "Cannot read the model"),
        (lambda path: "", "needs a model"),
    ],
)
def test_an_unsuitable_model_is_told_why(tmp_path, build, reason):
    with pytest.raises(SrviewerError, match=reason):
        upscale(noise(8, 8, 3), 2, "onnx", model=build(tmp_path / "m.onnx"))


@pytest.mark.parametrize("step", [12, 48, 7])
def test_any_step_of_size_is_found(tmp_path, step):
    nodes = [
        node("SpaceToDepth", ["x"], ["packed"], blocksize=step),
        node("DepthToSpace", ["packed"], ["same"], blocksize=step),
        node("Resize", ["same", "", "s"], ["y"], mode="nearest"),
    ]
    model = save(tmp_path / "m.onnx", nodes, [1, 3, "h", "w"], {"s": [1, 1, 2, 2]})
    image = noise(301, 50, 3)
    np.testing.assert_allclose(upscale(image, 2, model), image.repeat(2, 0).repeat(2, 1), atol=1e-6)


@pytest.mark.parametrize(("size", "trim", "scale"), [("hw", 2, 2), ("hw", 8, 4), ((40, 40), 3, 2)])
def test_a_network_that_crops_its_borders_is_given_more(tmp_path, size, trim, scale):
    kernel = np.zeros((1, 1, 2 * trim + 1, 2 * trim + 1))
    kernel[0, 0, trim, [0, trim, -1]] = 0.05, 0.9, 0.05
    nodes = [node("Conv", ["x", "k"], ["valid"]), node("Resize", ["valid", "", "s"], ["y"], mode="nearest")]
    weights = {"k": kernel, "s": [1, 1, scale, scale]}
    model = save(tmp_path / "m.onnx", nodes, [1, 1, *size], weights)
    image = noise(270, 37)
    expected = run_whole(
        save(tmp_path / "free.onnx", nodes, [1, 1, *"hw"], weights), np.pad(image, trim, "symmetric")
    )
    np.testing.assert_allclose(upscale(image, method=model), expected, atol=1e-5)


def rescaling(path, factor, offset):
    nodes = [
        node("Resize", ["x", "", "s"], ["big"], mode="nearest"),
        node("Mul", ["big", "factor"], ["scaled"]),
        node("Add", ["scaled", "offset"], ["y"]),
    ]
    return save(path, nodes, [1, 3, "h", "w"], {"s": [1, 1, 2, 2], "factor": factor, "offset": offset})


@pytest.mark.parametrize(("factor", "offset"), [(2, -1), (255, 0), (1 / 255, 0)])
def test_the_output_may_have_another_range(tmp_path, photo, factor, offset):
    result = upscale(photo, 2, rescaling(tmp_path / "m.onnx", factor, offset))
    np.testing.assert_array_equal(result, photo.repeat(2, 0).repeat(2, 1))


def test_an_unclear_range_is_asked_for(tmp_path, photo):
    model = rescaling(tmp_path / "negative.onnx", -1, 1)
    with pytest.raises(SrviewerError, match="Which values does negative"):
        upscale(photo, 2, model)
    np.testing.assert_array_equal(upscale(photo, 2, model, white=1)[::2, ::2], 255 - photo)


def test_a_real_network_whose_white_is_255_has_its_published_score(public_data):
    report = srviewer.evaluate(public_data / "set5", methods=public_data.parent / "peers" / "rlfn-s-x4.onnx")
    assert report.on().means["rlfn-s-x4"].score.psnr == pytest.approx(32.22, abs=0.01)
