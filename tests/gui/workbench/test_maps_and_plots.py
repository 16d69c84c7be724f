import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from scipy.signal import convolve2d
from skimage.metrics import structural_similarity

from srviewer.comparison.analysis import maps
from srviewer.comparison.camera import Camera
from srviewer.comparison.samples import SAMPLES
from srviewer.comparison.setup import Mode
from srviewer.gui.widgets.qimage import picture_from
from srviewer.gui.workbench.loupe import PixelGrid
from srviewer.gui.workbench.maps import MapBar
from srviewer.workflows.upscaling import upscale

WEIGHTS = [0.299, 0.587, 0.114]


def pixels(window, pane_id):
    return window.comparison.pane(pane_id).result.pixels


def shown_map(window, pane_id):
    pyramid = window.viewer.replacement(window.comparison.pane(pane_id))
    return None if pyramid is None else pyramid.layers[0]


def assert_shows(window, pane_id, kind, values, low, high):
    expected = kind.colours[np.rint(np.clip((values - low) / (high - low), 0, 1) * 254).astype(int)]
    np.testing.assert_allclose(shown_map(window, pane_id), expected, atol=4)  # a step of the scale


def screen(window, pane_id):
    return picture_from(window.grid.canvas(pane_id).grab().toImage()).pixels


def test_a_newcomer_sees_none_of_the_workbench(window):
    assert window.findChild(MapBar) is None
    assert all(window.dock(name).content is None for name in ("profile", "spectrum", "scores", "figure"))


def test_d_shows_error_maps_on_one_scale_with_a_gain(window, press, settle, luma):
    press(window, Qt.Key.Key_D)
    bar = window.findChild(MapBar)
    for high in (32, 16):
        assert bar.legend.ticks == ("0", f"{high // 2}", f"≥{high}")
        for pane in ("bilinear", "backprojection"):
            errors = abs(luma(pixels(window, pane)) - luma(pixels(window, "truth")))
            assert_shows(window, pane, maps.ERROR, errors, 0, high)
        QTest.keyClick(bar.gain, Qt.Key.Key_Right)
        settle(window)
    assert shown_map(window, "truth") is None
    press(window, Qt.Key.Key_D)
    assert shown_map(window, "bilinear") is None and not bar.isVisible()


def test_the_other_maps(window, choose, settle, luma):
    ours, rival, truth = (luma(pixels(window, pane)) for pane in ("backprojection", "bilinear", "truth"))
    choose(window, "SSIM map")
    options = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 255, "full": True}
    assert_shows(
        window, "backprojection", maps.SSIM, structural_similarity(ours, truth, **options)[1], 1, 0.5
    )
    choose(window, "Added detail")
    bicubic = luma(upscale(window.comparison.source.input, 2, "bicubic"))
    assert_shows(window, "truth", maps.DETAIL, truth - bicubic, -32, 32)
    choose(window, "Which is closer")
    advantage = abs(rival - truth) - abs(ours - truth)
    assert_shows(window, "backprojection", maps.CLOSER, advantage, -16, 16)
    assert shown_map(window, "bilinear") is None
    QTest.keyClick(window.findChild(MapBar).rivals, Qt.Key.Key_Down)
    settle(window)
    assert_shows(window, "bilinear", maps.CLOSER, -advantage, -16, 16)


def test_maps_follow_the_panes_and_say_when_they_need_a_truth(window, press, settle, luma):
    press(window, Qt.Key.Key_D)
    for scale in (4, 2, 4):  # the last two come from the cache
        window.comparison.change(scale=scale)
        settle(window)
        errors = abs(luma(pixels(window, "bilinear")) - luma(pixels(window, "truth")))
        assert_shows(window, "bilinear", maps.ERROR, errors, 0, 32)
    window.comparison.change(mode=Mode.ENLARGE, methods=("bilinear",))
    settle(window)
    assert shown_map(window, "bilinear") is None
    assert "needs a truth" in window.findChild(MapBar).meaning.text()
    press(window, Qt.Key.Key_D)
    press(window, Qt.Key.Key_D)
    assert window.findChild(MapBar).kind is maps.DETAIL and shown_map(window, "bilinear") is not None


