"""The window, the command line and Python give the same pixels, for every registered method."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import srviewer
from srviewer.comparison.setup import Mode
from srviewer.methods.core.registry import METHODS

LUMA = [0.299, 0.587, 0.114]


def nearest_network(path, scale):
    onnx = pytest.importorskip("onnx")
    make = onnx.helper
    x, y = (make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 3, None, None]) for name in "xy")
    factors = onnx.numpy_helper.from_array(np.float32([1, 1, scale, scale]), "factors")
    graph = make.make_graph([make.make_node("Resize", ["x", "", "factors"], ["y"])], "g", [x], [y], [factors])
    onnx.save(make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=9), path)
    return str(path)


def departure(method):
    """One setting that is not a default, so that each road has to carry it."""
    choices = (field for field in method.fields if field.kind == "choice" and not field.advanced)
    return next(({f.name: next(c for c in f.choices if c != f.default)} for f in choices), {})


@pytest.mark.parametrize("name", [name for name in METHODS if name != "pytorch"])  # it needs an extra
def test_every_road_gives_the_same_pixels_and_the_explanation_adds_up(
    name, empty_window, settle, command, photo, tmp_path
):
    small = srviewer.read_image(photo).pixels[:40, :48] // 2 + 60  # so that nothing is clipped
    srviewer.write_image("small.png", small)
    values = departure(METHODS[name])
    if name == "python":
        values["file"] = tmp_path / "mine.py"
        values["file"].write_text(
            "upscale = lambda image, scale: image.repeat(scale, 0).repeat(scale, 1) + 1"
        )
    if name == "onnx":
        values["model"] = nearest_network(tmp_path / "net.onnx", 3)
    expected = srviewer.upscale(small, 3, name, **values)

    settings = [f"--set={key}={value}" for key, value in values.items()]
    assert command("upscale", "small.png", "-o", "large.png", "-s", 3, "-m", name, *settings).code == 0
    np.testing.assert_array_equal(srviewer.read_image("large.png").pixels, expected)

    comparison = empty_window.comparison
    comparison.set_parameters(name, **values)
    comparison.open(tmp_path / "small.png", mode=Mode.ENLARGE, scale=3, methods=(name,))
    settle(empty_window)
    np.testing.assert_array_equal(comparison.pane(name).result.pixels, expected)

    for pixel in [(61, 70), (119, 0)]:
        explanation = srviewer.explain(small, pixel, 3, name, **values)
        assert sum(explanation.parts.values()) == pytest.approx(expected[pixel] @ LUMA, abs=0.501)


def test_a_model_chosen_in_the_panel_keeps_its_own_settings(window, settle, answer, photo, tmp_path):
    path = tmp_path / "noise.srmodel"
    srviewer.train(photo, degradation=srviewer.Degradation(noise=10), classes=4).save(path)
    window.comparison.show_method("vq")
    window.comparison.choose_pane("vq")
    answer(path)
    QTest.mouseClick(window.method_panel.form.editors["model"].chooser, Qt.MouseButton.LeftButton)
    settle(window)
    expected = srviewer.upscale(window.comparison.source.input, model=path)
    np.testing.assert_array_equal(window.comparison.pane("vq").result.pixels, expected)
    assert window.method_panel.form.editors["classes"].box.value() == 4
