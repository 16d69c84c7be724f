import os
import queue
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from srviewer.comparison.samples import SAMPLES
from srviewer.errors import Cancelled
from srviewer.imaging.files import read_image
from srviewer.runtime.scheduler import Scheduler
from srviewer.workflows import origins
from srviewer.workflows.evaluation import cache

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


@pytest.fixture(scope="session", autouse=True)
def own_records(tmp_path_factory):
    """Tests must not reach the user's records of batches, their cached scores, or their models."""
    folder = tmp_path_factory.mktemp("records")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(origins, "records_folder", lambda: folder)
        patch.setattr(cache, "cache_file", lambda: folder / "scores.sqlite")
        patch.setenv("SRVIEWER_MODELS", str(folder / "models"))
        yield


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


class Loop:
    """A scheduler with real threads. They start only when asked, so that a test can first set the scene."""

    def __init__(self):
        self.posted, self.waiting, self.errors, self.threads = queue.Queue(), [], [], []
        self.scheduler = Scheduler(self.waiting.append, self.posted.put, on_error=self.errors.append)

    def start(self):
        while self.waiting:
            self.threads.append(threading.Thread(target=self.waiting.pop(), daemon=True))
            self.threads[-1].start()

    def finish(self):
        while self.scheduler.tasks:
            self.start()
            self.posted.get(timeout=120)()
        for thread in self.threads:
            thread.join()
        while not self.posted.empty():
            self.posted.get()()


@pytest.fixture
def loop():
    return Loop()
