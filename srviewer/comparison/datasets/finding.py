"""Folders of images to score on: truths alone, or ready-made pairs of input and truth."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from srviewer.comparison.datasets import names
from srviewer.errors import SrviewerError
from srviewer.imaging.files import list_images, read_header
from srviewer.imaging.files.folders import list_files
from srviewer.imaging.files.formats import PathLike

_Pairs = tuple[list[Path], list[Path]]
"""Inputs, and the truths that they belong to."""


@dataclass(frozen=True)
class Case:
    name: str
    truth: Path
    input: Path | None = None
    """None if the input is to be made from the truth."""
    scale: int | None = None
    """That of a ready-made input."""

    @property
    def place(self) -> tuple[str, ...]:
        """The subfolders that tell it from other images of its name."""
        folders = Path(self.name.casefold()).parts[:-1]
        return tuple(name for name in folders if not (names.is_structural(name) or names.is_role(name)))

    @property
    def picture(self) -> tuple[str, ...]:
        """The same at every scale."""
        return (*self.place, names.picture_name(self.truth))


@dataclass(frozen=True)
class Dataset:
    folder: Path
    title: str
    cases: tuple[Case, ...] = field(hash=False)
    """At all its scales."""
    unpaired: tuple[tuple[int | None, str], ...] = ()
    """A message for each file that has no partner, with the scale of its neighbours."""
    inputs: Path | None = None

    @property
    def name(self) -> str:
        """What a subfolder of results for it would be called."""
        return names.telling_names(self.folder)[-1]

    @property
    def is_paired(self) -> bool:
        return self.cases[0].input is not None

    @property
    def scales(self) -> list[int]:
        """Those that it has ready-made inputs for."""
        return sorted({case.scale for case in self.cases if case.scale})

    def at(self, scale: int) -> list[Case]:
        return [case for case in self.cases if case.scale in (None, scale)]


def find_datasets(folders: Sequence[PathLike | Dataset], inputs: PathLike | None = None) -> list[Dataset]:
    """Each under a title of its own."""
    if not folders or (inputs is not None and len(folders) > 1):
        raise SrviewerError("Name one folder of truths" + (" for the inputs." if folders else ", or more."))
    given = (each if isinstance(each, Dataset) else find_dataset(each, inputs) for each in folders)
    found = list({dataset.folder: dataset for dataset in given}.values())
    titles = names.unique_titles((dataset.name, dataset.folder) for dataset in found)
    return [replace(dataset, title=title) for dataset, title in zip(found, titles, strict=True)]


def find_dataset(folder: PathLike, inputs: PathLike | None = None, title: str = "") -> Dataset:
    """The truths in a folder, or failing that in its subfolders; or its pairs, in any of the usual layouts.

    With ``inputs``, the folder holds the truths of the images there.
    """
    folder = Path(folder).absolute()
    dataset = Dataset(folder, title or names.telling_names(folder)[-1], ())
    if inputs is not None:
        dataset = replace(dataset, inputs=Path(inputs).absolute())
        return _paired(
            dataset, [(found, list_images(folder)) for found in _by_scale(Path(inputs).absolute())]
        )
    if groups := list(_folder_pairs(folder)):
        return _paired(dataset, groups)
    images = list_images(folder) or list_images(folder, recursive=True)
    if not images:
        raise SrviewerError(f"There are no images in {folder}.")
    for path in images:
        if any(map(names.INPUT_FOLDER.fullmatch, path.relative_to(folder).parts[:-1])):
            raise SrviewerError(
                f"{path.parent} seems to hold inputs, and {folder.name} has no truths beside them. "
                "Name each dataset's own folder, or that of its truths."
            )
    if groups := list(_marked_pairs(images)):
        return _paired(dataset, groups, by_path=True)
    return replace(dataset, cases=tuple(Case(path.relative_to(folder).as_posix(), path) for path in images))


def _subfolders(folder: Path) -> list[Path]:
    return [path for path in list_files(folder) if path.is_dir()]


def _by_scale(inputs: Path) -> list[list[Path]]:
    scaled = [child for child in _subfolders(inputs) if names.SCALE_FOLDER.fullmatch(child.name)]
    return [images for images in map(list_images, (inputs, *scaled)) if images]


def _folder_pairs(folder: Path) -> Iterator[_Pairs]:
    """As in input/ and truth/, x2/LR/ and x2/HR/, LR_bicubic/X2/ and HR/, or LRbicx2/ and GTmod12/."""
    scaled = [child for child in _subfolders(folder) if names.SCALE_FOLDER.fullmatch(child.name)]
    for parent in (folder, *scaled):
        children = _subfolders(parent)
        truths = [child for child in children if names.TRUTH_FOLDER.fullmatch(child.name)]
        inputs = [child for child in children if names.INPUT_FOLDER.fullmatch(child.name)]
        if inputs and len(truths) > 1:
            raise _rivals("truths", truths[0], truths[1])
        for child in inputs if truths else ():
            yield from ((found, list_images(truths[0])) for found in _by_scale(child))


def _marked_pairs(images: list[Path]) -> Iterator[_Pairs]:
    """Files named …_LR are inputs. Beside files named …_HR, the others are results, and are left alone."""
    roles = {path: found[1].lower() if (found := names.ROLE.search(path.stem)) else "" for path in images}
    if not {"lr", "lq"} & {*roles.values()}:
        return
    for parent in dict.fromkeys(path.parent for path in images):
        here = [path for path in images if path.parent == parent]
        inputs = [path for path in here if roles[path] in ("lr", "lq")]
        marked = [path for path in here if roles[path] in ("hr", "gt")]
        yield inputs, marked or [path for path in here if not roles[path]]


def _paired(dataset: Dataset, groups: list[_Pairs], by_path: bool = False) -> Dataset:
    cases: dict[tuple[str, int | None], Case] = {}
    unpaired: list[tuple[int | None, str]] = []
    for inputs, truths in (part for group in groups for part in _split_by_scale(*group)):
        partners = _partners(inputs, truths)
        scale, used = _scale_of(partners), set(partners.values())
        unpaired += [(scale, f"{path} has no truth of its name.") for path in inputs if path not in used]
        unpaired += [(scale, f"{path} has no input of its name.") for path in truths if path not in partners]
        for truth in filter(partners.__contains__, truths):
            name = truth.relative_to(dataset.folder).as_posix() if by_path else truth.name
            case = Case(name, truth, partners[truth], scale)
            if (earlier := cases.setdefault((name, scale), case)) is not case and earlier.input:
                raise _rivals(f"×{scale} inputs", earlier.input.parent, partners[truth].parent)
    if not cases:
        raise SrviewerError(f"No truth in {dataset.folder} has an input of its name.")
    return replace(dataset, cases=tuple(cases.values()), unpaired=tuple(unpaired))


def _split_by_scale(inputs: list[Path], truths: list[Path]) -> list[_Pairs]:
    """One folder may hold the inputs of several scales, as 0001x2.png and 0001x3.png."""
    scales = {path: names.scale_in([path.stem[len(names.picture_name(path)) :]]) for path in inputs + truths}
    if len(found := {scales[path] for path in inputs} - {None}) < 2:
        return [(inputs, truths)]
    return [
        (
            [path for path in inputs if scales[path] == scale],
            [t for t in truths if scales[t] in (None, scale)],
        )
        for scale in found
    ]


def _partners(inputs: list[Path], truths: list[Path]) -> dict[Path, Path]:
    """The closest match first: the same name, then the same stem, then as in 0001x2.png and 0001.png."""
    partners: dict[Path, Path] = {}
    for key in (lambda path: path.name, lambda path: path.stem, names.picture_name):
        used = {*partners, *partners.values()}
        groups: dict[str, _Pairs] = defaultdict(lambda: ([], []))
        for side, paths in enumerate((inputs, truths)):
            for path in paths:
                if path not in used:
                    groups[key(path)][side].append(path)
        partners |= {large[0]: small[0] for small, large in groups.values() if len(small) == len(large) == 1}
    return partners


def _scale_of(partners: dict[Path, Path]) -> int | None:
    """The ratio of the sizes in the first pair that opens."""
    for truth, small in partners.items():
        with suppress(SrviewerError):
            return round(read_header(truth).shape[1] / read_header(small).shape[1])
    return None


def _rivals(role: str, first: Path, second: Path) -> SrviewerError:
    return SrviewerError(
        f"Both {first} and {second} seem to hold {role}. Name the folder of truths itself, with that of "
        "its inputs if they are ready-made."
    )
