import os
import threading

import numpy as np
import pytest

from srviewer import read_image, write_image
from srviewer.runtime.atomic import AlreadyExists, write_text


@pytest.fixture
def make(tmp_path):
    def make_file(name, value):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write_image(path, np.full((32, 32), value, np.uint8))
        return path

    return make_file


@pytest.fixture
def run(command):
    return lambda words: command(*words.split())


def values_in(folder):
    return {path.name: int(read_image(path).pixels[0, 0]) for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "words",
    [
        "train t/a.png -o t/a.png",
        "train t -o t/./a.png",
        "t/a.png --screenshot t/a.png",
        "upscale t/a.png -o t/a.png",
        "evaluate t -m bicubic --csv t/a.png",
        "figure t/a.png -m bicubic -o t/a.png",
    ],
)
def test_no_command_replaces_its_input(run, make, words):
    before = make("t/a.png", 10).read_bytes()
    result = run(f"{words} --overwrite")
    assert (result.code, "Choose another name" in result.err) == (1, True)
    assert make("t/b.png", 0).with_name("a.png").read_bytes() == before


def test_an_original_in_the_output_folder_is_spared_but_results_are_renewed(run, make, tmp_path):
    make("t/p.png", 10)
    make("t/old/p.png", 20)
    for _ in range(2):
        result = run("upscale t -o t/old -r --overwrite -m nearest")
        assert (result.code, "p.png: it lies in the output folder" in result.err) == (0, True)
        assert values_in(tmp_path / "t/old") == {"p.png": 20, "p_x2.png": 10}


def test_results_beside_their_sources_are_not_enlarged_again(run, make, tmp_path):
    make("t/p.png", 10)
    for _ in range(2):
        assert run("upscale t -o t --overwrite -m nearest").code == 0
    assert sorted(values_in(tmp_path / "t")) == ["p.png", "p_x2.png"]


@pytest.mark.parametrize("again", ["", "--overwrite"])
def test_a_resumed_batch_takes_a_new_file_whose_name_a_result_has(run, make, tmp_path, again):
    words = "upscale t -o out --format png -m nearest"
    make("t/a.jpg", 10)
    run(words)
    make("t/a.png", 20)
    for _ in range(2):
        run(f"{words} {again}")
        assert values_in(tmp_path / "out") == {"a.png": 10, "a_x2.png": 20}


def test_two_batches_into_one_folder_keep_both_results(run, make, tmp_path):
    for folder, value in (("one", 10), ("two", 20)):
        make(f"{folder}/a.png", value)
        assert run(f"upscale {folder} -o out -m nearest").code == 0
    assert values_in(tmp_path / "out") == {"a.png": 10, "a_x2.png": 20}


def test_of_two_writers_at_once_only_one_gets_the_name(tmp_path, monkeypatch):
    barrier, replace, refused = threading.Barrier(2), os.replace, []

    def replace_together(*paths):
        barrier.wait(30)
        replace(*paths)

    def write(text):
        try:
            write_text(tmp_path / "a.txt", text)
        except AlreadyExists:
            refused.append(text)
            barrier.wait(30)

    monkeypatch.setattr(os, "replace", replace_together)
    threads = [threading.Thread(target=write, args=[text]) for text in "ab"]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert sorted([*refused, (tmp_path / "a.txt").read_text()]) == ["a", "b"]


def test_a_batch_names_what_it_passes_over(run, make, tmp_path):
    make("t/A.PNG", 10)
    make("t/deeper/b.png", 10)
    for name in ("notes.txt", "shot.CR2"):
        (tmp_path / "t" / name).touch()
    result = run("upscale t -o out -m nearest")
    assert (result.code, values_in(tmp_path / "out")) == (0, {"A.PNG": 10})
    for words in ("deeper: it is a folder", "notes.txt: its ending", "shot.CR2: it is a camera's raw file"):
        assert words in result.err
