"""Training the network that estimates the damage; ``common.estimate`` describes it and runs it."""

from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from scipy.special import expit
from torch import Tensor
from torch.nn import functional

from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.kernels import BICUBIC, BOX, LANCZOS
from srviewer.imaging.tiling import Region, cut
from srviewer.methods.common import estimate
from srviewer.methods.common.damage import Damage
from srviewer.methods.neural.training.descent import Loss
from srviewer.methods.neural.training.forward import PRECISION, to_ycbcr
from srviewer.methods.neural.training.pairs import Truths, blurred, posed, square_of, varied
from srviewer.methods.neural.training.spoiling import Ordeal, compressed, resized, to_bytes

_CELL, _CELLS = 52, 3
"""In LR pixels, and along each side of an example."""
_PICTURES, _SQUARES, _POOL_SIZE, _FRESH = 12, 7, 4000, 1
_AMOUNT_WEIGHTS = torch.tensor(Damage(2, 1, 1.5, 1, 0.4, 1, 0.7, 0.3, 0.7))


def initial_estimator(seed: int) -> dict[str, Array]:
    random, weights = np.random.default_rng(seed), {}
    for name, (inputs, outputs) in estimate.LAYERS.items():
        spread = np.sqrt((0.1 if name in ("attention", "answer") else 2) / inputs)
        weights[name] = random.normal(0, spread, (outputs, inputs)).astype(np.float32)
        weights[f"{name}_bias"] = np.zeros(outputs, np.float32)
    return weights


def estimator_loss(truths: Truths, random: Generator) -> Loss:
    pool = [_example(truths, random) for _ in range(_PICTURES)]

    def loss(weights: dict[str, Tensor]) -> Tensor:
        fresh = _FRESH if len(pool) == _POOL_SIZE else 3
        pool[:] = [*pool, *(_example(truths, random) for _ in range(fresh))][-_POOL_SIZE:]
        chosen = [pool[number] for number in random.integers(len(pool), size=_PICTURES)]
        squares = np.concatenate([_squares(lr, random) for lr, _ in chosen])
        wanted = torch.from_numpy(np.stack([answer for _, answer in chosen]))
        features = square_features(weights, to_ycbcr(squares)).unflatten(0, (_PICTURES, _SQUARES))
        answers = estimate.conclude(weights, features, torch)
        # An absolute error makes the answer a median, which is exactly zero for damage that is unlikely.
        errors = functional.smooth_l1_loss(answers[:, 2:], wanted[:, 2:], reduction="none", beta=0.01)
        doubts = functional.binary_cross_entropy_with_logits(answers[:, :2], wanted[:, :2], reduction="none")
        return (
            (0.2 + 0.8 * wanted[:, 0]) * (errors @ _AMOUNT_WEIGHTS) + doubts @ torch.tensor([0.5, 0.1])
        ).mean()

    return loss


def square_features(weights: dict[str, Tensor], squares: Tensor) -> Tensor:
    planes = squares.contiguous(memory_format=torch.channels_last)
    for (weight, bias), stride in zip(estimate.filters(weights, torch), estimate.STRIDES, strict=True):
        planes = functional.conv2d(planes, weight.to(planes.dtype), bias.to(planes.dtype), stride)
        planes = planes.to(PRECISION).tanh() if weight.shape[1] == 3 else planes.relu_()
    return planes.float().mean((2, 3))


def _example(truths: Truths, random: Generator) -> tuple[Image, Array]:
    """An LR picture, and the right answer: whether it is damaged, whether it is drawn, and the amounts."""
    scale, picture = int(random.choice([2, 3, 4], p=[0.65, 0.15, 0.2])), truths.pick(random)
    drawn = np.mean(picture[::8, 1:] == picture[::8, :-1]) > 0.6 and truths.is_drawing(picture)
    if drawn and random.random() < 0.22:  # as a screenshot is: never shrunk at all
        return to_bytes(varied(_mosaic(picture, 1, random), random)), _answer(
            Damage().shrunk_with(BOX, 4), True
        )
    if random.random() < 0.14:
        truth, drawn = _soft_by_nature(_mosaic(picture, scale, random), scale, random), False
        ordeal = Ordeal(noise=random.uniform(0.7, 8) * (random.random() < 0.25))
    else:
        close_up = not drawn and random.random() < 0.2
        truth = _mosaic(_busy_part(picture, scale, random) if close_up else picture, scale, random)
        truth = varied(truth, random) if drawn else _imperfect(truth, scale, random)
        ordeal = _ordeal(scale, random)
    lr, damage = ordeal.apply(truth, scale, random)
    if random.random() < 0.08:  # a thumbnail, which shows too little to be sure of much
        lr = lr[: (side := int(random.integers(20, _CELL + 1))), :side]
    if random.random() < 0.1:  # hot pixels
        lr = lr.copy()
        lr[tuple(random.integers(len(lr), size=(2, 4)))] = random.choice([0, 255], random.choice([1, 3]))
    return lr, _answer(damage, drawn)


