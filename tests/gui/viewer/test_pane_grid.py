"""The panes, through the mouse and the keyboard, checked against what is really on the screen."""

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColorSpace, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from skimage.metrics import peak_signal_noise_ratio

from srviewer.comparison.camera import Camera
from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.setup import Layout
from srviewer.gui.viewer.overview import Overview
from srviewer.gui.viewer.tools import PaneTool
from srviewer.imaging.files import Metadata, write_image

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


def on_screen(window, pane_id):
    """The grid's pixels over a pane's picture, which must be wholly in view."""
    canvas, (height, width) = window.grid.canvas(pane_id), window.comparison.source.shape
    image = window.grid.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    first, last = (canvas.to_widget(*point).toPoint() + canvas.pos() for point in ((0, 0), (width, height)))
    return pixels[first.y() : last.y(), first.x() : last.x(), :3].copy()


def pixels_of(window, pane_id):
    return window.comparison.pane(pane_id).result.pixels


def press(window, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(window.focusWidget() or window, key, modifier)


def actual_size(window):
    press(window, Key.Key_0, Qt.KeyboardModifier.ControlModifier)


def shown(window):
    return [pane_id for pane_id, widgets in window.grid.widgets.items() if widgets.canvas.isVisible()]


def test_at_100_percent_each_pane_shows_its_exact_pixels(window):
    actual_size(window)
    assert window.status.zoom.text() == "100%"
    for pane_id in ("bilinear", "backprojection", "truth"):
        np.testing.assert_array_equal(on_screen(window, pane_id), pixels_of(window, pane_id))
    np.testing.assert_array_equal(
        on_screen(window, "input"), pixels_of(window, "input").repeat(2, 0).repeat(2, 1)
    )


def test_zoomed_in_pixels_are_crisp_squares(window):
    press(window, Key.Key_4)
    window.comparison.look(camera=Camera(64, 48, 5))
    np.testing.assert_array_equal(
        on_screen(window, "truth"), pixels_of(window, "truth").repeat(5, 0).repeat(5, 1)
    )


@pytest.mark.parametrize("zoom", [0.45, 0.3, 0.21])
def test_zoomed_out_fine_stripes_do_not_alias(empty_window, settle, tmp_path, zoom):
    write_image(tmp_path / "stripes.png", np.tile(np.array([0, 255], np.uint8), (400, 300)))
    empty_window.comparison.open(
        tmp_path / "stripes.png", mode=empty_window.comparison.setup.mode, methods=()
    )
    settle(empty_window)
    empty_window.comparison.look(camera=Camera(300, 200, zoom))
    assert np.ptp(on_screen(empty_window, "truth")[4:-4, 4:-4]) <= 2


def test_the_wheel_zooms_at_the_cursor_and_the_other_panes_follow(window):
    canvas, cursor = window.grid.canvas("bilinear"), QPointF(150, 90)
    under, before = canvas.to_image(cursor), canvas.magnification
    state = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(canvas.viewport(), QWheelEvent(cursor, cursor, QPoint(), QPoint(0, 360), *state))
    for pane_id in shown(window):
        other = window.grid.canvas(pane_id)
        assert other.size() == canvas.size()
        assert other.magnification == pytest.approx(2 * before)
        assert other.to_image(cursor) == pytest.approx(under, abs=0.5)


def test_dragging_and_arrows_pan_and_f_fits_again(window, drag_pane):
    window.comparison.look(camera=Camera(64, 48, 4))
    drag_pane(window, "truth", (60, 40), (70, 45))
    assert window.comparison.camera == Camera(54, 43, 4)
    press(window, Key.Key_Right)
    assert window.comparison.camera.x > 54
    press(window, Key.Key_Plus)
    press(window, Key.Key_Plus)
    assert window.comparison.camera.zoom == 8
    press(window, Key.Key_F)
    assert window.comparison.visible_region == (0, 0, 96, 128)


def test_number_keys_flip_in_place(window):
    actual_size(window)
    press(window, Key.Key_2)
    place = window.grid.canvas("bilinear").geometry()
    assert shown(window) == ["bilinear"]
    press(window, Key.Key_3)
    assert shown(window) == ["backprojection"]
    assert window.grid.canvas("backprojection").geometry() == place
    assert window.toolbar.layouts.buttons[Layout.FLIP].isChecked()
    press(window, Key.Key_9)
    assert shown(window) == ["backprojection"]
    press(window, Key.Key_Escape)
    assert len(shown(window)) == 4


def test_double_click_shows_one_pane_and_goes_back(window):
    for count in (1, 4):
        QTest.mouseDClick(window.grid.canvas("truth").viewport(), LEFT)
        assert len(shown(window)) == count


def test_shift_shows_the_truth_under_its_own_caption(window):
    actual_size(window)
    press(window, Key.Key_2)
    caption = window.grid.caption("bilinear")
    QTest.keyPress(window.focusWidget(), Key.Key_Shift)
    np.testing.assert_array_equal(on_screen(window, "bilinear"), pixels_of(window, "truth"))
    assert caption.title.text() == "Ground truth"
    assert "dB" not in caption.score.text()
    QTest.keyRelease(window.focusWidget(), Key.Key_Shift)
    np.testing.assert_array_equal(on_screen(window, "bilinear"), pixels_of(window, "bilinear"))


def test_the_wipe_joins_the_last_two_panes_chosen_and_drags(window):
    for key in (Key.Key_2, Key.Key_4, Key.Key_W):
        press(window, key)
    window.comparison.look(camera=Camera(64, 48, 4))
    left, right = (pixels_of(window, pane_id).repeat(4, 0).repeat(4, 1) for pane_id in ("bilinear", "truth"))
    seen = on_screen(window, "truth")
    np.testing.assert_array_equal(seen[:, :236], left[:, :236])
    np.testing.assert_array_equal(seen[:, 276:], right[:, 276:])
    handle = window.grid.wipe
    QTest.mousePress(handle, LEFT)
    QTest.mouseMove(handle, handle.rect().center() - QPoint(150, 0))
    QTest.mouseRelease(handle, LEFT)
    np.testing.assert_array_equal(on_screen(window, "truth")[:, 130:], right[:, 130:])


def test_either_side_of_the_wipe_is_chosen_from_its_caption(window):
    press(window, Key.Key_W)
    QTest.mouseClick(window.grid.caption(window.comparison.view.other).chooser, LEFT)
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[3]).center())
    assert set(shown(window)) == {"truth", "backprojection"}


