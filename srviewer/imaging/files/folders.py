"""The files in a folder, in the order that a person expects."""

import os
import re
from pathlib import Path

from srviewer.errors import SrviewerError
from srviewer.imaging.files.formats import PathLike, is_image_name


def list_files(folder: PathLike, *, recursive: bool = False) -> list[Path]:
    """With 2 before 10. Hidden ones are left out, and a folder that is not entered is listed itself."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry for entry in listing if entry.name[0] != "."), key=_natural_order)
    except OSError as error:
        raise SrviewerError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    files = []
    for entry in entries:
        entered = recursive and entry.is_dir(follow_symlinks=False)
        files += list_files(entry.path, recursive=True) if entered else [Path(entry.path)]
    return files


def list_images(folder: PathLike, *, recursive: bool = False) -> list[Path]:
    files = list_files(folder, recursive=recursive)
    return [path for path in files if is_image_name(path) and not path.is_dir()]


def _natural_order(entry: os.DirEntry[str]) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", entry.name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], entry.name
