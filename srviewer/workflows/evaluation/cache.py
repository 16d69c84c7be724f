"""Scores on disk, under everything that they depend on, so that a table is measured only where it changed."""

import hashlib
import json
import os
import sqlite3
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

import srviewer
from srviewer.locations import RESOURCES

_MOST_ROWS = 200_000


def cache_file() -> Path:
    return platformdirs.user_cache_path("srviewer", appauthor=False) / "scores.sqlite"


def file_version(path: Path | None) -> object:
    """The time of the last change of status gives away a copy that kept its date."""
    with suppress(OSError):
        if path:
            status = path.stat()
            return os.path.realpath(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return path


def key_of(*parts: object) -> str:
    return hashlib.blake2b(ascii((_own_version(), parts)).encode(), digest_size=16).hexdigest()


@cache
def _own_version() -> str:
    """Of the files, since the version's number stays the same while a method is being worked on."""
    files = [*Path(srviewer.__file__).parent.rglob("*.py"), *(RESOURCES / "models").iterdir()]
    return hashlib.blake2b(ascii([*map(file_version, sorted(files))]).encode()).hexdigest()


class ScoreCache:
    """For one thread. If the file cannot be used, scores are simply measured again."""

    def __init__(self, enabled: bool = True) -> None:
        self._database = sqlite3.connect(":memory:")
        with suppress(OSError, sqlite3.Error):
            if enabled:
                cache_file().parent.mkdir(parents=True, exist_ok=True)
                self._database.close()
                self._database = sqlite3.connect(cache_file(), timeout=1, isolation_level=None)
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS scores (key TEXT PRIMARY KEY, entry TEXT)")
            self._database.execute(
                "DELETE FROM scores WHERE rowid <= (SELECT max(rowid) FROM scores) - ?", [_MOST_ROWS]
            )

    def get(self, key: str | None) -> Any:
        with suppress(sqlite3.Error, ValueError):
            for (entry,) in self._database.execute(
                "SELECT entry FROM scores WHERE key = ?", [key]
            ).fetchall():
                return json.loads(entry)
        return None

    def put(self, key: str | None, entry: Any) -> None:
        with suppress(sqlite3.Error):
            if key:
                self._database.execute("REPLACE INTO scores VALUES (?, ?)", [key, json.dumps(entry)])

    def close(self) -> None:
        self._database.close()
