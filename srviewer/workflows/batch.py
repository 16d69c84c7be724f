"""Enlarging files: one, or a folder of them, without losing any."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from srviewer.errors import SrviewerError
from srviewer.imaging.files import SaveOptions, format_for, read_header
from srviewer.imaging.files.formats import PathLike
from srviewer.imaging.limits import available_memory
from srviewer.methods.core.registry import Choice
from srviewer.runtime.atomic import AlreadyExists
from srviewer.runtime.lanes import Lanes
from srviewer.runtime.parallel import Progress, no_progress
from srviewer.workflows.batch_plan import Item, plan_batch
from srviewer.workflows.origins import record_origin
from srviewer.workflows.saving import save_enlarged
from srviewer.workflows.upscaling import Recipe

_WORKING_COPIES = 8
"""Of one frame, for the steps towards a result and for its encoder."""
State = Enum("State", "DONE EXISTS FAILED")


@dataclass(frozen=True)
class Outcome:
    item: Item
    state: State = State.DONE
    shape: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    error: str = ""
    """Names the file and the cause. Empty if the output was written."""


def upscale_file(
    source: PathLike,
    output: PathLike,
    scale: float | None = None,
    method: Choice | None = None,
    *,
    overwrite: bool = False,
    quality: int | None = None,
    lossless: bool | None = None,
    keep_gps: bool = False,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> list[str]:
    """``upscale`` from file to file, with every frame and tag. Returns notes on anything that was converted.

    ``quality`` is the output file's. A method's parameter of that name goes in ``settings``.
    """
    recipe = Recipe.given(method, settings or {}, scale=scale, **options)
    saving = SaveOptions(quality, lossless, keep_gps)
    return save_enlarged(
        Path(source), recipe, Path(output), overwrite=overwrite, options=saving, progress=progress
    )


def upscale_files(
    sources: PathLike | Iterable[PathLike],
    folder: PathLike,
    scale: float | None = None,
    method: Choice | None = None,
    *,
    format: str | None = None,
    recursive: bool = False,
    overwrite: bool = False,
    quality: int | None = None,
    lossless: bool | None = None,
    keep_gps: bool = False,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> list[Outcome]:
    """``upscale_file`` for files and folders, into one folder. A failure is its outcome's ``error``."""
    paths = [Path(sources)] if isinstance(sources, str | os.PathLike) else list(map(Path, sources))
    recipe = Recipe.given(method, settings or {}, scale=scale, **options)
    saving, suffix = SaveOptions(quality, lossless, keep_gps), format and "." + format.lstrip(".")
    if suffix:
        format_for(f"*{suffix}").require_possible(saving)
    plan = plan_batch(
        paths, Path(folder), recipe.size.label, suffix=suffix, recursive=recursive, overwrite=overwrite
    )
    return run_batch(plan.items, recipe, overwrite=overwrite, options=saving, progress=progress)


def enlarge_file(
    item: Item,
    recipe: Recipe,
    *,
    overwrite: bool = False,
    options: SaveOptions | None = None,
    progress: Progress = no_progress,
) -> Outcome:
    shape = recipe.size.of(read_header(item.source).shape)
    notes = save_enlarged(
        item.source, recipe, item.output, overwrite=overwrite, options=options, progress=progress
    )
    return Outcome(item, State.DONE, shape, tuple(notes))


def run_batch(
    items: Sequence[Item],
    recipe: Recipe,
    *,
    overwrite: bool = False,
    options: SaveOptions | None = None,
    progress: Progress = no_progress,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
    on_progress: Callable[[Item, float], None] = lambda item, done: None,
) -> list[Outcome]:
    """Enlarge each item, carrying on past failures. Each core takes a file of its own, if memory allows.

    Outcomes come in the items' order. Only ``on_progress``, for one file, is called on another thread.
    """
    lanes, outcomes = Lanes(available_memory()), []
    under_way: dict[Item, float] = {}
    ended: list[Item] = []

    def enlarge(item: Item) -> Outcome:
        def follow(done: float) -> None:
            under_way[item] = done
            on_progress(item, done)
            lanes.check()

        with lanes.holding(_WORKING_COPIES * _frame_bytes(item, recipe)):
            outcome = _attempt(item, recipe, overwrite, options, follow)
        under_way.pop(item, None)
        ended.append(item)
        return outcome

    shown = 0.0

    def report() -> None:
        nonlocal shown
        shown = max(shown, (len(ended) + sum(under_way.copy().values())) / len(items))
        progress(shown)

    with closing(lanes.map(enlarge, items, report)) as results:
        for outcome in results:
            outcomes.append(outcome)
            on_outcome(outcome)
    progress(1)
    return outcomes


def _attempt(
    item: Item, recipe: Recipe, overwrite: bool, options: SaveOptions | None, progress: Progress
) -> Outcome:
    state = State.FAILED
    try:
        item.output.parent.mkdir(parents=True, exist_ok=True)
        outcome = enlarge_file(item, recipe, overwrite=overwrite, options=options, progress=progress)
    except SrviewerError as error:
        state, message = State.EXISTS if isinstance(error, AlreadyExists) else state, str(error)
    except OSError as error:
        message = f"Cannot write in {item.output.parent}: {error.strerror}."
    except MemoryError:
        message = "There is not enough memory. Choose a smaller size."
    else:
        record_origin(item.output, item.source)
        return outcome
    return Outcome(item, state, error=message if str(item.source) in message else f"{item.source}: {message}")


def _frame_bytes(item: Item, recipe: Recipe) -> int:
    """Of the original or the result, whichever is larger."""
    try:
        header = read_header(item.source)
    except SrviewerError:
        return 0
    return max(math.prod(header.shape), math.prod(recipe.size.of(header.shape))) * header.sample_bytes
