"""A dataset in the window: folders of results, stepping, the table, wins, the figure and saving."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import srviewer
from srviewer.comparison.camera import Camera
from srviewer.comparison.setup import Mode
from srviewer.gui.widgets import prompts
from srviewer.imaging.tiling import Region

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
SPOTS = {"a": (8, 3), "b": (70, 40), "c": (66, 20)}
"""In each image, the left of a square where Theirs is spoilt, and by how much."""


def put(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    srviewer.write_image(path, pixels, overwrite=True)


@pytest.fixture
def lab(tmp_path, photo):
    pixels = srviewer.read_image(photo).pixels // 2
    for number, (name, (left, harm)) in enumerate(SPOTS.items()):
        truth = np.roll(pixels, 30 * number, axis=1)
        theirs = truth + 1
        theirs[30:50, left : left + 20] += harm
        for scale in (2, 4):
            put(tmp_path / f"Set/x{scale}/truth/{name}.png", truth)
            put(tmp_path / f"Set/x{scale}/input/{name}.png", srviewer.degrade(truth, scale, kernel="box"))
            put(tmp_path / f"Ours/Set/x{scale}/{name}_SR.png", truth + scale)
            put(tmp_path / f"Theirs/{name}x{scale}.png", theirs)
    return tmp_path


@pytest.fixture
def held(window, lab, drop, settle):
    window.comparison.change(methods=("bicubic",))
    for folders in (["Set"], ["Theirs", "Ours"]):
        drop(window, *(lab / name for name in folders))
        settle(window)
    window.grid.take_focus()
    return window


def scores(window):
    return window.dock("scores").content


def choose_baseline(window, title):
    scores(window).baseline.setCurrentText(title)
    scores(window).baseline.activated.emit(0)


def test_page_down_moves_every_pane_and_keeps_the_camera(held, lab, press, settle):
    comparison = held.comparison
    comparison.look(camera=Camera(40, 30, 5))
    QTest.keyClick(held, Key.Key_PageDown)
    assert all(pane.score for pane in comparison.panes if pane.is_scored)  # they were read ahead
    comparison.change(scale=4)
    settle(held)
    assert [pane.title for pane in comparison.panes] == ["Input", "Bicubic", "Theirs", "Ours", "Ground truth"]
    for pane, path in (("input", "Set/x4/input/b.png"), ("outside-2", "Ours/Set/x4/b_SR.png")):
        np.testing.assert_array_equal(
            comparison.pane(pane).result.pixels, srviewer.read_image(lab / path).pixels
        )
    comparison.look(camera=Camera(40, 30, 5))
    press(held, Key.Key_PageDown)
    assert comparison.view.camera == Camera(40, 30, 5) and "c.png, 3 of 3 in Set" in held.windowTitle()


def test_a_missing_result_is_named_until_it_arrives(held, lab, press):
    (lab / "Theirs/ax2.png").rename(lab / "ax2.png")
    press(held, Key.Key_R, CONTROL)
    assert "no ×2 result for a.png" in held.comparison.pane("outside-1").error
    assert "only 2 of 3 images" in scores(held).status.text()
    (lab / "ax2.png").rename(lab / "Theirs/ax2.png")
    press(held, Key.Key_R, CONTROL)
    assert held.comparison.pane("outside-1").score and "only" not in scores(held).status.text()


def test_the_panel_copies_the_table_that_python_makes(held, lab, settle, click):
    choose_baseline(held, "Theirs")
    scores(held).all_scales.click()
    settle(held)
    click(scores(held).dataset.means.copy_buttons["LaTeX"])
    report = srviewer.evaluate(
        lab / "Set", [2, 4], ["Bicubic=bicubic", lab / "Theirs", lab / "Ours"], baseline="Theirs"
    )
    assert QGuiApplication.clipboard().text() == report.to_latex()
    assert held.comparison.baseline == held.comparison.pane("outside-1").score


def test_a_single_result_brings_its_folder_into_the_table(window, lab, answer, choose):
    window.comparison.open(lab / "Set/x2/truth/b.png", mode=Mode.SCORE, methods=("bicubic",))
    window.comparison.add_outside(lab / "Ours/Set/x2/b_SR.png")
    answer(lab / "Set/x2/truth")
    choose(window, "Open a dataset…")
    assert [row[1] for row in scores(window).dataset.means.shown.rows] == ["Bicubic", "Ours"]
    assert window.comparison.source.name == "b.png"


def test_n_visits_the_greatest_wins_and_boxes_collect_into_one_figure(held, lab, press, settle, answer):
    comparison = held.comparison
    choose_baseline(held, "Theirs")
    for name in "bc":
        while comparison.setup.case.name != f"{name}.png":
            press(held, Key.Key_N)
            assert comparison.setup.case.name != "a.png"
        spot = Region(30, 0, 50, 20).moved(0, SPOTS[name][0])
        assert comparison.visible_region.overlap(spot) == spot
        press(held, Key.Key_B)
        press(held, Key.Key_Return)
    view = held.dock("figure").content
    view.columns.item(2).setText("Rival")
    view.columns.setCurrentRow(2)
    QTest.keyClick(view.columns, Key.Key_Down, CONTROL)
    view.page_width.setValue(12.7)
    settle(held)
    answer(lab / "f.svg")
    press(held, Key.Key_E, CONTROL)
    text = (lab / "f.svg").read_text("utf-8")
    assert text.count(">Rival<") == text.count(">Ours<") == 1 and text.index(">Ours<") < text.index(">Rival<")
    assert text.index("Set: b") < text.index("Set: c") and 'width="360pt"' in text


def test_a_saved_comparison_holds_it_all(held, make_window, lab, press, answer, settle):
    choose_baseline(held, "Theirs")
    held.comparison.change(boxes=(Region(1, 2, 30, 40),))
    press(held, Key.Key_PageDown)
    answer(lab / "study.srcompare")
    press(held, Key.Key_S, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    second = make_window()
    second.files.open([lab / "study.srcompare"])
    settle(second)
    for name in ("datasets", "extras", "image", "all_crops", "baseline"):
        assert getattr(second.comparison.setup, name) == getattr(held.comparison.setup, name)
    assert srviewer.figure(lab / "study.srcompare").crops == [("a.png", 2, 1, 38, 29)]


def test_a_folder_can_be_unticked_and_ticked_again(held, settle):
    item = held.method_panel.added["outside-1"][1]
    for state, count in ((Qt.CheckState.Unchecked, 2), (Qt.CheckState.Checked, 3)):
        item.setCheckState(state)
        settle(held)
        assert len(scores(held).dataset.means.shown.rows) == count


def test_a_python_file_is_reloaded_and_a_comparison_asks_before_running_it(
    window, tmp_path, drop, settle, qtbot, press, answer, monkeypatch
):
    script, comparison = tmp_path / "mine.py", window.comparison
    text = "open(__file__ + '.ran', 'w').close()\n"
    text += "upscale = lambda image, s: image.repeat(s, 0).repeat(s, 1) // {}"
    script.write_text(text.format(1))
    drop(window, script)
    settle(window)
    script.write_text(text.format(255))
    qtbot.waitUntil(
        lambda: bool(result := comparison.pane("python").result) and bool(result.pixels.max() <= 1),
        timeout=60_000,
    )
    answer(tmp_path / "study.srcompare")
    press(window, Key.Key_S, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    comparison.remove("python")
    script.write_text(text.format(2))
    (ran := Path(f"{script}.ran")).unlink()
    with pytest.raises(srviewer.SrviewerError, match="--run-python"):
        srviewer.figure(tmp_path / "study.srcompare")
    for reply in (None, "Open without it", "Run it"):
        monkeypatch.setattr(prompts, "choose", lambda *_, reply=reply: reply)
        drop(window, tmp_path / "study.srcompare")
        settle(window)
        assert ran.exists() == (reply == "Run it") == bool(comparison.pane("python"))


def test_twelve_bits_are_scored_once_the_peak_is_typed(window, photo, choose, settle):
    put(photo.with_name("deep.png"), srviewer.read_image(photo).pixels.astype(np.uint16) * 16)
    window.comparison.open(photo.with_name("deep.png"), mode=Mode.SCORE, methods=("bilinear",))
    choose(window, "Scores")
    assert "Set the peak" in window.comparison.pane("bilinear").error
    scores(window).protocol.peak.selectAll()
    QTest.keyClicks(scores(window).protocol.peak, "4095\r")
    settle(window)
    pane, truth = window.comparison.pane("bilinear"), window.comparison.source.truth
    assert pane.score.psnr == srviewer.psnr(pane.result.pixels, truth, 2, peak=4095)
