"""The toolbar, the method panel and the scores, and what happens while work is running."""

import csv
import dataclasses
import gc
import io
import threading
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import srviewer
from srviewer.comparison.setup import Mode
from srviewer.gui.widgets.editors import NumberEditor, as_stop, slider_stops
from srviewer.imaging.files import read_image, write_image
from srviewer.methods.core.registry import DEFAULT_METHOD, METHODS

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


@pytest.fixture
def gate(monkeypatch):
    """Holds up the VQ predictor's fitting, at a point where it can be cancelled, while it is cleared."""
    is_open, real = threading.Event(), METHODS["vq"]

    def fit(problem, parameters, progress):
        while not is_open.wait(0.002):
            progress(0.5)
        return real.fit(problem, parameters, progress)

    monkeypatch.setitem(METHODS, "vq", dataclasses.replace(real, fit=fit))
    is_open.set()
    yield is_open
    is_open.set()


def tick(window, name):
    methods = window.method_panel.list
    area = methods.visualItemRect(window.method_panel.items[name])
    QTest.mouseClick(methods.viewport(), LEFT, pos=QPoint(area.left() + 14, area.center().y()))


def type_number(editor, text):
    editor.box.setFocus()
    editor.box.selectAll()
    QTest.keyClicks(editor.box, text)
    QTest.keyClick(editor.box, Key.Key_Return)


def pane_ids(window):
    return [pane.id for pane in window.comparison.panes]


def test_ticking_a_method_adds_its_pane_and_shows_its_parameters(window, settle):
    tick(window, "vq")
    settle(window)
    assert pane_ids(window) == ["input", "bilinear", "backprojection", "vq", "truth"]
    assert window.method_panel.form.editors["classes"].isVisible()
    tick(window, "vq")
    assert "vq" not in window.grid.widgets


def test_of_two_quick_changes_only_the_last_is_ever_shown(gate, window, settle):
    tick(window, "vq")
    settle(window)
    old, seen = window.comparison.pane("vq").result, []
    window.events.panes_changed.connect(lambda: seen.append(window.comparison.pane("vq").result))
    gate.clear()
    for text in ("4", "9"):
        type_number(window.method_panel.form.editors["classes"], text)
    assert window.grid.canvas("vq").picture.pyramid is old.pyramid
    assert window.grid.caption("vq").score.text().startswith("Updating")
    assert "dB" in window.grid.caption("bilinear").score.text()
    gate.set()
    settle(window)
    (result,) = set(seen) - {None}
    np.testing.assert_array_equal(
        result.pixels, srviewer.upscale(window.comparison.source.input, 2, "vq", classes=9)
    )
    type_number(window.method_panel.form.editors["classes"], str(METHODS["vq"].parameters().classes))
    assert window.comparison.pane("vq").result is old


@pytest.mark.parametrize("by_key", [True, False])
def test_cancel_stops_the_work_and_resume_finishes_it(gate, window, settle, qtbot, by_key):
    gate.clear()
    tick(window, "vq")
    qtbot.waitUntil(window.status.cancel.isVisible)
    QTest.keyClick(window, Key.Key_Escape) if by_key else QTest.mouseClick(window.status.cancel, LEFT)
    settle(window)
    assert window.grid.caption("vq").score.text() == "Cancelled"
    assert not window.status.cancel.isVisible()
    gate.set()
    QTest.mouseClick(window.grid.widgets["vq"].notice.retry, LEFT)
    settle(window)
    assert window.comparison.pane("vq").score.psnr > window.comparison.baseline.psnr


def test_a_folder_run_waits_for_a_pane_and_the_status_bar_names_the_pane(
    gate, window, settle, qtbot, answer, photo
):
    gate.clear()
    tick(window, "vq")
    answer(photo.parent)
    window.action("Open a dataset…").trigger()
    qtbot.waitUntil(lambda: any("Scoring" in task.label for task in window.scheduler.tasks))
    qtbot.waitUntil(lambda: window.status.activity.text() == "VQ predictor and 1 more")
    assert [(task.waiting, task.done) for task in window.scheduler.tasks if "Scoring" in task.label] == [
        (True, 0)
    ]
    gate.set()
    settle(window)
    assert len(window.dock("scores").content.dataset.means.shown.rows) == 3


