"""Choosing the outputs of a batch, so that no source is replaced and no two sources share an output."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from srviewer.errors import SrviewerError
from srviewer.imaging.files import list_images
from srviewer.imaging.files.formats import WRITABLE_SUFFIXES


@dataclass(frozen=True)
class Item:
    source: Path
    output: Path

    @property
    def replaces_source(self) -> bool:
        return _identity(self.source) == _identity(self.output)


def plan_batch(
    sources: Iterable[Path], folder: Path, label: str, *, suffix: str | None = None, recursive: bool = False
) -> list[Item]:
    """An output in ``folder`` for each file, and for each image in a folder, among ``sources``.

    An output keeps its source's name, with ``suffix`` if that is given. Where that name is a source's or is
    taken, it gains ``label``, such as ``x2``, and then a number.
    """
    for place in filter(os.path.isfile, (folder, *folder.parents)):
        raise SrviewerError(f"Cannot write in {folder}: {place} is a file.")
    found: dict[str, Item] = {}
    for source, relative in _expanded(sources, folder, recursive):
        ending = suffix or (source.suffix if source.suffix.lower() in WRITABLE_SUFFIXES else ".png")
        output = folder / relative.with_name(relative.stem + ending)
        found.setdefault(os.path.abspath(source), Item(source, output))  # noqa: PTH100  # links stay apart
    if not found:
        raise SrviewerError("There are no images to enlarge.")
    taken = {_identity(item.source) for item in found.values()}
    outputs = {}
    # Files that keep their whole name choose first, so that a.png is never made from a.jpg beside it.
    for item in sorted(found.values(), key=lambda item: item.source.name != item.output.name):
        endings = chain(["", f"_{label}"], (f"_{label}_{number}" for number in count(2)))
        names = (item.output.with_stem(item.output.stem + ending) for ending in endings)
        outputs[item] = name = next(name for name in names if not {_identity(name), _spelling(name)} & taken)
        taken |= {_identity(name), _spelling(name)}
    return [Item(item.source, outputs[item]) for item in found.values()]


def _expanded(sources: Iterable[Path], outputs: Path, recursive: bool) -> Iterator[tuple[Path, Path]]:
    """Each file, and its place in the output folder."""
    for source in sources:
        if not os.path.isdir(source):  # noqa: PTH112  # this one never raises
            yield source, Path(source.name)
            continue
        # Results of an earlier run, in a folder inside the source, are not sources.
        earlier = outputs.resolve() if source.resolve() in outputs.resolve().parents else None
        for image in list_images(source, recursive=recursive):
            if earlier not in image.parent.resolve().joinpath(image.name).parents:
                yield image, image.relative_to(source)


def _identity(path: Path) -> tuple[int, int] | str:
    """Equal for two names of one file, through links too."""
    try:
        status = path.stat()
    except OSError:
        return _spelling(path)
    return (status.st_dev, status.st_ino) if status.st_ino else _spelling(path)


def _spelling(path: Path) -> str:
    """Equal for names that some file systems take for the same."""
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()