def _ordeal(scale: int, random: Generator) -> Ordeal:
    """More often nothing, or one thing alone, which is the hardest to tell from nothing."""
    anything = Ordeal.draw(random, scale)
    camera = replace(
        anything, kernel=BICUBIC, blur=random.uniform(0.3, 0.7), noise=random.uniform(1.5, 10), stretch=1,
        codec="JPEG", quality=int(random.integers(82, 97)),
    )  # fmt: skip
    shares = {
        Ordeal(): 0.28,
        Ordeal(BOX): 0.04,
        Ordeal(LANCZOS): 0.01,
        Ordeal(blur=random.uniform(0.5, 1)): 0.11,
        Ordeal(noise=random.uniform(0.7, 3), grey_share=random.choice(2)): 0.04,
        camera: 0.07,
        anything.jagged(random): 0.03,
        anything.jagged(random).passed_around(random): 0.03,
        anything.passed_around(random): 0.06,
    }
    return [*shares, anything][random.choice(len(shares) + 1, p=[*shares.values(), 1 - sum(shares.values())])]


def _soft_by_nature(picture: Image, scale: int, random: Generator) -> Array:
    """Like cells, clouds or a depth map, which have no sharp edges to bring back."""
    side = len(picture)

    def field(width: float) -> Array:
        coarse = random.standard_normal((*2 * [max(round(side / width), 3)], 1), np.float32)
        return resized(coarse, side, LANCZOS) if random.random() < 0.5 else resized(coarse, side, blur=0.7)

    finest, slope = scale * np.exp(random.uniform(0, 1.6)), random.uniform(0, 1.2)
    truth = np.sum([field(finest * 2**octave) * 2 ** (slope * octave) for octave in range(4)], axis=0)
    truth *= np.exp(random.uniform(0.5, 3.2)) / truth.std()
    if random.random() < 0.6:  # bodies with a soft outline
        truth += random.uniform(-60, 120) * expit((field(side / 8) - 1) * random.uniform(5, 40))
    if random.random() < 0.25:  # a picture with nothing past some frequency, as a microscope gives
        truth += (
            resized(resized(picture[..., 1:2], round(side / finest / 1.3), LANCZOS), side, LANCZOS) / 2 - 60
        )
    tint = 1 if random.random() < 0.75 else random.uniform(0.4, 1, 3)
    truth += random.standard_normal(truth.shape, np.float32) * max(random.uniform(-6, 6), 0)
    return np.broadcast_to(((truth + random.uniform(50, 170)) * tint).clip(0, 255), picture.shape)


def _mosaic(picture: Image, scale: int, random: Generator) -> Image:
    """Cells from all over, as the squares will be. In one crop, a background would pass for blur."""
    cells = [square_of(picture, _CELL * scale, random) for _ in range(_CELLS**2)]
    if random.random() < 0.15:  # mostly empty, as a page is
        kept = random.integers(2, 5)
        cells[kept:] = [np.broadcast_to(cells[-1][0, 0], cells[0].shape)] * (len(cells) - kept)
    return np.vstack([np.hstack(cells[row::_CELLS]) for row in range(_CELLS)])


def _busy_part(photo: Image, scale: int, random: Generator) -> Image:
    """Such as grass or gravel from edge to edge, which is easily taken for noise."""
    parts = [square_of(photo, 2 * _CELL * scale, random) for _ in range(6)]
    return max(parts, key=lambda part: np.median(np.abs(np.diff(part[::8, ::scale, 1].astype(np.int16)))))


def _imperfect(photo: Image, scale: int, random: Generator) -> Array:
    """What was in a photograph before it was shrunk is no damage: repairing it would be less true."""
    if random.random() < 0.12:
        photo = compressed(photo, "JPEG", int(random.integers(65, 96)), True)
    truth, flaw = varied(photo, random), random.random()
    if flaw < 0.15:
        return blurred(truth, random.uniform(0.3, 0.8))
    if flaw < 0.18:
        return blurred(truth, scale * random.uniform(1.5, 4))
    if flaw < 0.24:
        return (truth + random.uniform(0.2, 1) * (truth - blurred(truth, 1))).clip(0, 255)
    if flaw < 0.36:
        colours = 1 if np.array_equal(truth[..., 0], truth[..., 2]) else random.choice([1, 3])
        return (
            truth + random.standard_normal((*truth.shape[:2], colours), np.float32) * random.uniform(0.7, 5)
        ).clip(0, 255)
    return truth


def _answer(damage: Damage, drawn: bool) -> Array:
    return np.array([np.abs(damage.code).max() > 0.03, drawn, *damage.code], np.float32)


def _squares(lr: Image, random: Generator) -> Image:
    """One from each of some cells, as planes. All have one pose, as the squares of a real input do."""
    (lr,) = posed([lr], random)
    cells = np.column_stack(np.divmod(random.permutation(_CELLS**2)[:_SQUARES], _CELLS))
    corners = cells * _CELL + random.integers(2, _CELL - estimate.SIDE - 1, size=cells.shape)
    if len(lr) <= _CELL:
        corners = np.rint(random.random(cells.shape) * (len(lr) - estimate.SIDE)).astype(int)
    square = Region(0, 0, estimate.SIDE, estimate.SIDE)
    return np.stack([np.moveaxis(cut(lr, square.moved(*corner)), -1, 0) for corner in corners])
