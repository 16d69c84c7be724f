"""Time srviewer and its peers in turn, in one run, and print ratios: the tables of docs/speed.md.

    python benchmarks/speed.py PEERS [--only PART]... [--plot SET5 OUT.png]

PEERS holds FSRCNN_x2.pb and ESPCN_x2.pb (and _x3, _x4) for OpenCV's dnn_superres, and
realesr-general-x4v3.pth. Run it on an idle machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean, median

import numpy as np
import peers

import srviewer
from srviewer.comparison.samples import SAMPLES
from srviewer.imaging.arrays import Image
from srviewer.imaging.files import list_images, read_image, write_image
from srviewer.locations import SAMPLE_IMAGES
from srviewer.runtime.parallel import map_parallel
from srviewer.workflows.tables import Column, Table

THREADS = 2
BASELINE = "OpenCV FSRCNN (baseline)"
ONNX = "FSRCNN's layers in ONNX Runtime, luma only"
OURS = {
    "bicubic": {"method": "bicubic"},
    "vq": {"method": "vq"},
    "vq, self-trained": {"method": "vq", "training": "self"},
    "cascade fast": {"method": "cascade", "effort": "fast"},
    "cascade balanced": {"method": "cascade", "effort": "balanced"},
    "cascade best": {"method": "cascade", "effort": "best"},
    "gmm": {"method": "gmm"},
    **{f"neural {effort}": {"method": "neural", "effort": effort} for effort in ("fast", "balanced", "best")},
}


def photograph(height: int, width: int) -> Image:
    """Three of the sample photographs side by side, mirrored out to any size."""
    pictures = [read_image(sample.path).pixels for sample in SAMPLES]
    strip = np.hstack([picture[:300, :320] for picture in pictures if picture.ndim == 3][:3])
    return np.pad(strip, [(0, height), (0, width), (0, 0)], "symmetric")[:height, :width].copy()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(contenders: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Median seconds after a warm-up. Taking turns spreads any slow spell of the machine over all."""
    times = [{name: seconds(work) for name, work in contenders.items()} for _ in range(rounds + 1)]
    return {name: median(turn[name] for turn in times[1:]) for name in contenders}


def ours(image: Image, scale: int = 2) -> dict[str, Callable[[], object]]:
    return {name: partial(srviewer.upscale, image, scale, **options) for name, options in OURS.items()}


def show(columns: dict[str, int | None], rows: list[list[str | float]]) -> None:
    print(Table([Column(*column) for column in columns.items()], rows).to_markdown(), flush=True)


def throughput(models: Path) -> dict[str, float]:
    job = photograph(540, 960)
    rivals = {
        BASELINE: partial(peers.opencv(models, "FSRCNN", 2, THREADS), job),
        "OpenCV ESPCN": partial(peers.opencv(models, "ESPCN", 2, THREADS), job),
        ONNX: peers.onnx_fsrcnn(job, THREADS),
        "Pillow bicubic": partial(peers.pillow_bicubic, job),
    }
    times = in_turn(rivals | ours(job), 9)
    rows = [[name, 1000 * taken, times[BASELINE] / taken] for name, taken in times.items()]
    show({"960×540 RGB, ×2": None, "ms": 1, "Speed over the baseline": 2}, rows)
    return times


def networks(models: Path) -> None:
    """The default, whole, beside the bare networks that it has to keep up with."""
    job, small = photograph(540, 960), photograph(270, 480)
    clean, jpeg = srviewer.degrade(photograph(1080, 1920)), srviewer.degrade(photograph(1080, 1920), jpeg=70)
    little, large = (peers.ecbsr(*size, job, 2, THREADS) for size in ((4, 16), (10, 32)))
    neural, esrgan = partial(srviewer.upscale, method="neural"), peers.real_esrgan(models, THREADS)
    races = [
        ("fast, clean", partial(neural, clean, effort="fast"), "ECBSR-M4C16", little, 1),
        ("fast, JPEG", partial(neural, jpeg, effort="fast"), "ECBSR-M4C16", little, 1),
        ("balanced, clean", partial(neural, clean), "ECBSR-M10C32", large, 1),
        ("balanced, JPEG", partial(neural, jpeg), "ECBSR-M10C32", large, 1),
        (
            "balanced, clean, ×4",
            partial(neural, clean, 4),
            "ECBSR-M10C32",
            peers.ecbsr(10, 32, job, 4, THREADS),
            1,
        ),
        ("best, clean", partial(neural, clean, effort="best"), "balanced", partial(neural, clean), 8),
        (
            "look=1, 480×270, ×4",
            partial(neural, small, 4, look=1),
            "Real-ESRGAN general v3",
            partial(esrgan, small),
            1 / 6,
        ),
    ]
    rows = []
    for name, work, rival_name, rival, most in races:
        rounds = min(round(4 / max(seconds(work), seconds(rival))) + 3, 41)
        taken, other = in_turn({"ours": work, "rival": rival}, rounds).values()
        rows.append([name, 1000 * taken, rival_name, 1000 * other, taken / other, most])
    show(
        {"neural, 960×540 at ×2": None, "ms": 0, "Beside": None, "Its ms": 0, "Ratio": 2, "At most": 2}, rows
    )


