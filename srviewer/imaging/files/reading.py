"""From a file to upright pixels with straight alpha, at the file's own depth."""

import errno
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, Image, Levels
from srviewer.imaging.display import to_display
from srviewer.imaging.files.contents import FormatReader, Picture, Unreadable, unsupported
from srviewer.imaging.files.formats import PathLike, format_of
from srviewer.imaging.files.metadata import held_type
from srviewer.imaging.limits import require_readable
from srviewer.imaging.preparation import data_levels

_BEYOND_THE_LIBRARY = re.compile(r"Unsupported (?!marker)|cannot handle|Sorry, |loading plugin")
"""How the libraries refuse a sound file."""


class Header(NamedTuple):
    """The pixels that a file's first frame would give, known without decoding them."""

    shape: tuple[int, ...]
    sample_bytes: int
    frames: int


class ImageFile:
    """An open file, whose frames are decoded one at a time. It is for one thread."""

    def __init__(self, path: Path, reader: FormatReader) -> None:
        self.path, self._reader = path, reader
        self.frames = []
        for index, frame in enumerate(reader.frames):
            height, width, channels = frame.shape
            if not height * width:
                raise EOFError
            turned = reader.orientation(index) > 4
            self.frames.append(frame._replace(shape=(width, height, channels)) if turned else frame)
        for shape, sample_type in {frame[:2] for frame in self.frames}:
            require_readable(str(path), shape, held_type(sample_type).itemsize)
        first = self.frames[0]
        self.header = Header(first.shape, held_type(first.sample_type).itemsize, len(self.frames))

    def read(self, index: int = 0) -> Picture:
        reader, name, sample_type = self._reader, self.path.name, self.frames[index].sample_type
        with _explaining(self.path):
            pixels, metadata = self._upright(reader.decode(index), index), reader.metadata(index)
        levels = None if pixels.dtype == np.uint8 else data_levels(pixels)
        metadata = replace(
            metadata.upright(reader.orientation(index)), sample_type=sample_type, levels=levels
        )
        notes = []
        if reader.converted_from:
            notes.append(f"{name} is {reader.converted_from}, and was converted to RGB.")
        if reader.left_out:
            notes.append(f"Left out of {name}: its {', '.join(dict.fromkeys(reader.left_out))}.")
        if pixels.dtype.kind == "f" and not np.isfinite([pixels.min(), pixels.max()]).all():
            notes.append(f"{name} has NaN or infinite pixels. They take the values of their neighbours.")
        return Picture(pixels, metadata, notes)

    def thumbnail(self, side: int) -> Image:
        import PIL.Image

        with _explaining(self.path):
            pixels, metadata = self._upright(self._reader.preview(side), 0), self._reader.metadata(0)
        step = max(max(pixels.shape[:2]) // (4 * side), 1)
        levels = Levels.of_type(pixels) if pixels.dtype == np.uint8 else data_levels(pixels)
        image = PIL.Image.fromarray(to_display(pixels[::step, ::step], levels, metadata.profile))
        image.thumbnail((side, side))
        return np.atleast_3d(np.array(image))

    @property
    def contents(self) -> str:
        """Such as ``6 pages``."""
        if any(frame.band for frame in self.frames):
            return f"{sum(frame.shape[2] for frame in self.frames)} bands"
        return f"{len(self.frames)} {'frames' if self.is_animation else 'pages'}"

    @property
    def is_animation(self) -> bool:
        with _explaining(self.path):
            return self._reader.metadata(0).plays is not None

    def _upright(self, pixels: Array, index: int) -> Image:
        orientation = self._reader.orientation(index)
        if orientation > 4:
            pixels = pixels.swapaxes(0, 1)
        down = -1 if orientation in (3, 4, 7, 8) else 1
        across = -1 if orientation in (2, 3, 6, 7) else 1
        pixels = np.ascontiguousarray(pixels[::down, ::across], held_type(pixels.dtype.name))
        return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels


@contextmanager
def open_image(path: PathLike, bookmarks: dict[int, Array] | None = None) -> Iterator[ImageFile]:
    """Open any supported file, whatever its name says it is.

    To jump about in an animation without replaying it, give the same ``bookmarks`` each time.
    """
    path = Path(path)
    with _explaining(path):
        if not stat.S_ISREG(path.stat().st_mode):
            raise Unreadable("it is a folder" if path.is_dir() else "it is not a file")
        stream = path.open("rb")
    with stream:
        with _explaining(path):
            codec = format_of(stream.read(64), path).codec
            stream.seek(0)
            reader = codec.Reader(stream)
            reader.bookmarks = bookmarks
            file = ImageFile(path, reader)
        yield file


def read_header(path: PathLike) -> Header:
    """Refuses what ``read_image`` would refuse before decoding."""
    with open_image(path) as file:
        return file.header


def read_image(path: PathLike, frame: int | None = None) -> Picture:
    """The picture in a file, or one of its frames, pages or bands, which count from 0."""
    with open_image(path) as file:
        count, name = len(file.frames), file.path.name
        if frame is not None and frame not in range(count):
            held = file.contents if count > 1 else "one picture"
            raise SrviewerError(
                f"{name} holds {held}, and so has none with the number {frame}, counted from 0."
            )
        picture = file.read(frame or 0)
        if frame is None and count > 1:
            picture.notes.insert(0, f"{name} holds {file.contents}. Only the first picture is used.")
        return picture


def read_thumbnail(path: PathLike, side: int) -> Image:
    """8-bit sRGB, rows × columns × channels, at most ``side`` pixels long."""
    with open_image(path) as file:
        return file.thumbnail(side)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise SrviewerError(f"Cannot open {path}: {error}.") from error
    except (SrviewerError, MemoryError, ImportError):
        raise
    except Exception as error:  # each decoder has its own, and a parser meets bad bytes in any number of ways
        reason = "it is cut short or damaged"
        if isinstance(error, OSError) and error.strerror and error.errno != errno.EINVAL:
            reason = error.strerror.lower()
        elif _BEYOND_THE_LIBRARY.search(str(error)):
            reason = str(unsupported("this rare kind of file"))
        raise SrviewerError(f"Cannot open {path}: {reason}.") from error
