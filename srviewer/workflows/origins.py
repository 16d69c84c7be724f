"""Which source each result of a batch came from, so that a later batch can tell results from originals.

The records lie in the user's own state folder, so that the results' folder holds nothing else. A file
that has no record, or has changed since, is nobody's result, which errs on the safe side.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import platformdirs


def records_folder() -> Path:
    return platformdirs.user_state_path("srviewer", appauthor=False) / "results"


def fingerprint(path: Path) -> str:
    """Stands for a source in the records, which hold no names."""
    return _digest(os.fsencode(os.path.realpath(path)))


def record_origin(result: Path, source: Path) -> None:
    with suppress(OSError):
        records_folder().mkdir(parents=True, exist_ok=True)
        # One short append, so that batches that run at once do not mix their lines.
        with (records_folder() / fingerprint(result.parent)).open("a") as records:
            records.write(f"{_version(result)} {fingerprint(source)}\n")


class Origins:
    """Reads each folder's records once."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, str]] = {}

    def of(self, path: Path) -> str | None:
        """The fingerprint of its source, if this file is a result."""
        if (records := self._folders.get(path.parent)) is None:
            records = self._folders[path.parent] = {}
            with suppress(OSError, ValueError):
                lines = (records_folder() / fingerprint(path.parent)).read_text().splitlines()
                records.update(line.partition(" ")[::2] for line in lines)
        try:
            return records.get(_version(path)) if records else None
        except OSError:
            return None


def _version(path: Path) -> str:
    status = path.stat()
    return _digest(b"%s/%d/%d" % (os.fsencode(path.name), status.st_size, status.st_mtime_ns))


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()