def threads(models: Path) -> None:
    def on(count: int, work: Callable[[], object]) -> None:
        os.environ["SRVIEWER_THREADS"] = str(count)
        work()

    square = np.ones((640, 640), np.float32)
    products = partial(map_parallel, lambda _: square @ square, range(8))
    rows = []
    for name, work in (
        ours(photograph(540, 960)) | {"Bare matrix products, for reference": products}
    ).items():
        rounds = max(3, min(int(2 / seconds(work)), 41))
        times = in_turn({"one": partial(on, 1, work), "two": partial(on, THREADS, work)}, rounds)
        rows.append([name, times["one"] / times["two"]])
    show({"Method": None, "Two threads over one": 2}, rows)


def kinds(models: Path) -> None:
    job = photograph(540, 960)
    cases = {
        "×3": (job, 3),
        "×4": (job, 4),
        "Grey": (job[..., 1].copy(), 2),
        "16-bit": (job * np.uint16(257), 2),
    }
    cases["46×56 face"] = (srviewer.degrade(job[40:264, 130:314, 1], 4), 2)
    columns = []
    for image, scale in cases.values():
        baseline = partial(
            peers.opencv(models, "FSRCNN", scale, THREADS), job if image.itemsize > 1 else image
        )
        columns.append(in_turn({BASELINE: baseline} | ours(image, scale), 3))
    rows = [[name, *(1000 * column[name] for column in columns)] for name in columns[0]]
    show({"ms": None} | dict.fromkeys(cases, 1), rows)


def sizes(models: Path) -> None:
    small, large = photograph(1155, 1732), photograph(4000, 6000)
    rows = []
    for (name, on_small), on_large in zip(ours(small).items(), ours(large).values(), strict=True):
        short, long = in_turn({name: on_small}, 3)[name], seconds(on_large)
        rows.append([name, short, long, (long / large.size) / (short / small.size)])
    show({"Method": None, "2 megapixels, s": 3, "24 megapixels, s": 2, "Ratio of time per pixel": 2}, rows)


def commands(models: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_image(Path(folder, "small.png"), photograph(540, 960))
        write_image(Path(folder, "large.jpg"), photograph(4000, 6000))
        lines = [
            ["--help"],
            ["upscale", "small.png", "-m", "cascade", "-o", "out.png", "--overwrite"],
            ["upscale", "large.jpg", "-m", "cascade", "-o", "out.jpg", "--overwrite"],
            ["score", "out.png", "out.png"],
            ["evaluate", SAMPLE_IMAGES, "-m", "vq", "-m", "cascade"],
            ["train", SAMPLE_IMAGES, "-m", "vq", "-o", "vq.srmodel", "--overwrite"],
        ]
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        times = in_turn(
            {
                " ".join(Path(word).name for word in line): partial(
                    run, [sys.executable, "-m", "srviewer", *line]
                )
                for line in lines
            },
            1,
        )
    show({"Command, start-up included": None, "s": 2}, [[name, taken] for name, taken in times.items()])


def plot(times: dict[str, float], models: Path, set5: Path, output: Path) -> None:
    from matplotlib.figure import Figure

    pairs = [
        [read_image(set5 / part / path.name).pixels for part in ("input", "truth")]
        for path in list_images(set5 / "input")
    ]
    upscalers = {name: partial(srviewer.upscale, **options) for name, options in OURS.items()}
    upscalers[BASELINE] = peers.opencv(models, "FSRCNN", 2, THREADS)
    upscalers["OpenCV ESPCN"] = peers.opencv(models, "ESPCN", 2, THREADS)
    upscalers["Pillow bicubic"] = lambda image: np.asarray(peers.pillow_bicubic(image))
    quality = {
        name: fmean(srviewer.psnr(upscale(small), truth, border=2) for small, truth in pairs)
        for name, upscale in upscalers.items()
    }
    quality[ONNX] = 37.00  # as published: the layers that we time have random weights
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    for name, psnr in quality.items():
        colour, marker = ("#0072b2", "o") if name in OURS else ("#d55e00", "s")
        axes.plot(1000 * times[name], psnr, marker, color=colour)
        label = "FSRCNN in ONNX Runtime\n(published PSNR)" if name == ONNX else name
        above = name in OURS or name == BASELINE
        axes.annotate(
            label,
            (1000 * times[name], psnr),
            (0, 7 if above else -7),
            textcoords="offset points",
            ha="center",
            va="bottom" if above else "top",
            color=colour,
            size=9,
        )
    axes.set(xscale="log", xlabel="Time from 960×540 to 1920×1080, ms", ylabel="PSNR on Set5 at ×2, dB")
    axes.margins(0.12)
    axes.grid(alpha=0.25)
    figure.savefig(output, dpi=110)


def main() -> None:
    parts = {part.__name__: part for part in (throughput, networks, threads, kinds, sizes, commands)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument(
        "--plot", nargs=2, type=Path, metavar=("SET5", "OUT"), help="SET5 holds input/ and truth/ for ×2"
    )
    arguments = parser.parse_args()
    os.environ["SRVIEWER_THREADS"] = str(THREADS)
    for name in arguments.only or parts:
        times = parts[name](arguments.peers)
        if times and arguments.plot:
            plot(times, arguments.peers, *arguments.plot)


if __name__ == "__main__":
    main()
