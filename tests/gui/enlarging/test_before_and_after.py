"""The window as someone who only wants a bigger picture finds it."""

import json
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

import srviewer
from srviewer.comparison.camera_placement import detailed_place
from srviewer.comparison.persistence.comparison_file import load_comparison, save_comparison
from srviewer.comparison.samples import SAMPLES
from srviewer.comparison.setup import Layout, Mode
from srviewer.gui.app import launch
from srviewer.imaging.files import read_image, write_image
from srviewer.imaging.sizes import Size

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


def after(window):
    return window.comparison.pane(window.comparison.setup.method).result.pixels


def type_into(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Key.Key_Return)


def test_a_photograph_opens_as_a_wipe_at_full_size_with_nothing_for_researchers(
    empty_window, settle, drop, jpeg
):
    window = empty_window
    drop(window, SAMPLES[0].path)
    settle(window)
    assert window.dock("codebook").isVisible()
    drop(window, jpeg)
    settle(window)
    assert (window.comparison.view.layout, window.comparison.camera.zoom) == (Layout.WIPE, 1)
    words = {part.text() for part in window.findChildren(QLabel) if part.isVisible()}
    assert {"Before", "After", "Look", "Noise", "Compression", "Blur", "256 × 192 px"} <= words
    assert not window.dock("codebook").isVisible() and not window.method_panel.isVisible()
    QTest.keyClick(window, Key.Key_Escape)
    assert window.comparison.view.layout is Layout.WIPE
    QTest.mouseClick(window.toolbar.mode.buttons[Mode.SCORE], LEFT)
    assert window.dock("codebook").isVisible() and window.comparison.view.layout is Layout.GRID


def test_the_view_starts_on_the_detail(photo):
    picture = np.full((1500, 2000, 3), 120, np.uint8)
    picture[1000:1288, 300:684] = np.tile(read_image(photo).pixels, (3, 3, 1))
    x, y = detailed_place(picture)
    assert 300 < x < 684 and 1000 < y < 1288


@pytest.mark.parametrize(
    ("way", "typed", "keywords"),
    [("Factor", ["5.5"], {"scale": 5.5}), ("Width", ["100"], {"width": 100}),
     ("Height", ["300"], {"height": 300}),
     ("Long side", ["450"], {"long_side": 450}),
     ("Fit inside", ["500", "150"], {"width": 500, "height": 150})],
)  # fmt: skip
def test_the_preview_is_the_saved_pixels_at_any_size(
    enlarging, settle, choose_size, jpeg, way, typed, keywords
):
    sizes = enlarging.side_panel.sizes
    choose_size(sizes, way)
    for box, text in zip(sizes.amounts, typed, strict=False):
        type_into(box, text)
    settle(enlarging)
    expected = srviewer.upscale(read_image(jpeg).pixels, **keywords)
    np.testing.assert_array_equal(after(enlarging), expected)
    assert sizes.outcome.text() == f"{expected.shape[1]} × {expected.shape[0]} px"


def test_centimetres_and_papers(enlarging, settle, choose_size):
    sizes, comparison = enlarging.side_panel.sizes, enlarging.comparison
    choose_size(sizes, "Width")
    QTest.keyClick(sizes.unit, Key.Key_Down)
    type_into(sizes.dpi, "100")
    type_into(sizes.amounts[0], "12.7")
    settle(enlarging)
    assert comparison.setup.size == Size(width="12.7cm", dpi=100)
    assert after(enlarging).shape[:2] == (375, 500)
    choose_size(sizes, "4 × 6 in")
    settle(enlarging)
    assert after(enlarging).shape[:2] == (400, 533)
    assert sizes.remark.text().startswith("5.3 × 4 in on 4 × 6 in")
    QTest.mouseClick(sizes.choices.buttons[2], LEFT)
    assert comparison.setup.size is None and not sizes.dpi.isVisible()


def test_every_view_copes_with_an_odd_size(enlarging, settle, caplog):
    QTest.mouseClick(enlarging.side_panel.compare.toggle, LEFT)
    enlarging.comparison.show_method("vq")
    for size in (Size(2.6), Size(0.7)):
        enlarging.comparison.resize(size)
        for dock in enlarging.docks:
            dock.present()
            settle(enlarging)
        enlarging.viewer.zoom_by(64)
        enlarging.viewer.point_at("input", (88.5, 66.5))
        for key in (Key.Key_L, Key.Key_D, Key.Key_N):
            QTest.keyClick(enlarging, key)
            settle(enlarging)
            enlarging.grab()
    assert not caplog.records


