"""Rerun the experiments of both papers, and print the tables of docs/papers.md.

    python benchmarks/papers.py FACES SCENES SET14

FACES is the ORL database, with a folder for each subject. SCENES is a folder of photographs, and SET14 a
folder of truths for the second paper's protocol.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import srviewer
from srviewer.imaging.arrays import Image
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.files import list_images, read_image
from srviewer.imaging.metrics import Protocol, score
from srviewer.methods.core.engine import Fitted, pose_problem
from srviewer.methods.core.method import AS_PUBLISHED, BEST
from srviewer.methods.core.model import Model
from srviewer.methods.core.registry import resolve
from srviewer.workflows.evaluation import evaluate
from srviewer.workflows.tables import Column, Table

SCALE, FOLDS = 2, 5
PROTOCOL = Protocol(border=SCALE)
CLASSES = (1, 4, 8, 16, 32, 68, 128, 256)
SHARES = (0.1, 0.2, 0.35, 0.5, 0.8)
SCENE_SIDE = 384
TESTED_PER_GROUP = 2


class Collection(NamedTuple):
    name: str
    groups: list[list[Image]]
    """Images that stay on one side of a split, such as one person's."""
    own_classes: int
    trained_classes: int
    share: float
    """The paper's best numbers of classes, and its best share of training images."""

    def folds(self, share: float) -> Iterator[tuple[Model, list[Image]]]:
        """Each fifth is tested once, with a model trained on that share of all groups, from the others."""
        count = len(self.groups)
        for fold in range(FOLDS):
            start, stop = count * fold // FOLDS, count * (fold + 1) // FOLDS
            others = (self.groups[stop:] + self.groups[:start])[: max(round(share * count), 1)]
            model = srviewer.train([image for group in others for image in group], SCALE, "vq")
            yield model, [image for group in self.groups[start:stop] for image in group[:TESTED_PER_GROUP]]


def measure(truths: list[Image], name: str, model: Model | None = None, **values: Any) -> list[list[float]]:
    """PSNR, MSE and seconds for each image. Training on other images is done once and is not timed."""
    spec = resolve(name, values)
    if model:  # without the model's own settings, which are those of the preset Best
        spec = resolve(name, spec.values | {"model": model})
    shared, rows = None, []
    for truth in truths:
        problem = pose_problem(srviewer.degrade(truth, SCALE), SCALE)
        if shared is None and values.get("training") == "general":
            shared = spec.fit(problem).enlarger
        start = time.perf_counter()
        result = (Fitted(problem, shared) if shared else spec.fit(problem)).run()
        seconds = time.perf_counter() - start
        found = score(result, truth, PROTOCOL, only=["psnr", "mse"])
        rows.append([found.psnr, found.mse, seconds])
    return rows


def tables_1_and_3(collection: Collection, folds: list[tuple[Model, list[Image]]]) -> Table:
    own = {"training": "self", "classes": collection.own_classes}
    trained = {"training": "general", "classes": collection.trained_classes}
    entries = {
        "Search and paste (Freeman)": ("search-paste", {"training": "general"}),
        "Look-up table (Qiu)": ("vq-lookup", trained),
        "Set A, not normalised": ("vq", own | {"normalise": False}),
        "Set A": ("vq", own),
        "Set B or C": ("vq", trained),
        "Set D": ("vq", trained | {"training": "self+general"}),
    }
    results = defaultdict(list)
    for model, truths in folds:
        for preset in (AS_PUBLISHED, BEST):
            results["Bilinear", preset] += measure(truths, "bilinear")
            for title, (name, values) in entries.items():
                used = None if values["training"] == "self" else model
                results[title, preset] += measure(truths, name, used, preset=preset, **values)
    baseline = np.mean(results["Bilinear", BEST], axis=0)[0]
    rows = []
    for title in ("Bilinear", *entries):
        (psnr, mse, seconds), best = (np.mean(results[title, key], axis=0) for key in (AS_PUBLISHED, BEST))
        rows.append([title, psnr, mse, 1000 * seconds, psnr - baseline, best[0] - baseline])
    columns = [Column(collection.name), Column("PSNR", 2), Column("MSE", 1), Column("Time (ms)", 1)]
    return Table([*columns, Column("Over bilinear", 2), Column("Over bilinear, preset Best", 2)], rows)


def class_curves(collection: Collection, folds: list[tuple[Model, list[Image]]]) -> list[list[Any]]:
    def psnr(training: str, classes: int) -> float:
        values = {"preset": AS_PUBLISHED, "training": training, "classes": classes}
        scores = [
            measure(truths, "vq", None if training == "self" else model, **values) for model, truths in folds
        ]
        return float(np.concatenate(scores)[:, 0].mean())

    return [
        [f"{collection.name}, {title}", *(psnr(training, classes) for classes in CLASSES)]
        for title, training in (("Set A", "self"), ("Set B or C", "general"))
    ]


def size_curve(collection: Collection) -> list[Any]:
    values = {"preset": AS_PUBLISHED, "training": "general", "classes": collection.trained_classes}
    curve = [
        np.concatenate([measure(truths, "vq", model, **values) for model, truths in collection.folds(share)])
        for share in SHARES
    ]
    return [collection.name, *(scores[:, 0].mean() for scores in curve)]


def lanczos_protocol(folder: Path) -> Table:
    methods = {name: name for name in ("bicubic", "backprojection", "search-paste", "vq")}
    methods |= {"gmm, as published": "gmm", "gmm": "gmm"}
    settings = {"gmm, as published.preset": AS_PUBLISHED}
    return evaluate(folder, SCALE, methods, settings=settings, degradation=Degradation("lanczos")).table()


def centre(image: Image) -> Image:
    height, width = (min(side, SCENE_SIDE) // SCALE * SCALE for side in image.shape[:2])
    top, left = (image.shape[0] - height) // 2, (image.shape[1] - width) // 2
    return image[top : top + height, left : left + width]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("faces", "scenes", "set14"):
        parser.add_argument(name, type=Path)
    folders = parser.parse_args()
    subjects = sorted(folder for folder in folders.faces.iterdir() if folder.is_dir())
    faces = [[centre(read_image(path).pixels) for path in list_images(subject)] for subject in subjects]
    scenes = [[centre(read_image(path).pixels)] for path in list_images(folders.scenes)]

    def show(title: str, table: Table) -> None:
        print(f"## {title}\n\n{table.to_markdown()}", flush=True)

    by_classes, by_size = [], []
    for collection in (Collection("Faces", faces, 28, 32, 0.2), Collection("Scenes", scenes, 68, 68, 0.5)):
        folds = list(collection.folds(collection.share))
        show(f"Tables 1 and 3: {collection.name}", tables_1_and_3(collection, folds))
        by_classes += class_curves(collection, folds)
        by_size.append(size_curve(collection))
    columns = [Column("Classes"), *(Column(str(classes), 2) for classes in CLASSES)]
    show("PSNR against classes", Table(columns, by_classes))
    columns = [Column("Share trained on"), *(Column(f"{share:.0%}", 2) for share in SHARES)]
    show("PSNR against the size of the training set", Table(columns, by_size))
    show("The second paper's protocol", lanczos_protocol(folders.set14))


if __name__ == "__main__":
    main()
