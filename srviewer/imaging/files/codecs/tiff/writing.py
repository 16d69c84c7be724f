"""Writing a TIFF page by page, with Deflate, which every current reader has."""

import io
import math
import struct
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import tifffile

from srviewer.imaging.arrays import Array, colour_count, has_alpha
from srviewer.imaging.files.contents import Frame, Output, Picture
from srviewer.imaging.files.metadata.exif import CENTIMETRE, GPS, PHOTO, Value, as_rational, packed_directory
from srviewer.runtime.parallel import Progress, map_parallel

_CLASSIC_BYTES = 3 * 2**30
_STRIP_BYTES = 2**18
_WRITTEN_APART = (270, 282, 283, 296, 305, 531, PHOTO, GPS)
_STAND_INS = {PHOTO: PHOTO - 1, GPS: GPS - 1}
"""tifffile writes no tag that leads to a directory, so it is given these, which are changed afterwards."""


def write(stream: BinaryIO, output: Output) -> None:
    frames = output.frames
    big = (
        sum(math.prod(frame.shape) * np.dtype(frame.sample_type).itemsize for frame in frames)
        > _CLASSIC_BYTES
    )
    starts = [index for index, frame in enumerate(frames) if not frame.band]
    directories = []
    with tifffile.TiffWriter(stream, bigtiff=big, byteorder="<", ome=False, shaped=False) as file:
        for start, stop in zip(starts, [*starts[1:], len(frames)], strict=True):
            first = next(output.pictures)
            if start == 0:
                note_at, note = first.metadata.exif.maker_note
                if note:
                    stream.write(bytes(note_at - stream.seek(0, io.SEEK_END)) + note)
            _write_page(file, first, output, stop - start)
            tags = first.metadata.exif.tags
            del first
            directories.append({tag: tags[tag] for tag in _STAND_INS if tag in tags})
    if any(directories):
        _link(stream, directories, big, note_at)


def _write_page(file: Any, first: Picture, output: Output, count: int) -> None:
    pixels, metadata = first.pixels, first.metadata
    height, width, channels = pixels.shape
    samples, planar = channels + count - 1, metadata.measurements.planar and channels + count > 2
    parts = (picture.pixels for picture in chain([first], islice(output.pictures, count - 1)))
    if planar:  # each band is written as it is made
        planes: Any = (part[..., channel, None] for part in parts for channel in range(part.shape[2]))
    else:
        planes = [pixels if count == 1 else _interleaved(parts, (height, width, samples), pixels.dtype)]
    rows = min(max(_STRIP_BYTES // (width * pixels.itemsize * (1 if planar else samples)), 1), height)
    differences = pixels.dtype.kind != "f" and pixels.itemsize < 8
    file.write(
        (strip for plane in planes for strip in _deflated(plane, rows, differences, output.progress)),
        shape=(samples, height, width) if planar else (height, width, samples)[: 2 + (samples > 1)],
        dtype=pixels.dtype,
        photometric="rgb" if colour_count(pixels) == 3 else "minisblack",
        planarconfig=None if samples == 1 else "separate" if planar else "contig",
        extrasamples=["unassalpha"] * has_alpha(pixels) + ["unspecified"] * (count - 1),
        compression="zlib",
        predictor=differences,
        rowsperstrip=rows,
        metadata=None,
        **_tags(first, output.frames),
    )


def _interleaved(parts: Iterator[Array], shape: tuple[int, int, int], dtype: np.dtype[Any]) -> Array:
    page, filled = np.empty(shape, dtype), 0
    for part in parts:
        page[..., filled : filled + part.shape[2]] = part
        filled += part.shape[2]
    return page


def _deflated(plane: Array, rows: int, differences: bool, progress: Progress) -> list[bytes]:
    def deflate(top: int) -> bytes:
        strip = plane[top : top + rows].copy()
        if differences:
            strip[:, 1:] -= plane[top : top + rows, :-1]
        return bytes(imagecodecs.deflate_encode(strip.tobytes(), level=1))

    return map_parallel(deflate, range(0, len(plane), rows), progress)


def _tags(picture: Picture, frames: Sequence[Frame]) -> dict[str, Any]:
    metadata, measurements = picture.metadata, picture.metadata.measurements
    tags = {**metadata.exif.tags, **measurements.map_tags_for(metadata.zoom)}
    extra = [_as_extra(tag, value) for tag, value in tags.items() if tag not in _WRITTEN_APART]
    extra += [(stand_in, "I", 1, 0) for tag, stand_in in _STAND_INS.items() if tag in tags]
    blocks = {700: (1, metadata.xmp), 33723: (7, metadata.iptc), 34377: (1, metadata.photoshop)}
    extra += [(tag, kind, len(block), block) for tag, (kind, block) in blocks.items() if block]
    shapes = [frame.shape for frame in frames] if measurements.description else []
    description = measurements.description_for(shapes, metadata.zoom)
    if description and measurements.imagej and len(frames) == len(measurements.shapes):
        extra += tifffile.imagej_metadata_tag(dict(measurements.imagej), "<")
    texts = {tag: tags[tag].items.tobytes().rstrip(b"\0") for tag in (270, 305) if tag in tags}
    per_unit = 2.54 if metadata.resolution_unit == CENTIMETRE else 1
    return {
        "description": description.encode() or texts.get(270),
        "software": texts.get(305, False),
        "iccprofile": metadata.icc_profile,
        "resolution": metadata.resolution
        and [as_rational(number / per_unit) for number in metadata.resolution],
        "resolutionunit": metadata.resolution and metadata.resolution_unit,
        "extratags": extra,
    }


def _as_extra(tag: int, value: Value) -> tuple[Any, ...]:
    if value.type in (2, 129):
        return tag, 2, 0, value.items.tobytes()
    return tag, value.type, len(value.items) // (2 if value.type in (5, 10) else 1), value.items.tolist()


def _link(stream: BinaryIO, directories: list[dict[int, Any]], big: bool, note_at: int) -> None:
    """Add each page's Exif directories at the end of the file."""
    stream.seek(0)
    with tifffile.TiffFile(stream, name="image", is_ome=False) as file:
        entries = [
            (page.aspage().tags[_STAND_INS[tag]].offset, tag, directory)
            for page, wanted in zip(file.pages, directories, strict=True)
            for tag, directory in wanted.items()
        ]
    for entry, tag, directory in entries:
        end = stream.seek(0, io.SEEK_END)
        start = end + end % 2
        at = note_at if directory is directories[0].get(PHOTO) else 0
        stream.write(bytes(start - end) + packed_directory(directory, start, "<", big=big, maker_note_at=at))
        stream.seek(entry)
        stream.write(
            struct.pack("<HHQQ", tag, 18, 1, start) if big else struct.pack("<HHII", tag, 4, 1, start)
        )
