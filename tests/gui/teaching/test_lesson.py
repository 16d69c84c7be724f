import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from srviewer.gui.teaching.lesson_bar import LessonBar
from srviewer.gui.teaching.method_view import MethodView


@pytest.mark.parametrize("number", "12345")
def test_each_lesson_plays_from_the_keyboard_while_presenting(window, settle, qtbot, number):
    before = window.comparison.setup
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_F11)
    qtbot.waitUntil(window.isActiveWindow)
    QTest.keyClick(window.focusWidget(), number, Qt.KeyboardModifier.ControlModifier)
    settle(window)
    bar = window.findChild(LessonBar)
    for index, step in enumerate(bar.lesson.steps):
        settle(window)
        assert bar.text.text() == step.text
        assert all(pane.result for pane in window.comparison.panes)
        assert window.comparison.visible_region.grown(1).overlap(step.frame) == step.frame
        assert [dock.objectName() for dock in window.docks if dock.on_show] == [step.cue.view][
            : step.cue.view != "none"
        ]
        view = window.dock(step.cue.view).content if step.cue.view != "none" else None
        if isinstance(view, MethodView):
            assert view.trials if step.cue.view == "sweep" else view.found
        if step.cue.view == "explain":
            assert view.found.pixel.explanation.pixel == step.cue.pixel
        QTest.keyClick(window.focusWidget(), (Qt.Key.Key_Space, Qt.Key.Key_PageDown)[index % 2])
    assert not bar.isVisible()
    assert window.comparison.setup == before


def test_a_dropped_lesson_plays_and_gives_the_keys_back(window, settle, drop, photo):
    path = photo.with_suffix(".srlesson")
    steps = [{"text": "<b>One</b>"}, {"text": "Two", "comparison": {"scale": 3}}]
    comparison = {"image": photo.name, "methods": ["bicubic"]}
    lesson = {
        "format": "srviewer lesson",
        "version": 1,
        "title": "Own",
        "comparison": comparison,
        "steps": steps,
    }
    path.write_text(json.dumps(lesson))
    drop(window, path)
    settle(window)
    bar = window.findChild(LessonBar)
    for key, scale in ((Qt.Key.Key_PageDown, 3), (Qt.Key.Key_PageUp, 2)):
        QTest.keyClick(window.focusWidget(), key)
        settle(window)
        assert window.comparison.source.scale == scale
    assert bar.text.textFormat() == Qt.TextFormat.PlainText
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_End)
    assert bar.lesson is None
    assert window.dock("codebook").on_show
    assert window.action("Next image in the folder").shortcut().toString() == "PgDown"


def test_a_damaged_lesson_changes_nothing(window, settle, drop, tmp_path):
    before = window.comparison.setup
    (tmp_path / "cut.srlesson").write_text('{"format": "srviewer les')
    drop(window, tmp_path / "cut.srlesson")
    settle(window)
    assert "cut.srlesson" in window.banner.text
    assert window.comparison.setup == before
