"""Enlarging files: one, or a folder of them, without losing any."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

from srviewer.errors import Cancelled, SrviewerError
from srviewer.imaging.files import SaveOptions, read_header
from srviewer.imaging.files.formats import PathLike
from srviewer.imaging.limits import available_memory
from srviewer.runtime.atomic import AlreadyExists
from srviewer.runtime.parallel import Progress, no_progress, thread_count
from srviewer.workflows.batch_plan import Item
from srviewer.workflows.origins import record_origin
from srviewer.workflows.saving import save_enlarged
from srviewer.workflows.upscaling import Recipe

_REPORT_SECONDS = 0.05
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
    method: str | None = None,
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
) -> list[Outcome]:
    """Enlarge each item, carrying on past failures. Progress goes by output bytes, as time does.

    Both callbacks are called on the caller's thread, and outcomes come in the items' order.
    """
    measures = [_measure(item, recipe, progress) for item in items]
    sizes = [frame_bytes * frames for frame_bytes, frames in measures]
    shares, stopping = [0.0] * len(items), threading.Event()

    def follow(number: int, done: float) -> None:
        shares[number] = done
        if stopping.is_set():
            raise Cancelled

    outcomes: list[Outcome] = []
    finished, total = 0, sum(sizes)
    # An encoder keeps only one core busy, so two files are under way at a time if memory allows.
    at_once = min(2, thread_count()) if 8 * max(measures, default=(0, 0))[0] < available_memory() else 1
    with ThreadPoolExecutor(at_once, "srviewer-batch") as pool:
        try:
            futures = [
                pool.submit(_attempt, item, recipe, overwrite, options, partial(follow, number))
                for number, item in enumerate(items)
            ]
            for number, future in enumerate(futures):
                while wait([future], _REPORT_SECONDS).not_done:
                    progress((finished + shares[number] * sizes[number]) / total)
                outcomes.append(future.result())
                on_outcome(outcomes[-1])
                finished += sizes[number]
                progress(finished / total)
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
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


def _measure(item: Item, recipe: Recipe, progress: Progress) -> tuple[int, int]:
    """The bytes of one enlarged frame, and the number of frames."""
    progress(0)
    try:
        header = read_header(item.source)
    except SrviewerError:
        return 1, 1
    return math.prod(recipe.size.of(header.shape)) * header.sample_bytes, header.frames
