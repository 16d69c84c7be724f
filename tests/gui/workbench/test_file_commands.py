import numpy as np
import onnx
import pytest
from PIL import Image, ImageFilter
from PySide6.QtCore import Qt

from srviewer.cli import app
from srviewer.comparison.camera import Camera
from srviewer.comparison.setup import Mode
from srviewer.gui.widgets.qimage import picture_from
from srviewer.imaging.tiling import Region

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def theirs(photo):
    path = photo.with_name("theirs.png")
    Image.open(photo).filter(ImageFilter.GaussianBlur(1)).save(path)
    return path


def read(path):
    return np.array(Image.open(path).convert("RGB"))


def test_a_dropped_result_becomes_a_scored_pane(window, photo, theirs, drop, settle, click, reference_scores):
    drop(window, theirs, on="bilinear")
    settle(window)
    score = window.comparison.pane("outside-1").score
    assert (score.psnr, score.ssim) == reference_scores(read(theirs), read(photo), 2)
    click(window.banner.offer)
    assert window.comparison.source.name == "theirs.png" and window.comparison.pane("outside-1") is None


def test_the_input_is_saved_for_other_programs_but_never_over_its_truth(window, photo, answer, choose):
    for path in (photo.with_name("small.png"), photo):
        answer(path)
        choose(window, "Save the input…")
    np.testing.assert_array_equal(read(photo.with_name("small.png")), window.comparison.source.input)
    np.testing.assert_array_equal(read(photo), window.comparison.source.truth)


def test_another_picture_of_the_same_size_just_opens(window, photo, drop, settle):
    Image.open(photo).rotate(180).save(photo.with_name("other.png"))
    drop(window, photo.with_name("other.png"), on="bilinear")
    settle(window)
    assert window.comparison.source.name == "other.png"


def test_a_result_of_the_wrong_size_is_explained(window, theirs, drop, settle):
    Image.open(theirs).resize((124, 92)).save(theirs)
    drop(window, theirs, on="truth")
    settle(window)
    pane = window.comparison.pane("outside-1")
    assert pane.score is None and "124 × 92" in pane.error and "128 × 96" in pane.error


def test_a_pair_finds_its_scale_and_crops_the_truth(window, photo, answer, choose, reference_scores):
    small = photo.with_name("small.png")
    Image.open(photo).crop((0, 0, 126, 96)).reduce(3).save(small)
    answer(small), answer(photo)
    choose(window, "Open an input and its truth…")
    pane = window.comparison.pane("bilinear")
    assert (pane.score.psnr, pane.score.ssim) == reference_scores(pane.result.pixels, read(photo)[:, :126], 3)
    answer(photo), answer(small)
    choose(window, "Open an input and its truth…")
    assert "42 × 32" in window.banner.text and window.comparison.source.name == "small.png"


def test_a_truth_can_be_loaded_for_the_image_on_show(window, photo, answer, choose):
    Image.open(photo).reduce(4).save(photo.with_name("small.png"))
    window.comparison.open(photo.with_name("small.png"), mode=Mode.ENLARGE)
    answer(photo)
    choose(window, "Load a truth for this image…")
    np.testing.assert_array_equal(window.comparison.source.truth, read(photo))


def test_an_onnx_model_becomes_a_method_at_its_own_scale(
    window, tmp_path, drop, settle, answer, choose, repeater
):
    drop(window, repeater(tmp_path / "first.onnx", 3))
    settle(window)
    expected = window.comparison.source.input.repeat(3, axis=0).repeat(3, axis=1)
    np.testing.assert_array_equal(window.comparison.pane("onnx").result.pixels, expected)
    answer(repeater(tmp_path / "second.onnx", 3))
    choose(window, "Add a method from a file…")
    assert [window.comparison.pane(name).title for name in ("pinned-1", "onnx")] == ["first", "second"]
    drop(window, repeater(tmp_path / "huge.onnx", 8))
    settle(window)
    assert "not ×2, ×3 or ×4" in window.banner.text


def test_the_exported_figure_is_the_preview_and_the_commands(
    window, photo, press, drag_pane, settle, answer, click
):
    press(window, Qt.Key.Key_B)
    drag_pane(window, "truth", (20.5, 30.5), (59.5, 59.5))
    settle(window)
    drag_pane(window, "truth", (20, 45), (30, 45))
    assert window.comparison.setup.boxes == (Region(30, 30, 60, 70),)
    window.comparison.look(camera=Camera(5, 5, 7.3))
    answer(photo.with_name("window.png"))
    press(window, Qt.Key.Key_E, CONTROL)
    methods = ["-m", "bilinear", "-m", "backprojection", "--crop", "30,30,40,30"]
    app(["figure", str(photo), "-o", str(photo.with_name("command.png")), *methods], standalone_mode=False)
    view, exported = window.dock("figure").content, read(photo.with_name("window.png"))
    np.testing.assert_array_equal(exported, read(photo.with_name("command.png")))
    np.testing.assert_array_equal(exported, picture_from(view.preview.image).pixels)
    width = view.preview.image.width()
    view.columns.item(0).setCheckState(Qt.CheckState.Unchecked)
    settle(window)
    assert 0 < view.preview.image.width() < width
    click(view.remove_button)
    assert window.comparison.setup.boxes == () and not view.preview.image.isNull()


def test_a_comparison_reopens_in_a_new_window_after_a_move(
    window, make_window, photo, theirs, tmp_path, answer, press, choose
):
    answer(theirs)
    choose(window, "Add a method from a file…")
    window.comparison.change(boxes=(Region(1, 2, 30, 40),))
    window.comparison.look(camera=Camera(40, 30, 5))
    answer(tmp_path / "study v1.2")
    press(window, Qt.Key.Key_S, CONTROL | SHIFT)
    before = [(pane.title, pane.score) for pane in window.comparison.panes], window.comparison.view
    window.close()
    (tmp_path / "moved").mkdir()
    for path in (photo, theirs, tmp_path / "study v1.2.srcompare"):
        saved = path.rename(tmp_path / "moved" / path.name)
    second = make_window()
    answer(saved)
    press(second, Qt.Key.Key_O, CONTROL)
    assert ([(pane.title, pane.score) for pane in second.comparison.panes], second.comparison.view) == before
    assert second.comparison.setup.boxes == (Region(1, 2, 30, 40),) and not second.banner.text
    Image.new("RGB", (128, 96)).save(saved.with_name("theirs.png"))
    answer(saved)
    choose(second, "Open…")
    assert "theirs.png has changed" in second.banner.text


@pytest.fixture
def repeater():
    def build(path, scale):
        text = f"""<ir_version: 9, opset_import: ["" : 17]>
            repeat (float[1, 3, h, w] x) => (float[1, 3, H, W] y) <float[4] s = {{1, 1, {scale}, {scale}}}>
            {{ y = Resize <mode = "nearest"> (x, , s) }}"""
        onnx.save(onnx.parser.parse_model(text), path)
        return path

    return build
