"""Enlarging files: one, or a folder of them, without losing any."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, count, pairwise
from pathlib import Path

from srviewer.errors import SrviewerError
from srviewer.imaging.atomic import require_writable
from srviewer.imaging.files import format_for, list_images, read_header, read_image, write_image
from srviewer.imaging.files.formats import WRITABLE_SUFFIXES
from srviewer.imaging.limits import require_room
from srviewer.imaging.parallel import Progress, no_progress, share
from srviewer.methods.upscaling import Recipe

_READ, _ENLARGED = 0.05, 0.7


@dataclass(frozen=True)
class Item:
    source: Path
    output: Path


@dataclass(frozen=True)
class Outcome:
    item: Item
    shape: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    error: str = ""
    """Names the file and the cause. Empty if the output was written."""


def enlarge_file(
    item: Item, recipe: Recipe, *, overwrite: bool = False, progress: Progress = no_progress
) -> Outcome:
    """Read, enlarge and write, with the metadata. Whatever can be refused is refused before the work."""
    header = read_header(item.source)
    shape = recipe.size.of(header.shape)
    if _identity(item.source) == _identity(item.output):
        raise SrviewerError(f"{item.output} is the source itself. Choose another name for the result.")
    require_writable(item.output, overwrite=overwrite)
    format_for(item.output).require_size(shape)
    require_room(shape, header.sample_bytes)
    picture = read_image(item.source)
    notes = list(picture.notes)
    result = recipe.apply(picture.pixels, share(progress, _READ, _ENLARGED), notes)
    metadata = picture.metadata.scaled(shape[1] / header.shape[1], shape[0] / header.shape[0])
    del picture
    notes += write_image(
        item.output, result, metadata, overwrite=overwrite, progress=share(progress, _ENLARGED, 1)
    )
    return Outcome(item, result.shape, tuple(notes))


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


def run_batch(
    items: Sequence[Item],
    recipe: Recipe,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
) -> list[Outcome]:
    """Enlarge each item, carrying on past failures. Progress goes by pixels, as time does."""
    marks = [0, *accumulate(_weight(item, progress) for item in items)]
    outcomes = []
    for item, (start, stop) in zip(items, pairwise(marks), strict=True):
        step = share(progress, start / marks[-1], stop / marks[-1])
        step(0)
        outcomes.append(_attempt(item, recipe, overwrite, step))
        on_outcome(outcomes[-1])
    progress(1)
    return outcomes


def _attempt(item: Item, recipe: Recipe, overwrite: bool, progress: Progress) -> Outcome:
    try:
        item.output.parent.mkdir(parents=True, exist_ok=True)
        return enlarge_file(item, recipe, overwrite=overwrite, progress=progress)
    except SrviewerError as error:
        message = str(error)
    except OSError as error:
        message = f"Cannot write in {item.output.parent}: {error.strerror}."
    except MemoryError:
        message = "There is not enough memory. Choose a smaller size."
    return Outcome(item, error=message if str(item.source) in message else f"{item.source}: {message}")


def _weight(item: Item, progress: Progress) -> int:
    progress(0)
    try:
        height, width, _ = read_header(item.source).shape
    except SrviewerError:
        return 1
    return height * width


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
