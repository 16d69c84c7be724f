import csv
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import srviewer
from srviewer.comparison.setup import Mode
from srviewer.gui.teaching import codebook
from srviewer.gui.teaching.card_strip import SumPanel
from srviewer.gui.widgets.theme import colours
from srviewer.imaging.files import read_image, write_image
from srviewer.methods.core.interface import Problem
from srviewer.teaching.pixel_story import PixelStory

LEFT = Qt.MouseButton.LeftButton
VIEWS = ("codebook", "mixture", "explain", "steps", "training", "sweep")


@pytest.fixture
def opened(window, settle):
    def open_view(name, method="vq"):
        window.comparison.show_method(method)
        window.comparison.choose_pane(method)
        window.dock(name).present()
        settle(window)
        window.grid.take_focus()
        return window.dock(name).content

    return open_view


def press(window, key):
    QTest.keyClick(window.focusWidget(), key)


def click_point(plot, x, y):
    place = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y)))
    QTest.mouseClick(plot.viewport(), LEFT, pos=place)


def lit(window, pane_id):
    (overlay,) = window.viewer.overlays(window.comparison.pane(pane_id))
    return overlay.layers[0][..., 0] > 0


def test_clicking_a_tile_lights_up_its_patches(window, opened):
    view = opened("codebook")
    assert view.tiles.count() == 68
    item = view.tiles.item(2)
    QTest.mouseClick(view.tiles.viewport(), LEFT, pos=view.tiles.visualItemRect(item).center())
    assert f"{lit(window, 'vq').mean():.1%}" == item.text()
    QTest.mouseClick(view.clear_button, LEFT)
    assert not window.viewer.overlays(window.comparison.pane("vq"))


@pytest.mark.parametrize(("name", "method"), [("codebook", "vq"), ("mixture", "gmm")])
def test_choosing_in_one_place_chooses_in_all(window, opened, settle, click_pane, name, method):
    view = opened(name, method)
    QTest.mouseClick(view.cloud_button, LEFT)
    settle(window)
    click_pane(window, method, 60.5, 40.5)
    assert view.chosen == view.found.labels[20, 30] == view.tiles.currentItem().data(Qt.ItemDataRole.UserRole)
    x, y, _, label = max(view.plot.table.rows)
    click_point(view.plot, x, y)
    assert view.chosen == label
    np.testing.assert_array_equal(lit(window, method), view.found.labels == label)


def test_the_codebook_sorts_and_maps(window, opened):
    view = opened("codebook")
    for index, descending in ((1, False), (2, True)):
        view.order.setCurrentIndex(index)
        texts = [view.tiles.item(row).text().replace("−", "-").rstrip("°") for row in range(68)]
        numbers = [float(text) for text in texts if text != "–"]
        assert numbers == sorted(numbers, reverse=descending)
    QTest.mouseClick(view.map_button, LEFT)
    (overlay,) = window.viewer.overlays(window.comparison.pane("vq"))
    assert len(np.unique(overlay.layers[0].reshape(-1, 4), axis=0)) == len(np.unique(view.found.labels))


def test_the_codebook_offers_its_method_and_follows_its_settings(window, settle):
    view = window.dock("codebook").content
    QTest.mouseClick(view.offer, LEFT)
    window.comparison.set_parameters("vq", classes=7)
    settle(window)
    assert view.tiles.count() == 7


def test_a_closed_view_does_no_work(window, opened, settle, monkeypatch):
    opened("codebook").choose(3)
    press(window, Qt.Key.Key_C)
    assert not window.viewer.overlays(window.comparison.pane("vq"))
    calls = []
    monkeypatch.setattr(codebook, "survey", lambda *arguments: calls.append(arguments))
    window.comparison.set_parameters("vq", classes=5)
    settle(window)
    assert not calls
    assert all(window.dock(name).content is None for name in VIEWS[1:])


def test_the_mixture_shows_weights_eigenpatches_and_bic(opened):
    view = opened("mixture", "gmm")
    assert sum(weight for _, weight in view.weights.table.rows) == pytest.approx(1)
    assert [tile.values.shape for tile in view.eigenpatches.grid.tiles] == [(6, 6)] * 8
    assert view.criterion.title == "BIC"
    assert len(view.criterion.table.rows) > 2


@pytest.mark.parametrize("method", ["vq", "gmm", "cascade"])
def test_click_and_arrow_keys_explain_pixels(window, opened, settle, click_pane, method):
    view = opened("explain", method)
    click_pane(window, method, 60.5, 40.5)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Up):
        press(window, key)
    settle(window)
    expected = srviewer.explain(window.comparison.source.input, (39, 62), method=method)
    assert view.found.pixel.explanation.parts == pytest.approx(expected.parts, abs=1e-3)
    assert f"{expected.value:.1f}" in view.findChild(SumPanel).values.text()
    before = view.contributions.currentIndex()
    press(window, Qt.Key.Key_Period)
    assert view.contributions.currentIndex() == (before + 1) % view.contributions.count()


