"""What the window remembers between launches. Whatever is damaged in it is forgotten."""

import base64
import dataclasses
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from PySide6.QtCore import QByteArray

from srviewer.errors import SrviewerError
from srviewer.runtime.atomic import write_text

FORMAT_VERSION = 1


def settings_path() -> Path:
    return platformdirs.user_config_path("srviewer", appauthor=False) / "settings.json"


@dataclass
class Settings:
    theme: str = "system"
    recent: list[str] = field(default_factory=list)
    geometry: str = ""
    docks: str = ""

    @classmethod
    def load(cls, path: Path) -> "Settings":
        settings = cls()
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            stored = json.loads(path.read_bytes())
            if stored["version"] == FORMAT_VERSION:
                for name, default in dataclasses.asdict(settings).items():
                    if isinstance(stored.get(name), type(default)):
                        setattr(settings, name, stored[name])
        settings.recent = [entry for entry in settings.recent if isinstance(entry, str) and "\0" not in entry]
        return settings

    def save(self, path: Path) -> None:
        text = json.dumps({"version": FORMAT_VERSION, **dataclasses.asdict(self)}, indent=2)
        with suppress(OSError, SrviewerError):  # a read-only home is no reason to refuse to close
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, text, overwrite=True)


def pack(state: QByteArray) -> str:
    """Qt trusts the state that it is given, so it is stored with zlib's checksum."""
    return base64.b64encode(zlib.compress(state.data())).decode()


def unpack(text: str) -> QByteArray:
    try:
        return QByteArray(zlib.decompress(base64.b64decode(text)))
    except (ValueError, zlib.error):
        return QByteArray()
