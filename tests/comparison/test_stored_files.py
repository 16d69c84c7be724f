"""Files that release 0.1.0 wrote still open whole. A new release adds a folder of its own."""

import json
from pathlib import Path

import pytest

from srviewer.comparison.persistence.comparison_file import load_comparison, to_document
from srviewer.comparison.state import Comparison

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
SCORES = {"bilinear": 29.637, "vq": 32.657, "pinned-1": 32.214, "outside-1": 31.485}
"""What that release showed."""


def test_a_comparison_with_a_model_a_pin_and_an_outside_result_opens_as_it_was_saved():
    setup, view, warnings, _ = load_comparison(STORED / "study.srcompare")
    assert not warnings
    stored, now = json.loads((STORED / "study.srcompare").read_text()), to_document(setup, view, STORED)
    for key in stored.keys() - {"format", "version", "parameters", "extras"}:
        assert now[key] == stored[key]
    for name, values in stored["parameters"].items():
        assert values.items() <= now["parameters"][name].items()

    comparison = Comparison()
    comparison.restore(setup, view)
    assert comparison.pane("pinned-1").title == "VQ predictor (classes 8)"
    assert all(pane.score for pane in comparison.panes if pane.is_scored)
    for pane_id, psnr in SCORES.items():
        assert comparison.pane(pane_id).score.psnr == pytest.approx(psnr, abs=0.05)
