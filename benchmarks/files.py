"""File-to-file upscaling: peak memory against its bound, and formats and scoring against their peers.

Usage: python benchmarks/files.py [METHOD]...
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import PIL.Image
import psutil
import tifffile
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


def compare_formats(image: np.ndarray, folder: Path) -> None:
    """Pillow writes with its defaults, but at our quality and chroma, and it reads our file."""
    peers = {
        "png": {},
        "jpg": {"quality": 95, "subsampling": 0},
        "tif": {"compression": "tiff_adobe_deflate"},
        "webp": {"lossless": True},
        "avif": {"quality": 80, "subsampling": "4:4:4"},
        "bmp": {},
    }
    for suffix, settings in peers.items():
        ours, theirs = folder / f"ours.{suffix}", folder / f"theirs.{suffix}"
        write_image(ours, image[:1024, :1024])  # loads the libraries
        PIL.Image.fromarray(read_image(ours).pixels[:16]).save(theirs, **settings)
        writing = cpu_seconds(partial(write_image, ours, image, overwrite=True))
        writing /= cpu_seconds(partial(PIL.Image.fromarray(image).save, theirs, **settings))
        reading = cpu_seconds(partial(read_image, ours))
        reading /= cpu_seconds(lambda path=ours: np.array(PIL.Image.open(path)))
        size = ours.stat().st_size / theirs.stat().st_size
        print(
            f"{suffix}: writes at {1 / writing:.1f}× Pillow's speed, {size:.2f}× its size; "
            f"reads at {1 / reading:.1f}×"
        )


def compare_stacks(photo: np.ndarray, folder: Path) -> None:
    for count in (10, 200):
        planes = np.stack([photo[shift : shift + 512, :512, 1] * np.uint16(16) for shift in range(count)])
        tifffile.imwrite(folder / "stack.tif", planes, imagej=True, metadata={"axes": "ZYX"})
        peak = peak_bytes("upscale", folder / "stack.tif", "-o", folder / f"stack-{count}.tif")
        print(f"A stack of {count} planes of 512×512: peak {peak / 1e6:.0f} MB", flush=True)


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
        compare_formats(large[:2000, :3000].copy(), folder)
        compare_stacks(photo, folder)
        compare_scoring(large)
        write_image(folder / "in.png", photo)
        bound = BASE_BYTES + 4 * large.nbytes
        for method in methods:
            peak = peak_bytes("upscale", folder / "in.png", "-o", folder / f"{method}.png", "-m", method)
            print(
                f"{method}: peak {peak / 1e6:.0f} MB, {peak / bound:.2f} of {bound / 1e6:.0f} MB", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:] or [name for name in METHODS if not METHODS[name].runs_files])
