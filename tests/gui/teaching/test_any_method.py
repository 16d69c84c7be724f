"""The teaching views draw a method that they have never met."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from srviewer.gui.teaching.card_strip import SumPanel
from srviewer.gui.teaching.colour_scales import SCALES, coloured
from srviewer.gui.teaching.plots import Plot
from srviewer.gui.teaching.tiles import TilePanel
from srviewer.methods.core import registry
from srviewer.methods.core.cards import BarCard, ScatterCard, SumCard, Tile, TileCard
from srviewer.methods.core.interface import Enlarger
from srviewer.methods.core.method import Method
from srviewer.methods.core.parameters import NoParameters
from srviewer.methods.core.records import Vote

LAPLACIAN = np.float32([[0, -1, 0], [-1, 4, -1], [0, -1, 0]]) / 8


class Sharpener(Enlarger):
    """Repeats each pixel, and adds its Laplacian as one vote."""

    margin = 1

    def enlarge(self, tile, trace=None):
        detail = np.zeros_like(tile)
        detail[1:-1, 1:-1] = np.tensordot(np.lib.stride_tricks.sliding_window_view(tile, (3, 3)), LAPLACIAN)
        plain, detail = (plane.repeat(2, 0).repeat(2, 1) for plane in (tile, detail))
        if trace is not None:
            trace.parts |= {"repeated pixel": plain, "detail": detail}
            if trace.pixel is not None:
                top, left = (place // 2 - 1 for place in trace.pixel)
                patch, box = tile[top : top + 3, left : left + 3], (top, left, top + 3, left + 3)
                weights = LAPLACIAN.reshape(1, -1)
                trace.votes.append(Vote("detail", box, patch, patch.ravel(), 0, weights, np.zeros(1), 0, 1))
        return plain + detail


def every_kind_of_card(pixel):
    points = np.random.default_rng(0).random((9, 2))
    return [
        TileCard("Filter", "<b>Per channel</b>", [Tile(LAPLACIAN, name, under=np.eye(3)) for name in "RGB"]),
        BarCard("Bars", "", "x", "y", np.arange(3)),
        ScatterCard("Dots", "", "x", "y", points, np.arange(9) % 2, points[:2]),
        SumCard("Channels", "", [("Red", 1), ("Green", -3)], "Both", 0),
    ]


VOTER = Method("voter", "Voter", "Votes.", NoParameters, lambda *_: Sharpener())
PAINTER = replace(registry.METHODS["backprojection"], name="painter", pixel_cards=every_kind_of_card)


@pytest.fixture
def added():
    registry.add(VOTER)
    registry.add(PAINTER)
    yield
    del registry.METHODS["voter"], registry.METHODS["painter"]


@pytest.fixture
def explained(added, window, settle, click_pane):
    def explain(name):
        window.comparison.show_method(name)
        settle(window)
        window.grid.take_focus()
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_E)
        settle(window)
        click_pane(window, name, 60.5, 40.5)
        settle(window)
        return window.dock("explain").content

    return explain


def test_a_vote_is_shown_with_no_cards_of_the_methods_own(explained, window):
    view = explained("voter")
    total, patch, rule, _ = view.strip.cards
    assert [panel.title.text() for panel in view.findChildren(TilePanel)] == [
        "Patch",
        "Filter",
        "Corrections",
    ]
    assert (patch.tiles[0].values * rule.tiles[0].values).sum() == pytest.approx(total.terms[1][1], abs=1e-3)
    shown = window.comparison.pane("voter").result.pixels[40, 60] @ [0.299, 0.587, 0.114]
    assert total.total == pytest.approx(shown, abs=0.501)
    assert view.contributions.count() == 1


def test_every_kind_of_card_is_drawn(explained):
    view = explained("painter")
    assert [plot.title for plot in view.findChildren(Plot) if plot.isVisible()] == ["Bars", "Dots"]
    assert [tile.label for tile in view.findChild(TilePanel).grid.tiles] == ["R", "G", "B"]
    assert view.findChildren(SumPanel)[1].values.text() == "1\n−3\n−2"
    assert "<b>" not in view.findChild(TilePanel).toolTip()


def test_the_input_shows_through_where_a_filter_is_zero(qapp):
    scale = SCALES["signed"]
    image = coloured(np.array([[-1, 0, 0, 1.0]]), scale, (-1, 1), under=np.array([[0, 0, 1, 1]]))
    negative, dark, light, positive = (list(image.pixelColor(x, 0).getRgb()[:3]) for x in range(4))
    assert [negative, positive] == scale[[0, -1]].tolist()
    assert np.ptp(dark) == np.ptp(light) == 0
    assert dark < light
