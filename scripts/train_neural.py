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
from huggingface_hub import hf_hub_download

from srviewer.cli.output import progress_bar
from srviewer.imaging.arrays import Array
from srviewer.imaging.files import list_images, read_image
from srviewer.locations import RESOURCES
from srviewer.methods.core.model import MODEL_SUFFIX, Model
from srviewer.methods.neural.architecture import Architecture
from srviewer.methods.neural.network import Network
from srviewer.methods.neural.training.crispness import Teacher, crisp_pair, crispness_loss, texture_distance
from srviewer.methods.neural.training.descent import Checkpoint, descend
from srviewer.methods.neural.training.drawings import draw
from srviewer.methods.neural.training.estimator import estimator_loss, initial_estimator
from srviewer.methods.neural.training.fidelity import Batches, fidelity_loss
from srviewer.methods.neural.training.forward import initial_weights
from srviewer.methods.neural.training.pairs import Truths, clean_pair, make_pair
from srviewer.methods.neural.training.spoiling import Ordeal

LARGE_CLEAN, LARGE_REPAIR = Architecture(32, (1,) * 9, 3), Architecture(32, (1, 1, 2, 3, 2, 1, 1, 1, 1), 8)
SMALL_CLEAN, SMALL_REPAIR = Architecture(16, (1, 1, 1, 1), 2), Architecture(16, (1, 2, 2, 1, 1), 8)
REPAIR_SCALES, CRISP_SCALES = {1: 0.1, 2: 0.52, 3: 0.1, 4: 0.28}, {1: 0.06, 2: 0.2, 3: 0.1, 4: 0.64}
Weights = dict[str, Array]


@dataclass
class Workshop:
    photos: list[Array]
    drawings: list[Array]
    teacher: Path
    folder: Path

    def truths(self, drawn_share: float) -> Truths:
        return Truths(self.photos, self.drawings, drawn_share)

    def descend(self, name: str, start: Weights, loss: Callable, steps: int, rate: float) -> Weights:
        with progress_bar(name) as progress:
            checkpoint = Checkpoint(self.folder / f"{name}.pt", name)
            return descend(start, loss, steps, rate, checkpoint, progress, seed=steps)

    def damage(self) -> None:
        weights = self.descend(
            "damage", initial_estimator(0), partial(estimator_loss, self.truths(0.22)), 51000, 3e-3
        )
        save("damage", weights)

    def clean(self, size: str, form: Architecture, scales: dict[int, float], steps: int, rate: float) -> None:
        luma_only = size == "small"  # which leaves its few weights to the luma
        pairs = partial(clean_pair, self.truths(0.06))
        loss = partial(
            fidelity_loss, Batches(pairs, scales, 14, 32, luma_only=luma_only), form.dilations, 0.35
        )
        weights = self.descend(f"{size}-clean", initial_weights(form, 0, luma_only), loss, steps, rate)
        weights["tail1"] *= 0  # a clean input is its own ×1
        save(f"neural-{size}-clean", Network(form, weights).arrays)

    def repair(self, size: str, form: Architecture, side: int, steps: int, rate: float) -> Network:
        batches = Batches(partial(make_pair, self.truths(0.15), Ordeal.draw), REPAIR_SCALES, 10, side)
        loss = partial(fidelity_loss, batches, form.dilations, 0.5)
        network = Network(form, self.descend(f"{size}-repair", initial_weights(form, 0), loss, steps, rate))
        save(f"neural-{size}-repair", network.arrays)
        return network

    def crisp(self, size: str, faithful: Network, stages: list[tuple[float, int, float]]) -> None:
        """Each stage is a weight for texture, steps and a learning rate. Texture is slow, so it is last."""
        batches = Batches(
            partial(crisp_pair, self.truths(0.2), Teacher(self.teacher)), CRISP_SCALES, 8, 40, reuse=40
        )
        distance = texture_distance(Path(hf_hub_download("timm/vgg16.tv_in1k", "model.safetensors")))
        weights = dict(faithful.weights)
        for number, (texture, steps, rate) in enumerate(stages, 1):
            loss = partial(crispness_loss, batches, faithful.architecture.dilations, distance, texture)
            weights = self.descend(f"{size}-crisp-{number}", weights, loss, steps, rate)
        save(f"neural-{size}-crisp", Network(faithful.architecture, weights).arrays)


def damaged_networks(shop: Workshop, size: str) -> None:
    if size == "large":
        shop.crisp(
            size, shop.repair(size, LARGE_REPAIR, 40, 60000, 3e-3), [(0, 12500, 1.5e-3), (0.2, 10000, 1e-3)]
        )
    else:
        shop.crisp(size, shop.repair(size, SMALL_REPAIR, 32, 25000, 5e-3), [(0.2, 2500, 2e-3)])


RUNS: dict[str, Callable[[Workshop], None]] = {
    "damage": Workshop.damage,  # first, since the crisp networks learn from its estimates
    "large-clean": lambda shop: shop.clean("large", LARGE_CLEAN, {2: 0.6, 3: 0.13, 4: 0.27}, 67000, 3e-3),
    "large-damaged": lambda shop: damaged_networks(shop, "large"),
    "small-clean": lambda shop: shop.clean("small", SMALL_CLEAN, {2: 0.75, 3: 0.08, 4: 0.17}, 56000, 5e-3),
    "small-damaged": lambda shop: damaged_networks(shop, "small"),
}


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
    shop = Workshop(photos, [draw(random) for _ in range(500)], arguments.teacher, arguments.work)
    for name in arguments.runs or RUNS:
        RUNS[name](shop)


if __name__ == "__main__":
    main()
