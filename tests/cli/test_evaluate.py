import csv
import json

import numpy as np
import pytest

from srviewer import degrade, psnr, ssim, upscale
from srviewer.imaging.files import write_image


@pytest.fixture
def truths(tmp_path, photo):
    images = {"a.png": photo[:49, :62], "b.tif": photo[40:, 50:, 1]}
    (tmp_path / "set" / "truth").mkdir(parents=True)
    for name, pixels in images.items():
        write_image(tmp_path / "set" / "truth" / name, pixels)
    return list(images.values())


def expected(truths, scale, method, degradation=None, measure=psnr, **options):
    results = [
        upscale(degrade(truth, scale, **degradation or {}), scale, method, **options) for truth in truths
    ]
    return [
        measure(result, truth[: result.shape[0], : result.shape[1]], scale)
        for result, truth in zip(results, truths, strict=True)
    ]


def test_a_folder_of_truths(command, truths):
    found = json.loads(
        command("evaluate", "set/truth", "-m", "bilinear", "-m", "lanczos", "-s", 3, "--json").out
    )
    assert (found["protocol"]["border"], len(found["methods"])) == (3, 2)
    for entry in found["methods"]:
        assert [image["psnr"] for image in entry["images"]] == pytest.approx(
            expected(truths, 3, entry["method"])
        )
        assert entry["mean"]["ssim"] == pytest.approx(
            np.mean(expected(truths, 3, entry["method"], measure=ssim))
        )


@pytest.mark.parametrize("blind", [False, True])
def test_the_scores_say_whether_the_kernel_was_known(command, truths, blind):
    arguments = [
        "evaluate",
        "set/truth",
        "-m",
        "backprojection",
        "--kernel",
        "box",
        "--noise",
        2,
        "--jpeg",
        90,
    ]
    (entry,) = json.loads(command(*arguments, "--json", *["--blind"] * blind).out)["methods"]
    degradation = {"kernel": "box", "noise": 2, "jpeg": 90}
    scores = expected(truths, 2, "backprojection", degradation, kernel=None if blind else "box")
    assert (entry["knew_kernel"], entry["mean"]["psnr"]) == (not blind, pytest.approx(np.mean(scores)))


@pytest.mark.parametrize("arguments", [["set"], ["set/truth", "--inputs", "set/input"]])
def test_pairs_bring_their_scale(command, truths, tmp_path, arguments):
    (tmp_path / "set" / "input").mkdir()
    for name, truth in zip(["ax3.png", "b.png"], truths, strict=True):
        write_image(tmp_path / "set" / "input" / name, degrade(truth, 3, kernel="box"))
    run = command("evaluate", *arguments, "-m", "bicubic", "--csv", "scores.csv")
    assert (run.code, "×3, ready-made inputs" in run.out) == (0, True)
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines()))
    scores = expected(truths, 3, "bicubic", {"kernel": "box"})
    assert [float(row["PSNR (dB)"]) for row in rows] == pytest.approx([*scores, np.mean(scores)])
    (tmp_path / "set" / "input" / "b.png").unlink()
    assert "b.tif has no input" in command("evaluate", *arguments, "-m", "bicubic").err


def test_other_layouts(command, truths, tmp_path):
    assert "truth/b.tif" in command("evaluate", "set", "-m", "bicubic").out
    write_image(tmp_path / "face_HR.png", truths[0])
    write_image(tmp_path / "face_LR.png", degrade(truths[0], 4))
    assert f"{expected(truths, 4, 'bicubic')[0]:.2f}" in command("evaluate", ".", "-m", "bicubic").out
    assert "are for ×4, not ×2" in command("evaluate", ".", "-m", "bicubic", "-s", 2).err


def test_a_setting_goes_to_the_methods_that_have_it(command, truths):
    methods = ["-m", "bicubic", "-m", "vq", "-m", "vq-lookup"]
    settings = ["vq.classes=3", "classes=5", "preset=as-published", "training=self"]
    found = json.loads(
        command("evaluate", "set/truth", *methods, *(f"--set={s}" for s in settings), "--json").out
    )
    assert [entry["parameters"].get("classes") for entry in found["methods"]] == [None, 3, 5]
    assert found["methods"][1]["parameters"]["predictor"] == "lms"
    assert "no parameter 'clases'" in command("evaluate", "set/truth", *methods, "--set", "clases=5").err


def test_a_broken_image_is_named_and_the_rest_scored(command, truths, tmp_path):
    (tmp_path / "set" / "truth" / "broken.png").write_text("no image")
    run = command("evaluate", "set/truth", "-m", "bicubic")
    assert (run.code, "broken.png" in run.err) == (1, True)
    assert f"{np.mean(expected(truths, 2, 'bicubic')):.2f}" in run.out
