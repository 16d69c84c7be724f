"""AVIF, through libavif: Pillow's binding has the metadata and frames, and imagecodecs' the bits beyond 8."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL.AvifImagePlugin import AvifImageFile

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.codecs.animation import Clock
from srviewer.imaging.files.codecs.boxes import boxes
from srviewer.imaging.files.codecs.pillow import PillowReader, as_pillow
from srviewer.imaging.files.contents import Frame, Output, full_range
from srviewer.imaging.files.metadata import Metadata
from srviewer.runtime.parallel import thread_count

_SPEED = 9
"""Of 10. The next slower takes nearly three times as long, and saves a fourteenth."""
_IDENTITY_MATRIX = 0


class Reader(PillowReader):
    plugin = AvifImageFile

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self._data = data = self.bytes_at(0)
        shape, still = self.frames[0].shape, len(self.frames) == 1
        depth = next((data[at + 2] for kind, at in _properties(data) if kind == b"av1C"), 0)
        self._bits = 8 if not (still and depth & 0x40) else 12 if depth & 0x20 else 10
        if self._bits > 8:
            self.frames = [Frame(shape, "uint16")]
        self.left_out += ["gain map"] * (b"tmap" in data[: int.from_bytes(data[:4])])
        self.left_out += ["bits beyond 8"] * bool(depth & 0x40 and not still)
        primaries, transfer, matrix = data[at + 1 : at + 6 : 2] if (at := _code_points(data)) else (2, 2, 2)
        blocks = self.blocks.with_code_points(primaries, transfer, grey=shape[2] < 3)
        self.blocks = replace(blocks, lossy=matrix != _IDENTITY_MATRIX)

    def orientation(self, index: int) -> int:
        return self.blocks.exif.orientation or 1  # Pillow puts the boxes' own turn there

    def metadata(self, index: int) -> Metadata:
        """Pillow knows the duration only of the frame that it decoded last."""
        return replace(self.blocks, duration=self.image.info.get("duration", 0) * (len(self.frames) > 1))

    def decode(self, index: int) -> Array:
        if self._bits == 8:
            return super().decode(index)
        import imagecodecs

        pixels = np.atleast_3d(full_range(imagecodecs.avif_decode(self._data), 2**self._bits - 1))
        return pixels[..., [0, 0, 0, 1]] if pixels.shape[2] == 2 < self.frames[0].shape[2] else pixels


def write(stream: BinaryIO, output: Output) -> None:
    images, durations, clock = [], [], Clock(1)
    for picture in output.pictures:  # the encoder takes all the frames at once
        pixels, metadata = picture.pixels, picture.metadata
        images.append(as_pillow(pixels))
        durations.append(max(clock.ticks(metadata.duration), 1))
    if len(images) > 1 and metadata.plays:
        output.notes.append("The AVIF repeats for ever, though its source does not.")
    file = io.BytesIO()
    images[0].save(
        file,
        "AVIF",
        save_all=True,
        append_images=images[1:],
        duration=durations,
        quality=output.quality,
        subsampling="4:0:0" if pixels.shape[2] == 1 else "4:4:4",
        speed=_SPEED,
        max_threads=max(thread_count(), 2),  # with one thread, the bytes differ
        icc_profile=metadata.icc_profile,
        exif=bytes(metadata.exif.without_orientation()),  # or Pillow would write the block anew
        xmp=metadata.xmp,
    )
    data = file.getvalue()
    if metadata.cicp and (at := _code_points(data)):  # Pillow always writes sRGB's
        data = data[:at] + bytes([0, metadata.cicp[0], 0, metadata.cicp[1]]) + data[at + 4 :]
    stream.write(data)


def _properties(data: bytes, start: int = 0, end: int | None = None) -> Iterator[tuple[bytes, int]]:
    """Each box, and where its contents start. Those of the main picture come first."""
    for kind, at, stop in boxes(data, start, end):
        if kind in (b"meta", b"iprp", b"ipco"):
            yield from _properties(data, at + 4 * (kind == b"meta"), stop)
        else:
            yield kind, at


def _code_points(data: bytes) -> int:
    """Where they start, or 0. They mark HDR and wide colour, and neither binding gives them."""
    return next(
        (at + 4 for kind, at in _properties(data) if kind == b"colr" and data[at : at + 4] == b"nclx"), 0
    )
