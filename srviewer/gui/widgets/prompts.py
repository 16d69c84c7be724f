"""Questions that need an answer before anything goes on."""

import sys
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from srviewer.gui.widgets.banner import Offer
from srviewer.imaging.files import FORMATS, READABLE_SUFFIXES


def _patterns(suffixes: tuple[str, ...]) -> str:
    return " ".join(f"*{suffix}" for suffix in suffixes)


def _in_any_case(suffix: str) -> str:
    """GTK's dialog heeds case, and would hide IMG_0001.JPG. Those of Windows and macOS know no brackets."""
    if sys.platform in ("win32", "darwin"):
        return suffix
    return "".join(f"[{letter}{letter.upper()}]" if letter.isalpha() else letter for letter in suffix)


def files_to_open(name: str, besides_images: Iterable[str] = ()) -> str:
    suffixes = tuple(map(_in_any_case, (*READABLE_SUFFIXES, *besides_images)))
    return f"{name} ({_patterns(suffixes)});;All files (*)"


IMAGES_TO_OPEN = files_to_open("Images")
_SHORT_FILTERS = QFileDialog.Option.HideNameFilterDetails
IMAGES_TO_SAVE = ";;".join(f"{entry.name} ({_patterns(entry.suffixes)})" for entry in FORMATS)


def ask_open(
    parent: QWidget, title: str, filter: str = IMAGES_TO_OPEN, start: Path | None = None
) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(start or ""), filter, "", _SHORT_FILTERS)
    return Path(name) if name else None


def ask_images(parent: QWidget, start: Path, filter: str = IMAGES_TO_OPEN) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, "Open", str(start), filter, "", _SHORT_FILTERS)
    return list(map(Path, names))


def offer_folder(folder: Path) -> Offer:
    return "Show in folder", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(folder))


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def ask_save(parent: QWidget, title: str, suggested: Path | str, filter: str = "") -> Path | None:
    """A path that is free, or that the user has agreed to replace."""
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggested), filter)
    if not name:
        return None
    if Path(name).suffix:
        return Path(name)
    path = Path(name + Path(suggested).suffix)  # the dialog has not asked about this name
    return path if not path.exists() or confirm_replacing(parent, path) else None


def confirm_replacing(parent: QWidget, path: Path) -> bool:
    return choose(parent, f"{path.name} already exists. Replace it?", "Replace") is not None


def choose(parent: QWidget, question: str, *verbs: str) -> str | None:
    """One of the verbs, or None for Cancel, which is the default."""
    box = QMessageBox(QMessageBox.Icon.Warning, "srviewer", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {verb: box.addButton(verb, QMessageBox.ButtonRole.ActionRole) for verb in verbs}
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return next((verb for verb, button in buttons.items() if button is box.clickedButton()), None)