def test_opening_another_image_in_mid_run_shows_only_that_image(gate, window, settle, drop, photo):
    other = photo.with_name("other.png")
    write_image(other, read_image(photo).pixels[:40, :60])
    QTest.mouseClick(window.toolbar.mode.buttons[Mode.SCORE], LEFT)
    gate.clear()
    tick(window, "vq")
    drop(window, other)
    gate.set()
    settle(window)
    assert {pane.result.pixels.shape for pane in window.comparison.panes[1:]} == {(40, 60, 3)}


def test_results_that_are_not_wanted_are_freed_without_the_collector(window, settle, monkeypatch):
    for name in ("enable", "collect"):
        monkeypatch.setattr(gc, name, lambda *_: None)
    window.comparison.updater.cache.max_items = 0
    tick(window, "vq")
    settle(window)
    pixels = [weakref.ref(pane.result.pixels) for pane in window.comparison.panes if pane.method]
    QTest.keyClick(window, Key.Key_1)
    window.comparison.change(scale=3)
    settle(window)
    monkeypatch.undo()
    assert [reference() is None for reference in pixels] == [True] * 3


def test_closing_in_mid_run_leaves_no_worker(gate, window):
    gate.clear()
    tick(window, "vq")
    workers = list(window.workers.alive)
    window.close()
    assert workers
    assert all(worker.isFinished() for worker in workers)


def test_a_failing_pane_says_why_and_the_rest_keep_working(window, settle, answer, tmp_path):
    (tmp_path / "<b>bad.srmodel").write_text("no model")
    tick(window, "vq")
    answer(tmp_path / "<b>bad.srmodel")
    editor = window.method_panel.form.editors["model"]
    QTest.mouseClick(editor.chooser, LEFT)
    settle(window)
    notice = window.grid.widgets["vq"].notice
    assert notice.isVisible()
    assert "<b>bad.srmodel is damaged" in notice.message.text()
    assert notice.message.textFormat() == Qt.TextFormat.PlainText
    assert window.comparison.pane("backprojection").score
    QTest.mouseClick(editor.clearer, LEFT)
    settle(window)
    assert not notice.isVisible()


def test_presets_set_everything_and_an_edit_makes_it_custom(window, settle):
    tick(window, "vq")
    panel = window.method_panel
    QTest.keyClick(panel.preset, Key.Key_Down)
    assert window.comparison.setup.spec_of("vq").parameters == METHODS["vq"].presets["As published"]
    QTest.keyClick(panel.form.editors["classes"].slider, Key.Key_Left)
    assert panel.preset.currentIndex() == -1


def test_advanced_parameters_are_folded_away(window):
    tick(window, "vq")
    form = window.method_panel.form
    advanced = [editor for editor in form.editors.values() if editor.field.advanced]
    assert advanced
    assert not any(editor.isVisible() for editor in advanced)
    QTest.mouseClick(form.more.toggle, LEFT)
    assert all(editor.isVisible() for editor in advanced)


def test_every_slider_offers_only_legal_values_and_its_box_shows_them(empty_window):
    fields = [field for method in METHODS.values() for field in method.fields]
    for field in (field for field in fields if field.kind in ("integer", "number")):
        editor = NumberEditor(field)
        assert as_stop(field.default) in slider_stops(field)
        for stop in slider_stops(field):
            editor.show_value(field.parse("auto" if stop < 0 else stop))
            assert editor.box.value() == pytest.approx(stop)


