"""Images on their way into the window: opening, copying and training."""

import shutil

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog

import srviewer
from srviewer.comparison.setup import Mode
from srviewer.gui.widgets.qimage import picture_from
from srviewer.imaging.files import read_image, write_image
from srviewer.methods.core.registry import DEFAULT_METHOD, METHODS

Key, LEFT, CTRL = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def enlarging(empty_window, photo, drop, settle):
    drop(empty_window, photo)
    settle(empty_window)
    return empty_window


def dialog_of(window):
    (dialog,) = [child for child in window.findChildren(QDialog) if child.isVisible()]
    return dialog


def test_own_images_are_enlarged_until_the_user_chooses_to_score(empty_window, settle, answer, photo):
    window = empty_window
    answer(photo)
    QTest.keyClick(window, Key.Key_O, CTRL)
    settle(window)
    assert window.comparison.setup.mode is Mode.ENLARGE
    assert window.windowTitle().startswith("photo.png")
    QTest.mouseClick(window.toolbar.mode.buttons[Mode.SCORE], LEFT)
    answer(photo)
    QTest.mouseClick(window.toolbar.open, LEFT)
    assert window.comparison.setup.mode is Mode.SCORE


def test_a_sample_from_the_gallery_opens_scored_and_close_up(window, settle):
    QTest.mouseClick(window.toolbar.mode.buttons[Mode.ENLARGE], LEFT)
    window.toolbar.gallery.popup(window.pos())
    QTest.mouseClick(window.toolbar.gallery.buttons["text"], LEFT)
    settle(window)
    assert window.comparison.source.name == "text.png"
    assert window.comparison.pane("backprojection").score
    assert window.comparison.camera.zoom > 1


def test_a_broken_file_is_named_and_the_comparison_stays(window, settle, drop, photo):
    broken, before = photo.with_name("cut.png"), window.comparison.pane("bilinear").result
    broken.write_bytes(photo.read_bytes()[:900])
    drop(window, broken)
    settle(window)
    assert "cut.png" in window.banner.text
    assert window.comparison.pane("bilinear").result is before
    assert window.toolbar.mode.buttons[Mode.SCORE].isChecked()


@pytest.mark.parametrize("name", ["missing.png", "long" * 100 + ".png"])
def test_a_path_that_leads_nowhere_gets_a_message(empty_window, settle, tmp_path, name):
    empty_window.files.open([tmp_path / name])
    settle(empty_window)
    assert name in empty_window.banner.text


def test_page_down_walks_the_folder_and_gets_past_a_broken_file(enlarging, settle, photo):
    photo.with_name("q.png").write_text("not an image")
    shutil.copy(photo, photo.with_name("r 雪.PNG"))
    names = []
    for key in (Key.Key_PageDown, Key.Key_PageDown, Key.Key_PageDown, Key.Key_PageUp):
        QTest.keyClick(enlarging.focusWidget(), key)
        settle(enlarging)
        names.append(enlarging.comparison.source.name)
    assert names == ["photo.png", "r 雪.PNG", "photo.png", "r 雪.PNG"]


def test_a_file_edited_on_disk_is_recomputed(enlarging, settle, photo, qtbot):
    for value in (10, 200):
        write_image(photo, np.full((96, 128, 3), value, np.uint8), overwrite=True)
        qtbot.waitUntil(
            lambda value=value: (enlarging.comparison.source.input == value).all(), timeout=30_000
        )
        settle(enlarging)
        assert (enlarging.comparison.selected.result.pixels == value).all()


def test_recent_files_outlast_the_window(enlarging, make_window, settle):
    enlarging.close()
    window = make_window()
    menu = window.menu("File/Open recent")
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    settle(window)
    assert window.comparison.source.name == "photo.png"


def test_copy_and_paste(enlarging, settle, photo):
    QTest.keyClick(enlarging, Key.Key_C, CTRL)
    settle(enlarging)
    copied = picture_from(QGuiApplication.clipboard().image()).pixels
    np.testing.assert_array_equal(copied, enlarging.comparison.pane(DEFAULT_METHOD).result.pixels)
    QGuiApplication.clipboard().setImage(QImage(photo).copy(0, 0, 31, 17))
    QTest.keyClick(enlarging, Key.Key_V, CTRL)
    settle(enlarging)
    np.testing.assert_array_equal(enlarging.comparison.source.input, read_image(photo).pixels[:17, :31])
    QGuiApplication.clipboard().setText("words")
    QTest.keyClick(enlarging, Key.Key_V, CTRL)
    assert "no image" in enlarging.banner.text


@pytest.fixture
def album(photo):
    folder = photo.parent / "album"
    folder.mkdir()
    for name in ("a.png", "c.png"):
        shutil.copy(photo, folder / name)
    (folder / "b.jpg").write_text("not an image")
    return folder


def test_training_names_what_it_skips_and_puts_the_model_to_use(window, settle, answer, album):
    window.action("Train on my images…").trigger()
    dialog = dialog_of(window)
    QTest.mouseClick(dialog.start, LEFT)
    assert "Images" in dialog.problem.text()
    answer(album)
    QTest.mouseClick(dialog.folder.browse, LEFT)
    dialog.method.setCurrentText(METHODS["vq"].title)
    dialog.parameters.editors["classes"].box.setValue(6)
    QTest.mouseClick(dialog.start, LEFT)
    settle(window)
    assert "b.jpg" in dialog.report.toPlainText()
    model = album.with_name("album-vq-x2.srmodel")
    assert model.name in window.grid.caption("vq").note.text()
    assert window.method_panel.form.editors["model"].isVisible()
    assert srviewer.load_model(model).settings["classes"] == 6
    expected = srviewer.upscale(window.comparison.source.input, model=model)
    np.testing.assert_array_equal(window.comparison.pane("vq").result.pixels, expected)


def test_the_dialog_trains_a_fast_cascade_unless_told_otherwise(enlarging, settle, album):
    enlarging.action("Train on my images…").trigger()
    dialog = dialog_of(enlarging)
    QTest.keyClick(dialog.method, Key.Key_Up)
    dialog.folder.edit.setText(str(album))
    QTest.mouseClick(dialog.start, LEFT)
    settle(enlarging)
    pane = enlarging.comparison.pane("cascade")
    assert (pane.spec.parameters.effort, pane.spec.parameters.model) == ("fast", str(dialog.file.path))
    assert pane.result


def test_a_jpeg_is_recognised_and_the_choice_can_be_overridden(empty_window, settle, drop, photo):
    PIL.Image.open(photo).save(photo.with_suffix(".jpg"), quality=60)
    drop(empty_window, photo.with_suffix(".jpg"))
    settle(empty_window)
    QTest.mouseClick(empty_window.side_panel.compare.toggle, LEFT)
    note = empty_window.grid.caption("neural").note
    assert "quality" in note.text()
    QTest.keyClick(empty_window.method_panel.form.editors["input"].box, Key.Key_Down)
    settle(empty_window)
    assert "quality" not in note.text()
