"""``srviewer.train``: a model from the user's own images."""

import dataclasses
import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, as_image, colour_count
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.files import list_images, read_image
from srviewer.imaging.planes import Levels, from_planes, to_planes
from srviewer.imaging.preparation import data_levels, fill_unusable
from srviewer.imaging.tiling import spread
from srviewer.methods.core.interface import SMALLEST_TRAINING_SIDE, TrainingSet
from srviewer.methods.core.model import Model
from srviewer.methods.core.registry import DEFAULT_TRAINED_METHOD, METHODS, get_method, resolve
from srviewer.runtime.atomic import require_writable
from srviewer.runtime.parallel import Progress, no_progress, share, single_threaded_blas

Source = Image | str | os.PathLike[str]
_PIXELS_FROM_EACH = 1024**2
_PIXELS_IN_ALL = 100 * 1024**2


def train(
    images: Source | Iterable[Source],
    scale: int = 2,
    method: str = DEFAULT_TRAINED_METHOD,
    *,
    degradation: Degradation | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
    **parameters: Any,
) -> Model:
    """Learn from sharp images: arrays, files, or folders, which are searched to any depth.

    The images play the truth, and ``degradation`` makes the small inputs from them. A file that cannot be
    used is passed over, and named in the model's ``skipped``. ``neural`` keeps its progress in the file
    ``checkpoint``, and the same call goes on from there.
    """
    chosen, degradation = get_method(method), degradation or Degradation()
    if (training := chosen.training) is None:
        trainable = " or ".join(name for name, entry in METHODS.items() if entry.training)
        raise SrviewerError(f"{method} has no model to train. Choose {trainable}.")
    for name in parameters.keys() & set(training.not_trained):
        raise SrviewerError(f"{name} is chosen when a model is used, not when it is trained.")
    defaults = training.for_damage if degradation.noise or degradation.jpeg else {}
    spec = resolve(method, {**defaults, **parameters})
    scale = spec.checked_scale(scale)
    sources = list(_expanded(images))
    # Crops wait on disk, so that each file is decoded once and memory does not grow with their number.
    with TemporaryDirectory(prefix="srviewer-") as folder, single_threaded_blas():
        count, skipped = _store_crops(sources, scale, Path(folder), share(progress, 0, 0.3))
        if count == 0:
            raise SrviewerError(" ".join(["There is no image to train on.", *skipped[:3]]))
        training_set = TrainingSet(
            lambda index: np.load(Path(folder, f"{index}.npy")),
            count,
            scale,
            degradation,
            Path(checkpoint) if checkpoint else None,
        )
        arrays = training.run(training_set, spec.parameters, share(progress, 0.3, 1))
    kept = {name: value for name, value in spec.values.items() if name not in training.not_trained}
    return Model(method, scale, dataclasses.asdict(degradation), kept, arrays, skipped=tuple(skipped))


def train_to_file(
    images: Source | Iterable[Source], *arguments: Any, output: Path, overwrite: bool, **options: Any
) -> Model:
    """As ``train``, with a checkpoint beside the output until the model is saved."""
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    sources = list(_expanded(images))
    inputs = [source for source in sources if isinstance(source, Path)]
    require_writable(output, overwrite=overwrite, inputs=inputs)
    require_writable(checkpoint, overwrite=True, inputs=inputs)
    model = train(sources, *arguments, checkpoint=checkpoint, **options)
    model.save(output, overwrite)
    checkpoint.unlink(missing_ok=True)
    return model


def _expanded(images: Source | Iterable[Source]) -> Iterator[Image | Path]:
    if isinstance(images, np.ndarray) and images.ndim < 4:
        yield images
    elif isinstance(images, str | os.PathLike):
        if not Path(images).exists():
            raise SrviewerError(f"There is no file or folder {images}.")
        yield from list_images(images, recursive=True) if Path(images).is_dir() else [Path(images)]
    elif isinstance(images, Iterable):
        for image in images:
            yield from _expanded(image)
    else:
        raise SrviewerError(f"Train on arrays, files or folders, not on {type(images).__name__} values.")


def _store_crops(
    sources: list[Image | Path], scale: int, folder: Path, progress: Progress
) -> tuple[int, list[str]]:
    side = max(math.isqrt(min(_PIXELS_FROM_EACH, _PIXELS_IN_ALL // max(len(sources), 1))), 256)
    count, skipped = 0, []
    for index, source in enumerate(sources):
        progress(index / len(sources))
        try:
            image = read_image(source).pixels if isinstance(source, Path) else as_image(source)
            if min(image.shape[:2]) < SMALLEST_TRAINING_SIDE * scale:
                name = source.name if isinstance(source, Path) else f"Image {index + 1}"
                raise SrviewerError(
                    f"{name} is too small: ×{scale} needs {SMALLEST_TRAINING_SIDE * scale} pixels a side."
                )
        except SrviewerError as error:
            skipped.append(str(error))
            continue
        image = fill_unusable(image)
        levels = data_levels(image)
        for region in spread(image.shape, side if max(image.shape[:2]) <= side else side // 2, most=4):
            planes = to_planes(image[region.slices], levels)[: colour_count(image)]
            like = np.empty((0, 0, len(planes)), np.uint8 if image.dtype == np.uint8 else np.float32)
            np.save(folder / f"{count}.npy", from_planes(planes, like, Levels.of_type(like)))
            count += 1
    return count, skipped
