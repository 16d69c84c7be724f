"""The pieces of a saved comparison: checked entries, and links to files."""

import hashlib
import json
import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from srviewer.errors import SrviewerError
from srviewer.locations import SAMPLE_IMAGES

_REQUIRED: Any = object()
_KIND_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    list: "a list in square brackets",
    dict: "names and values in braces",
}


class Fields:
    """Reads a JSON object that someone may have typed. On leaving, an entry that nobody took is an error."""

    def __init__(self, entry: Any, where: str) -> None:
        if not isinstance(entry, dict):
            raise SrviewerError(f"{where.capitalize()} must be {_KIND_NAMES[dict]}, not {_quoted(entry)}.")
        self._entry, self._where = entry, where
        self._known: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        unknown = [name for name in self._entry if name not in self._known]
        if unknown and not failure:
            raise SrviewerError(
                f"There is no {_quoted(unknown[0])} in {self._where}. It takes: {', '.join(self._known)}."
            )

    def take(self, name: str, kind: type, default: Any = _REQUIRED) -> Any:
        self._known.append(name)
        value = self._entry.get(name)
        if value is None:
            if default is _REQUIRED:
                raise SrviewerError(f'"{name}" is missing from {self._where}.')
            return default
        is_number = type(value) in (int, float) and abs(value) < 1e300
        if is_number and (kind is float or (kind is int and value == int(value))):
            return kind(value)
        if kind in (int, float) or not isinstance(value, kind):
            raise self._wrong(name, _KIND_NAMES[kind])
        return value

    def number(self, name: str, kind: type, low: float, high: float, default: Any = _REQUIRED) -> Any:
        value = self.take(name, kind, default)
        if not low <= value <= high:
            raise self._wrong(name, f"from {low:g} to {high:g}")
        return value

    def choice(self, name: str, choices: Sequence[str], default: str) -> str:
        value = self.take(name, str, default)
        if value not in choices:
            raise self._wrong(name, "one of " + ", ".join(choices))
        return value

    def _wrong(self, name: str, wanted: str) -> SrviewerError:
        return SrviewerError(f'"{name}" in {self._where} must be {wanted}, not {_quoted(self._entry[name])}.')


class FileLinks:
    """Files as a path relative to ``folder``, or a shipped sample's name, with a digest of their content."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self.warnings: list[str] = []

    def write(self, source: Any) -> dict[str, str]:
        if not isinstance(source, str | os.PathLike):
            raise SrviewerError("A pane uses a model that has no file. Save the model, and choose that file.")
        path = Path(source).parent.resolve() / Path(source).name
        if path.parent == SAMPLE_IMAGES.resolve():
            link = {"sample": path.name}  # they are wherever srviewer is installed
        elif path.anchor == self._folder.anchor:
            link = {"path": Path(os.path.relpath(path, self._folder)).as_posix()}
        else:  # no relative path leads to another drive
            link = {"path": path.as_posix()}
        return link | ({"sha256": _digest(path)} if path.is_file() else {})

    def read(self, link: Any, role: str, *, needed: bool = False, is_folder: bool = False) -> Path:
        """A bare path will do for a link. If ``needed``, a missing file is an error and not a warning."""
        with Fields({"path": link} if isinstance(link, str) else link, f"the {role}") as fields:
            sample, digest = fields.take("sample", str, ""), fields.take("sha256", str, "")
            name = sample or fields.take("path", str)
        # macOS spells an accent as a character of its own, so a copied folder may use either form.
        names = [name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
        paths = [Path(os.path.normpath((SAMPLE_IMAGES if sample else self._folder) / each)) for each in names]
        found = list(filter(os.path.isdir if is_folder else os.path.isfile, paths))
        path = (found or paths)[0]
        if not found:
            message = f"The {role} {path.name} is missing from {path.parent}."
            if needed:
                raise SrviewerError(f"{message} Put it back, or correct its path in the file.")
            self.warnings.append(message)
        elif digest and digest.lower() != _digest(path):
            self.warnings.append(f"The {role} {path.name} has changed since saving, so scores may differ.")
        return path


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SrviewerError(f"Cannot read {path}: {error.strerror or error}.") from error


def _quoted(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else text[:60] + "…"
