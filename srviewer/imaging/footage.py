"""What the frames of an animation, or the planes of one channel, have in common, so that nothing flickers."""

from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Image, Levels, colour_count
from srviewer.imaging.files import Frame, ImageFile
from srviewer.imaging.holes import without_holes
from srviewer.imaging.preparation import data_levels, fill_unusable
from srviewer.runtime.parallel import Progress, no_progress

_MOST_FRAMES = 8
_ROWS = 48
"""Each frame gives a multiple of this, which keeps a JPEG's blocks and a sprite's cells whole."""
_DIGEST_PIXELS = 2**16
_BLANK = 0.1
"""A frame with less than this share of the greatest contrast says little about the others."""


class Footage(NamedTuple):
    sample: Image
    """As large as one frame, and made of stripes of several. Methods learn and estimate from this."""
    filled: Image
    """The sample with its hidden colours filled in."""
    levels: Levels


def fellows(frames: list[Frame], index: int) -> list[int]:
    """The frames that are enlarged alike, this one included."""
    return [number for number, frame in enumerate(frames) if frame == frames[index]]


def footage_of(file: ImageFile, index: int, progress: Progress = no_progress) -> Footage | None:
    """None for a frame that is alone of its kind. One frame is in memory at a time."""
    if len(numbers := fellows(file.frames, index)) == 1:
        return None
    if file.frames[index].sample_type == "uint8":  # its levels are known without seeing every frame
        numbers = _spread(numbers, _MOST_FRAMES)
    digests = []
    for count, number in enumerate(numbers):
        progress(count / len(numbers))
        digests.append(
            _digest(fill_unusable(without_holes(file.read(number))), _DIGEST_PIXELS // len(numbers))
        )
    contrasts = [float(digest.astype(float).std(axis=0).max()) for digest in digests]
    least = _BLANK * max(contrasts)
    telling = [number for number, contrast in zip(numbers, contrasts, strict=True) if contrast >= least]
    stripes = max(file.frames[index].shape[0] // _ROWS, 1)
    first, *others = chosen = _spread(telling, min(_MOST_FRAMES, stripes))
    sample = without_holes(file.read(first))
    for count, number in enumerate(others, 1):
        top = _ROWS * (stripes * count // len(chosen))
        sample[top:] = without_holes(file.read(number))[top:]
    return Footage(sample, fill_unusable(sample), data_levels(np.vstack(digests)))


def _spread(numbers: list[int], most: int) -> list[int]:
    count = min(most, len(numbers))
    return [numbers[(2 * place + 1) * len(numbers) // (2 * count)] for place in range(count)]


def _digest(image: Image, count: int) -> Image:
    """A column of pixels from all over the image, with its darkest and its brightest."""
    pixels = np.atleast_3d(image).reshape(image.shape[0] * image.shape[1], 1, -1)
    colours = pixels[..., : colour_count(image)]
    places = np.random.default_rng(0).integers(len(pixels), size=max(count, 256))
    places[:2] = np.array([colours.argmin(), colours.argmax()]) // colours.shape[2]
    return pixels[places]
