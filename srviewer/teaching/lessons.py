"""Lessons: a few steps, each a saved comparison with something to say and a view to open."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from srviewer.comparison.analysis.maps import DETAIL, ERROR, SSIM
from srviewer.comparison.persistence import comparison_file
from srviewer.comparison.persistence.comparison_file import Saved, from_document, read_document
from srviewer.comparison.persistence.fields import Fields
from srviewer.errors import SrviewerError
from srviewer.imaging.tiling import Region
from srviewer.locations import RESOURCES
from srviewer.teaching.survey import ORDERS

LESSON_SUFFIX = ".srlesson"
FORMAT_VERSION = 1
MAX_STEPS = 200
MAX_TEXT = 600
VIEWS = ("none", "codebook", "mixture", "explain", "steps", "training", "sweep", "profile", "spectrum")
MAPS = {"none": None, "error": ERROR, "ssim": SSIM, "detail": DETAIL}


@dataclass(frozen=True)
class Cue:
    """How to set a view up. Each view reads what concerns it."""

    view: str = "none"
    pixel: tuple[int, int] | None = None
    """Row and column in the output: the pixel to explain, or one whose class to light up."""
    order: str = "use"
    class_map: bool = False
    step: int = 1
    parameter: str = ""


@dataclass(frozen=True)
class LessonStep:
    text: str
    comparison: Saved
    frame: Region | None
    """The part of the output that should fill the panes, on any screen."""
    map: str
    cue: Cue


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: list[LessonStep]


def shipped_lessons() -> list[Path]:
    return sorted((RESOURCES / "lessons").glob(f"*{LESSON_SUFFIX}"))


def lesson_title(path: Path) -> str:
    return str(read_document(path, "srviewer lesson", FORMAT_VERSION).get("title"))


def load_lesson(path: Path) -> Lesson:
    document = read_document(path, "srviewer lesson", FORMAT_VERSION)
    try:
        with Fields(document, "the lesson") as fields:
            title, entries = fields.take("title", str), fields.take("steps", list)
            base = _comparison(fields.take("comparison", object, {}), path.parent)
        if not 1 <= len(entries) <= MAX_STEPS:
            raise SrviewerError(f"A lesson has from 1 to {MAX_STEPS} steps, and this has {len(entries)}.")
        return Lesson(
            title, [_step(entry, number, base, path.parent) for number, entry in enumerate(entries, 1)]
        )
    except SrviewerError as error:
        raise SrviewerError(f"Cannot open {path.name}: {error}") from error


def _comparison(entry: Any, folder: Path) -> tuple[dict[str, Any], Path | None]:
    """Its entries and, if it is a file's name, the folder that the paths in that file start from."""
    if isinstance(entry, str):
        path = folder / entry
        return read_document(path, "srviewer comparison", comparison_file.FORMAT_VERSION), path.parent
    if not isinstance(entry, dict):
        raise SrviewerError('"comparison" must be the name of a saved comparison, or its entries in braces.')
    return entry, None


def _step(entry: Any, number: int, base: tuple[dict[str, Any], Path | None], folder: Path) -> LessonStep:
    where = f"step {number}"
    with Fields(entry, where) as fields:
        text = fields.take("text", str)
        own, own_folder = _comparison(fields.take("comparison", object, {}), folder)
        frame, cue = fields.take("frame", dict, None), fields.take("show", dict, {})
        chosen_map = fields.choice("map", list(MAPS), "none")
    if len(text) > MAX_TEXT:
        raise SrviewerError(f"The text of {where} is over {MAX_TEXT} characters. Split the step in two.")
    try:
        entries, start = (own, own_folder) if own_folder else (base[0] | own, base[1] or folder)
        region = None if frame is None else from_document(entries | {"boxes": [frame]}, start).setup.boxes[0]
        return LessonStep(text, from_document(entries, start), region, chosen_map, _cue(cue))
    except SrviewerError as error:
        raise SrviewerError(f"In {where}: {error}") from error


def _cue(entry: Any) -> Cue:
    with Fields(entry, '"show"') as fields:
        row, column = (fields.number(name, int, -1, 10**6, -1) for name in ("y", "x"))
        if (row < 0) != (column < 0):
            raise SrviewerError('A pixel needs both "x" and "y".')
        return Cue(
            fields.choice("view", VIEWS, "none"),
            None if row < 0 else (row, column),
            fields.choice("order", ORDERS, "use"),
            fields.take("class_map", bool, False),
            fields.number("step", int, 1, 1000, 1),
            fields.take("parameter", str, ""),
        )
