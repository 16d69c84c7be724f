"""File-to-file upscaling: peak memory against its bound, and writing and scoring against their peers.

Usage: python benchmarks/files.py [METHOD]...
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import PIL.Image
import psutil
from skimage.metrics import structural_similarity

import srviewer
from srviewer.comparison.samples import SAMPLES
from srviewer.imaging.files import read_image, write_image
from srviewer.methods.core.registry import METHODS

INPUT_SHAPE = (2000, 3000)
BASE_BYTES = 400e6


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_bytes(*arguments: object) -> int:
    process = psutil.Popen(
        [sys.executable, "-m", "srviewer", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        sys.exit(f"srviewer {arguments[0]} failed.")
    return peak


def compare_writing(large: np.ndarray, folder: Path) -> None:
    ours, theirs = folder / "ours.png", folder / "theirs.png"
    seconds = cpu_seconds(lambda: write_image(ours, large))
    peer = cpu_seconds(lambda: PIL.Image.fromarray(large).save(theirs))
    size = ours.stat().st_size / theirs.stat().st_size
    print(f"Writing PNG: {seconds:.2f} s of CPU, {peer / seconds:.1f}× Pillow's speed, {size:.2f}× its size")


def compare_scoring(large: np.ndarray) -> None:
    result, truth = large[..., 0].copy(), large[..., 1].copy()
    options = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False, "data_range": 255}
    srviewer.ssim(result[:64], truth[:64])
    seconds = cpu_seconds(lambda: srviewer.ssim(result, truth))
    peer = cpu_seconds(lambda: structural_similarity(result, truth, **options))
    print(f"SSIM: {seconds:.2f} s of CPU, {peer / seconds:.1f}× scikit-image's speed")


def main(methods: list[str]) -> None:
    sample = read_image(SAMPLES[0].path).pixels
    photo = np.pad(sample, [*((0, side - len(sample)) for side in INPUT_SHAPE), (0, 0)], "symmetric")
    photo = srviewer.degrade(photo, 1, noise=2)  # or an encoder would profit from the repeats
    large = srviewer.upscale(photo, 2, "backprojection")
    print(f"{photo.shape[1]}×{photo.shape[0]} RGB to {large.shape[1]}×{large.shape[0]}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare_writing(large, folder)
        compare_scoring(large)
        write_image(folder / "in.png", photo)
        bound = BASE_BYTES + 4 * large.nbytes
        for method in methods:
            peak = peak_bytes("upscale", folder / "in.png", "-o", folder / f"{method}.png", "-m", method)
            print(
                f"{method}: peak {peak / 1e6:.0f} MB, {peak / bound:.2f} of {bound / 1e6:.0f} MB", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:] or [name for name in METHODS if name != "onnx"])
