"""Choosing the outputs of a batch, so that no original is replaced and no two sources share an output."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from srviewer.errors import SrviewerError
from srviewer.imaging.files import is_image_name, list_files, output_suffix
from srviewer.imaging.files.contents import DEVELOP_FIRST
from srviewer.imaging.files.formats import RAW_SUFFIXES
from srviewer.workflows.origins import Origins, fingerprint

PassedOver = list[tuple[Path, str]]
"""Each file with its reason."""


@dataclass(frozen=True)
class Item:
    source: Path
    output: Path


class Plan(NamedTuple):
    items: list[Item]
    passed_over: PassedOver


def find_sources(
    sources: Sequence[Path], *, recursive: bool = False, by_folder: bool = False
) -> tuple[list[tuple[Path, Path]], PassedOver]:
    """Each file, and each image in a folder, once, with its place in an output folder.

    ``by_folder`` keeps each folder's name in the place, where there are several sources.
    """
    found: dict[str, tuple[Path, Path]] = {}
    passed_over = []
    for source in sources:
        is_folder = os.path.isdir(source)  # noqa: PTH112  # this one never raises
        for path in list_files(source, recursive=recursive) if is_folder else [source]:
            if is_folder and (reason := _reason_to_pass_over(path, recursive)):
                passed_over.append((path, reason))
            else:
                depth = len(source.parts) - (by_folder and len(sources) > 1)
                place = Path(*path.parts[max(depth, 1 if path.anchor else 0) if is_folder else -1 :])
                found.setdefault(os.path.abspath(path), (path, place))  # noqa: PTH100  # links stay apart
    return list(found.values()), passed_over


def find_originals(sources: Sequence[Path]) -> tuple[list[tuple[Path, Path]], PassedOver]:
    """As ``find_sources`` in all subfolders, without what an earlier batch made from the others."""
    found, passed_over = find_sources(sources, recursive=True, by_folder=True)
    origins, named = Origins(), set(sources)
    results = {path: origin for path, _ in found if path not in named and (origin := origins.of(path))}
    prints = {fingerprint(path) for path, _ in found} if results else set()
    if not (originals := [(path, place) for path, place in found if results.get(path) not in prints]):
        raise _nothing_to_do(passed_over)
    return originals, passed_over


def plan_batch(
    sources: Iterable[Path],
    folder: Path,
    label: str,
    *,
    suffix: str | None = None,
    recursive: bool = False,
    by_folder: bool = False,
    overwrite: bool = False,
) -> Plan:
    """An output in ``folder`` for each file, and for each image in a folder, among ``sources``.

    An output keeps its source's name, with ``suffix`` if that is given. Where that name is an original's, or
    that of another source's result, it gains ``label``, such as ``x2``, and then a number.
    """
    for place in filter(os.path.isfile, (folder, *folder.parents)):
        raise SrviewerError(f"Cannot write in {folder}: {place} is a file.")
    sources, origins, names = list(sources), Origins(), _Names()
    found, passed_over = find_sources(sources, recursive=recursive, by_folder=by_folder)
    prints = {path: fingerprint(path) for path, _ in found}
    in_batch, named, inside = set(prints.values()), set(sources), _lies_in(folder, sources)
    items = []
    for path, place in found:
        origin = None if path in named else origins.of(path)
        if origin in in_batch or (origin and inside(path.parent)):
            continue  # the result of an earlier run
        names.take(path)
        if inside(path.parent) and path not in named:
            passed_over.append((path, "it lies in the output folder"))
        else:
            items.append(Item(path, folder / place.with_name(place.stem + (suffix or output_suffix(path)))))
    if not items:
        raise _nothing_to_do(passed_over)

    def is_free(name: Path, source: Path) -> bool:
        origin = origins.of(name)
        others = origin not in (None, prints[source]) and (origin in in_batch or not overwrite)
        return not others and names.take(name)

    outputs = {}
    # Files that keep their whole name choose first, so that a.png is never made from a.jpg beside it.
    for item in sorted(items, key=lambda item: item.source.name != item.output.name):
        endings = chain(["", f"_{label}"], (f"_{label}_{number}" for number in count(2)))
        candidates = (item.output.with_stem(item.output.stem + ending) for ending in endings)
        outputs[item] = next(name for name in candidates if is_free(name, item.source))
    return Plan([Item(item.source, outputs[item]) for item in items], passed_over)


def _nothing_to_do(passed_over: PassedOver) -> SrviewerError:
    examples = "".join(f" {path.name} was passed over: {reason}." for path, reason in passed_over[:3])
    return SrviewerError(f"There are no images to enlarge.{examples}")


def _reason_to_pass_over(path: Path, recursive: bool) -> str:
    if os.path.isdir(path):  # noqa: PTH112
        return (
            "it is a link to a folder" if recursive else "it is a folder, and subfolders were not asked for"
        )
    if path.suffix.lower() in RAW_SUFFIXES:
        return DEVELOP_FIRST
    return "" if is_image_name(path) else "its ending is not that of an image that srviewer reads"


def _lies_in(folder: Path, sources: list[Path]) -> Callable[[Path], bool]:
    """A test for the folders that were met only because the output folder lies inside a source."""
    outputs = folder.resolve()
    roots = [source.resolve() for source in sources if os.path.isdir(source)]  # noqa: PTH112
    nested = any(root in outputs.parents for root in roots)
    wanted = [root for root in roots if root.is_relative_to(outputs)]

    @cache
    def test(parent: Path) -> bool:
        place = parent.resolve()
        return nested and place.is_relative_to(outputs) and not any(map(place.is_relative_to, wanted))

    return test


class _Names:
    """The names that are taken. Links to one file are one name, as are names that some systems confuse."""

    def __init__(self) -> None:
        self._taken: set[object] = set()
        self._real_folder = cache(os.path.realpath)

    def take(self, path: Path) -> bool:
        """False if it was taken already."""
        linked = os.path.islink(path)  # noqa: PTH114  # this one never raises
        real = os.path.realpath(path) if linked else f"{self._real_folder(path.parent)}{os.sep}{path.name}"
        keys: set[object] = {unicodedata.normalize("NFC", real).casefold()}
        with suppress(OSError):
            status = path.stat()
            keys |= {(status.st_dev, status.st_ino)} if status.st_ino else set()
        free = self._taken.isdisjoint(keys)
        self._taken |= keys
        return free
