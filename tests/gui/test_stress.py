"""Seeded random use of the window while it works. ``SRVIEWER_STRESS_ACTIONS`` sets how much.

Growth in memory and widgets can be judged from 2,000 actions on, which ``.ci/run`` asks for.
"""

import gc
import os
import random
import threading
import time
from collections import Counter

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

import srviewer
from srviewer.comparison.results import Result
from srviewer.comparison.scheduling.cache import Cache, memoised_functions
from srviewer.comparison.scheduling.jobs import Job
from srviewer.comparison.setup import Mode
from srviewer.gui.widgets.editors import ChoiceEditor, NumberEditor, SwitchEditor
from srviewer.gui.workers import Worker
from srviewer.imaging.files import read_image, write_image
from srviewer.imaging.metrics import score
from srviewer.methods.core.parameters import values_of
from srviewer.methods.core.registry import METHODS
from srviewer.runtime.parallel import POOL_THREAD_NAME
from srviewer.runtime.scheduler import Task
from srviewer.workflows.upscaling import Recipe

ACTIONS = int(os.environ.get("SRVIEWER_STRESS_ACTIONS", "100"))
SEED = int(os.environ.get("SRVIEWER_STRESS_SEED", "0"))
ROUND = 100
Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
KEYS = [Key.Key_1, Key.Key_2, Key.Key_4, Key.Key_7, Key.Key_F, Key.Key_G, Key.Key_G, Key.Key_W, Key.Key_D]
KEYS += [Key.Key_Plus, Key.Key_Minus, Key.Key_Left, Key.Key_PageDown, Key.Key_L, Key.Key_N, Key.Key_F11]


class User:
    """Each public method is something that a user does."""

    def __init__(self, window, files, drop):
        self.window, self.files, self.drop, self.random = window, files, drop, random.Random(SEED)
        self.pick = self.random.choice

    def open(self):
        self.drop(self.window, self.pick(self.files))

    def open_many(self):
        self.drop(self.window, *self.random.sample(self.files, 3))

    def use_side_panel(self):
        panel = self.window.side_panel
        if self.random.random() < 0.5:
            self.pick(
                [panel.compare.toggle, panel.seamless, *panel.kinds.values(), panel.repairs.auto]
            ).click()
        elif self.random.random() < 0.5:
            self.pick(panel.sizes.other.menu().actions()[:5]).trigger()
            panel.sizes.amounts[0].stepBy(self.pick([-1, 1]))
        elif panel.repairs.isVisible():
            QTest.keyClick(self.pick(list(panel.repairs.sliders.values())), Key.Key_PageUp)
        panel.finish_editing()

    def use_toolbar(self):
        toolbar = self.window.toolbar
        segments = self.pick([toolbar.mode, toolbar.scale, toolbar.layouts])
        self.pick(list(segments.buttons.values())).click()

    def tick_method(self):
        panel, shown = self.window.method_panel, self.window.comparison.setup.methods
        name = self.pick(shown if len(shown) > 3 else list(METHODS))
        panel.items[name].setCheckState(Qt.CheckState.Unchecked if name in shown else Qt.CheckState.Checked)

    def change_parameter(self):
        panel = self.window.method_panel
        panel.list.setCurrentItem(panel.items[self.pick(self.window.comparison.setup.methods or ["vq"])])
        self._edit(self.pick([*panel.form.editors.values(), panel.strength]))

    def change_shrinking(self):
        panel = self.window.method_panel
        self._edit(self.pick([*panel.degradation.editors.values(), panel.knows_kernel]))

    def cancel(self):
        QTest.keyClick(self.window, Key.Key_Escape)

    def press_key(self):
        self.window.grid.take_focus()
        QTest.keyClick(self.window.focusWidget(), self.pick(KEYS))

    def use_mouse(self):
        canvases = [widgets.canvas for widgets in self.window.grid.widgets.values()]
        area = self.pick([canvas for canvas in canvases if canvas.isVisible()]).viewport()
        start = QPoint(self.random.randrange(area.width()) or 1, self.random.randrange(area.height()))
        end = start + self.pick([QPoint(), QPoint(40, -25)])
        QTest.mousePress(area, LEFT, pos=start)
        QTest.mouseMove(area, end)
        QTest.mouseRelease(area, LEFT, pos=end)

    def pin_or_remove(self):
        comparison = self.window.comparison
        if comparison.setup.extras:
            self.window.grid.caption(comparison.setup.extras[0].id).closer.click()
        else:
            QTest.keyClick(self.window, Key.Key_P)

    def resize(self):
        self.window.resize(self.random.randrange(900, 1400), self.random.randrange(560, 800))

    def toggle_dock(self):
        dock = self.pick(list(self.window.docks))
        dock.close() if dock.isVisible() else dock.present()

    def save(self):
        self.window.toolbar.save.click()
        for dialog in self.window.findChildren(QDialog):
            if dialog.isVisible():
                dialog.start.click()
                QTest.qWait(self.pick([0, 30]))
        self._close_dialogs()

    def _close_dialogs(self):
        while dialog := QApplication.activeModalWidget():
            dialog.reject()
        self.window.activateWindow()

    def _edit(self, editor):
        if isinstance(editor, NumberEditor):
            QTest.keyClick(editor.slider, self.pick([Key.Key_Left, Key.Key_Right, Key.Key_PageDown]))
        elif isinstance(editor, ChoiceEditor):
            QTest.keyClick(editor.box, self.pick([Key.Key_Up, Key.Key_Down]))
        elif isinstance(editor, SwitchEditor):
            editor.box.click()


