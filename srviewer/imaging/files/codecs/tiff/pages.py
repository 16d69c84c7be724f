"""Which pages a TIFF has, and which channel of a microscope's stack each one shows."""

import math
import os
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, repeat
from typing import Any, NamedTuple

from tifffile import COMPRESSION


class Plane(NamedTuple):
    page: Any
    number: int
    """A page may hold a volume, or stand for a whole stack that follows it."""
    channel: str


def all_pages(file: Any) -> list[Any]:
    """Raises ``EOFError`` for a cut file, where tifffile would pass over what it cannot reach."""
    pages: dict[int, Any] = {}
    for page in file.pages:
        if page.offset in pages:  # some programs link the last page to the first
            break
        pages[page.offset] = page.aspage()
    handle, layout, last = file.filehandle, file.tiff, [*pages.values()][-1]
    handle.seek(last.offset)
    (tags,) = struct.unpack(layout.tagnoformat, handle.read(layout.tagnosize))
    handle.seek(tags * layout.tagsize, os.SEEK_CUR)
    ends = list(
        struct.unpack(layout.offsetformat, handle.read(layout.offsetsize).ljust(layout.offsetsize, b"\0"))
    )
    for page in pages.values():
        if page.compression != COMPRESSION.NONE:  # other counts are often wrong, and reading finds the cut
            ends += map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
    if max(ends) > handle.size:
        raise EOFError
    return list(pages.values())


def planes_of(file: Any, pages: list[Any]) -> list[Plane]:
    """In their order in the file, which is the one that its description speaks of."""
    described: dict[int, list[Plane]] = {}
    if file.is_ome or file.is_imagej or file.is_shaped or file.is_stk or file.is_lsm:
        with suppress(ValueError, LookupError, TypeError):  # a wrong description spoils no page
            images = re.split(r"<(?:\w+:)?Pixels\s", file.ome_metadata or "")[1:]
            for series, ome in zip(file.series, chain(images, repeat("")), strict=False):
                for plane in _planes_in(series, ome):
                    described.setdefault(plane.page.offset, []).append(plane)
    return [
        Plane(page, number, known[min(number, len(known) - 1)].channel)
        for page in pages
        for known in [described.get(page.offset) or [Plane(page, 0, "")]]
        for number in range(max(known[-1].number + 1, page.imagedepth))
    ]


def _planes_in(series: Any, ome: str) -> Iterator[Plane]:
    first, count = series.keyframe, max(series.size // series.keyframe.size, 1)
    axis = series.axes.find("C")
    period = math.prod(series.shape[axis + 1 :]) // first.size if axis >= 0 else 0
    channels = series.shape[axis] if period else 1  # with no period, the channels lie within each page
    names = re.findall(r'<(?:\w+:)?Channel\s(?:[^>]*?\bName="([^"]*)")?', ome)
    labels = [f"Channel {number + 1}" if channels > 1 else "" for number in range(channels)]
    if len(names) == channels > 1:
        labels = [f"{label} ({name})" if name else label for label, name in zip(labels, names, strict=True)]
    for number in range(count):
        label = labels[number // max(period, 1) % channels]
        if series.is_truncated:
            yield Plane(first, number, label)
        elif (page := series[number]) is not None:
            yield Plane(page, 0, label)
