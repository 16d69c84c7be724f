import numpy as np
import pytest

import srviewer
from srviewer.comparison.camera import Camera
from srviewer.comparison.samples import SAMPLES
from srviewer.comparison.setup import Layout, Mode
from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.imaging.files import read_image, write_image
from srviewer.imaging.metrics import Protocol


@pytest.fixture
def truth():
    return read_image(SAMPLES[0].path).pixels[100:165, 180:263]


@pytest.fixture
def comparison(tmp_path, truth):
    write_image(tmp_path / "truth.png", truth)
    comparison = Comparison()
    comparison.open(tmp_path / "truth.png", mode=Mode.SCORE, methods=("bicubic", "vq"))
    return comparison


def results(comparison):
    return {pane.id: pane.result for pane in comparison.panes}


def test_panes_take_the_same_road_as_the_python_api(comparison, truth):
    expected = srviewer.upscale(srviewer.degrade(truth, 2), 2, "vq")
    pane = comparison.pane("vq")
    np.testing.assert_array_equal(pane.result.pixels, expected)
    assert pane.score.psnr == srviewer.psnr(expected, truth[:64, :82], border=2)


def test_gains_have_their_baseline_even_when_bilinear_is_not_shown(comparison):
    bilinear = srviewer.upscale(comparison.source.input, 2, "bilinear")
    assert comparison.baseline.psnr == srviewer.psnr(bilinear, comparison.source.truth, border=2)


def test_a_change_recomputes_only_what_it_affects(comparison):
    before = results(comparison)
    comparison.set_parameters("vq", constraint="none")
    assert [name for name, result in results(comparison).items() if result is not before[name]] == ["vq"]


def test_a_new_protocol_rescores_the_same_pictures(comparison):
    before = results(comparison)
    comparison.change(protocol=Protocol(5, "rgb"))
    assert results(comparison) == before
    expected = srviewer.psnr(before["vq"].pixels, comparison.source.truth, 5, "rgb")
    assert comparison.pane("vq").score.psnr == expected
    comparison.change(protocol=Protocol(500))
    assert comparison.pane("vq").score is None
    assert "nothing to score" in comparison.pane("vq").error


def test_going_back_finds_the_earlier_results(comparison):
    before = results(comparison)
    comparison.change(scale=3)
    comparison.change(scale=2)
    assert results(comparison) == before


def test_a_pinned_pane_keeps_its_parameters(comparison):
    pinned, before = comparison.pin("vq"), comparison.pane("vq").result
    comparison.set_parameters("vq", constraint="none")
    assert comparison.pane(pinned).result is before is not comparison.pane("vq").result
    assert comparison.pane(comparison.pin("vq")).title == "VQ predictor (constraint none)"
    comparison.look(selected=pinned)
    comparison.remove(pinned)
    assert comparison.selected is comparison.pane("vq")


def test_the_whole_state_restores_in_another_comparison(comparison):
    comparison.pin("vq")
    comparison.change(scale=3)
    comparison.look(layout=Layout.WIPE, selected="pinned-1", other="truth", camera=Camera(20, 30, 7))
    other = Comparison()
    other.restore(comparison.setup, comparison.view)
    assert other.view == comparison.view
    assert [pane.score for pane in other.panes] == [pane.score for pane in comparison.panes]


def test_the_camera_stays_on_its_place_when_the_mode_changes(comparison):
    comparison.look(camera=Camera(20, 30, 6))
    comparison.change(mode=Mode.ENLARGE, methods=())
    assert comparison.camera == Camera(40, 60, 3)


def test_an_outside_result_of_the_wrong_size_is_explained_not_resized(comparison, tmp_path, truth):
    write_image(tmp_path / "wrong.png", truth[:50])
    pane = comparison.pane(comparison.add_outside(tmp_path / "wrong.png"))
    assert pane.result is None
    assert "83 × 50" in pane.error
    assert "82 × 64" in pane.error


def test_a_ready_made_pair_is_cropped_by_the_protocol_and_scored(comparison, tmp_path, truth):
    write_image(tmp_path / "small.png", comparison.source.input)
    scored = comparison.pane("bicubic").score
    comparison.open(tmp_path / "small.png", truth=tmp_path / "truth.png", methods=("bicubic",))
    assert comparison.pane("bicubic").score == scored
    with pytest.raises(SrviewerError, match="It fits ×2"):
        comparison.change(scale=3)
    assert comparison.setup.scale == 2


def test_a_file_that_was_edited_and_reopened_is_recomputed(comparison, tmp_path):
    write_image(tmp_path / "truth.png", np.full((65, 83, 3), 7, np.uint8), overwrite=True)
    comparison.open(tmp_path / "truth.png", mode=Mode.SCORE)
    assert (comparison.pane("vq").result.pixels == 7).all()


def test_the_comparison_outlives_its_file(comparison, tmp_path):
    (tmp_path / "truth.png").unlink()
    comparison.change(scale=4)
    assert comparison.pane("vq").score


@pytest.mark.parametrize("shape", [(1, 1), (3, 5, 3), (2, 2, 4)])
def test_tiny_images_open(tmp_path, shape):
    write_image(tmp_path / "tiny.png", np.full(shape, 200, np.uint8))
    comparison = Comparison()
    comparison.open(tmp_path / "tiny.png", methods=("bicubic", "vq"))
    assert all((pane.result.pixels == 200).all() for pane in comparison.panes)
