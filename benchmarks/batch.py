"""What a batch adds to the enlarging and the codecs that it cannot do without.

    python benchmarks/batch.py [FILES]

One-megapixel JPEGs, 12 by default, go to each format at ×2. The bare parts are timed on one thread, with no
files and no metadata: their sum, shared over the cores, is the least that the batch could take. Each is
the best of three rounds. On a busy machine, read the ratio of processor times, not that of the clock.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import simplejpeg

import srviewer
from srviewer.comparison.samples import SAMPLES
from srviewer.imaging.files import SaveOptions, encode_image, format_for
from srviewer.runtime.parallel import thread_count
from srviewer.workflows.batch import run_batch
from srviewer.workflows.batch_plan import plan_batch
from srviewer.workflows.upscaling import Recipe

SHAPE = (816, 1224)
OUTPUTS = {".jpg": SaveOptions(), ".png": SaveOptions(), ".webp": SaveOptions(quality=80)}
TARGET = 1.15


def make_inputs(folder: Path, count: int) -> list[bytes]:
    """Mirrored out from the samples, each at a quality of its own, so that none repeats another's fit."""
    folder.mkdir()
    for number in range(count):
        small = srviewer.read_image(SAMPLES[number % 3].path).pixels[number:]
        padding = [(0, side - small.shape[axis]) for axis, side in enumerate(SHAPE)]
        pixels = np.pad(small, [*padding, (0, 0)], "symmetric")
        srviewer.write_image(folder / f"{number}.jpg", pixels, quality=70 + number % 20)
    return [path.read_bytes() for path in folder.iterdir()]


def timed(work: Callable[[], object]) -> np.ndarray:
    """Seconds on the clock, and of the processor."""
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return np.array([time.perf_counter(), time.process_time()]) - start


def time_bare(files: list[bytes]) -> dict[str, np.ndarray]:
    cores, os.environ["SRVIEWER_THREADS"] = thread_count(), "1"
    images, results = [], []
    times = {"decode": timed(lambda: images.extend(map(simplejpeg.decode_jpeg, files)))}
    times["enlarge"] = timed(lambda: results.extend(map(srviewer.upscale, images)))
    for suffix, options in OUTPUTS.items():
        target = format_for(f"a{suffix}")
        times[suffix] = timed(
            lambda t=target, o=options: [encode_image(each, t, options=o) for each in results]
        )
    os.environ["SRVIEWER_THREADS"] = str(cores)
    return times


def time_batch(folder: Path, suffix: str) -> np.ndarray:
    def run() -> None:
        plan = plan_batch([folder], folder.with_name("out"), "x2", suffix=suffix, overwrite=True)
        outcomes = run_batch(plan.items, Recipe.given(None, {}), overwrite=True, options=OUTPUTS[suffix])
        assert not any(outcome.error for outcome in outcomes)

    return timed(run)


def main(count: int) -> None:
    with TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = scratch
        files = make_inputs(folder := Path(scratch, "in"), count)
        time_bare(files[:1])
        rounds = [
            time_bare(files) | {f"batch{suffix}": time_batch(folder, suffix) for suffix in OUTPUTS}
            for _ in range(3)
        ]
    best = {name: np.min([times[name] for times in rounds], axis=0) / count for name in rounds[0]}
    print(f"Milliseconds for each of {count} files, on {thread_count()} cores. The target is {TARGET}.")
    print("format  decode enlarge  encode   least   batch   ratio   ratio of processor times")
    for suffix in OUTPUTS:
        parts, whole = [best[name][1] for name in ("decode", "enlarge", suffix)], best[f"batch{suffix}"]
        least = sum(parts) / thread_count()
        cells = "".join(f"{1000 * seconds:8.0f}" for seconds in (*parts, least, whole[0]))
        print(f"{suffix:<6}{cells}{whole[0] / least:8.2f}{whole[1] / sum(parts):8.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 12)
