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
from srviewer.runtime.parallel import Progress, share
from srviewer.workflows.saving import enlarged_metadata, save_enlarged
from srviewer.workflows.upscaling import Recipe

_MAKING_SHARE = 0.8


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
    pane: Pane | None,
    path: Path,
    overwrite: bool,
    options: SaveOptions,
    progress: Progress,
) -> list[str]:
    """Enlarge the original, with what a ``pane`` has made of the same recipe. Returns what was converted."""
    result, draft = (pane.result, pane.job.draft if pane.job else None) if pane else (None, None)
    is_begun = result or (draft and draft.filled_share)
    picture, has_frames = source.picture, len(source.frames) > 1
    if not is_begun or has_frames or picture.metadata.measurements.no_data is not None:
        image = (has_frames and source.request.path) or picture
        notes = save_enlarged(
            image, recipe, path, overwrite=overwrite, options=options, frame=source.frame, progress=progress
        )
        return recipe.without_choices(notes)
    if result:
        pixels = result.pixels
    elif draft:
        pixels, progress = (
            draft.finished(share(progress, 0, _MAKING_SHARE)),
            share(progress, _MAKING_SHARE, 1),
        )
    metadata = enlarged_metadata(picture, pixels, source.levels, recipe.size)
    return _write(source, pixels, metadata, path, overwrite, options, progress)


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