def test_the_sliders_rest_on_the_estimate_until_they_are_moved(enlarging, settle, jpeg):
    repairs, pixels = enlarging.side_panel.repairs, read_image(jpeg).pixels
    slider = repairs.sliders["quality"]
    found = enlarging.comparison.selected.result.found["quality"]
    resting = slider.value()
    assert found < 90 and 100 - round(0.9 * resting) == found
    assert not repairs.auto.isEnabled()
    QTest.mouseClick(slider, LEFT, pos=QPoint(2, slider.height() // 2))
    settle(enlarging)
    np.testing.assert_array_equal(after(enlarging), srviewer.upscale(pixels, quality=100))
    QTest.mouseClick(repairs.auto, LEFT)
    enlarging.side_panel.finish_editing()
    settle(enlarging)
    assert slider.value() == resting
    np.testing.assert_array_equal(after(enlarging), srviewer.upscale(pixels))


def test_a_sprite_gets_the_offer_of_pixel_art(empty_window, settle, drop, tmp_path, jpeg):
    window, sprite = empty_window, np.tril(np.full((16, 16), 200, np.uint8))
    write_image(tmp_path / "sprite.png", sprite)
    drop(window, tmp_path / "sprite.png")
    settle(window)
    assert set(after(window).flat) == {0, 200} and window.comparison.camera.zoom > 4
    QTest.mouseClick(window.banner.offer, LEFT)
    settle(window)
    np.testing.assert_array_equal(after(window), srviewer.upscale(sprite, 2, "pixel-art"))
    assert window.side_panel.kinds["pixel-art"].isChecked() and not window.side_panel.repairs.isVisible()
    drop(window, jpeg)
    settle(window)
    assert window.banner.offer.text() == "Use Neural"


def test_the_seamless_tick_wraps_and_a_saved_comparison_keeps_it(enlarging, settle, jpeg, tmp_path):
    comparison = enlarging.comparison
    QTest.keyClick(enlarging.side_panel.seamless, Key.Key_Space)
    comparison.resize(Size(width="1in", dpi=200))
    comparison.use_method("lanczos")
    settle(enlarging)
    expected = srviewer.upscale(read_image(jpeg).pixels, method="lanczos", width=200, edges="wrap")
    np.testing.assert_array_equal(after(enlarging), expected)
    save_comparison(tmp_path / "a.srcompare", comparison.setup, comparison.view)
    setup = load_comparison(tmp_path / "a.srcompare").setup
    assert (setup.size, setup.wraps, setup.method) == (Size(width="1in", dpi=200), True, "lanczos")


def test_compare_methods_unfolds_the_grid_and_folds_it_away(enlarging):
    comparison, panel = enlarging.comparison, enlarging.side_panel
    QTest.mouseClick(panel.compare.toggle, LEFT)
    enlarging.method_panel.items["nearest"].setCheckState(Qt.CheckState.Checked)
    compared, pinned = comparison.setup.methods, comparison.pin("neural")
    assert compared == ("nearest", "bicubic", "neural") and comparison.view.layout is Layout.GRID
    QTest.mouseClick(panel.compare.toggle, LEFT)
    assert (comparison.setup.methods, comparison.view.layout) == (("neural",), Layout.WIPE)
    QTest.mouseClick(panel.compare.toggle, LEFT)
    assert comparison.setup.methods == compared and comparison.pane(pinned)


@pytest.mark.parametrize("state", ["plain", "unfolded", "scoring"])
def test_the_panel_fits_a_small_screen(enlarging, settle, choose_size, state):
    if state == "plain":
        choose_size(enlarging.side_panel.sizes, "Fit inside")
        QTest.keyClick(enlarging.side_panel.sizes.unit, Key.Key_Down)
    else:
        toolbar, panel = enlarging.toolbar, enlarging.side_panel
        QTest.mouseClick(
            panel.compare.toggle if state == "unfolded" else toolbar.mode.buttons[Mode.SCORE], LEFT
        )
        enlarging.comparison.choose_pane("neural")
    settle(enlarging)
    scroller = enlarging.dock("methods").widget()
    assert scroller.verticalScrollBar().maximum() == scroller.horizontalScrollBar().maximum() == 0


def test_the_mode_and_size_are_remembered(enlarging, make_window, settle, qtbot, monkeypatch):
    monkeypatch.setattr("srviewer.gui.app.KernelWarmup", lambda *_: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    enlarging.comparison.resize(Size(long_side="2cm", dpi=150))
    enlarging.close()
    window = make_window()
    launch(window, None)
    qtbot.waitUntil(lambda: window.comparison.source is not None, timeout=60_000)
    settle(window)
    assert window.comparison.setup.mode is Mode.ENLARGE and after(window).shape[:2] == (118, 118)


@pytest.mark.parametrize(
    "stored", [{"size": {"scale": -1}}, {"size": {"colour": 1}}, {"own_image_mode": "x"}]
)
def test_damaged_settings_are_forgotten(make_window, tmp_path, stored):
    path = Path(tmp_path, "settings", "settings.json")
    path.parent.mkdir()
    path.write_text(json.dumps({"version": 1} | stored))
    comparison = make_window().comparison
    assert (comparison.setup.size_in_use, comparison.own_image_mode) == (Size(2), Mode.ENLARGE)
