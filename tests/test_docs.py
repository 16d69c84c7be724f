"""The examples in the manual run as they are written."""

import re
import shlex
from pathlib import Path

import pytest

from srviewer.comparison.samples import SAMPLES
from srviewer.imaging.files import read_image, write_image

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture(autouse=True)
def small_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sample_images").mkdir()
    for sample in SAMPLES[:5]:
        write_image(Path("sample_images", sample.path.name), read_image(sample.path).pixels[:128, :240])


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert found
    return "".join(found)


@pytest.mark.parametrize("page", ["command-line.md", "methods.md"])
def test_the_commands(command, page):
    for line in examples(page, "sh").splitlines():
        run = command(*shlex.split(line)[1:])
        assert run.code == 0, (line, run.err)


def test_the_python(capsys):
    exec(examples("python.md", "python"), {})
    assert capsys.readouterr().out.endswith("stopped\n")
