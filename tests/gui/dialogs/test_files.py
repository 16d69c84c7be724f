"""Images in and out of the window: opening, saving, batches and training."""

import shutil

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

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


def save_dialog(window):
    QTest.mouseClick(window.toolbar.save, LEFT)
    return dialog_of(window)


def reply_to_question(text):
    def reply():
        box = QApplication.activeModalWidget()
        QTest.mouseClick(next(button for button in box.buttons() if text in button.text()), LEFT)

    QTimer.singleShot(0, reply)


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


def test_a_drop_and_two_clicks_save_a_photograph_with_its_metadata(empty_window, settle, drop, photo):
    exif, path = PIL.Image.Exif(), photo.with_name("holiday.jpg")
    exif[0x8298] = "The photographer"
    PIL.Image.open(photo).save(path, dpi=(150, 150), exif=exif)
    drop(empty_window, path)
    settle(empty_window)
    dialog = save_dialog(empty_window)
    assert dialog.fields.method.currentText() == METHODS[DEFAULT_METHOD].title
    assert dialog.fields.outcome.text().endswith("256 × 192")
    QTest.mouseClick(dialog.start, LEFT)
    settle(empty_window)
    with PIL.Image.open(path.with_name(f"holiday_{DEFAULT_METHOD}_x2.jpg")) as saved:
        assert (saved.size, saved.info["dpi"]) == ((256, 192), (300, 300))
        assert saved.getexif()[0x8298] == "The photographer"
    assert empty_window.banner.text.startswith("Saved")


@pytest.mark.parametrize("as_shown", [False, True])
def test_when_scoring_save_enlarges_the_original_unless_told_otherwise(window, settle, photo, as_shown):
    dialog = save_dialog(window)
    if as_shown:
        QTest.keyClick(dialog.as_shown, Key.Key_Space)
    path = dialog.file.path
    QTest.mouseClick(dialog.start, LEFT)
    settle(window)
    start = window.comparison.source.input if as_shown else read_image(photo).pixels
    np.testing.assert_array_equal(read_image(path).pixels, srviewer.upscale(start, 2, "backprojection"))


def test_saving_at_any_width(enlarging, settle, photo):
    dialog = save_dialog(enlarging)
    QTest.keyClick(dialog.fields.measure, Key.Key_Down)
    dialog.fields.amount.selectAll()
    QTest.keyClicks(dialog.fields.amount, "300")
    path = dialog.file.path
    QTest.keyClick(dialog.fields.amount, Key.Key_Return)
    settle(enlarging)
    np.testing.assert_array_equal(
        read_image(path).pixels, srviewer.upscale(read_image(photo).pixels, width=300)
    )


def test_a_file_is_replaced_only_after_confirmation_and_the_original_never(enlarging, settle, photo):
    dialog, other, original = save_dialog(enlarging), photo.with_name("other.png"), photo.read_bytes()
    dialog.file.edit.setText(str(photo))
    QTest.mouseClick(dialog.start, LEFT)
    assert "is the original" in dialog.problem.text()
    other.write_text("precious")
    dialog.file.edit.setText(str(other))
    reply_to_question("Cancel")
    QTest.mouseClick(dialog.start, LEFT)
    settle(enlarging)
    assert other.read_text() == "precious"
    reply_to_question("Replace")
    QTest.mouseClick(dialog.start, LEFT)
    settle(enlarging)
    assert read_image(other).pixels.shape == (192, 256, 3)
    assert photo.read_bytes() == original


def test_sixteen_bits_are_kept_and_a_conversion_is_reported(empty_window, settle, drop, tmp_path):
    deep = np.random.default_rng(0).integers(0, 65536, (20, 24), np.uint16)
    write_image(tmp_path / "deep.tif", deep)
    drop(empty_window, tmp_path / "deep.tif")
    settle(empty_window)
    for name in ("out.tif", "out.jpg"):
        dialog = save_dialog(empty_window)
        dialog.file.edit.setText(str(tmp_path / name))
        QTest.mouseClick(dialog.start, LEFT)
        settle(empty_window)
    np.testing.assert_array_equal(read_image(tmp_path / "out.tif").pixels, srviewer.upscale(deep))
    assert "8-bit" in empty_window.banner.text


@pytest.fixture
def album(photo):
    folder = photo.parent / "album"
    folder.mkdir()
    for name in ("a.png", "c.png"):
        shutil.copy(photo, folder / name)
    (folder / "b.jpg").write_text("not an image")
    return folder


def test_a_dropped_folder_is_enlarged_past_its_broken_file(empty_window, settle, drop, album):
    drop(empty_window, album)
    dialog = dialog_of(empty_window)
    QTest.mouseClick(dialog.start, LEFT)
    settle(empty_window)
    assert sorted(path.name for path in (album / "enlarged").iterdir()) == ["a.png", "c.png"]
    assert dialog.state.text() == "Enlarged 2 of 3; 1 failed."
    assert "b.jpg" in dialog.report.toPlainText().splitlines()[0]


def test_a_batch_from_the_keyboard_alone(empty_window, settle, album):
    QTest.keyClick(empty_window, Key.Key_B, CTRL)
    dialog = dialog_of(empty_window)
    QTest.keyClicks(dialog.focusWidget(), str(album))
    QTest.keyClick(dialog.focusWidget(), Key.Key_Return)
    settle(empty_window)
    assert (album / "enlarged" / "c.png").exists()


def test_a_second_batch_can_keep_what_the_first_made(empty_window, settle, drop, album, monkeypatch):
    (album / "enlarged").mkdir()
    (album / "enlarged" / "a.png").write_text("precious")
    monkeypatch.setattr("srviewer.gui.widgets.prompts.choose", lambda parent, question, *verbs: "Skip")
    drop(empty_window, album / "a.png", album / "c.png")
    QTest.mouseClick(dialog_of(empty_window).start, LEFT)
    settle(empty_window)
    assert (album / "enlarged" / "a.png").read_text() == "precious"
    assert (album / "enlarged" / "c.png").exists()


def test_a_cancelled_batch_writes_nothing_more(empty_window, settle, drop, album):
    drop(empty_window, album)
    dialog = dialog_of(empty_window)
    QTest.mouseClick(dialog.start, LEFT)
    QTest.keyClick(dialog, Key.Key_Escape)
    settle(empty_window)
    assert dialog.state.text() == "Cancelled."
    assert not list(album.glob("enlarged/*"))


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
