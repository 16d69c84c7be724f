import dataclasses
import os
import sys
import threading
import time

import numpy as np
import pytest

from srviewer import upscale
from srviewer.errors import Cancelled
from srviewer.imaging.files import read_image, write_image
from srviewer.methods.core.registry import resolve
from srviewer.methods.core.spec import MethodSpec
from srviewer.workflows.batch import run_batch, upscale_file
from srviewer.workflows.batch_plan import plan_batch
from srviewer.workflows.upscaling import Recipe

RECIPE = Recipe.of(resolve("bicubic"))


@pytest.fixture
def make(tmp_path, photo):
    def make_files(*names):
        for number, name in enumerate(names):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            write_image(tmp_path / name, photo[: 10 + number, :12])
        return [tmp_path / name for name in names]

    return make_files


def output_names(sources, folder, **options):
    return [
        item.output.relative_to(folder).as_posix()
        for item in plan_batch(sources, folder, "x2", **options).items
    ]


def test_names_are_kept_whole(make, tmp_path):
    names = ["a.200.png", "a.300.png", "a.200.jpg", "É 写真.TIF"]
    assert output_names(make(*names), tmp_path / "out") == names


def test_two_sources_never_share_an_output(make, tmp_path):
    sources = make("a.jpg", "a.png", "b/A.png", "c/a.png")
    names = output_names([*sources, sources[0]], tmp_path / "out", suffix=".png")
    assert names == ["a_x2_3.png", "a.png", "A_x2.png", "a_x2_2.png"]


def test_no_source_is_replaced_even_when_overwriting(make, tmp_path):
    sources = make("a.png", "a_x2.png")
    before = [source.read_bytes() for source in sources]
    outcomes = run_batch(plan_batch([tmp_path], tmp_path, "x2").items, RECIPE, overwrite=True)
    assert [outcome.error for outcome in outcomes] == ["", ""]
    assert [source.read_bytes() for source in sources] == before


@pytest.mark.skipif(sys.platform == "win32", reason="Links need privileges.")
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_nor_through_a_link(make, tmp_path, link):
    sources = make("in/a.png", "in/b.png")
    (tmp_path / "out").mkdir()
    link(sources[1], tmp_path / "out" / "a.png")
    assert output_names(sources, tmp_path / "out") == ["a_x2.png", "b.png"]


def test_subfolders_are_mirrored_and_earlier_results_left_alone(make, tmp_path):
    make("a.png", "deep/b.png")
    run_batch(plan_batch([tmp_path], tmp_path / "out", "x2").items, RECIPE)
    assert output_names([tmp_path], tmp_path / "out") == ["a.png"]
    assert output_names([tmp_path], tmp_path / "out", recursive=True) == ["a.png", "deep/b.png"]


def test_it_carries_on_past_failures(make, tmp_path):
    broken, existing, good, earlier = make("a.png", "b.png", "c.png", "out/b.png")
    broken.write_bytes(broken.read_bytes()[:99])
    before, seen = earlier.read_bytes(), []
    items = plan_batch([broken, existing, tmp_path / "gone.png", good], tmp_path / "out", "x2").items
    errors = [outcome.error for outcome in run_batch(items, RECIPE, progress=seen.append)]
    for error, cause in zip(errors[:3], ["damaged", "already exists", "no such file"], strict=True):
        assert cause in error
    assert errors[3] == ""
    assert earlier.read_bytes() == before
    np.testing.assert_array_equal(
        read_image(items[3].output).pixels, upscale(read_image(good).pixels, 2, "bicubic")
    )
    assert (seen, seen[-1]) == (sorted(seen), 1)


def test_a_cancel_stops_work_in_hand_and_leaves_nothing_half_done(make, tmp_path):
    started = threading.Event()

    def endless_fit(problem, parameters, progress):
        started.set()
        while True:
            progress(0)
            time.sleep(0.005)

    def cancel_once_started(done):
        if started.is_set():
            raise Cancelled

    endless = Recipe.of(MethodSpec.of(dataclasses.replace(RECIPE.spec.method, fit=endless_fit), {}))
    items = plan_batch(make("a.png", "b.png", "c.png"), tmp_path / "out", "x2").items
    with pytest.raises(Cancelled):
        run_batch(items, endless, progress=cancel_once_started)
    assert not list((tmp_path / "out").iterdir())
    assert not [thread for thread in threading.enumerate() if "batch" in thread.name]


def test_one_file_from_python(make, tmp_path):
    (source,) = make("a.png")
    assert "grey" in upscale_file(str(source), tmp_path / "b.pgm", method="lanczos", width=30)[0]
    assert read_image(tmp_path / "b.pgm").pixels.shape == (25, 30)
