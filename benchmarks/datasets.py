"""What comparing costs: scoring a folder of results, and stepping through five of them in the window.

    python benchmarks/datasets.py [IMAGES]

The results are one-megapixel PNGs, 100 by default. The plain loop is what a researcher's own script does,
with Pillow and scikit-image. On a busy machine, read the processor's times, not the clock's.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication
from skimage.color import rgb2ycbcr
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import srviewer
from srviewer.comparison.datasets.finding import find_dataset
from srviewer.comparison.datasets.results import ResultFolder
from srviewer.comparison.samples import SAMPLES
from srviewer.comparison.setup import Outside, Setup, View
from srviewer.comparison.stepping import holding
from srviewer.gui.shell.assembly import create_window

SHAPE, SCALE, FOLDERS, STEPS = (816, 1224), 4, 5, 6


def make_files(folder: Path, count: int) -> None:
    for name in ("truth", "results"):
        (folder / name).mkdir()
    for number in range(count):
        if number < 3:
            small = srviewer.read_image(SAMPLES[number].path).pixels
            truth = np.pad(
                small, [*((0, side - small.shape[n]) for n, side in enumerate(SHAPE)), (0, 0)], "symmetric"
            )
            Image.fromarray(truth).save(folder / f"truth/{number}.png")
            result = srviewer.upscale(srviewer.degrade(truth, SCALE), SCALE, "lanczos")
            Image.fromarray(result).save(folder / f"results/{number}.png")
        else:
            for name in ("truth", "results"):
                shutil.copy(folder / f"{name}/{number % 3}.png", folder / f"{name}/{number}.png")


def plain_loop(folder: Path) -> np.ndarray:
    scores = []
    for path in (folder / "truth").iterdir():
        pair = [np.asarray(Image.open(each)) for each in (path, folder / "results" / path.name)]
        pair = [rgb2ycbcr(image)[SCALE:-SCALE, SCALE:-SCALE, 0].round() for image in pair]
        ssim = structural_similarity(
            *pair, data_range=255, gaussian_weights=True, use_sample_covariance=False
        )
        scores.append((peak_signal_noise_ratio(*pair, data_range=255), ssim))
    return np.mean(scores, axis=0)


def ours(folder: Path) -> np.ndarray:
    mean = (
        srviewer.evaluate(folder / "truth", SCALE, results=folder / "results", cache=False)
        .on()
        .means["results"]
    )
    return np.array([mean.score.psnr, mean.score.ssim])


def timed(work: Callable[[], object]) -> np.ndarray:
    """Seconds on the clock, and of the processor."""
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return np.array([time.perf_counter(), time.process_time()]) - start


def time_steps(folder: Path) -> None:
    application, window = QApplication([]), create_window(folder / "settings.json")
    window.resize(1280, 720)
    window.show()
    comparison, extras = window.comparison, []
    for number in range(FOLDERS):
        copy = shutil.copytree(folder / "results", folder / f"method-{number}", copy_function=os.link)
        extras.append(Outside(copy.name, copy, folder=ResultFolder.read(copy)))

    def wait_until(is_done: Callable[[], object]) -> None:
        while not is_done():
            application.processEvents()
            time.sleep(0.001)

    def step() -> None:
        window.step(1)
        wait_until(lambda: all(pane.score for pane in comparison.panes if pane.is_scored))
        application.processEvents()
        window.grid.repaint()

    setup = Setup(scale=SCALE, methods=(), extras=tuple(extras))
    comparison.restore(holding(setup, [find_dataset(folder / "truth")]), View())
    for name, rests in (("after a look", True), ("with no pause", False)):
        times = []
        for _ in range(STEPS):
            wait_until(lambda rests=rests: not (rests and comparison.busy))
            times.append(timed(step))
        print(
            "A step {}: {:.3f} s on the clock, {:.3f} s of the processor".format(
                name, *np.median(times, axis=0)
            )
        )
    window.hide()
    window.close()


def main() -> None:
    with TemporaryDirectory() as name:
        make_files(folder := Path(name), int(sys.argv[1]) if sys.argv[1:] else 100)
        print("PSNR and SSIM:", ours(folder), "and in the plain loop", plain_loop(folder))
        ratios = timed(lambda: plain_loop(folder)) / timed(lambda: ours(folder))
        print(
            "The plain loop takes {:.1f} times as long on the clock, and {:.1f} of the processor".format(
                *ratios
            )
        )
        time_steps(folder)


if __name__ == "__main__":
    main()
