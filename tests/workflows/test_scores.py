"""A new metric is one registry entry."""

import json

import numpy as np
import pytest

import srviewer
from srviewer.comparison.setup import Mode
from srviewer.comparison.state import Comparison
from srviewer.imaging.metrics import METRICS, Metric
from srviewer.workflows.scores import pane_table


@pytest.fixture
def worst_errors(monkeypatch, photo, tmp_path):
    """Registers the largest error as a metric, and gives its value for two methods."""

    def worst(result, truth):
        return float(np.abs(result - truth.astype(int)).max())

    metric = Metric("Worst", lambda pair: worst(pair.result, pair.truth), False, 1, unit="levels")
    monkeypatch.setitem(METRICS, "worst", metric)
    (tmp_path / "set").mkdir()
    srviewer.write_image(tmp_path / "set" / "truth.png", photo)
    results = {name: srviewer.upscale(srviewer.degrade(photo), 2, name) for name in ("nearest", "lanczos")}
    srviewer.write_image(tmp_path / "result.png", results["lanczos"])
    return {name: worst(result[2:-2, 2:-2], photo[2:-2, 2:-2]) for name, result in results.items()}


def test_the_panes_table_gets_its_column_with_the_least_in_bold(worst_errors, tmp_path):
    comparison = Comparison()
    comparison.open(tmp_path / "set" / "truth.png", mode=Mode.SCORE, methods=tuple(worst_errors))
    table = pane_table(comparison)
    titles = [column.title for column in table.columns]
    assert titles == ["Method", "PSNR (dB)", "Gain (dB)", "SSIM", "MSE", "Worst (levels)", "Time (s)"]
    assert [row[-2] for row in table.rows] == list(worst_errors.values())
    assert f"**{min(worst_errors.values()):.1f}**" in table.to_markdown()


def test_the_commands_print_it(worst_errors, command):
    expected = worst_errors["lanczos"]
    assert f"  Worst {expected:.1f} levels\n" in command("score", "result.png", "set/truth.png", "-s", 2).out
    assert "Worst (levels)" in command("evaluate", "set", "-m", "lanczos").out
    (found,) = json.loads(command("evaluate", "set", "-m", "lanczos", "--json").out)["methods"]
    assert found["mean"]["worst"] == found["images"][0]["worst"] == expected
