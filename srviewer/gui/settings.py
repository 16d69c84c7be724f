"""What the window remembers between launches. Whatever is damaged in it is forgotten."""

import base64
import dataclasses
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs
from PySide6.QtCore import QByteArray

from srviewer.comparison.setup import Mode
from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.imaging.sizes import Size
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
    mode: str = Mode.SCORE.value
    """The one that was on show, which the next launch opens its sample in."""
    own_image_mode: str = Mode.ENLARGE.value
    size: dict[str, Any] = field(default_factory=dict)
    """The keywords of a ``Size``."""
    format: str = ""
    """The ending of saved files. Without one, each keeps its original's."""
    quality: int = 0
    """0 is the format's own."""
    lossless: str = ""
    """``yes`` or ``no``, once the user has chosen."""

    def give_to(self, comparison: Comparison) -> None:
        if self.own_image_mode in tuple(Mode):
            comparison.own_image_mode = Mode(self.own_image_mode)
        with suppress(SrviewerError, TypeError):
            comparison.resize(Size(**self.size))

    def take_from(self, comparison: Comparison) -> None:
        setup = comparison.setup
        self.mode, self.own_image_mode = setup.mode.value, comparison.own_image_mode.value
        self.size = (setup.size or Size(setup.scale)).names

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