def test_captions_give_the_score_the_gain_and_the_best(window):
    def psnr(pane_id):
        pair = (pixels_of(window, name)[2:-2, 2:-2] for name in ("truth", pane_id))
        lumas = [np.round(16 + pixels @ np.array([65.481, 128.553, 24.966]) / 255) for pixels in pair]
        return peak_signal_noise_ratio(*lumas, data_range=255)

    best, baseline = psnr("backprojection"), psnr("bilinear")
    caption = window.grid.caption("backprojection")
    assert caption.score.text().startswith(f"PSNR {best:.2f} dB (+{best - baseline:.2f})")
    assert caption.time.text().endswith("s")
    assert caption.best.isVisible()
    assert not window.grid.caption("bilinear").best.isVisible()
    assert "2-pixel border" in window.status.protocol.text()


def test_a_narrow_caption_keeps_both_scores(window, settle):
    window.comparison.change(methods=("nearest", "bilinear", "bicubic", "lanczos", "backprojection"))
    window.resize(1040, 720)
    settle(window)
    QApplication.sendPostedEvents()  # if its score came last, the label still has the width of its old text
    score, pane = window.grid.caption("lanczos").score, window.comparison.pane("lanczos")
    assert score.text().endswith(f"{pane.score.ssim:.4f}")
    assert score.fontMetrics().horizontalAdvance(score.text()) <= score.width() < 200


def test_the_readout_gives_every_panes_value(window):
    canvas = window.grid.canvas("bilinear")
    QTest.mouseMove(canvas.viewport(), canvas.to_widget(41.5, 30.5).toPoint())
    text = window.status.readout.text()
    assert text.startswith("x 41, y 30")
    for value in (pixels_of(window, "input")[15, 20], pixels_of(window, "truth")[30, 41]):
        assert ",".join(map(str, value)) in text


def open_and_look(window, settle, path):
    window.comparison.open(path, methods=("bicubic",))
    settle(window)
    actual_size(window)


def test_twelve_bits_in_sixteen_are_visible_through_one_range(empty_window, settle, tmp_path):
    write_image(tmp_path / "dim.tif", np.tile(np.linspace(0, 4095, 64).astype(np.uint16), (40, 1)))
    open_and_look(empty_window, settle, tmp_path / "dim.tif")
    small, large = on_screen(empty_window, "input"), on_screen(empty_window, "bicubic")
    assert small.max() == 255
    assert np.abs(small.astype(int) - large).max() <= 2
    assert "shown from 0 to 4095" in empty_window.status.readout.text()


