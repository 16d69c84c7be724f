"""Folders of images to score on: truths alone, or ready-made pairs of input and truth."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from srviewer.errors import SrviewerError
from srviewer.imaging.files import list_images, read_header
from srviewer.imaging.files.formats import PathLike
from srviewer.methods.core.interface import SCALES

_PAIR_NAMES = (("input", "truth"), ("lr", "hr"))
_ROLE_MARK = re.compile(r"([_-]?x\d|[_-](lr|hr|gt))+$", re.IGNORECASE)


@dataclass(frozen=True)
class Case:
    name: str
    truth: Path
    input: Path | None = None
    """None if the input is to be made from the truth."""


@dataclass(frozen=True)
class Dataset:
    cases: tuple[Case, ...]
    unpaired: tuple[str, ...] = ()
    """A message for each file that has no partner."""

    @property
    def is_paired(self) -> bool:
        return self.cases[0].input is not None

    def pair_scale(self) -> int | None:
        """The ratio of the sizes in the first pair that opens."""
        for case in self.cases:
            try:
                if case.input:
                    return round(read_header(case.truth).shape[1] / read_header(case.input).shape[1])
            except SrviewerError:
                continue
        return None


def find_dataset(folder: PathLike, scale: int | None = None, inputs: PathLike | None = None) -> Dataset:
    """The truths in a folder, or failing that in its subfolders; or its pairs, in any of the usual layouts.

    With ``inputs``, the folder holds the truths of the images there.
    """
    folder = Path(folder)
    images = list_images(folder)
    if inputs is not None:
        return _paired(list_images(inputs), images, folder)
    for parent in (folder, *(folder / f"x{each}" for each in ([scale] if scale else SCALES))):
        children = {child.name.lower(): child for child in parent.glob("*") if child.is_dir()}
        for small, large in _PAIR_NAMES:
            if small in children and large in children:
                return _paired(list_images(children[small]), list_images(children[large]), parent)
    marked = [[path for path in images if path.stem.lower().endswith(mark)] for mark in ("_lr", "_hr")]
    if all(marked):
        return _paired(marked[0], marked[1], folder)
    images = images or list_images(folder, recursive=True)
    input_names = {small for small, _ in _PAIR_NAMES}
    if not images or any(input_names & {*map(str.lower, path.relative_to(folder).parts)} for path in images):
        raise SrviewerError(
            f"There are no images in {folder}, and no input and truth folders for this scale."
        )
    return Dataset(tuple(Case(path.relative_to(folder).as_posix(), path) for path in images))


def _paired(inputs: list[Path], truths: list[Path], folder: Path) -> Dataset:
    left = inputs, truths
    partners: dict[Path, Path] = {}
    # The closest match first: the same name, then the same stem, then as in 0001x2.png and 0001.png.
    for key in (lambda path: path.name, lambda path: path.stem, lambda path: _ROLE_MARK.sub("", path.stem)):
        groups: dict[str, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
        for side, paths in enumerate(left):
            for path in paths:
                groups[key(path)][side].append(path)
        partners |= {large[0]: small[0] for small, large in groups.values() if len(small) == len(large) == 1}
        used = {*partners, *partners.values()}
        left = [path for path in left[0] if path not in used], [path for path in left[1] if path not in used]
    if not partners:
        raise SrviewerError(f"No truth in {folder} has an input of its name.")
    unpaired = [f"{path} has no truth of its name." for path in left[0]]
    unpaired += [f"{path} has no input of its name." for path in left[1]]
    cases = (Case(truth.name, truth, partners[truth]) for truth in truths if truth in partners)
    return Dataset(tuple(cases), tuple(unpaired))
