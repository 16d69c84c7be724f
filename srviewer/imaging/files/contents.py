"""What a reader gives, and what a writer takes."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.files.metadata import Metadata
from srviewer.runtime.parallel import Progress

DEVELOP_FIRST = "it is a camera's raw file. Develop it first, and save it as TIFF or JPEG"


class Unreadable(SrviewerError):
    """The file may be sound. The message, which goes after "Cannot open …:", says why it is refused."""


def unsupported(what: str) -> Unreadable:
    return Unreadable(f"{what} is not supported. Save it as PNG or plain TIFF with another program")


class Frame(NamedTuple):
    """One picture of a file, before decoding: a frame of an animation, a page, a plane or a band."""

    shape: tuple[int, ...]
    sample_type: str = "uint8"
    channel: str = ""
    """Frames that show the same stain or band have the same name here."""
    band: int = 0
    """Above 0, it is stored in the same page as the frame before."""


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Image
    """Rows × columns for grey; otherwise with a last axis of grey and alpha, RGB or RGBA."""
    metadata: Metadata = field(default_factory=Metadata)
    notes: list[str] = field(default_factory=list)
    """What the user should know, such as pages that were not read."""


class FormatReader(ABC):
    """Reads only the headers at first. Any exception but ``Unreadable`` means that the file is damaged."""

    frames: list[Frame]
    """As they are stored, before any turning."""
    bookmarks: dict[int, Array] | None = None
    """Where an animation may keep some states of its canvas, by the frame that comes next."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream, self.length = stream, os.fstat(stream.fileno()).st_size
        self.blocks = Metadata()
        self.left_out: list[str] = []
        """Such as ``gain map``."""
        self.converted_from = ""
        """The colour model, if it is not RGB or grey."""

    @abstractmethod
    def decode(self, index: int) -> Array:
        """With straight alpha, in an array that the caller may keep and change."""

    def metadata(self, index: int) -> Metadata:
        return self.blocks

    def orientation(self, index: int) -> int:
        """As Exif numbers it."""
        return self.blocks.orientation

    def preview(self, side: int) -> Array:
        """The first frame, smaller if that is quicker, but no smaller than ``side``."""
        return self.decode(0)

    def bytes_at(self, start: int, length: int = -1) -> bytes:
        if start + max(length, 0) > self.length:
            raise EOFError
        self.stream.seek(start)
        return self.stream.read(length)


class Output(NamedTuple):
    """Pictures that are made as the writer asks for them, and that its format can hold as they are."""

    frames: Sequence[Frame]
    pictures: Iterator[Picture]
    """Their pixels are contiguous, and have three axes."""
    quality: int | None
    """None for lossless."""
    progress: Progress
    """Of the picture in hand."""
    notes: list[str]


def full_range(samples: Array, white: int) -> Array:
    """Whole numbers from 0 to ``white``, spread over 8 bits or, if they need them, 16."""
    dtype, top = ("uint8", 255) if white < 256 else ("uint16", 65535)
    if white == top:
        return samples.astype(dtype, copy=False)
    return (np.arange(white + 1) * (top / white) + 0.5).astype(dtype).take(samples, mode="clip")


def straighten(pixels: Array, white: float) -> None:
    """Undo the multiplying of the colours by alpha, in place."""
    for row in pixels:
        alpha = row[:, -1:] / white
        straight = row[:, :-1] / np.where(alpha > 0, alpha, 1)
        row[:, :-1] = straight if pixels.dtype.kind == "f" else straight.round().clip(0, white)
