import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from srviewer.comparison.samples import SAMPLES
from srviewer.errors import Cancelled
from srviewer.imaging.files import read_image

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The public test sets, which are not part of the project."""
    folder = Path(os.environ.get("SRVIEWER_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("The public test sets are absent; name their folder in SRVIEWER_DATA.")
    return folder


@pytest.fixture(scope="session")
def photo():
    """A 96×120 RGB crop of a photograph, read-only."""
    pixels = np.array(read_image(SAMPLES[0].path).pixels[64:160, 160:280])
    pixels.flags.writeable = False
    return pixels


@pytest.fixture
def cancel_after():
    """Makes a progress callback that cancels once the work is past a share."""

    def make(share):
        def progress(done):
            if done > share:
                raise Cancelled

        return progress

    return make


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs the command line in the test's own folder."""
    from srviewer.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["srviewer", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run
