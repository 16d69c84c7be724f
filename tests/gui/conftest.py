"""A real window with empty settings. A warning from Qt, or a worker that outlives it, fails the test."""

import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QPointF, Qt, QtMsgType, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from srviewer.comparison.samples import SAMPLES
from srviewer.comparison.setup import Mode
from srviewer.gui.shell.assembly import create_window
from srviewer.imaging.files import read_image, write_image

PATIENCE_MS = 120_000
"""Kernels may have to be compiled first, on a busy machine."""
_FROM_THE_PLATFORM = ("This plugin does not support", "XDG_RUNTIME_DIR")


@pytest.fixture
def photo(tmp_path):
    path = tmp_path / "photo.png"
    write_image(path, read_image(SAMPLES[0].path).pixels[70:166, 160:288])
    return path


@pytest.fixture
def make_window(qtbot, qtlog, tmp_path):
    windows = []

    def make():
        window = create_window(tmp_path / "settings" / "settings.json")
        windows.append(window)
        # A test finds its way as a user does: an entry by its words, and a dock by its name in the settings.
        window.action = lambda text: {action.text(): action for action in window.actions()}[text]
        window.dock = lambda name: {dock.objectName(): dock for dock in window.docks}[name]
        if not window.settings.geometry:
            window.resize(1280, 720)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    yield make
    for window in windows:
        window.close()
        assert not window.workers.alive
        QCoreApplication.processEvents()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    complaints = [record.message for record in qtlog.records if record.type != QtMsgType.QtDebugMsg]
    assert not [text for text in complaints if not any(known in text for known in _FROM_THE_PLATFORM)]


@pytest.fixture
def empty_window(make_window):
    return make_window()


@pytest.fixture
def window(empty_window, photo, settle):
    empty_window.comparison.open(photo, mode=Mode.SCORE, methods=("bilinear", "backprojection"))
    settle(empty_window)
    return empty_window


@pytest.fixture
def settle(qtbot):
    def wait(window):
        def is_idle():
            QCoreApplication.processEvents()
            return not window.comparison.busy and not window.workers.alive

        qtbot.waitUntil(is_idle, timeout=PATIENCE_MS)

    return wait


@pytest.fixture
def answer(monkeypatch):
    """Call it with what the user picks in the next file dialog."""
    replies = []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (replies.pop(0), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([*filter(None, [replies.pop(0)])], ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (replies.pop(0), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: replies.pop(0))
    return lambda path: replies.append(str(path or ""))


@pytest.fixture
def click_pane():
    def click(window, pane_id, x, y):
        canvas = window.grid.canvas(pane_id)
        canvas.setFocus()
        QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=canvas.to_widget(x, y).toPoint())

    return click


@pytest.fixture
def drag_pane():
    def drag(window, pane_id, start, end):
        canvas = window.grid.canvas(pane_id)
        start, end = canvas.to_widget(*start).toPoint(), canvas.to_widget(*end).toPoint()
        QTest.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=start)
        QTest.mouseMove(canvas.viewport(), (start + end) / 2)
        QTest.mouseMove(canvas.viewport(), end)
        QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=end)

    return drag


@pytest.fixture
def drop():
    def drop_files(window, *paths, on=None):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        target = window.grid.canvas(on) if on else window.toolbar
        point = target.mapTo(window, target.rect().center())
        details = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(window, QDragEnterEvent(QPointF(point), *details))
        QApplication.sendEvent(window, QDropEvent(QPointF(point), *details))

    return drop_files