def test_auto_lies_one_step_below_zero(window, settle):
    tick(window, "neural")
    settle(window)
    editor = window.method_panel.form.editors["look"]
    assert editor.box.text() == "auto"
    looks, slider, box = [], editor.slider, editor.box
    for control, key in zip([slider] * 3 + [box] * 2, ["Right", "End", "Home", "Up", "Down"], strict=True):
        QTest.keyClick(control, getattr(Key, f"Key_{key}"))
        settle(window)
        looks.append(window.comparison.pane("neural").spec.parameters.look)
    assert looks == [0, 1, "auto", 0, "auto"]


def test_each_mode_keeps_its_methods_and_enlarging_shows_no_scores(window, settle):
    QTest.mouseClick(window.toolbar.mode.buttons[Mode.ENLARGE], LEFT)
    assert pane_ids(window) == ["input", DEFAULT_METHOD]
    QTest.mouseClick(window.side_panel.compare.toggle, LEFT)
    settle(window)
    assert pane_ids(window) == ["input", "bicubic", DEFAULT_METHOD]
    assert window.grid.caption("bicubic").score.text() == "256 × 192"
    assert not window.status.protocol.text()
    QTest.mouseClick(window.toolbar.mode.buttons[Mode.SCORE], LEFT)
    assert pane_ids(window) == ["input", "bilinear", "backprojection", "truth"]


def test_the_scale_and_the_shrinking_controls_make_the_input(window, settle, photo):
    panel = window.method_panel
    QTest.mouseClick(window.toolbar.scale.buttons[3], LEFT)
    QTest.mouseClick(panel.shrinking.toggle, LEFT)
    QTest.keyClick(panel.degradation.editors["kernel"].box, Key.Key_Down)
    type_number(panel.degradation.editors["jpeg"], "60")
    QTest.keyClick(panel.knows_kernel.box, Key.Key_Space)
    settle(window)
    source = window.comparison.source
    np.testing.assert_array_equal(
        source.input, srviewer.degrade(read_image(photo).pixels, 3, kernel="box", jpeg=60)
    )
    assert source.problem.known_kernel is None
    assert "hidden from the methods" in window.status.protocol.toolTip()


def test_strength_blends_from_bicubic(empty_window, settle, drop, photo):
    drop(empty_window, photo)
    settle(empty_window)
    QTest.mouseClick(empty_window.side_panel.compare.toggle, LEFT)
    QTest.keyClick(empty_window.method_panel.strength.slider, Key.Key_Home)
    settle(empty_window)
    plain, blended = (
        empty_window.comparison.pane(name).result.pixels for name in ("bicubic", DEFAULT_METHOD)
    )
    np.testing.assert_array_equal(blended, plain)


def test_a_choice_that_the_method_made_is_shown(window, settle, monkeypatch):
    monkeypatch.setattr("srviewer.methods.interpolation.Interpolator.note", "For JPEG", raising=False)
    tick(window, "lanczos")
    settle(window)
    assert window.grid.caption("lanczos").note.text() == "For JPEG"


def test_the_scores_table_sorts_and_copies_in_that_order(window, settle):
    tick(window, "nearest")
    QTest.keyClick(window, Key.Key_T, Qt.KeyboardModifier.ControlModifier)
    settle(window)
    panel = window.dock("scores").content
    header = panel.table.horizontalHeader()
    for _ in range(2):
        QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(1) + 30, 8))
    ranked = sorted(window.comparison.panes[1:-1], key=lambda pane: -pane.score.psnr)
    assert [panel.table.item(number, 0).text() for number in range(3)] == [pane.title for pane in ranked]
    assert panel.table.item(0, 1).text() == f"★ {ranked[0].score.psnr:.2f}"
    copies = {}
    for name, button in panel.table.copy_buttons.items():
        QTest.mouseClick(button, LEFT)
        copies[name] = QGuiApplication.clipboard().text()
    rows = list(csv.DictReader(io.StringIO(copies["CSV"])))
    assert [float(row["PSNR (dB)"]) for row in rows] == [pane.score.psnr for pane in ranked]
    assert f"| **{ranked[0].score.psnr:.2f}** |" in copies["Markdown"]
    assert r"\begin{tabular}" in copies["LaTeX"]
    assert all("2-pixel border" in text for text in copies.values())
