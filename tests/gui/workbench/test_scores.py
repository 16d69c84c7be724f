import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from srviewer.comparison.camera import Camera
from srviewer.gui.panels.protocol_controls import ProtocolControls
from srviewer.gui.workbench.scores_panel import Scope
from srviewer.imaging.degradation import degrade
from srviewer.workflows.upscaling import upscale


def pair(window, pane_id="bilinear"):
    return window.comparison.pane(pane_id).result.pixels, window.comparison.source.truth


def psnr_and_ssim(window):
    score = window.comparison.pane("bilinear").score
    return score.psnr, score.ssim


def test_visible_and_drawn_regions_are_scored_beside_the_whole(
    window, choose, press, settle, drag_pane, click, reference_scores
):
    choose(window, "Scores")
    view, (result, truth) = window.dock("scores").content, pair(window)
    click(view.scopes.buttons[Scope.REGION])
    for x in range(50, 65):
        window.comparison.look(camera=Camera(x, 48, 10))
    settle(window)
    seen = window.comparison.visible_region.slices
    assert view.table.shown.rows[0][1:4:2] == reference_scores(result[seen], truth[seen])
    assert view.table.shown.rows[0][5:7] == reference_scores(result, truth, 2)
    window.comparison.look(camera=None)
    press(window, Qt.Key.Key_R)
    drag_pane(window, "truth", (69.5, 59.5), (20.5, 30.5))
    settle(window)
    assert view.table.shown.rows[0][1:4:2] == reference_scores(result[30:60, 20:70], truth[30:60, 20:70])
    click(view.table.copy_buttons["Markdown"])
    copied = QGuiApplication.clipboard().text()
    assert all(part in copied for part in ("Whole PSNR", "Drawn region: 50 × 30 at 20, 30"))


def test_a_region_can_be_chosen_or_given_up_from_the_keyboard(window, press):
    tools = len(window.viewer.tools)
    press(window, Qt.Key.Key_B)
    press(window, Qt.Key.Key_Escape)
    assert len(window.viewer.tools) == tools
    press(window, Qt.Key.Key_R)
    press(window, Qt.Key.Key_Return)
    assert window.dock("scores").content.status.text().startswith("Drawn region: 49 × 49 at ")


def test_the_protocol_can_be_changed_and_put_back(window, choose, settle, click, reference_scores):
    choose(window, "Scores")
    controls = window.findChild(ProtocolControls)
    QTest.keyClick(controls.channel, Qt.Key.Key_Down)
    QTest.keyClick(controls.border, Qt.Key.Key_Up)
    settle(window)
    assert psnr_and_ssim(window) == reference_scores(*pair(window), 3, rgb=True)
    click(controls.reset)
    assert psnr_and_ssim(window) == reference_scores(*pair(window), 2)
    assert window.comparison.setup.protocol is None


def test_a_pinned_pane_keeps_its_settings_and_can_be_renamed(window, settle, press, click_pane, monkeypatch):
    comparison = window.comparison
    comparison.set_parameters("vq", training="self", classes=2)
    comparison.show_method("vq")
    settle(window)
    click_pane(window, "vq", 10, 10)
    press(window, Qt.Key.Key_P)
    comparison.set_parameters("vq", classes=5)
    settle(window)
    for pane, classes in (("pinned-1", 2), ("vq", 5)):
        fresh = upscale(comparison.source.input, 2, "vq", training="self", classes=classes)
        np.testing.assert_array_equal(comparison.pane(pane).result.pixels, fresh)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("Two <classes>", True))
    click_pane(window, "pinned-1", 10, 10)
    press(window, Qt.Key.Key_F2)
    assert window.grid.caption("pinned-1").title.text() == "Two <classes>"


@pytest.mark.parametrize("paired", [False, True])
def test_a_folder_is_evaluated_and_a_row_opens_its_image(
    window, photo, tmp_path, answer, choose, settle, reference_scores, paired
):
    folder, expected, scale = tmp_path / "set", {}, 3 if paired else 2
    truths = folder / "truth" if paired else folder
    truths.mkdir(parents=True)
    (folder / "input").mkdir()
    for name, left in (("a.png", 0), ("b.png", 60)):
        truth = np.array(Image.open(photo))[:60, left : left + 60]
        Image.fromarray(truth).save(truths / name)
        small = degrade(truth, scale)
        Image.fromarray(small).save(folder / "input" / name)
        expected[name] = reference_scores(upscale(small, scale, "bilinear"), truth, scale)
    (truths / "broken.png").write_text("no image")
    answer(folder)
    choose(window, "Open a dataset…")
    view = window.dock("scores").content.dataset
    assert "broken.png" in window.banner.text
    assert view.means.shown.rows[0][2::4] == pytest.approx(
        np.mean([e.expected for e in expected.values()], 0), abs=1e-4
    )
    view.images.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    first_row = view.images.visualItemRect(view.images.item(0, 0)).center()
    QTest.mouseClick(view.images.viewport(), Qt.MouseButton.LeftButton, pos=first_row)
    settle(window)
    assert window.comparison.source.name == "b.png"
    assert psnr_and_ssim(window) == expected["b.png"]
    assert (
        view.images.shown.rows[0][1]
        == window.comparison.pane("backprojection").score.psnr - window.comparison.baseline.psnr
    )
