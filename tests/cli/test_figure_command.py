import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from skimage import data
from skimage.metrics import peak_signal_noise_ratio

import srviewer
from srviewer.cli import app
from srviewer.comparison.persistence.comparison_file import save_comparison
from srviewer.comparison.setup import Setup, View
from srviewer.errors import SrviewerError
from srviewer.imaging.tiling import Region


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth = Image.fromarray(data.astronaut()[60:156, 150:246])
    truth.save("truth.png")
    truth.reduce(3).save("small.png")
    truth.reduce(3).resize((96, 96)).save("theirs.png")
    return tmp_path


def figure(line):
    app(["figure", *line.split()], standalone_mode=False)


def test_it_needs_no_screen_and_no_qt(folder):
    code = "import sys; sys.modules['PySide6'] = None; from srviewer.cli import main; main()"
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-c", code, "figure", "truth.png", "-o", "f.pdf", "-m", "bicubic"]
    assert "--crop" in subprocess.check_output(command, env=environment, text=True)
    assert (folder / "f.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name.")
def test_a_control_character_in_the_name_does_not_reach_the_terminal(capsys):
    figure("truth.png -o \x1b[2J.png -m bicubic")
    assert capsys.readouterr().out.startswith(r"Wrote \x1b[2J.png")


def test_a_pair_and_an_outside_result_are_scored(folder):
    figure(
        "small.png --truth truth.png --result theirs.png -m nearest -o f.svg "
        "--channel rgb --border 0 --hide input"
    )
    text = (folder / "f.svg").read_text(encoding="utf-8")
    psnr = peak_signal_noise_ratio(*(np.array(Image.open(name)) for name in ("truth.png", "theirs.png")))
    assert f">{psnr:.2f}<" in text and "small, ×3" in text and ">Input<" not in text


def test_a_saved_comparison_gives_the_same_figure(folder):
    setup = Setup(folder / "truth.png", scale=4, methods=("lanczos",), boxes=(Region(2, 1, 42, 31),))
    save_comparison("c.srcompare", setup, View())
    figure("c.srcompare -o saved.pdf")
    figure("truth.png -o typed.pdf -s 4 -m lanczos --crop 1,2,30,40")
    assert (folder / "saved.pdf").read_bytes() == (folder / "typed.pdf").read_bytes()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("truth.png -o f.pdf --crop 1,2,3", "X,Y,W,H"),
        ("truth.png -o f.pdf --crop 90,0,20,20", "does not lie inside"),
        ("truth.png -o f.pdf --crop 5,5,0,0", "does not lie inside"),
        ("truth.png -o f.pdf --result small.png", "32 × 32"),
        ("truth.png -o f.pdf --hide nothing", "no column"),
        ("truth.png -o f.pdf --border 60", "nothing to score"),
        ("truth.png -o f.gif", "none of them"),
        ("truth.png -o theirs.png", "exists"),
        ("truth.png -o truth.png --overwrite", "made from it"),
        ("absent.png -o f.pdf", "absent.png"),
    ],
)
def test_mistakes_are_explained_and_write_nothing(folder, line, reason):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(SrviewerError, match=reason):
        figure(f"{line} -m bicubic")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_two_results_of_one_name_get_two_titles(folder):
    for name in ("first", "second"):
        (folder / name).mkdir()
        Image.open("theirs.png").save(f"{name}/out.png")
    figure("truth.png -m nearest --result first/out.png --result second/out.png -o f.svg")
    text = (folder / "f.svg").read_text(encoding="utf-8")
    assert text.count(">out (first)<") == text.count(">out (second)<") == 1


def test_a_dataset_gives_its_greatest_wins_in_the_columns_asked_for(folder, capsys):
    for name in ("set", "Ours"):
        (folder / name).mkdir()
    for name, error in (("a", 9), ("b", 1), ("c", 3)):
        truth = np.array(Image.open("truth.png")) // 2
        Image.fromarray(truth).save(f"set/{name}.png")
        Image.fromarray(truth + error).save(f"Ours/{name}_x3.png")
    options = "set -m nearest --results Ours --column Mine=Ours --column truth --width 5in"
    figure(f"{options} --rows 2 -o wins.svg")
    crops = capsys.readouterr().out.partition(" with ")[2]
    assert [word.partition(":")[0] for word in crops.split()[1::2]] == ["b.png", "c.png"]
    figure(f"{options} {crops} -o again.svg")
    text = (folder / "wins.svg").read_text(encoding="utf-8")
    assert text == (folder / "again.svg").read_text(encoding="utf-8")
    assert text.count(">Mine<") == 1 and "Nearest" not in text and 'width="360pt"' in text


def test_a_notebook_shows_the_figure_of_a_function():
    made = srviewer.figure("truth.png", 2, {"Blocks": lambda image, s: image.repeat(s, 0).repeat(s, 1)})
    assert made._repr_png_().startswith(b"\x89PNG") and "Blocks" in repr(made)
