"""Many files on the same screen."""

import os
import shutil
import threading

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import srviewer
from srviewer.gui.enlarging.file_list import Stage
from srviewer.imaging.files import read_image
from srviewer.workflows import batch

Key, LEFT, CTRL = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def album(photo):
    folder = photo.parent / "album"
    (folder / "shoes").mkdir(parents=True)
    for number, name in enumerate(("b.png", "c.png", "shoes/c.png")):
        PIL.Image.open(photo).crop((number, 0, 40 + number, 30)).save(folder / name)
    (folder / "a.jpg").write_text("this is not an image")
    (folder / "list.txt").write_text("nor is this")
    return folder


@pytest.fixture
def window(empty_window, album, drop, settle):
    drop(empty_window, album)
    settle(empty_window)
    return empty_window


def save_all(window):
    QTest.mouseClick(window.toolbar.save, LEFT)
    return QApplication.activeModalWidget()


def click_tile(window, row):
    view = window.strip.view
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(window.file_list.index(row)).center())


def stages(window):
    return [entry.stage for entry in window.file_list.entries]


def results(album):
    folder = album / "enlarged"
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_a_folder_becomes_a_strip_whose_files_are_previewed(window, settle, album, drop, photo):
    assert window.comparison.setup.image == album / "b.png"
    assert "list.txt" in window.strip.passed_over.text()
    click_tile(window, 3)
    settle(window)
    assert window.comparison.source.request.path == album / "shoes" / "c.png"
    for _ in range(2):  # round the end, and past the broken file
        QTest.keyClick(window, Key.Key_PageDown)
        settle(window)
    assert window.comparison.source.name == "b.png"
    drop(window, photo)
    assert not window.strip.isVisible() and window.toolbar.save.text() == " Save result"


def test_a_tree_is_mirrored_and_a_failure_keeps_its_reason(window, settle, album, choose_size, click_pane):
    choose_size(window.side_panel.sizes, "Long side")
    QTest.keyClicks(window.focusWidget(), "100")
    QTest.mouseClick(window.side_panel.compare.toggle, LEFT)
    settle(window)
    click_pane(window, "bicubic", 40, 30)
    dialog = save_all(window)
    QTest.keyClicks(dialog.formats.format, "WebP")
    QTest.mouseClick(dialog.start, LEFT)
    settle(window)
    assert results(album) == ["b.webp", "c.webp", "shoes/c.webp"]
    expected = srviewer.upscale(read_image(album / "shoes" / "c.png").pixels, long_side=100)
    np.testing.assert_array_equal(read_image(album / "enlarged" / "shoes" / "c.webp").pixels, expected)
    assert stages(window) == [Stage.FAILED, *[Stage.DONE] * 3]
    assert window.banner.text.startswith("Saved 3 of 4") and window.banner.offer.text() == "Show in folder"
    QTest.mouseClick(window.strip.failure, LEFT)
    settle(window)
    assert "a.jpg" in window.banner.text and "not a PNG" in window.banner.text


def test_several_folders_keep_their_names(empty_window, settle, drop, album):
    shutil.copytree(album / "shoes", album / "hats")
    drop(empty_window, album / "hats", album / "shoes", album / "b.png")
    settle(empty_window)
    QTest.mouseClick(save_all(empty_window).start, LEFT)
    settle(empty_window)
    assert results(album) == ["b.png", "hats/c.png", "shoes/c.png"]


def test_a_batch_from_the_keyboard_alone_whose_results_are_not_listed_again(
    empty_window, settle, answer, album
):
    for _ in range(2):
        answer(album)
        empty_window.activateWindow()
        empty_window.action("Open a folder…").trigger()
        settle(empty_window)
        assert len(empty_window.file_list.entries) == 4
        if not results(album):
            QTest.keyClick(empty_window, Key.Key_S, CTRL)
            QTest.keyClick(QApplication.activeModalWidget(), Key.Key_Return)
            settle(empty_window)
    assert len(results(album)) == 3


@pytest.mark.parametrize("verb", ["Skip", "Replace", None])
def test_what_is_there_already_is_replaced_only_when_asked(window, settle, album, monkeypatch, verb):
    (target := album.with_name("results")).mkdir()
    (target / "b.png").write_text("precious")
    monkeypatch.setattr("srviewer.gui.widgets.prompts.choose", lambda *_: verb)
    dialog = save_all(window)
    dialog.target.edit.setText(str(target))
    QTest.mouseClick(dialog.start, LEFT)
    settle(window)
    assert ((target / "b.png").read_bytes() == b"precious") == (verb != "Replace")
    assert (target / "c.png").exists() == (verb is not None)
    assert (stages(window)[1] is Stage.SKIPPED) == (verb == "Skip")


def test_the_window_works_while_saving_and_only_stop_stops_it(window, settle, album, monkeypatch, qtbot):
    started = threading.Event()

    def endless(*arguments, progress, **options):
        while True:
            progress(0.4)
            started.set()
            threading.Event().wait(0.005)

    monkeypatch.setattr(batch, "enlarge_file", endless)
    QTest.mouseClick(save_all(window).start, LEFT)
    qtbot.waitUntil(started.is_set, timeout=60_000)
    assert QApplication.activeModalWidget() is None
    click_tile(window, 2)
    comparison = window.comparison
    qtbot.waitUntil(
        lambda: bool(comparison.selected.result and comparison.source.name == "c.png"), timeout=60_000
    )
    QTest.keyClick(window, Key.Key_Escape)
    assert window.file_list.entries[0].state_text == "40%"
    QTest.mouseClick(window.strip.stop, LEFT)
    settle(window)
    assert stages(window) == [Stage.LISTED] * 4 and not results(album)


def test_of_ten_thousand_files_only_those_in_sight_are_read(empty_window, settle, drop, album):
    (folder := album / "many").mkdir()
    for number in range(10_000):
        if number % 500 == 0:  # some file systems allow few links to one file
            original = shutil.copy(album / "b.png", album / f"original-{number}")
        os.link(original, folder / f"{number}.png")
    drop(empty_window, folder)
    settle(empty_window)
    strip = empty_window.strip
    assert strip.summary.text() == "10,000 images"
    QTest.keyClick(strip.view, Key.Key_End)
    QTest.qWait(50)
    settle(empty_window)
    assert empty_window.comparison.source.name == "9999.png"
    assert 0 < len(strip.thumbnails.pictures) < 30


def test_a_file_that_arrived_after_the_listing_does_not_stop_the_rest(window, settle, album):
    shutil.copy(album / "b.png", album / "aa.png")
    dialog = save_all(window)
    settle(window)
    QTest.mouseClick(dialog.start, LEFT)
    settle(window)
    assert results(album) == ["b.png", "c.png", "shoes/c.png"]
