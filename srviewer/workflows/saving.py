"""From a source to its enlarged file, with every frame, band and tag."""

from pathlib import Path

from srviewer.imaging.arrays import Image, Levels
from srviewer.imaging.files import (
    Format,
    Frame,
    ImageFile,
    Metadata,
    Picture,
    SaveOptions,
    format_for,
    open_image,
)
from srviewer.imaging.files.metadata import held_type
from srviewer.imaging.files.writing import frame_of, write_frames
from srviewer.imaging.footage import Footage, footage_of
from srviewer.imaging.holes import restore_holes, without_holes
from srviewer.imaging.limits import require_room
from srviewer.imaging.sizes import Size
from srviewer.methods.core.enlargement import Enlargement
from srviewer.runtime.atomic import require_writable
from srviewer.runtime.parallel import Progress, no_progress, share
from srviewer.workflows.upscaling import Recipe

_MAKING_SHARE = 0.7
_FITTING_SHARE = 0.3


def save_enlarged(
    image: Path | Picture,
    recipe: Recipe,
    output: Path,
    *,
    overwrite: bool = False,
    options: SaveOptions | None = None,
    frame: int = 0,
    progress: Progress = no_progress,
) -> list[str]:
    """Returns what the user should know. Whatever can be refused is refused before the work.

    ``frame`` is the one to save if the format cannot hold them all.
    """
    inputs = [*recipe.spec.files.values(), *([image] if isinstance(image, Path) else [])]

    def save(maker: _Maker) -> list[str]:
        require_writable(output, overwrite=overwrite, inputs=inputs)
        frames = [each._replace(shape=recipe.size.of(each.shape)) for each in maker.frames]
        for shape, sample_type in {each[:2] for each in frames}:
            require_room(shape, held_type(sample_type).itemsize)
        saving = options or SaveOptions()
        return write_frames(
            output, frames, maker, saving, overwrite=overwrite, progress=progress, making_share=_MAKING_SHARE
        )

    if isinstance(image, Picture):
        return save(_Maker(recipe, image, [frame_of(image.pixels)]))
    with open_image(image) as file:
        target = format_for(output)
        if len(file.frames) == 1 or target.has_pages or (target.animates and file.is_animation):
            return save(_Maker(recipe, file, file.frames))
        return [_only_one(file, target, frame), *save(_Maker(recipe, file, [file.frames[frame]], frame))]


def _only_one(file: ImageFile, target: Format, frame: int) -> str:
    holds = "one picture, or an animation" if target.animates else "one picture"
    saved = f"number {frame + 1}" if frame else "the first"
    if any(each.band for each in file.frames):
        saved = file.frames[frame].channel.lower()
    others = "GIF, PNG, WebP and AVIF keep" if file.is_animation else "TIFF keeps"
    has = f"{file.path.name} has {file.contents}"
    return f"{has}, but {target.name} holds {holds}, so only {saved} was saved. {others} all."


class _Maker:
    """Enlarges frames in turn, from ``first`` on. The method is fitted once for all the frames of a kind."""

    def __init__(
        self, recipe: Recipe, source: ImageFile | Picture, frames: list[Frame], first: int = 0
    ) -> None:
        self.frames, self._recipe, self._source, self._first = frames, recipe, source, first
        self._last = {frame: index for index, frame in enumerate(frames)}
        self._fitted: dict[Frame, tuple[Enlargement, Footage | None]] = {}

    def __call__(self, index: int, progress: Progress) -> Picture:
        recipe, source, frame, notes = self._recipe, self._source, self.frames[index], []
        fitted, footage = self._fitted.pop(frame, (None, None))
        if fitted is None and isinstance(source, ImageFile):
            footage = footage_of(source, self._first + index, share(progress, 0, _FITTING_SHARE / 2))
        picture = source.read(self._first + index) if isinstance(source, ImageFile) else source
        problem = recipe.pose(without_holes(picture), footage)
        if fitted is None:
            fitting = share(progress, _FITTING_SHARE / 2, _FITTING_SHARE)
            fitted = Enlargement.fit(recipe.spec, problem, recipe.size, recipe.strength, fitting)
            if fitted.note:
                notes.append(f"{frame.channel}: " * bool(frame.channel) + recipe.words_for(fitted.note))
        if index < self._last[frame]:
            self._fitted[frame] = fitted, footage
        result = fitted.applied_to(problem).run(share(progress, _FITTING_SHARE, 1))
        restore_holes(result, picture)
        metadata = enlarged_metadata(picture, result, problem.levels, recipe.size)
        return Picture(result, metadata, picture.notes + notes)


def enlarged_metadata(picture: Picture, result: Image, levels: Levels, size: Size) -> Metadata:
    metadata = picture.metadata.scaled(*(result.shape[axis] / picture.pixels.shape[axis] for axis in (1, 0)))
    if size.resolution is not None:
        metadata = metadata.at_dpi(size.resolution)
    return metadata.with_levels(result, levels)
