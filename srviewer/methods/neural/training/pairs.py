"""An endless supply of LR patches with the HR patches that they should become."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import PIL.Image
from numpy.random import Generator

from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.kernels import BOX
from srviewer.imaging.tiling import Region
from srviewer.methods.common.damage import Damage
from srviewer.methods.common.symmetry import ORIENTATIONS, oriented
from srviewer.methods.neural.training.spoiling import Ordeal, resized, to_bytes

PAIR_SIDE = 80
"""In LR pixels."""
_POOL_SIZE = 400


class Pair(NamedTuple):
    lr: Image
    hr: Image
    damage: Damage


class Truths:
    """Square crops of photographs and drawings, varied in size and colour so that a few go a long way."""

    def __init__(self, photos: Sequence[Image], drawings: Sequence[Image], drawn_share: float) -> None:
        self._sizes = [[photo, _shrunk(photo, 0.8), _shrunk(photo, 0.6)] for photo in photos]
        self._drawings, self._drawn_share = drawings, drawn_share

    def pick(self, random: Generator) -> Image:
        if random.random() < self._drawn_share:
            return self._drawings[int(random.integers(len(self._drawings)))]
        return self._sizes[random.integers(len(self._sizes))][random.choice(3, p=[0.64, 0.18, 0.18])]

    def is_drawing(self, picture: Image) -> bool:
        return any(picture is drawing for drawing in self._drawings)

    def crop(self, side: int, random: Generator) -> Array:
        return varied(square_of(self.pick(random), side, random), random)


def square_of(picture: Image, side: int, random: Generator) -> Image:
    """At a random place. A picture that is too small is mirrored."""
    if min(picture.shape[:2]) < side:
        picture = np.pad(picture, [(0, max(side - n, 0)) for n in picture.shape[:2]] + [(0, 0)], "symmetric")
    top, left = (random.integers(length - side + 1) for length in picture.shape[:2])
    return picture[top : top + side, left : left + side]


def varied(crop: Image, random: Generator) -> Array:
    """As floats, now and then recoloured, grey, faint, soft or grainy. All of that is truth, not damage."""
    grey = random.random() < 0.1
    order = [1] if grey else random.permutation(3) if random.random() < 0.25 else range(3)
    # Planes stay whole in memory, which is how resampling wants them.
    truth = np.moveaxis(np.stack([crop[..., colour] for colour in order], dtype=np.float32), 0, -1)
    if random.random() < 0.06:
        truth = truth * random.uniform(0.1, 0.7) + random.uniform(0, 70)
    if random.random() < 0.04:
        truth = blurred(truth, random.uniform(0.5, 3))
    if random.random() < (0.3 if grey else 0.03):
        grain = random.standard_normal((*truth.shape[:2], random.choice([1, truth.shape[2]])), np.float32)
        truth = (truth + grain * random.uniform(0.5, 10 if grey else 3)).clip(0, 255)
    return np.broadcast_to(truth, crop.shape)


def blurred(square: Array, sigma: float) -> Array:
    return resized(square, len(square), BOX, sigma)


def make_pair(
    truths: Truths, ordeal: Callable[[Generator, int], Ordeal], scale: int, random: Generator
) -> Pair:
    # At ×1 the picture is still shrunk, so that blur and aliasing mean what they do at other scales.
    shrinking = max(scale, 2)
    truth = truths.crop(PAIR_SIDE * shrinking, random)
    lr, damage = ordeal(random, shrinking).apply(truth, shrinking, random)
    return Pair(lr, to_bytes(truth if scale > 1 else resized(truth, PAIR_SIDE)), damage)


def clean_pair(truths: Truths, scale: int, random: Generator) -> Pair:
    """The training photographs were shrunk, and so are sharper than a camera gives. Some are softened."""
    truth = truths.crop(PAIR_SIDE * scale, random)
    if random.random() < 0.45:
        truth = blurred(truth, random.uniform(0.35, 0.75))
    lr = resized(truth, PAIR_SIDE)
    # Many programs round once more, between shrinking the rows and the columns.
    return Pair(
        to_bytes(lr + random.normal(0, random.uniform(0, 0.25), lr.shape[:2])[..., None]),
        to_bytes(truth),
        Damage(),
    )


class Pool:
    """The latest pairs of one scale. Patches are drawn more often from those with more detail."""

    def __init__(self, make: Callable[[Generator], Pair], reuse: int, random: Generator) -> None:
        """``reuse`` patches are cut from each pair on average, since making one takes time too."""
        self._make, self._reuse, self._random = make, reuse, random
        self._pairs: list[tuple[Array, Array, Array]] = []
        self._details: list[float] = []
        self._owed = 8.0

    def batch(self, count: int, side: int, margin: int) -> tuple[Array, Array, Array]:
        """The planes of LR patches with a margin and of HR patches without, and their codes of damage."""
        random = self._random
        self._owed += count / (self._reuse * (0.2 + 0.8 * len(self._pairs) / _POOL_SIZE))
        while self._owed >= 1:
            self._owed -= 1
            lr, hr, damage = self._make(random)
            detail = (
                np.diff(lr[::4, :, 1].astype(np.float32)).std()
                + np.diff(hr[::8, :, 1].astype(np.float32)).std()
            )
            lr, hr = (np.moveaxis(pixels, -1, 0).copy() for pixels in posed([lr, hr], random))
            self._pairs = [*self._pairs[1 - _POOL_SIZE :], (lr, hr, damage.code)]
            self._details = [*self._details[1 - _POOL_SIZE :], min(float(detail) / 2, 22) + 4]
        patches = []
        for number in random.choice(len(self._pairs), count, p=np.array(self._details) / sum(self._details)):
            lr, hr, code = self._pairs[number]
            corner = random.integers(margin, lr.shape[1] - side - margin + 1, size=2)
            region, flip = Region(0, 0, side, side).moved(*corner), random.choice([1, -1])
            lr, hr = (
                lr[:, *region.grown(margin).slices],
                hr[:, *region.scaled(hr.shape[1] // lr.shape[1]).slices],
            )
            patches.append((lr[:, ::flip], hr[:, ::flip], code))
        lr, hr, codes = (np.stack(part) for part in zip(*patches, strict=True))
        return lr, hr, codes


def posed(pictures: list[Image], random: Generator) -> list[Image]:
    """All turned and flipped in one of the eight ways."""
    orientation = int(random.integers(ORIENTATIONS))
    return [oriented(picture, orientation) for picture in pictures]


def _shrunk(photo: Image, factor: float) -> Image:
    size = round(photo.shape[1] * factor), round(photo.shape[0] * factor)
    return np.asarray(PIL.Image.fromarray(photo).resize(size, PIL.Image.Resampling.LANCZOS))