@pytest.fixture
def files(photo):
    pixels, folder = read_image(photo).pixels, photo.parent / "images"
    folder.mkdir()
    write_image(folder / "colour.png", pixels[:50, :62])
    write_image(folder / "photo.jpg", pixels[30:78, 40:100])
    write_image(folder / "deep.tif", pixels[:41, :37, 1].astype(np.uint16) * 16)
    write_image(folder / "alpha é.png", np.dstack([pixels, pixels[..., 0]])[:36, :44])
    write_image(folder / "tiny.png", pixels[:3, :5])
    (folder / "cut.png").write_bytes(photo.read_bytes()[:500])
    return sorted(folder.iterdir())


def check_against_a_fresh_computation(window):
    comparison, setup = window.comparison, window.comparison.setup
    small, truth, kernel = read_image(setup.image).pixels, None, None
    if setup.mode is Mode.SCORE:
        truth, small = small, srviewer.degrade(small, setup.scale, **values_of(setup.degradation))
        truth = truth[: small.shape[0] * setup.scale, : small.shape[1] * setup.scale]
        kernel = setup.degradation.shrink_kernel if setup.knows_kernel else None
    np.testing.assert_array_equal(comparison.pane("input").result.pixels, small)
    for pane in (pane for pane in comparison.panes if pane.method):
        spec = setup.spec_of(pane.id) if pane.kind == "method" else pane.spec
        try:
            edges = "wrap" if setup.wraps and truth is None else "mirror"
            fresh = Recipe(spec, setup.size_in_use, setup.strength_of(spec), kernel, edges).apply(small)
            np.testing.assert_array_equal(pane.result.pixels, fresh)
            assert pane.score == (None if truth is None else score(fresh, truth, comparison.protocol))
        except srviewer.SrviewerError as error:
            assert pane.error == str(error)
            continue
        canvas, caption = window.grid.canvas(pane.id), window.grid.caption(pane.id)
        replacement = window.viewer.replacement(pane)
        if canvas.isVisible():
            assert canvas.picture.pyramid is (replacement or pane.result.pyramid)
        if (
            canvas.isVisible() and not replacement and setup.compares
        ):  # a step of the pipeline brings its own score
            assert ("dB" in caption.score.text()) == (truth is not None)
            assert (
                truth is None or np.isinf(pane.score.psnr) or f"{pane.score.psnr:.2f}" in caption.score.text()
            )


def empty_the_caches(comparison):
    """They are bounded, but chance decides when they fill. What is left without them must not grow."""
    cache = comparison.updater.cache
    comparison.updater.cache = Cache(cache.max_bytes, cache.max_items)
    for function in memoised_functions():
        function.cache_clear()


def count_live_objects():
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return Counter(map(type, gc.get_objects()))


def test_random_use(empty_window, files, drop, settle, caplog, monkeypatch):
    # A save that was cancelled too late can take the name that the next suggests, and nobody would answer.
    monkeypatch.setattr("srviewer.gui.widgets.prompts.choose", lambda *_: None)
    window, user = empty_window, User(empty_window, files, drop)
    actions = [getattr(user, name) for name in vars(User) if not name.startswith("_")]
    actions += [user.change_parameter, user.press_key]
    drop(window, files[1])
    settle(window)
    megabytes, widgets = [], []
    before = count_live_objects()
    for _ in range(max(ACTIONS // ROUND, 1)):
        for _ in range(ROUND):
            user.pick(actions)()
            time.sleep(user.pick([0, 0, 0.002, 0.01]))
            QCoreApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        window.action("Resume or reload").trigger()
        settle(window)
        check_against_a_fresh_computation(window)
        for path in set(files[0].parent.rglob("*.*")) - set(files):
            read_image(path)  # whatever was saved is whole
            if path != window.comparison.setup.image:
                path.unlink()
        empty_the_caches(window.comparison)
        added = count_live_objects() - before
        assert added[Result] < 60
        assert added[Task] == added[Job] == added[Worker] == 0
        assert window.workers.rest.isActive()
        window.workers.rest.timeout.emit()  # as if the user had paused
        megabytes.append(psutil.Process().memory_info().rss / 2**20)
        widgets.append(len(QApplication.allWidgets()))
    print(f"After each {ROUND} actions: {np.round(megabytes)} MB, {widgets} widgets")
    window.close()
    assert not [record for record in caplog.records if record.name.startswith("srviewer")]
    others = [thread for thread in threading.enumerate() if thread is not threading.main_thread()]
    assert all(thread.name.startswith((POOL_THREAD_NAME, "Dummy")) for thread in others)
    if len(megabytes) >= 20:  # caches and panels fill in the first half
        earlier, later = np.array_split(megabytes[len(megabytes) // 2 :], 2)
        assert np.median(later) - np.median(earlier) < 40
        assert min(widgets[-5:]) <= max(widgets[: len(widgets) // 2]) + 50
