"""A folder of another method's results, matched to a dataset by name. Nothing is guessed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from srviewer.comparison.datasets import names
from srviewer.comparison.datasets.finding import Case, Dataset
from srviewer.errors import SrviewerError
from srviewer.imaging.files import list_images
from srviewer.imaging.files.formats import PathLike

_SUFFIX_START = re.compile(r"[ ._-]|x\d|$")
_ANOTHER_NUMBER = re.compile(r"[ ._-]+\d+(?![\dx])")
"""img_1_2.png is another picture than img_1.png."""
Matches = dict[Case, list[Path]]


@dataclass(frozen=True)
class ResultFolder:
    """A listing, so that matching never waits for the disk."""

    path: Path
    files: tuple[Path, ...] = field(hash=False, repr=False)
    _matches: dict[tuple[Dataset, int | None], Matches] = field(
        default_factory=dict, compare=False, repr=False
    )

    @classmethod
    def read(cls, path: PathLike, recursive: bool = True) -> "ResultFolder":
        path = Path(path).absolute()
        return cls(path, tuple(list_images(path, recursive=recursive)))

    def title(self, datasets: Collection[Dataset]) -> str:
        return names.title_of_results(self.path, [dataset.name for dataset in datasets])

    def matches(self, dataset: Dataset, scale: int | None) -> Matches:
        """The files that could be each case's result, at one scale or at any. Cases with none are absent."""
        if (dataset, scale) not in self._matches:
            cases = dataset.at(scale) if scale else dataset.cases
            found = defaultdict(list)
            for picture, path, its_scale in self._candidates(dataset):
                if scale is None or its_scale in (None, scale):
                    found[picture].append(path)
            self._matches[dataset, scale] = {
                case: _results_among(found[case.picture]) for case in cases if case.picture in found
            }
        return self._matches[dataset, scale]

    def scales(self, dataset: Dataset) -> set[int | None]:
        """Those that its files' names give, with None for any that give none."""
        return {scale for _, _, scale in self._candidates(dataset)}

    def result_for(self, dataset: Dataset, case: Case, scale: int) -> Path:
        found = self.matches(dataset, scale).get(case, [])
        if not found:
            raise SrviewerError(f"{self.path} has no ×{scale} result for {case.name} of {dataset.name}.")
        if len(found) > 1:
            listed = " and ".join(path.relative_to(self.path).as_posix() for path in found[:3])
            raise SrviewerError(
                f"In {self.path}, {listed} could each be the result for {case.name}. Keep one of them there."
            )
        return found[0]

    def _candidates(self, dataset: Dataset) -> Iterator[tuple[tuple[str, ...], Path, int | None]]:
        """Each file that is named after one of the dataset's pictures, with that picture and its scale."""
        pictures, key = {case.picture for case in dataset.cases}, names.dataset_key(dataset.name)
        own = {path for case in dataset.cases for path in (case.truth, case.input)}
        above, depth = names.telling_names(self.path, [dataset.name]), len(self.path.parts)
        for path in self.files:
            folders, stem = path.parts[depth:-1], path.stem.casefold()
            place = tuple(
                name.casefold()
                for name in folders
                if not (names.is_structural(name) or names.dataset_key(name) == key)
            )
            # The longest name first, so that baby_face_SR.png goes to baby_face and not to baby.
            ends = [found.start() for found in _SUFFIX_START.finditer(stem)][::-1]
            end = next((end for end in ends if (*place, stem[:end]) in pictures), None)
            if end is None or _ANOTHER_NUMBER.match(stem, end) or path in own:
                continue
            nearest_first = [*reversed(folders), *above]
            certain = filter(names.SCALE_FOLDER.fullmatch, nearest_first)
            yield (*place, stem[:end]), path, names.scale_in([*certain, stem[end:], *nearest_first])


def _results_among(paths: list[Path]) -> list[Path]:
    """Some scripts save the input and the truth beside each result."""
    return [path for path in paths if not names.ROLE.search(path.stem)] or paths
