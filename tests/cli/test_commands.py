import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import srviewer
from srviewer.imaging.files import read_image, write_image
from srviewer.methods.core.registry import METHODS


@pytest.fixture(autouse=True)
def files(tmp_path, photo):
    (tmp_path / "in").mkdir()
    (tmp_path / "empty").mkdir()
    Image.fromarray(photo[:40, :48]).save(tmp_path / "in" / "a.png", dpi=(100, 100))
    write_image(tmp_path / "in" / "b.jpg", photo[40:, 60:])
    (tmp_path / "cut.png").write_bytes((tmp_path / "in" / "a.png").read_bytes()[:-500])


def test_upscale_gives_what_python_gives(command, photo):
    settings = ["--set", "preset=as-published", "--set", "classes=4", "--set", "training=self"]
    assert (
        command(
            "upscale", "in/a.png", "-o", "big.png", "-m", "vq", "-s", 2.5, "--strength", 0.5, *settings
        ).code
        == 0
    )
    expected = srviewer.upscale(
        photo[:40, :48], 2.5, "vq", strength=0.5, preset="As published", classes=4, training="self"
    )
    np.testing.assert_array_equal(read_image("big.png").pixels, expected)
    assert read_image("big.png").metadata.resolution == pytest.approx((250, 250), abs=0.1)


def test_floats_go_from_file_to_file_unclipped(command, photo):
    pixels = photo[..., 0] * np.float32(10) - 700
    write_image("deep.tif", pixels)
    command("upscale", "deep.tif", "-o", "big.tif", "-m", "backprojection")
    np.testing.assert_array_equal(
        read_image("big.tif").pixels, srviewer.upscale(pixels, 2, "backprojection"), strict=True
    )


def test_overwriting_needs_permission(command):
    arguments = ["upscale", "in/a.png", "-m", "nearest", "-o", "in/b.jpg"]
    assert (command(*arguments).code, read_image("in/b.jpg").pixels.shape) == (1, (56, 60, 3))
    assert (command(*arguments, "--overwrite").code, read_image("in/b.jpg").pixels.shape) == (0, (80, 96, 3))


def test_a_batch_lists_its_failures_at_the_end(command, tmp_path):
    run = command("upscale", "cut.png", "in", "-o", "out", "-m", "bicubic", "--width", 100, "--format", "tif")
    assert (run.code, "2 of 3" in run.out, "cut.png" in run.err.splitlines()[-1]) == (1, True, True)
    assert {path.name: read_image(path).pixels.shape[1] for path in (tmp_path / "out").iterdir()} == {
        "a.tif": 100,
        "b.tif": 100,
    }


@pytest.mark.parametrize("name", ["a.jpg", "a.webp"])
def test_a_lower_quality_makes_a_smaller_file(command, tmp_path, name):
    command("upscale", "in/a.png", "-m", "bicubic", "-o", name)
    command("upscale", "in/a.png", "-m", "bicubic", "-o", f"low-{name}", "--quality", 40)
    assert (tmp_path / f"low-{name}").stat().st_size < (tmp_path / name).stat().st_size / 2


def test_score(command, photo):
    result = srviewer.upscale(srviewer.degrade(photo[:40, :48], 3), 3, "bicubic")
    write_image("result.png", result)
    found = json.loads(command("score", "result.png", "in/a.png", "-s", 3, "--channel", "rgb", "--json").out)
    assert found["psnr"] == srviewer.psnr(result, photo[:39, :48], 3, "rgb")
    assert "3-pixel border" in command("score", "result.png", "in/a.png", "-s", 3).out
    assert json.loads(command("score", "in/a.png", "in/a.png", "--json").out)["psnr"] == "Infinity"


def test_train_and_use_a_model(command):
    run = command(
        "train", "in", "cut.png", "-o", "mine.srmodel", "-s", 3, "--set", "classes=4", "--kernel", "box"
    )
    assert (run.code, "cut.png" in run.err) == (0, True)
    assert srviewer.load_model("mine.srmodel").degradation["kernel"] == "box"
    assert "144×120" in command("upscale", "in/a.png", "-o", "big.png", "--set", "model=mine.srmodel").out
    assert "×3" in command("evaluate", "in", "--set", "model=mine.srmodel").out


def test_methods_lists_every_parameter(command):
    text = command("methods").out
    assert all(name in text for name in METHODS)
    assert all(f"{field.name}=" in text for method in METHODS.values() for field in method.fields)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("upscal", "no command or file"),
        ("missing.png", "no file missing.png"),
        ("--screenshot in/a.png", "already exists"),
        ("upscale missing.png -o a.png", "no such file"),
        ("upscale cut.png -o a.png", "cut short"),
        ("upscale empty -o out", "no images"),
        ("upscale in/a.png -o a.xyz", "must end in"),
        ("upscale in/a.png -o nowhere/a.png", "no folder"),
        ("upscale in/a.png -o in/a.png --overwrite", "the source itself"),
        ("upscale in -o a.png", "must name a folder"),
        ("upscale in -o cut.png/out", "Cannot write"),
        ("upscale in/a.png -o a.png -m magic", "no method 'magic'"),
        ("upscale in/a.png -o a.png -s nan", "scale must be"),
        ("upscale in/a.png -o a.png -s 2 --width 9", "either"),
        ("upscale in/a.png -o a.png --width 999999", "would fit"),
        ("upscale in/a.png -o a.png --set classes", "NAME=VALUE"),
        ("upscale in/a.png -o a.png -m vq --set classes=0", "classes must be"),
        ("upscale in/a.png -o a.png --set scale=3", "no parameter 'scale'"),
        ("upscale in/a.png -o a.png --set model=cut.png", "not a srviewer model"),
        ("score in/a.png in/b.jpg", "same size"),
        ("score in/a.png in/a.png --border 20", "nothing to score"),
        ("evaluate missing", "Cannot read the folder"),
        ("evaluate empty", "no images"),
        ("evaluate in -s 5", "2, 3 or 4"),
        ("evaluate in --kernel box --sigma 2", "gaussian"),
        ("evaluate in --csv cut.png", "already exists"),
        ("train in -o cut.png", "already exists"),
        ("train in -o a.srmodel -m bicubic", "no model to train"),
        ("methods magic", "no method"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(command, tmp_path, line, cause):
    before = set(tmp_path.rglob("*"))
    run = command(*line.split())
    assert (run.code, run.out, run.err.count("\n")) == (1, "", 1)
    assert cause in run.err
    assert set(tmp_path.rglob("*")) == before


def modules_loaded(folder, *arguments):
    script = (
        "import atexit, sys, srviewer.cli; atexit.register(lambda: print(*sys.modules)); srviewer.cli.main()"
    )
    run = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=folder, capture_output=True, encoding="latin-1"
    )
    return set(run.stdout.split()), run.stderr


def test_help_loads_nothing_heavy(tmp_path):
    loaded, _ = modules_loaded(tmp_path, "--help")
    assert "typer" in loaded
    assert not loaded & {"numpy", "PySide6", "rich"}


def test_upscale_loads_no_qt_and_libraries_print_nothing(tmp_path):
    loaded, errors = modules_loaded(tmp_path, "upscale", "in/a.png", "cut.png", "-o", "out", "-m", "bicubic")
    assert (tmp_path / "out" / "a.png").exists()
    assert not loaded & {"PySide6", "pyqtgraph", "sklearn"}
    assert errors.splitlines() == ["Error: Cannot open cut.png: it is cut short or damaged."]
