"""Folders of images to score on: truths alone, or ready-made pairs of input and truth."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from srviewer.errors import SrviewerError
from srviewer.imaging.files import list_images, read_header
from srviewer.imaging.files.formats import PathLike

_PAIR_FOLDERS = (("input", "truth"), ("lr", "hr"))
_ROLE_MARK = re.compile(r"([_-]?x\d|[_-](lr|hr|gt))+$", re.IGNORECASE)


@dataclass(frozen=True)
class Case:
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
    """The truths in a folder, or the pairs in its ``input`` and ``truth`` folders, which may be under ``x2``.

    With ``inputs``, the folder holds the truths of the images there.
    """
    folder = Path(folder)
    truths = list_images(folder)
    if inputs is not None:
        return _paired(Path(inputs), folder)
    for parent in (folder, folder / f"x{scale or 2}"):
        children = {child.name.lower(): child for child in parent.glob("*") if child.is_dir()}
        for small, large in _PAIR_FOLDERS:
            if small in children and large in children:
                return _paired(children[small], children[large])
    if not truths:
        raise SrviewerError(
            f"There are no images in {folder}. Choose one with images, or with input and truth folders."
        )
    return Dataset(tuple(Case(truth) for truth in truths))


def _paired(inputs: Path, truths: Path) -> Dataset:
    left = list_images(inputs), list_images(truths)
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
        raise SrviewerError(f"No image in {inputs} has the name of one in {truths}.")
    unpaired = [f"{path} has no truth of its name." for path in left[0]]
    unpaired += [f"{path} has no input of its name." for path in left[1]]
    cases = (Case(truth, partners[truth]) for truth in list_images(truths) if truth in partners)
    return Dataset(tuple(cases), tuple(unpaired))
