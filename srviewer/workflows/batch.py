"""Enlarging files: one, or a folder of them, without losing any."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from srviewer.errors import Cancelled, SrviewerError
from srviewer.imaging.files import format_for, read_header, read_image, write_image
from srviewer.imaging.files.formats import PathLike
from srviewer.imaging.limits import available_memory, require_room
from srviewer.runtime.atomic import require_writable
from srviewer.runtime.parallel import Progress, no_progress, share, thread_count
from srviewer.workflows.batch_plan import Item
from srviewer.workflows.upscaling import Recipe

_READ, _ENLARGED = 0.05, 0.6
_REPORT_SECONDS = 0.05


@dataclass(frozen=True)
class Outcome:
    item: Item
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
    settings: Mapping[str, Any] | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> list[str]:
    """``upscale`` from file to file, keeping the metadata. Returns notes on anything that was converted.

    ``quality`` is the output file's. A method's parameter of that name goes in ``settings``.
    """
    item = Item(Path(source), Path(output))
    recipe = Recipe.given(method, settings or {}, scale=scale, **options)
    return list(enlarge_file(item, recipe, overwrite=overwrite, quality=quality, progress=progress).notes)


def enlarge_file(
    item: Item,
    recipe: Recipe,
    *,
    overwrite: bool = False,
    quality: int | None = None,
    progress: Progress = no_progress,
) -> Outcome:
    """Read, enlarge and write, with the metadata. Whatever can be refused is refused before the work."""
    header = read_header(item.source)
    shape = recipe.size.of(header.shape)
    if item.replaces_source:
        raise SrviewerError(f"{item.output} is the source itself. Choose another name for the result.")
    require_writable(item.output, overwrite=overwrite)
    format_for(item.output).require_size(shape)
    require_room(shape, header.sample_bytes)
    picture = read_image(item.source)
    notes = list(picture.notes)
    result = recipe.apply(picture.pixels, share(progress, _READ, _ENLARGED), notes)
    metadata = picture.metadata.scaled(*(result.shape[axis] / picture.pixels.shape[axis] for axis in (1, 0)))
    del picture
    writing = share(progress, _ENLARGED, 1)
    notes += write_image(
        item.output, result, metadata, overwrite=overwrite, quality=quality, progress=writing
    )
    return Outcome(item, result.shape, tuple(notes))


def run_batch(
    items: Sequence[Item],
    recipe: Recipe,
    *,
    overwrite: bool = False,
    quality: int | None = None,
    progress: Progress = no_progress,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
) -> list[Outcome]:
    """Enlarge each item, carrying on past failures. Progress goes by output bytes, as time does.

    Both callbacks are called on the caller's thread, and outcomes come in the items' order.
    """
    sizes = [_output_bytes(item, recipe, progress) for item in items]
    shares, stopping = [0.0] * len(items), threading.Event()

    def follow(number: int, done: float) -> None:
        shares[number] = done
        if stopping.is_set():
            raise Cancelled

    outcomes: list[Outcome] = []
    finished, total = 0, sum(sizes)
    # An encoder keeps only one core busy, so two files are under way at a time if memory allows.
    at_once = min(2, thread_count()) if 8 * max(sizes, default=0) < available_memory() else 1
    with ThreadPoolExecutor(at_once, "srviewer-batch") as pool:
        try:
            futures = [
                pool.submit(_attempt, item, recipe, overwrite, quality, partial(follow, number))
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


def _attempt(item: Item, recipe: Recipe, overwrite: bool, quality: int | None, progress: Progress) -> Outcome:
    try:
        item.output.parent.mkdir(parents=True, exist_ok=True)
        return enlarge_file(item, recipe, overwrite=overwrite, quality=quality, progress=progress)
    except SrviewerError as error:
        message = str(error)
    except OSError as error:
        message = f"Cannot write in {item.output.parent}: {error.strerror}."
    except MemoryError:
        message = "There is not enough memory. Choose a smaller size."
    return Outcome(item, error=message if str(item.source) in message else f"{item.source}: {message}")


def _output_bytes(item: Item, recipe: Recipe, progress: Progress) -> int:
    progress(0)
    try:
        header = read_header(item.source)
    except SrviewerError:
        return 1
    return math.prod(recipe.size.of(header.shape)) * header.sample_bytes
