"""The worked example in the contributor page needs only its module and its registry entry."""

import re
import sys
import types
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

import srviewer
from srviewer.methods.core import registry
from srviewer.methods.core.registry import METHODS


@pytest.fixture
def unsharp(monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "contributing.md").read_text("utf-8")
    module = types.ModuleType("unsharp")
    monkeypatch.setitem(sys.modules, "unsharp", module)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], vars(module))
    registry.add(module.UNSHARP)
    yield
    del METHODS["unsharp"]


def test_it_works_in_the_window_on_the_command_line_and_in_python(unsharp, window, settle, command):
    window.comparison.show_method("unsharp", True)
    window.comparison.choose_pane("unsharp")
    window.comparison.set_parameters("unsharp", amount=2)
    settle(window)
    pane, small = window.comparison.pane("unsharp"), window.comparison.source.input
    assert pane.score.psnr > window.comparison.baseline.psnr
    assert "Amount" in [child.accessibleName() for child in window.findChildren(QWidget) if child.isVisible()]

    srviewer.write_image("small.png", small)
    assert command("upscale", "small.png", "-o", "large.png", "-m", "unsharp", "--set", "amount=2").code == 0
    assert (srviewer.read_image("large.png").pixels == pane.result.pixels).all()
    assert list(srviewer.explain(small, (5, 5), method="unsharp").parts) == ["interpolation", "mask"]


def test_an_open_window_lists_a_method_that_is_registered_later(window, unsharp, settle):
    window.comparison.show_method("unsharp")
    window.comparison.choose_pane("unsharp")
    settle(window)
    panel = window.method_panel
    assert panel.list.currentItem().text() == panel.title.text() == METHODS["unsharp"].title
    panel.list.currentItem().setCheckState(Qt.CheckState.Unchecked)
    assert window.comparison.pane("unsharp") is None
