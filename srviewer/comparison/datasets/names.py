"""What the names of files and folders say: the picture, its role, the scale and the dataset."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

TRUTH_FOLDER = re.compile(r"truths?|ground[_ -]?truth|gt(mod\d+)?|(.*[_-])?hr", re.IGNORECASE)
INPUT_FOLDER = re.compile(r"inputs?|(.*[_-])?l[rq](bic.*|x\d|[_-].*)?", re.IGNORECASE)
SCALE_FOLDER = re.compile(r"(image_srf_|scale[_-]?|x)\d|\dx", re.IGNORECASE)
ROLE = re.compile(r"[_-](lr|lq|hr|gt)([_-]?x\d)?$", re.IGNORECASE)
_PLAIN_FOLDER = re.compile(r"results?|visuali[sz]ations?|sr|out(puts?)?|images|imgs|test", re.IGNORECASE)
_SCALE = re.compile(r"(?:x|srf_|scale[_-]?)([2348])(?!\d)|(?<![a-z\d])([2348])x(?!\d)", re.IGNORECASE)
_MARKS = re.compile(r"([_-]?x\d|_srf_\d|[_-](lr|lq|hr|gt))+$", re.IGNORECASE)
_OTHER_SPELLINGS = {"bsd100": "b100", "bsds100": "b100"}


def picture_name(path: Path) -> str:
    """``0001`` for 0001x2.png and 0001_HR.png."""
    return (_MARKS.sub("", path.stem) or path.stem).casefold()


def scale_in(names: Iterable[str]) -> int | None:
    """That of the first name which has one, as ``X4``, ``babyx4`` and ``4x_Ultra`` do."""
    found = next((marks[-1] for name in names if (marks := _SCALE.findall(name))), None)
    return int("".join(found)) if found else None


def dataset_key(name: str) -> str:
    """The same for ``Set5``, ``set_5`` and ``Set5_x4``."""
    key = re.sub(r"[\W_]", "", _SCALE.sub("", name).casefold())
    return _OTHER_SPELLINGS.get(key, key)


def is_structural(name: str) -> bool:
    """Whether a folder's name says only how files are sorted, and nothing of whose or which they are."""
    return any(pattern.fullmatch(name) for pattern in (SCALE_FOLDER, _PLAIN_FOLDER))


def is_role(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (TRUTH_FOLDER, INPUT_FOLDER))


def telling_names(folder: Path, datasets: Collection[str] = ()) -> list[str]:
    """A folder's name and its parents', up to the first that tells it from others: x4, Set5, SwinIR."""
    names, keys = [], set(map(dataset_key, datasets))
    for name in reversed(Path(os.path.abspath(folder)).parts):  # noqa: PTH100  # a link keeps its own name
        names.append(name)
        is_bare_role = is_role(name) and not re.search(r".[_-][hl]r$", name, re.IGNORECASE)
        if not (is_structural(name) or is_bare_role or dataset_key(name) in keys):
            break
    return names


def title_of_results(folder: Path, datasets: Collection[str]) -> str:
    """SwinIR, for SwinIR/Set5/x4. One called "results" keeps that name, since it could lie anywhere."""
    names = telling_names(folder, datasets)
    return names[0] if _PLAIN_FOLDER.fullmatch(names[0]) else names[-1]


def unique_titles(titles: Iterable[tuple[str, Path | None]]) -> list[str]:
    """Equal titles are told apart by the nearest folder in which their files differ, or else by a number."""
    entries, unique = list(titles), list[str]()
    for title, path in entries:
        others = [other for same, other in entries if same == title and other and other != path]
        if path and others:
            own = (part for part in reversed(path.parts) if any(part not in other.parts for other in others))
            title = f"{title} ({next(own, path.parent.name)})"
        numbered = (f"{title} ({number})" if number > 1 else title for number in range(1, len(entries) + 1))
        unique.append(next(name for name in numbered if name not in unique))
    return unique
