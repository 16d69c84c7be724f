"""Writing a result of the comparison to a file, with the source's metadata."""

from dataclasses import asdict
from pathlib import Path

from srviewer.comparison.panes import Pane
from srviewer.comparison.setup import Mode, Setup
from srviewer.comparison.source import Source, Stamp
from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image
from srviewer.imaging.files import Metadata, SaveOptions, format_for, write_image
from srviewer.imaging.sizes import Size
from srviewer.runtime.atomic import is_one_of, require_writable
from srviewer.runtime.parallel import Progress
from srviewer.workflows.saving import enlarged_metadata, save_enlarged
from srviewer.workflows.upscaling import Recipe


def check_target(source: Source, path: Path, shape: tuple[int, ...]) -> None:
    """Refuse, before any work, a path that a result of this shape cannot or must not go to."""
    format_for(path).require_size(shape)
    require_writable(path, overwrite=True)
    stamps = source.request.image, source.request.truth
    if is_one_of(path, (stamp.path for stamp in stamps if isinstance(stamp, Stamp))):
        raise SrviewerError(f"{path.name} is the original. Choose another name for the result.")


def recipe_of(setup: Setup, pane: Pane, size: Size) -> Recipe:
    """What makes the pane's pixels from the image as it was opened."""
    assert pane.spec is not None
    wraps = setup.wraps and setup.mode is Mode.ENLARGE
    return Recipe(pane.spec, size, pane.strength, edges="wrap" if wraps else "mirror")


def save_result(
    source: Source,
    recipe: Recipe,
    ready: Image | None,
    path: Path,
    overwrite: bool,
    options: SaveOptions,
    progress: Progress,
) -> list[str]:
    """Enlarge the original, unless a pane has the pixels ``ready``. Returns what had to be converted."""
    picture, has_frames = source.picture, len(source.frames) > 1
    if ready is None or has_frames or picture.metadata.measurements.no_data is not None:
        image = (has_frames and source.request.path) or picture
        notes = save_enlarged(
            image, recipe, path, overwrite=overwrite, options=options, frame=source.frame, progress=progress
        )
        return recipe.without_choices(notes)
    metadata = enlarged_metadata(picture, ready, source.levels, recipe.size)
    return _write(source, ready, metadata, path, overwrite, options, progress)


def save_pixels(
    source: Source, pixels: Image, path: Path, overwrite: bool, options: SaveOptions, progress: Progress
) -> list[str]:
    """Pixels that were made from the shrunk copy, and so are back at the original's resolution."""
    metadata = source.picture.metadata.with_levels(pixels, source.levels)
    return _write(source, pixels, metadata, path, overwrite, options, progress)


def _write(
    source: Source,
    pixels: Image,
    metadata: Metadata,
    path: Path,
    overwrite: bool,
    options: SaveOptions,
    progress: Progress,
) -> list[str]:
    notes = write_image(path, pixels, metadata, overwrite=overwrite, progress=progress, **asdict(options))
    return source.picture.notes + notes