def test_the_icc_profile_is_used_for_display(empty_window, settle, tmp_path):
    wide, colour = QColorSpace(QColorSpace.NamedColorSpace.AdobeRgb), (60, 160, 90)
    metadata = Metadata(icc_profile=bytes(wide.iccProfile().data()))
    write_image(tmp_path / "wide.png", np.full((20, 20, 3), colour, np.uint8), metadata)
    open_and_look(empty_window, settle, tmp_path / "wide.png")
    expected = QImage(tmp_path / "wide.png").convertedToColorSpace(QColorSpace.NamedColorSpace.SRgb)
    expected = expected.pixelColor(0, 0).getRgb()[:3]
    assert expected != colour
    for pane_id in ("input", "bicubic"):
        np.testing.assert_allclose(on_screen(empty_window, pane_id)[20, 20], expected, atol=2)


@pytest.mark.parametrize("mode", ["LA", "RGBA"])
def test_transparent_parts_show_chequers(empty_window, settle, tmp_path, mode):
    pixels = np.zeros((32, 32, 4), np.uint8)
    pixels[:, 16:] = 255
    PIL.Image.fromarray(pixels).convert(mode).save(tmp_path / "half.png")
    open_and_look(empty_window, settle, tmp_path / "half.png")
    seen = on_screen(empty_window, "bicubic")
    assert len(np.unique(seen[:, :24])) == 2
    assert (seen[:, 40:] == 255).all()


def test_an_added_picture_goes_when_the_result_it_was_made_from_does(window, settle):
    window.viewer.set_picture("bilinear", Pyramid.of(np.full((96, 128), 9, np.uint8)), "Error")
    window.viewer.set_overlay("test", "truth", Pyramid.of(np.full((10, 10, 4), 255, np.uint8), 2, (20, 30)))
    actual_size(window)
    assert (on_screen(window, "bilinear") == 9).all()
    assert (on_screen(window, "truth")[20:40, 30:50] == 255).all()
    assert window.grid.caption("bilinear").note.text() == "Error"
    window.comparison.change(scale=4)
    settle(window)
    for pane_id in ("bilinear", "truth"):
        np.testing.assert_array_equal(on_screen(window, pane_id), pixels_of(window, pane_id))


def test_an_added_picture_can_keep_the_results_scores_from_standing_over_it(window):
    caption = window.grid.caption("backprojection")
    window.viewer.set_picture(
        "backprojection", Pyramid.of(np.zeros((96, 128), np.uint8)), "Step 1", "Unscored"
    )
    assert (caption.score.text(), caption.time.text(), caption.best.isVisible()) == ("Unscored", "", False)
    window.viewer.set_picture("backprojection", None)
    assert caption.best.isVisible()


def test_a_tool_hears_clicks_and_can_claim_drags_and_keys(window, click_pane, drag_pane):
    heard = []

    class Listener(PaneTool):
        def press(self, event):
            return event.x > 64

        def release(self, event):
            heard.append(("release", event.pixel))

        def click(self, event):
            heard.append((event.pane.id, event.pixel))

        def key(self, event):
            return event.key() == Key.Key_Left

    window.viewer.use_tool(Listener())
    click_pane(window, "truth", 10.5, 20.5)
    drag_pane(window, "truth", (70, 10), (90.5, 30.5))
    press(window, Key.Key_Left)
    assert heard == [("truth", (20, 10)), ("release", (30, 90))]
    assert window.comparison.view.camera is None


def test_the_overview_appears_when_zoomed_in_and_a_click_on_it_goes_there(window):
    overview = next(tool for tool in window.viewer.tools if isinstance(tool, Overview))
    assert overview.area(window.grid.canvas("input")) is None
    window.comparison.look(camera=Camera(100, 80, 20))
    area = overview.area(window.grid.canvas("input"))
    point = area.topLeft() + QPointF(area.width() / 4, area.height() / 2)
    QTest.mouseClick(window.grid.canvas("input").viewport(), LEFT, pos=point.toPoint())
    camera = window.comparison.camera
    assert (camera.x, camera.y, camera.zoom) == pytest.approx((32, 48, 20), abs=1.5)
