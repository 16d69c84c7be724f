"""Datasets, folders of results, the table, its intervals and its cache."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_rel

import srviewer
from srviewer import degrade, evaluate, psnr, upscale
from srviewer.errors import SrviewerError

NAMES = ("baby", "baby_face", "img_1")


def put(path, pixels):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    srviewer.write_image(path, pixels, overwrite=True)


@pytest.fixture(autouse=True)
def truths(tmp_path, monkeypatch, photo):
    monkeypatch.chdir(tmp_path)
    images = {name: photo[20 * n : 20 * n + 48, 30 * n : 30 * n + 48] for n, name in enumerate(NAMES)}
    for name, pixels in images.items():
        put(f"Set5/{name}.png", pixels)
    return images


def restored(truth, scale, method="lanczos"):
    return upscale(degrade(truth, scale), scale, method)


def expected(truths, scale, method="lanczos"):
    return [psnr(restored(truth, scale, method), truth, scale) for truth in truths.values()]


def put_results(pattern, truths, scales=(2, 4), method="lanczos"):
    for scale in scales:
        for name, truth in truths.items():
            put(pattern.format(name=name, s=scale), restored(truth, scale, method))


def found(evaluation, title):
    return [row[title].score.psnr for row in evaluation.rows.values()]


@pytest.mark.parametrize(
    "pattern",
    [
        "Net/Set5/x{s}/{name}.png",
        "Net/X{s}/set5/{name}_Net.tif",
        "Net/visualization/Set5/{name}x{s}_Net_DF2K.png",
        "Net/Set5_x{s}/{name}-out.png",
        "Net/{name}_x{s}_SR.png",
        "Net/x{s}/{name}_RealESRGAN_x4plus.png",
    ],
)
def test_results_are_matched_through_suffixes_and_subfolders(truths, pattern):
    put_results(pattern, truths)
    put_results("Net/Set14/x{s}/{name}.png", truths, method="nearest")
    put("Net/baby_x4_HR.png", truths["baby"])
    report = evaluate("Set5", [2, 4], results="Net")
    for scale in (2, 4):
        assert found(report.on(scale=scale), "Net") == expected(truths, scale)


def test_a_missing_ambiguous_or_resized_result_is_named_and_left_out_for_all(truths, command):
    put_results("Net/x{s}/{name}.png", truths, [2])
    Path("Net/x2/img_1.png").rename("Net/x2/img_1_2.png")
    put("Net/x2/baby_old.png", truths["baby"])
    run = command("evaluate", "Set5", "-m", "bicubic", "--results", "Net")
    assert run.code == 1 and "only 1 of 3 images" in run.out
    assert "no ×2 result for img_1.png" in run.err and "baby.png and x2/baby_old.png could each" in run.err
    put("Net/x2/baby_face.png", truths["baby"][:40])
    assert "No image could be scored" in command("evaluate", "Set5", "--results", "Net").err


def test_results_that_do_not_say_their_scale_or_dataset_are_not_guessed(truths):
    put_results("Net/{name}.png", truths, [4])
    shutil.copytree("Set5", "Set14")
    with pytest.raises(SrviewerError, match="Give the scale"):
        evaluate("Set5", results="Net")
    with pytest.raises(SrviewerError, match="for Set5 ×2 or for Set5 ×4"):
        evaluate("Set5", [2, 4], results="Net")
    with pytest.raises(SrviewerError, match="for Set5 ×4 or for Set14 ×4"):
        evaluate(["Set5", "Set14"], 4, results="Net")


def test_titles_come_from_folders_and_differ(truths):
    for folder in ("a/Net", "b/Net", "Other"):
        put_results(folder + "/Set5/x{s}/{name}.png", truths, [4])
    report = evaluate("Set5", results=["a/Net", "b/Net", "Other/Set5/x4", "Ours=Other"])
    assert report.titles == ("Net (a)", "Net (b)", "Other", "Ours")
    assert report.on().conditions.protocol.border == 4


@pytest.mark.parametrize(
    ("small", "large"),
    [
        ("image_SRF_{s}/{name}_SRF_{s}_LR.png", "image_SRF_{s}/{name}_SRF_{s}_HR.png"),
        ("{name}/x{s}/a_LR.png", "{name}/x{s}/a_HR.png"),
        ("LR_bicubic/X{s}/{name}x{s}.png", "HR/{name}.png"),
        ("LRbicx{s}/{name}.png", "GTmod12/{name}.png"),
        ("{name}x{s}_LR.png", "{name}.png"),
    ],
)
def test_inputs_are_never_scored_as_truths(truths, small, large):
    for scale in (2, 4):
        for name, truth in truths.items():
            put("pairs/" + small.format(name=name, s=scale), degrade(truth, scale))
            put("pairs/" + large.format(name=name, s=scale), truth)
    report = evaluate("pairs", [2, 4], "lanczos")
    assert not report.skipped
    for scale in (2, 4):
        assert sorted(found(report.on(scale=scale), "lanczos")) == sorted(expected(truths, scale))


def test_the_table_ranks_within_each_scale_and_compiles(truths, command):
    shutil.copytree("Set5", "Städte_β & 城")
    put_results("Net/Set5/x{s}/{name}.png", truths, [4])
    methods = ["-m", "nearest", "-m", "bilinear", "-m", "bicubic", "--results", "Net", "-s", 2, "-s", 4]
    run = command(
        "evaluate",
        "Set5",
        "Städte_β & 城",
        *methods,
        "--latex",
        "t.tex",
        "--markdown",
        "t.md",
        "--csv",
        "t.csv",
    )
    assert run.code == 0 and "no ×2 result" in run.err
    latex, markdown = Path("t.tex").read_text(), Path("t.md").read_text("utf-8")
    for scale, best, second in ((2, "bicubic", "bilinear"), (4, "lanczos", "bicubic")):
        first, other = (f"{np.mean(expected(truths, scale, name)):.2f}" for name in (best, second))
        assert rf"\textbf{{{first}}}" in latex and rf"\underline{{{other}}}" in latex
        assert f" **{first}** " in markdown and f" *{other}* " in markdown and f"**{first}" in run.out
    means = [
        row for row in csv.DictReader(Path("t.csv").read_text("utf-8").splitlines()) if row["Image"] == "mean"
    ]
    assert [row["PSNR rank"] for row in means[:3]] == ["3", "2", "1"]
    if shutil.which("pdflatex"):
        Path("paper.tex").write_text(
            r"\documentclass[twocolumn]{article}\begin{document}A\input{t}B\end{document}"
        )
        for name in ("t.tex", "paper.tex"):
            subprocess.run(
                ["pdflatex", "-halt-on-error", name],
                check=True,
                capture_output=True,
                stdin=subprocess.DEVNULL,
            )


def test_a_gain_has_the_paired_t_interval_and_the_images_are_ranked(truths, command):
    ours, theirs = expected(truths, 2), expected(truths, 2, "nearest")
    document = json.loads(command("evaluate", "Set5", "-m", "lanczos", "--baseline", "nearest", "--json").out)
    gain = document["methods"][1]["gain"]["psnr"]
    assert (gain["low"], gain["high"]) == pytest.approx(ttest_rel(ours, theirs).confidence_interval())
    ranking = evaluate("Set5", 2, ["lanczos", "nearest"]).on().ranking("lanczos", "nearest")
    assert [gap for _, gap in ranking] == sorted(np.subtract(ours, theirs), reverse=True)


def test_a_blank_image_leaves_the_mean_finite_and_is_named(truths):
    put("Set5/blank.png", np.full((48, 48, 3), 90, np.uint8))
    report = evaluate("Set5", 2, {"<b>": "lanczos"})
    assert report.on().means["<b>"].score.psnr == pytest.approx(np.mean(expected(truths, 2)))
    assert "blank.png" in repr(report) and "<td>&lt;b&gt;</td>" in report._repr_html_()


def test_only_what_has_changed_is_measured_again(truths, monkeypatch):
    from srviewer.workflows.evaluation import measuring

    scored, real = [], measuring.score
    monkeypatch.setattr(measuring, "score", lambda *given, **named: scored.append(1) or real(*given, **named))

    def count(*methods, **options):
        scored.clear()
        evaluate("Set5", 2, methods, **options)
        return len(scored)

    put_results("Net/{name}.png", truths, [2])
    Path("shift.txt").write_text("0")
    Path("mine.py").write_text(
        "from pathlib import Path\n"
        "upscale = lambda image, s: image.repeat(s, 0).repeat(s, 1) >> int(Path('shift.txt').read_text())"
    )
    assert [count("bicubic"), count("bicubic", "Net"), count("bicubic", "Net", "mine.py")] == [3, 3, 3]
    assert count("bicubic", "Net", "mine.py") == 0
    put("Net/baby.png", truths["baby"] // 2)
    assert count("bicubic", "Net", "mine.py") == 1
    Path("shift.txt").write_text("1")  # as new weights would, which the file does not show
    assert count("bicubic", "Net", "mine.py") == 3
    noisy = srviewer.Degradation(noise=1)
    assert (
        count("bicubic", border=0)
        == count("bicubic", cache=False)
        == count("bicubic", degradation=noisy)
        == 3
    )
