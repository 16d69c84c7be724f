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


@pytest.mark.parametrize("page", ["command-line.md", "methods.md", "neural.md"])
def test_the_commands(command, page):
    for line in examples(page, "sh").splitlines():
        run = command(*shlex.split(line)[1:])
        assert run.code == 0, (line, run.err)


def test_the_python(capsys):
    exec(examples("python.md", "python"), {})
    assert capsys.readouterr().out.endswith("stopped\n")


def test_the_readme(command, capsys):
    for line in examples("../README.md", "sh").splitlines():
        if line.startswith("srviewer "):
            assert command(*shlex.split(line)[1:]).code == 0, line
    exec(examples("../README.md", "python"), {})
    assert "predicted detail" in capsys.readouterr().out


def test_every_link_leads_somewhere():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for target, heading in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            if heading:
                titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
                assert heading in [
                    re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
                ]
