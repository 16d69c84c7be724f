"""Rebuild the networks in resources/models: those of neural, and the estimate of damage.

    python scripts/train_neural.py PHOTOS TEACHER WORK [RUN]...

It needs the torch extra. PHOTOS holds the images that docs/methods.md names, TEACHER is
realesr-general-x4v3.pth, and VGG-16 comes from huggingface.co. WORK keeps the checkpoints, so the same
command goes on after a stop.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from srviewer.cli.output import progress_bar
from srviewer.imaging.arrays import Array
from srviewer.imaging.files import list_images, read_image
from srviewer.locations import RESOURCES
from srviewer.methods.core.model import MODEL_SUFFIX, Model
from srviewer.methods.neural.architecture import Architecture
from srviewer.methods.neural.network import Network
from srviewer.methods.neural.training.crispness import Teacher, crisp_pair, crispness_loss
from srviewer.methods.neural.training.descent import Checkpoint, descend
from srviewer.methods.neural.training.distilling import taught_pairs
from srviewer.methods.neural.training.drawings import draw, trace
from srviewer.methods.neural.training.estimator import estimator_loss, initial_estimator
from srviewer.methods.neural.training.fidelity import Batches, fidelity_loss
from srviewer.methods.neural.training.forward import initial_weights
from srviewer.methods.neural.training.pairs import Truths, clean_pair, make_pair
from srviewer.methods.neural.training.spoiling import Ordeal

CLEAN_TEACHER = Architecture(32, (1,) * 9, 3)
LARGE_CLEAN, SMALL_CLEAN = Architecture(32, (1,) * 8 + (0,), 3), Architecture(16, (1, 1, 1, 1), 2)
LARGE_REPAIR, SMALL_REPAIR = (
    Architecture(32, (1, 1, 2, 3, 2, 1, 1, 1, 1), 8),
    Architecture(16, (1, 2, 2, 1, 1), 8),
)
LARGE_SCALES, SMALL_SCALES = {2: 0.62, 3: 0.12, 4: 0.26}, {2: 0.8, 3: 0.07, 4: 0.13}
REPAIR_SCALES, CRISP_SCALES = {1: 0.1, 2: 0.52, 3: 0.1, 4: 0.28}, {1: 0.08, 2: 0.36, 3: 0.1, 4: 0.46}
Weights = dict[str, Array]


@dataclass
class Workshop:
    photos: list[Array]
    drawings: list[Array]
    cartoons: list[Array]
    teacher: Path
    folder: Path

    def truths(self, drawn_share: float) -> Truths:
        return Truths(self.photos, self.drawings + self.cartoons, drawn_share)

    def descend(self, name: str, start: Weights, loss: Callable, steps: int, rate: float) -> Weights:
        with progress_bar(name) as progress:
            checkpoint = Checkpoint(self.folder / f"{name}.pt", name)
            return descend(start, loss, steps, rate, checkpoint, progress, seed=steps)

    def fit(self, name: str, start: Network, batches: Batches, steps: int, rate: float) -> Network:
        form = start.architecture
        loss = partial(fidelity_loss, batches, form.dilations, 0.5 if "repair" in name else 0.35)
        return Network(form, self.descend(name, dict(start.weights), loss, steps, rate))

    def damage(self) -> None:
        loss = partial(estimator_loss, self.truths(0.26))
        save("damage", self.descend("damage", initial_estimator(0), loss, 130000, 2e-3))

    def clean(self) -> None:
        truths = self.truths(0.06)
        batches = Batches(partial(clean_pair, truths), LARGE_SCALES, 14, 32)
        teacher = self.fit("clean-teacher", untrained(CLEAN_TEACHER), batches, 67000, 3e-3)
        # The large student starts as its teacher, with a tail that reads one pixel, which is much faster.
        tails = {
            name: weight.reshape(len(weight), LARGE_CLEAN.width, -1).sum(axis=2)
            for name, weight in teacher.weights.items()
            if name.startswith("tail")
        }
        batches = Batches(taught_pairs(truths, teacher, (0, 2, 5, 7), 0.85), LARGE_SCALES, 7, 48, reuse=20)
        large = self.fit(
            "large-clean", Network(LARGE_CLEAN, {**teacher.weights, **tails}), batches, 45000, 2e-3
        )
        # A short spell on the truth alone sharpens lettering again, at a cost that the mean halves.
        batches = Batches(partial(clean_pair, truths), LARGE_SCALES, 7, 48, reuse=20)
        sharper = self.fit("large-clean-2", large, batches, 5000, 4e-4).weights
        large = Network(LARGE_CLEAN, {name: (large.weights[name] + sharper[name]) / 2 for name in sharper})
        # The small one leaves its few weights to the luma.
        batches = Batches(
            taught_pairs(truths, teacher, (0, 1), 0.95), SMALL_SCALES, 7, 48, 20, luma_only=True
        )
        small = self.fit("small-clean", untrained(SMALL_CLEAN, luma_only=True), batches, 110000, 4e-3)
        for name, network in ("large-teacher", teacher), ("large-clean", large), ("small-clean", small):
            arrays = network.arrays
            arrays["tail1"] *= 0  # a clean input is its own ×1
            save(f"neural-{name}", arrays)

    def repair(self, size: str, form: Architecture, side: int, steps: int, rate: float) -> None:
        batches = Batches(partial(make_pair, self.truths(0.15), Ordeal.draw), REPAIR_SCALES, 10, side)
        save(
            f"neural-{size}-repair", self.fit(f"{size}-repair", untrained(form), batches, steps, rate).arrays
        )

    def crisp(self, size: str, form: Architecture, stages: list[tuple[float, int, float]]) -> None:
        """Each stage is a weight for texture, steps and a learning rate. Texture is slow, so it is last."""
        pairs = partial(crisp_pair, self.truths(0.17), Truths([], self.cartoons, 1), Teacher(self.teacher))
        batches = Batches(pairs, CRISP_SCALES, 5, 52, reuse=25)
        start = untrained(form._replace(factors=form.factors + 2))  # for the look
        weights = dict(start.weights)
        for number, (texture, steps, rate) in enumerate(stages, 1):
            loss = partial(crispness_loss, batches, form.dilations, texture)
            weights = self.descend(f"{size}-crisp-{number}", weights, loss, steps, rate)
        save(f"neural-{size}-crisp", Network(start.architecture, weights).arrays)


RUNS: dict[str, Callable[[Workshop], None]] = {
    "damage": Workshop.damage,  # first, since the crisp networks learn from its estimates
    "clean": Workshop.clean,
    "large-repair": lambda shop: shop.repair("large", LARGE_REPAIR, 40, 60000, 3e-3),
    "small-repair": lambda shop: shop.repair("small", SMALL_REPAIR, 32, 25000, 5e-3),
    "large-crisp": lambda shop: shop.crisp("large", LARGE_REPAIR, [(0, 140000, 2e-3), (2, 9000, 9e-4)]),
    "small-crisp": lambda shop: shop.crisp("small", SMALL_REPAIR, [(0, 40000, 3e-3)]),
}


def untrained(form: Architecture, luma_only: bool = False) -> Network:
    return Network(form, initial_weights(form, 0, luma_only))


def save(name: str, arrays: Weights) -> None:
    Model("neural", 0, {}, {}, arrays).save(RESOURCES / "models" / f"{name}{MODEL_SUFFIX}", overwrite=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("photos", "teacher", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("runs", nargs="*", help=f"By default all, in this order: {', '.join(RUNS)}")
    arguments = parser.parse_args()
    torch.set_flush_denormal(True)
    arguments.work.mkdir(exist_ok=True)
    photos = [read_image(path).pixels[..., :3] for path in list_images(arguments.photos, recursive=True)]
    random = np.random.default_rng(0)
    drawings, cartoons = [draw(random) for _ in range(690)], [trace(photo, random) for photo in 2 * photos]
    shop = Workshop(photos, drawings, cartoons, arguments.teacher, arguments.work)
    for name in arguments.runs or RUNS:
        RUNS[name](shop)


if __name__ == "__main__":
    main()
