import os
import subprocess
import sys

import pytest

from srviewer.errors import SrviewerError
from srviewer.runtime.atomic import atomic_write, write_text


@pytest.fixture(params=["nameless", "hidden"])
def path(request, tmp_path, monkeypatch):
    if request.param == "hidden":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    return tmp_path / "a.txt"


def test_an_existing_file_is_replaced_only_when_allowed(path):
    write_text(path, "first")
    with pytest.raises(SrviewerError, match="already exists"):
        write_text(path, "second")
    assert path.read_text() == "first"
    write_text(path, "third", overwrite=True)
    assert path.read_text() == "third"
    assert list(path.parent.iterdir()) == [path]


def test_a_file_that_appears_meanwhile_is_kept(path):
    with pytest.raises(SrviewerError, match="already exists"), atomic_write(path) as temporary:
        temporary.write_text("ours")
        path.write_text("theirs")
    assert [file.read_text() for file in path.parent.iterdir()] == ["theirs"]


@pytest.mark.skipif(sys.platform == "win32", reason="Needs Unix links and permissions.")
def test_a_link_and_a_private_file_stay_so(path):
    path.touch(0o600)
    (link := path.with_name("link.txt")).symlink_to(path)
    write_text(link, "new", overwrite=True)
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "new", 0o600)


@pytest.mark.parametrize(
    ("name", "cause"), [("missing/a.txt", "no folder"), (".", "a folder"), ("a" * 300, "Cannot")]
)
def test_impossible_places(tmp_path, name, cause):
    with pytest.raises(SrviewerError, match=cause):
        write_text(tmp_path / name, "", overwrite=True)


def test_a_killed_process_harms_nothing(tmp_path):
    (path := tmp_path / "a.txt").write_text("before")
    script = """
import os, pathlib, sys
from srviewer.runtime.atomic import atomic_write
with atomic_write(pathlib.Path(sys.argv[1]), overwrite=True) as temporary:
    temporary.write_text("half")
    os._exit(9 if temporary.suffix else 7)
"""
    code = subprocess.run([sys.executable, "-c", script, path]).returncode
    assert path.read_text() == "before"
    assert (code, len(list(tmp_path.iterdir()))) in [
        (7, 1),
        (9, 2),
    ]  # a hidden draft only where it must have a name
