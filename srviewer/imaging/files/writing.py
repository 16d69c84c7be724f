"""From pictures to a file, whole or not at all."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from srviewer.imaging.arrays import Image, as_image
from srviewer.imaging.files.contents import Frame, Output, Picture
from srviewer.imaging.files.conversion import converted
from srviewer.imaging.files.formats import Format, PathLike, SaveOptions, format_for
from srviewer.imaging.files.metadata import Metadata, held_type
from srviewer.runtime.atomic import atomic_write
from srviewer.runtime.parallel import Progress, no_progress, nth_share, share

Maker = Callable[[int, Progress], Picture]
"""Makes the picture for a frame, given its number."""


def write_image(
    path: PathLike,
    pixels: Image,
    metadata: Metadata | None = None,
    *,
    overwrite: bool = False,
    quality: int | None = None,
    lossless: bool | None = None,
    keep_gps: bool = False,
    progress: Progress = no_progress,
) -> list[str]:
    """Write the whole file or nothing, in the format that its name gives. Returns what was converted."""
    options = SaveOptions(quality, lossless, keep_gps)
    return write_frames(path, *_one_frame(pixels, metadata), options, overwrite=overwrite, progress=progress)


def encode_image(
    pixels: Image, target: Format, metadata: Metadata | None = None, options: SaveOptions | None = None
) -> bytes:
    """The bytes that ``write_image`` would write."""
    stream = io.BytesIO()
    _encode(stream, target, *_one_frame(pixels, metadata), options or SaveOptions(), no_progress, 0)
    return stream.getvalue()


def write_frames(
    path: PathLike,
    frames: Sequence[Frame],
    make: Maker,
    options: SaveOptions,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
    making_share: float = 0,
) -> list[str]:
    """As ``write_image``, for as many frames as the format holds. Each is written before the next is made."""
    target = format_for(path)
    with atomic_write(Path(path), overwrite=overwrite) as temporary, temporary.open("w+b") as stream:
        return _encode(stream, target, frames, make, options, progress, making_share)


def frame_of(pixels: Image) -> Frame:
    return Frame(np.atleast_3d(pixels).shape, pixels.dtype.name)


def _one_frame(pixels: Image, metadata: Metadata | None) -> tuple[list[Frame], Maker]:
    metadata = metadata or Metadata()
    if (
        isinstance(pixels, np.ndarray)
        and pixels.dtype.kind in "iu"
        and held_type(pixels.dtype.name).kind == "f"
    ):
        metadata = replace(metadata, sample_type=pixels.dtype.name, levels=None)
        pixels = pixels.astype(held_type(pixels.dtype.name))
    picture = Picture(np.atleast_3d(as_image(pixels)), metadata)
    return [frame_of(picture.pixels)], lambda index, progress: picture


def _encode(
    stream: BinaryIO,
    target: Format,
    frames: Sequence[Frame],
    make: Maker,
    options: SaveOptions,
    progress: Progress,
    making_share: float,
) -> list[str]:
    target.require_possible(options)
    for shape in {frame.shape for frame in frames}:
        target.require_size(shape)
    notes: list[str] = []
    writing: Progress = no_progress

    def pictures() -> Iterator[Picture]:
        nonlocal writing
        for index in range(len(frames)):
            step = nth_share(progress, index, len(frames))
            writing = share(step, making_share, 1)
            yield converted(make(index, share(step, 0, making_share)), target, options, len(frames), notes)

    made = pictures()
    first = [next(made)]
    quality = target.quality_for(options, first[0].metadata)
    # Popped, so that nothing holds the first picture once it is written.
    again = chain((first.pop() for _ in range(1)), made)
    target.codec.write(stream, Output(frames, again, quality, lambda done: writing(done), notes))
    progress(1)
    return list(dict.fromkeys(notes))
