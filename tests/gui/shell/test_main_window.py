"""The window as a whole: launching, settings, themes, presenting and help."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QLabel,
    QSlider,
    QTabBar,
    QWidget,
)

from srviewer.comparison.setup import Mode, default_methods
from srviewer.gui.enlarging.save_all_dialog import SaveAllDialog
from srviewer.gui.shell.kernel_warmup import PREPARING, KernelWarmup
from srviewer.gui.widgets.theme import DARK, LIGHT
from srviewer.imaging.files import read_image, write_image
from srviewer.methods.core.registry import DEFAULT_METHOD, METHODS

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def take_screenshot(image, target):
    code = "import sys; from srviewer.gui.app import run; sys.exit(run(*sys.argv[1:]))"
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment["XDG_CONFIG_HOME"] = str(target.parent / "config")
    return subprocess.run([sys.executable, "-c", code, image, target], env=environment, capture_output=True)


def test_a_screenshot_needs_no_screen_and_shows_the_filled_panes(photo, tmp_path):
    write_image(large := tmp_path / "large.png", np.tile(read_image(photo).pixels, (3, 3, 1)))
    finished = take_screenshot(large, tmp_path / "shot.png")
    assert finished.returncode == 0, finished.stderr
    pixels = read_image(tmp_path / "shot.png").pixels.astype(int)
    assert pixels.shape[1] >= 1280
    assert (pixels[..., 0] - pixels[..., 2] > 20).mean() > 0.1  # the window's own colours are cool
    assert not (tmp_path / "config").exists()


def test_scoring_starts_with_both_papers_methods_and_the_default():
    assert set(default_methods(Mode.SCORE)) == {"bilinear", "vq", "gmm", DEFAULT_METHOD}


def test_compiling_is_announced_until_all_is_ready(empty_window, qtbot, settle, monkeypatch):
    monkeypatch.setattr("srviewer.methods.core.warmup.warm_up", lambda progress: None)
    warmup, told = KernelWarmup(empty_window.scheduler, empty_window.events, empty_window.banner), []
    work = numba.njit(lambda: 1)
    empty_window.scheduler.submit(
        "compile", lambda _: work(), lambda _: told.append(empty_window.banner.text)
    )
    settle(empty_window)
    assert told == [PREPARING]
    assert warmup.finished
    assert not empty_window.banner.text


def test_the_layout_and_theme_are_remembered(make_window):
    first = make_window()
    QTest.keyClick(first, Key.Key_T, CTRL)
    QTest.keyClick(first, Key.Key_M, CTRL)
    first.action("Dark").trigger()
    QTest.keyClick(first, Key.Key_F11)
    first.close()
    second = make_window()
    assert second.dock("scores").isVisible()
    assert not second.dock("methods").isVisible()
    assert not second.isFullScreen()
    assert second.toolbar.isVisible()
    assert second.palette().window().color().name() == DARK.panel
    second.action("Reset panels").trigger()
    second.action("Light").trigger()
    assert second.dock("methods").isVisible()
    assert not second.dock("scores").isVisible()
    assert second.grab().toImage().pixelColor(600, 4).name() == LIGHT.panel


def test_the_first_releases_settings_reopen_every_dock(make_window, tmp_path):
    (tmp_path / "settings").mkdir()
    shutil.copy(Path(__file__).with_name("settings-0.1.json"), tmp_path / "settings" / "settings.json")
    window = make_window()
    assert len([dock for dock in window.docks if dock.isVisible()]) == 11  # three of its 13 are now one
    assert [dock.windowTitle() for dock in window.docks if dock.on_show] == ["Methods", "Sweep"]


@pytest.mark.parametrize(
    "content",
    [
        b"\xff\xfe\x00 cut",
        b"[1, 2]",
        json.dumps({"version": 99, "theme": "dark"}).encode(),
        json.dumps(
            {"version": 1, "theme": "é", "recent": [1, None], "geometry": 5, "docks": "AAAé"}
        ).encode(),
    ],
)
def test_damaged_settings_never_stop_it_from_starting(make_window, tmp_path, content):
    (tmp_path / "settings").mkdir()
    (tmp_path / "settings" / "settings.json").write_bytes(content)
    window = make_window()
    assert window.dock("methods").isVisible()
    assert (window.settings.theme, window.settings.recent) == ("system", [])


def test_presenting_hides_the_panels_enlarges_the_labels_and_keeps_the_keys(window, settle):
    title = window.grid.caption("bilinear").title
    small = title.fontMetrics().height()
    QTest.keyClick(window, Key.Key_F11)
    settle(window)
    assert not any(part.isVisible() for part in (window.toolbar, window.menuBar(), *window.docks))
    assert title.fontMetrics().height() > 1.5 * small
    QTest.keyClick(window, Key.Key_2)
    assert not window.grid.canvas("truth").isVisible()
    for _ in range(2):
        QTest.keyClick(window, Key.Key_Escape)
    settle(window)
    assert window.toolbar.isVisible()
    assert window.dock("methods").isVisible()
    assert title.fontMetrics().height() == small


def test_the_list_of_keys_is_complete_and_no_key_has_two_meanings(empty_window):
    QTest.keyClick(empty_window, Key.Key_Question)
    dialog = empty_window.findChild(QDialog)
    words = {label.text() for label in dialog.findChildren(QLabel)}
    assert {"F", "Ctrl+0", "W", "Ctrl+S", "F11", "Hold Shift", "1 to 9"} <= words
    assert dialog.height() < 680
    assert dialog.width() < 1240
    keys = [key.toString() for action in empty_window.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_about_gives_credit(empty_window):
    empty_window.action("About srviewer").trigger()
    words = " ".join(label.text() for label in empty_window.findChild(QDialog).findChildren(QLabel))
    assert all(name in words for name in ("Olivetti", "Kodak", "NASA", "PySide6", "MIT"))
    assert not empty_window.windowIcon().isNull()


def test_every_control_has_a_name_a_tooltip_and_takes_the_keyboard(window):
    for number in range(len(METHODS)):
        window.method_panel.list.setCurrentRow(number)
    window.dock("scores").present()
    window.save()
    window.show_dialog(SaveAllDialog(window, window.comparison, window.file_list, window.settings, print))
    window.action("Train on my images…").trigger()
    kinds = QAbstractButton | QComboBox | QAbstractSpinBox | QSlider
    ours = [
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, kinds)
        and not widget.objectName().startswith("qt_")
        and not isinstance(widget.parent(), QTabBar)
        and widget.metaObject().className() != "QTableCornerButton"
        and widget.window().windowType() != Qt.WindowType.Popup
    ]
    assert len(ours) > 50
    lacking = [w for w in ours if not (w.accessibleName() and w.toolTip() and w.focusPolicy().value)]
    assert not [(widget, widget.parent()) for widget in lacking]


def test_the_window_fits_a_small_screen_with_every_dock_open(window, settle):
    for dock in window.docks:
        dock.present()
    settle(window)
    assert window.minimumSizeHint().width() <= 1280
    assert window.minimumSizeHint().height() <= 680