def test_the_loupe_magnifies_the_same_pixels_in_every_pane(window, press):
    window.comparison.look(camera=Camera(64, 48, 2))
    press(window, Qt.Key.Key_L)
    canvas = window.grid.canvas("input")
    point = canvas.to_widget(60.5, 40.5).toPoint()
    QTest.mouseMove(canvas.viewport(), point)
    for pane in ("bilinear", "truth"):
        along_a_row = screen(window, pane)[point.y() + 3 * 6, point.x() - 24 : point.x() + 25 : 6]
        np.testing.assert_array_equal(along_a_row, pixels(window, pane)[43, 56:65])


def test_the_pixel_grid_writes_the_files_values_at_high_zoom(window, choose):
    grid = next(tool for tool in window.viewer.tools if isinstance(tool, PixelGrid))
    assert grid.labels(window.grid.canvas("truth")) == []
    window.comparison.look(camera=Camera(64, 48, 60))
    for pane, size in (("truth", 1), ("input", 2)):
        labels = grid.labels(window.grid.canvas(pane))
        assert len(labels) >= 4
        for cell, text, _ in labels:
            assert list(map(int, text.split())) == list(
                pixels(window, pane)[cell.top // size, cell.left // size]
            )
    with_grid = screen(window, "truth")
    choose(window, "Pixel grid")
    assert (screen(window, "truth") != with_grid).any()


def test_a_drawn_line_plots_every_pane(window, choose, click, drag_pane):
    choose(window, "Line profile")
    view = window.dock("profile").content
    assert len(view.curves) == 4
    click(view.draw_button)
    camera = window.comparison.camera
    drag_pane(window, "bilinear", (20.5, 30.5), (90.5, 30.5))
    for pane in ("bilinear", "backprojection", "truth"):
        np.testing.assert_allclose(view.curves[pane].y, pixels(window, pane)[30, 20:91] @ WEIGHTS, atol=1e-3)
    assert window.comparison.camera == camera


def test_the_spectrum_shows_what_was_restored(window, choose, settle):
    choose(window, "Spectrum")
    view = window.dock("spectrum").content

    def power_at_a_quarter(pane):
        window_2d, powers = np.outer(*[np.hanning(97)[:-1]] * 2), []
        for left in (0, 32):
            square = pixels(window, pane)[:, left : left + 96] @ WEIGHTS
            powers.append(abs(np.fft.fftshift(np.fft.fft2((square - square.mean()) * window_2d))) ** 2)
        return np.mean(powers, axis=0)[np.rint(np.hypot(*np.indices((96, 96)) - 48)) == 24].mean()

    for pane in ("bilinear", "backprojection"):
        expected = 10 * np.log10(power_at_a_quarter(pane) / power_at_a_quarter("truth"))
        assert view.curves[pane].y[view.curves[pane].x == 0.25] == pytest.approx(expected, abs=0.01)
    assert view.plot.getAxis("bottom").autoSIPrefixScale == 1  # or 0.25 would read 250
    QTest.keyClick(view.measure, Qt.Key.Key_Down)
    settle(window)
    assert view.curves["backprojection"].y[:20].mean() < view.curves["bilinear"].y[:20].mean() < 0
    window.dock("spectrum").close()
    window.comparison.change(scale=3)
    settle(window)
    assert view.curves == {}


def test_n_visits_the_regions_of_greatest_disagreement(window, press, settle):
    window.comparison.open(SAMPLES[0].path)
    settle(window)
    gaps = (pixels(window, "bilinear") @ WEIGHTS - pixels(window, "backprojection") @ WEIGHTS) ** 2
    sums = convolve2d(convolve2d(gaps, np.ones((48, 1)), "valid"), np.ones((1, 48)), "valid")
    top, left = np.unravel_index(sums.argmax(), sums.shape)
    press(window, Qt.Key.Key_N)
    first = window.comparison.camera
    assert (first.x, first.y) == (left + 24, top + 24)
    press(window, Qt.Key.Key_N)
    second = window.comparison.camera
    assert max(abs(second.x - first.x), abs(second.y - first.y)) >= 48
    press(window, Qt.Key.Key_N, Qt.KeyboardModifier.ShiftModifier)
    assert window.comparison.camera == first
