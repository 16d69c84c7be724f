import numpy as np
import pytest
import tifffile
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from srviewer import read_image, upscale_file
from srviewer.comparison.persistence.comparison_file import load_comparison, save_comparison
from srviewer.gui.panels.frame_bar import FrameBar


@pytest.fixture
def show(empty_window, settle):
    def open_file(path):
        empty_window.files.open([path])
        settle(empty_window)
        return empty_window, empty_window.findChild(FrameBar)

    return open_file


@pytest.fixture
def stack(tmp_path):
    """Three slices of two channels, the second much dimmer."""
    planes = np.random.default_rng(0).integers(0, 1000, (3, 2, 60, 50), np.uint16)
    planes[:, 0] *= np.array([1, 4, 16], np.uint16)[:, None, None]
    tifffile.imwrite(tmp_path / "stack.tif", planes, imagej=True, metadata={"axes": "ZCYX"})
    return tmp_path / "stack.tif", planes


def test_it_is_there_only_for_files_that_need_it(show, stack, tmp_path):
    frames = [Image.new("RGB", (40, 30), colour) for colour in ("red", "blue")]
    frames[0].save(tmp_path / "a.gif", save_all=True, append_images=frames[1:])
    frames[0].save(tmp_path / "a.png")
    tifffile.imwrite(
        tmp_path / "bands.tif", np.ones((30, 40, 4), np.uint8), photometric="rgb", extrasamples=[0]
    )
    wanted = {
        "a.gif": (True, False),
        "stack.tif": (True, True),
        "bands.tif": (False, True),
        "a.png": (False, False),
    }
    for name, controls in wanted.items():
        _, bar = show(tmp_path / name)
        assert (bar.slider.isVisible(), bar.channel.isVisible()) == controls
        assert bar.isVisible() == any(controls)


def test_keys_lead_to_each_plane_and_the_preview_is_what_is_saved(show, stack, settle, tmp_path):
    path, planes = stack
    window, bar = show(path)
    upscale_file(path, tmp_path / "out.tif")
    saved, levels = tifffile.imread(tmp_path / "out.tif"), {}
    for key, place in [(Qt.Key.Key_K, (1, 0)), (Qt.Key.Key_K, (2, 0)), (Qt.Key.Key_Slash, (2, 1)),
                       (Qt.Key.Key_J, (1, 1))]:  # fmt: skip
        QTest.keyClick(window, key)
        settle(window)
        source = window.comparison.source
        np.testing.assert_array_equal(source.input, planes[place])
        np.testing.assert_array_equal(window.comparison.selected.result.pixels, saved[place])
        assert (bar.position.text(), bar.channel.currentText()) == (
            f"Page {place[0] + 1} of 3",
            f"Channel {place[1] + 1}",
        )
        levels.setdefault(place[1], set()).add(source.levels)
    assert levels == {0: {(0, 16383)}, 1: {(0, 1023)}}


def test_a_quick_drag_ends_on_its_last_frame(show, tmp_path, settle, qtbot):
    tifffile.imwrite(tmp_path / "a.tif", np.arange(20, dtype=np.uint8).repeat(900).reshape(20, 30, 30))
    window, bar = show(tmp_path / "a.tif")
    for value in range(1, 18):
        bar.slider.setValue(value)
    qtbot.waitUntil(lambda: bar.position.text() == "Page 18 of 20")
    settle(window)
    assert (window.comparison.source.input == 17).all()


def test_a_saved_comparison_keeps_its_frame_and_another_file_starts_at_its_first(
    show, stack, settle, tmp_path
):
    window, bar = show(stack[0])
    QTest.keyClick(bar.slider, Qt.Key.Key_End)
    settle(window)
    save_comparison(tmp_path / "a.srcompare", window.comparison.setup, window.comparison.view)
    frame = load_comparison(tmp_path / "a.srcompare").setup.frame
    np.testing.assert_array_equal(read_image(stack[0], frame).pixels, stack[1][2, 0])
    tifffile.imwrite(tmp_path / "other.tif", stack[1], imagej=True)
    assert show(tmp_path / "other.tif")[1].slider.value() == 0
