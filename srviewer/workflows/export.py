"""Writing a result of the comparison to a file, with the source's metadata."""

from pathlib import Path

from srviewer.comparison.source import Source, Stamp
from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image
from srviewer.imaging.files import format_for, write_image
from srviewer.runtime.atomic import is_one_of, require_writable
from srviewer.runtime.parallel import Progress


def check_target(source: Source, path: Path, shape: tuple[int, ...]) -> None:
    """Refuse, before any work, a path that a result of this shape cannot or must not go to."""
    format_for(path).require_size(shape)
    require_writable(path, overwrite=True)
    stamps = source.request.image, source.request.truth
    if is_one_of(path, (stamp.path for stamp in stamps if isinstance(stamp, Stamp))):
        raise SrviewerError(f"{path.name} is the original. Choose another name for the result.")


def save_pixels(
    source: Source, pixels: Image, path: Path, overwrite: bool, progress: Progress, *, shrunk: bool = False
) -> list[str]:
    """Pixels that were made from the ``shrunk`` copy are back at the original's resolution already."""
    height, width = source.picture.pixels.shape[:2]
    metadata = source.picture.metadata.with_levels(pixels, source.levels)
    if not shrunk:
        metadata = metadata.scaled(pixels.shape[1] / width, pixels.shape[0] / height)
    return source.picture.notes + write_image(path, pixels, metadata, overwrite=overwrite, progress=progress)
