"""From a source to its enlarged file, with every frame, band and tag."""

from collections.abc import Callable
from pathlib import Path

from srviewer.imaging.arrays import Image, Levels
from srviewer.imaging.files import Frame, Metadata, Picture, SaveOptions, format_for, open_image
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
    progress: Progress = no_progress,
) -> list[str]:
    """Returns what the user should know. Whatever can be refused is refused before the work."""
    options, target = options or SaveOptions(), format_for(output)
    inputs = [*recipe.spec.files.values(), *([image] if isinstance(image, Path) else [])]

    def save(maker: _Maker) -> list[str]:
        require_writable(output, overwrite=overwrite, inputs=inputs)
        frames = [frame._replace(shape=recipe.size.of(frame.shape)) for frame in maker.frames]
        for shape, sample_type in {frame[:2] for frame in frames}:
            require_room(shape, held_type(sample_type).itemsize)
        return write_frames(
            output, frames, maker, options, overwrite=overwrite, progress=progress, making_share=_MAKING_SHARE
        )

    if isinstance(image, Picture):
        return save(
            _Maker(recipe, [frame_of(image.pixels)], lambda index: image, lambda index, progress: None)
        )
    with open_image(image) as file:
        whole = len(file.frames) == 1 or target.has_pages or (target.animates and file.is_animation)
        frames = file.frames if whole else file.frames[:1]
        notes = save(_Maker(recipe, frames, file.read, lambda *arguments: footage_of(file, *arguments)))
        if not whole:
            others = "GIF, PNG, WebP and AVIF keep" if file.is_animation else "TIFF keeps"
            lack = f"{target.name} holds one picture" + (", or an animation" if target.animates else "")
            notes.insert(
                0, f"{image.name} holds {file.contents}. {lack}, so only the first was saved. {others} all."
            )
        return notes


class _Maker:
    """Enlarges frames in turn. The method is fitted once for all the frames of a kind."""

    def __init__(
        self,
        recipe: Recipe,
        frames: list[Frame],
        read: Callable[[int], Picture],
        footage: Callable[[int, Progress], Footage | None],
    ) -> None:
        self.frames, self._recipe, self._read, self._footage = frames, recipe, read, footage
        self._last = {frame: index for index, frame in enumerate(frames)}
        self._fitted: dict[Frame, tuple[Enlargement, Footage | None]] = {}

    def __call__(self, index: int, progress: Progress) -> Picture:
        recipe, frame, notes = self._recipe, self.frames[index], []
        fitted, footage = self._fitted.pop(frame, (None, None))
        if fitted is None:
            footage = self._footage(index, share(progress, 0, _FITTING_SHARE / 2))
        picture = self._read(index)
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