@pytest.mark.parametrize("method", ["vq", "gmm"])
def test_no_view_runs_a_method_on_the_windows_thread(window, opened, settle, monkeypatch, method):
    threads = {"planes": set(), "cards": set()}

    def watch(owner, name):
        def watched(*arguments):
            threads[name].add(threading.current_thread())
            return real(*arguments)

        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, watched)

    watch(Problem, "planes")
    watch(PixelStory, "cards")
    for name in VIEWS:
        opened(name, method)
        press(window, Qt.Key.Key_Period)
        settle(window)
    assert all(used and threading.main_thread() not in used for used in threads.values())


def test_a_panes_menu_explains_the_pixel_under_the_mouse(window, settle):
    canvas = window.grid.canvas("backprojection")
    point = canvas.to_widget(60.5, 40.5).toPoint()
    QTest.mouseMove(canvas.viewport(), point)
    QApplication.sendEvent(canvas.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    menu = QApplication.activePopupWidget()
    entries = {action.text(): action for action in menu.actions() if action.text()}
    assert list(entries) == [
        "Copy picture",
        "Save this result…",
        "Pin this pane",
        "Explain this pixel",
        "Remove pane",
    ]
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(entries["Explain this pixel"]).center())
    settle(window)
    assert window.dock("explain").content.pixel == (40, 60)


def test_steps_take_the_panes_place_until_closed(window, opened, settle):
    view, pane = opened("steps", "gmm"), window.comparison.pane("gmm")
    for _ in range(20):
        press(window, Qt.Key.Key_Period)
    assert f"{pane.score.psnr:.2f} dB" in view.strip.currentItem().text()
    view.slider.setValue(2)
    assert view.legend.isVisible()
    assert window.viewer.replacement(pane) is view.found[1][2].pyramid
    press(window, Qt.Key.Key_S)
    assert window.viewer.replacement(pane) is None


def test_training_plays_to_the_end(window, opened, qtbot):
    window.comparison.set_parameters("vq", classes=4)
    view = opened("training")
    assert len(view.tiles.grid.tiles) == 1
    view.slider.setValue(view.slider.maximum() - 1)
    press(window, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: not view.play.isChecked(), timeout=60_000)
    assert len(view.tiles.grid.tiles) == 4
    assert view.slider.value() == view.slider.maximum()


def test_the_networks_filter_is_drawn_over_the_input(window, opened, settle, click_pane):
    view = opened("explain", "neural")
    click_pane(window, "neural", 60.5, 40.5)
    settle(window)
    expected = srviewer.explain(window.comparison.source.input, (40, 60))
    assert f"{expected.value:.1f}" in view.findChild(SumPanel).values.text()
    (tile,) = next(card for card in view.found.cards(0) if card.title == "Filter").tiles
    assert tile.under.shape == tile.values.shape
    assert tile.values.sum() == pytest.approx(1, abs=0.1)


def test_a_sweep_can_start_from_auto(window, opened, settle):
    view = opened("sweep", "neural")
    QTest.mouseClick(view.start, LEFT)
    settle(window)
    view.nudge(1)
    assert window.comparison.pane("neural").spec.parameters.look == 0


def test_sweep_applies_a_clicked_point_and_exports(window, opened, settle, answer, tmp_path):
    view = opened("sweep")
    view.low.setValue(2)
    view.high.setValue(4)
    QTest.mouseClick(view.start, LEFT)
    settle(window)
    assert [trial.value for trial in view.trials] == [2, 3, 4]
    click_point(view.psnr, np.log10(3), view.trials[1].psnr)
    settle(window)
    pane = window.comparison.pane("vq")
    assert (pane.spec.parameters.classes, pane.score.psnr) == (3, pytest.approx(view.trials[1].psnr))

    for name in ("plot.csv", "plot.png"):
        answer(tmp_path / name)
        view.psnr.export()
        settle(window)
    with (tmp_path / "plot.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["PSNR (dB)"]) for row in csv.DictReader(file)] == [
            trial.psnr for trial in view.trials
        ]
    accent = list(bytes.fromhex(colours().accent[1:]))
    assert (read_image(tmp_path / "plot.png").pixels == accent).all(axis=2).sum() > 1000

    window.comparison.set_parameters("vq", constraint="none")
    assert view.trials == []


@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (24, 24)])
def test_views_cope_with_nothing_to_learn_and_no_truth(window, opened, settle, tmp_path, caplog, shape):
    write_image(tmp_path / "flat.png", np.full(shape, 90, np.uint8))
    window.comparison.open(tmp_path / "flat.png", mode=Mode.ENLARGE, methods=("vq", "gmm"))
    for name in VIEWS:
        for method in ("vq", "gmm"):
            opened(name, method).grab()
    assert not caplog.records
    assert "too small or too flat" in opened("mixture", "gmm").notice.text()
