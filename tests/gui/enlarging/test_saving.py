"""Saving one result."""

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

import srviewer
from srviewer.imaging.files import read_image, write_image

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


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


def test_a_drop_and_two_clicks_save_a_photograph_with_its_metadata(empty_window, settle, drop, photo):
    exif, path = PIL.Image.Exif(), photo.with_name("holiday.jpg")
    exif[0x8298] = "The photographer"
    PIL.Image.open(photo).save(path, dpi=(150, 150), exif=exif)
    drop(empty_window, path)
    settle(empty_window)
    dialog = save_dialog(empty_window)
    assert dialog.outcome.text().endswith("256 × 192 px")
    QTest.mouseClick(dialog.start, LEFT)
    settle(empty_window)
    with PIL.Image.open(path.with_name("holiday_x2.jpg")) as saved:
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
    np.testing.assert_array_equal(
        read_image(path).pixels, srviewer.upscale(start, 2, "backprojection" if as_shown else None)
    )


def test_saving_at_any_width(enlarging, settle, choose_size, jpeg):
    choose_size(enlarging.side_panel.sizes, "Width")
    QTest.keyClicks(enlarging.focusWidget(), "300")
    dialog = save_dialog(enlarging)
    choose_format(dialog, "PNG")
    path = dialog.file.path
    QTest.keyClick(dialog, Key.Key_Return)
    settle(enlarging)
    np.testing.assert_array_equal(
        read_image(path).pixels, srviewer.upscale(read_image(jpeg).pixels, width=300)
    )


def test_a_file_is_replaced_only_after_confirmation_and_the_original_never(enlarging, settle, jpeg):
    photo = jpeg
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


def choose_format(dialog, name):
    QTest.keyClicks(dialog.formats.format, name)


def test_a_click_on_the_bicubic_pane_does_not_change_what_is_saved(enlarging, settle, click_pane, jpeg):
    QTest.mouseClick(enlarging.side_panel.compare.toggle, LEFT)
    settle(enlarging)
    click_pane(enlarging, "bicubic", 128, 96)
    assert enlarging.comparison.view.selected == "bicubic"
    dialog = save_dialog(enlarging)
    choose_format(dialog, "PNG")
    QTest.mouseClick(dialog.start, LEFT)
    settle(enlarging)
    saved = read_image(jpeg.with_name("photo_x2.png")).pixels
    np.testing.assert_array_equal(saved, srviewer.upscale(read_image(jpeg).pixels))


def test_a_paper_size_gives_the_file_its_dpi_and_the_folder_is_offered(
    enlarging, settle, choose_size, jpeg, monkeypatch
):
    shown = []
    monkeypatch.setattr(QDesktopServices, "openUrl", shown.append)
    choose_size(enlarging.side_panel.sizes, "A6")
    enlarging.side_panel.sizes.dpi.selectAll()
    QTest.keyClicks(enlarging.side_panel.sizes.dpi, "72")  # and no Enter
    dialog = save_dialog(enlarging)
    assert dialog.outcome.text().endswith("397 × 298 px at 72 dpi")
    QTest.mouseClick(dialog.start, LEFT)
    settle(enlarging)
    with PIL.Image.open(jpeg.with_name("photo_A6.jpg")) as saved:
        assert (saved.size, saved.info["dpi"]) == ((397, 298), (72, 72))
    QTest.mouseClick(enlarging.banner.offer, LEFT)
    assert [url.toLocalFile() for url in shown] == [jpeg.parent.as_posix()]


def test_the_format_and_quality_are_used_foretold_and_remembered(enlarging, make_window, settle, drop, jpeg):
    dialog = save_dialog(enlarging)
    choose_format(dialog, "WebP")
    assert dialog.formats.lossless.isChecked() and dialog.file.path.suffix == ".webp"
    dialog.formats.quality.selectAll()
    QTest.keyClicks(dialog.formats.quality, "60")
    settle(enlarging)
    estimate = dialog.formats.estimate.text()
    QTest.mouseClick(dialog.start, LEFT)
    settle(enlarging)
    srviewer.upscale_file(jpeg, expected := jpeg.with_name("expected.webp"), quality=60)
    assert jpeg.with_name("photo_x2.webp").read_bytes() == expected.read_bytes()
    assert estimate == f"About {float(f'{expected.stat().st_size:.2g}') / 1000:g} kB"
    enlarging.close()
    drop(window := make_window(), jpeg)
    settle(window)
    formats = save_dialog(window).formats
    assert (formats.suffix, formats.options.quality) == (".webp", 60)


def test_a_remembered_format_never_takes_transparency_or_frames_away_unasked(
    empty_window, settle, drop, photo
):
    window, picture = empty_window, PIL.Image.open(photo).resize((32, 24))
    window.settings.format = ".jpg"
    picture.save(photo.with_name("film.gif"), save_all=True, append_images=[picture.rotate(30)], duration=50)
    picture.convert("RGBA").rotate(30).save(photo.with_name("logo.png"))
    for name, word in [("logo.png", "transparency"), ("film.gif", "on show, of 2")]:
        drop(window, photo.with_name(name))
        settle(window)
        dialog = save_dialog(window)
        path = dialog.file.path
        assert path.suffix == name[-4:] and not dialog.formats.caution.isVisible()
        dialog.file.edit.setText(str(path.with_suffix(".jpg")))
        assert word in dialog.formats.caution.text()
        dialog.file.edit.setText(str(path))
        QTest.mouseClick(dialog.start, LEFT)
        settle(window)
    with PIL.Image.open(path) as film:
        assert (film.n_frames, film.size) == (2, (64, 48))


def test_when_scoring_the_dialog_asks_for_the_size(window, settle, photo, choose_size):
    dialog = save_dialog(window)
    choose_size(dialog.sizes, "Height")
    QTest.keyClicks(dialog.sizes.amounts[0], "150")
    QTest.mouseClick(dialog.start, LEFT)
    settle(window)
    assert read_image(photo.with_name("photo_h150.png")).pixels.shape == (150, 200, 3)
