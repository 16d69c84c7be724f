"""How long the window keeps its user waiting, beside the targets.

    xvfb-run -a -s "-screen 0 1920x1080x24" python benchmarks/window.py [PART]...

The parts are launch, first-launch, sample, large, sliders, strip and frames; the default is all. Each runs in
a process of its own, with empty settings. A time runs from the action until the new pixels are painted.
"""

import compileall
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

LARGE_SHAPE = (4000, 6000)
PARTS = ("launch", "first-launch", "sample", "large", "sliders", "strip", "frames")


def report(what: str, value: float, target: float | None, unit: str = "s") -> None:
    met = target is None or (value >= target if unit == "fps" else value <= target)
    verdict = "" if target is None else f"target {target:g}: {'met' if met else 'MISSED'}"
    print(f"{what:<66}{value:8.3f} {unit:<4} {verdict}", flush=True)


class Bench:
    """The real window, started as the application starts it, with a clock on its event loop."""

    def __init__(self) -> None:
        from PySide6.QtCore import Qt, QTimer

        from srviewer.comparison.samples import SAMPLES
        from srviewer.gui.app import launch, start_application
        from srviewer.gui.shell.assembly import create_window

        self.application = start_application()
        self.window = create_window()
        self.window.resize(1920, 1080)
        self.comparison = self.window.comparison
        self.warmup = launch(self.window, SAMPLES[0].path)
        self.longest_stall, self._last_tick = 0.0, None
        self._ticker = QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)
        self.wait(self.window.windowHandle().isExposed)
        self._ticker.start()

    def _tick(self) -> None:
        now = time.perf_counter()
        self.longest_stall = max(self.longest_stall, now - (self._last_tick or now))
        self._last_tick = now

    def forget_stalls(self) -> None:
        self.longest_stall, self._last_tick = 0.0, None

    def wait(self, condition: Callable[[], object]) -> None:
        from PySide6.QtCore import QEventLoop

        while not condition():
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        self.application.processEvents()

    def settle(self) -> None:
        self.wait(lambda: not self.comparison.busy and not self.window.workers.alive)

    def time(self, action: Callable[[], object], condition: Callable[[], object]) -> float:
        start = time.perf_counter()
        action()
        self.wait(condition)
        return time.perf_counter() - start

    def is_shown(self, pane_id: str) -> bool:
        """Whether all that is in view in the pane is up to date."""
        from PySide6.QtGui import QRegion

        pane, canvas = self.comparison.pane(pane_id), self.window.grid.canvas(pane_id)
        assert not pane.error, pane.error
        clip = canvas.draft.clip if pane.job and pane.job.draft else None
        in_sight = QRegion(canvas.rect()) if canvas.mask().isEmpty() else canvas.mask()
        return bool(pane.result) or (clip is not None and (in_sight - clip).isEmpty())

    def time_change(self, method: str, **values: object) -> float:
        return self.time(
            lambda: self.comparison.set_parameters(method, **values), lambda: self.is_shown(method)
        )

    def open_large(self, settle: bool = True, **setup: object) -> None:
        import numpy as np

        from srviewer.comparison.samples import SAMPLES
        from srviewer.imaging.files import read_image, write_image

        self.wait(lambda: self.warmup.finished)
        small, path = read_image(SAMPLES[0].path).pixels, Path(os.environ["SCRATCH"], "large.jpg")
        padding = [(0, side - small.shape[axis]) for axis, side in enumerate(LARGE_SHAPE)]
        write_image(path, np.pad(small, [*padding, (0, 0)], "symmetric"))
        self.forget_stalls()
        self.comparison.open(path, **setup)
        self.settle() if settle else self.wait(lambda: not self.comparison.loading)


def measure_launch(first: bool) -> None:
    from srviewer.gui.shell.kernel_warmup import PREPARING

    started, bench = float(os.environ["STARTED"]), Bench()
    name, comparison = "First launch" if first else "Launch", bench.comparison
    report(f"{name}: the window shows", time.time() - started, 1.5)
    if first:
        bench.wait(lambda: bench.window.banner.text == PREPARING or bench.warmup.finished)
        report(f"{name}: it says that it is preparing", time.time() - started, None)
    bench.wait(lambda: comparison.source and all(pane.result and not pane.job for pane in comparison.panes))
    report(f"{name}: the sample's panes are full", time.time() - started, 20 if first else 4)
    bench.wait(lambda: bench.warmup.finished)
    report(f"{name}: every kernel is ready", time.time() - started, 20 if first else None)
    report(f"{name}: longest stall", bench.longest_stall, None if first else 0.1)
    bench.window.close()


def measure_sample(bench: Bench) -> None:
    bench.wait(lambda: bench.warmup.finished)
    bench.forget_stalls()
    changes = {
        "vq": ({"classes": (16, 32, 96), "constraint": ("none",), "training": ("self", "faces")}, 0.15),
        "gmm": ({"components": (8, 12), "rounds": (2, 4)}, 1),
    }
    for method, (parameters, target) in changes.items():
        defaults = bench.comparison.setup.spec_of(method).parameters
        for name, values in parameters.items():
            for value in values:
                report(
                    f"512×512: {method} {name}={value} shows",
                    bench.time_change(method, **{name: value}),
                    target,
                )
                bench.settle()
            back = bench.time_change(method, **{name: getattr(defaults, name)})
        report(f"512×512: going back to an earlier {method} setting", back, 0.05)
    report("512×512: longest stall", bench.longest_stall, 0.1)


def measure_large(bench: Bench) -> None:
    from srviewer.comparison.camera import Camera
    from srviewer.methods.core.registry import DEFAULT_METHOD

    comparison = bench.comparison
    bench.open_large(methods=("bicubic",))
    comparison.look(camera=Camera(LARGE_SHAPE[1], LARGE_SHAPE[0], 1))
    changes = {"vq": {"classes": 32}, DEFAULT_METHOD: {"effort": "fast"}}
    for method in dict.fromkeys(("vq", DEFAULT_METHOD, "gmm")):
        target = None if method == "gmm" else 0.3
        seconds = bench.time(lambda m=method: comparison.show_method(m), lambda m=method: bench.is_shown(m))
        report(f"24 MP at 100%: {method} shows once ticked", seconds, target)
        if method in changes:
            seconds = bench.time_change(method, **changes[method])
            report(f"24 MP at 100%: {method} shows after a change", seconds, target)
        seconds = bench.time(comparison.cancel, lambda: not bench.window.workers.alive)
        report(f"24 MP: {method} has stopped after Cancel", seconds, 0.2)
        comparison.show_method(method, False)
    report("24 MP: longest stall", bench.longest_stall, 0.1)


def measure_sliders(bench: Bench) -> None:
    """Each move comes while the rest of the picture is still being filled, which is the slowest case."""
    from srviewer.imaging.sizes import Size

    comparison, sliders = bench.comparison, bench.window.side_panel.repairs.sliders
    bench.open_large(settle=False)
    method = comparison.setup.method
    for window in ((1280, 720), (1920, 1080)):
        bench.window.resize(*window)
        for size in (Size(2), Size(1.5), Size(4), Size(1)):
            comparison.resize(size)
            bench.wait(lambda: not comparison.loading and bench.is_shown(method))
            times = []
            for slider in list(sliders.values()) * 2:
                later = time.perf_counter() + 0.3
                bench.wait(lambda later=later: time.perf_counter() > later)
                move = partial(slider.setValue, (slider.value() + 7) % 70)
                times.append(bench.time(move, lambda: bench.is_shown(method)))
            what = f"24 MP at ×{size.scale:g}, {window[0]}×{window[1]}: the view follows a slider"
            report(what, statistics.median(times), 0.2)
    report("24 MP with sliders: longest stall", bench.longest_stall, 0.1)


def measure_strip(bench: Bench) -> None:
    from srviewer.comparison.samples import SAMPLES
    from srviewer.gui.enlarging.file_list import Stage
    from srviewer.imaging.files import read_image, write_image

    window, first = bench.window, Path(os.environ["SCRATCH"], "first.jpg")
    write_image(first, read_image(SAMPLES[0].path).pixels, quality=80)
    for number in range(10_000):
        (folder := first.with_name("many") / str(number // 100)).mkdir(parents=True, exist_ok=True)
        shutil.copy(first, folder / f"{number}.jpg")
    bench.wait(lambda: bench.warmup.finished)
    bench.forget_stalls()
    seconds = bench.time(lambda: window.files.open([folder.parent]), window.strip.isVisible)
    report("10,000 files: the strip shows", seconds, None)
    bench.settle()
    window.save()
    start = bench.application.activeModalWidget().start
    seconds = bench.time(start.click, lambda: window.file_list.entries[0].stage is Stage.DONE)
    report("10,000 files: the first is saved", seconds, None)

    def shows_another() -> bool:
        return not bench.comparison.loading and bench.is_shown(bench.comparison.setup.method)

    times = [bench.time(lambda: window.step(500), shows_another) for _ in range(9)]
    report("10,000 files: another is previewed while saving", statistics.median(times), None)
    report("10,000 files: longest stall", bench.longest_stall, 0.1)


def measure_frames(bench: Bench) -> None:
    from srviewer.comparison.camera import Camera
    from srviewer.comparison.setup import Mode

    comparison, (height, width) = bench.comparison, LARGE_SHAPE
    bench.open_large(mode=Mode.SCORE, methods=("bilinear", "bicubic", "lanczos", "vq"))
    report("Six 24 MP panes: longest stall while they fill", bench.longest_stall, 0.1)

    def frames_a_second(cameras: list[Camera]) -> float:
        times = [bench.time(lambda c=camera: comparison.look(camera=c), lambda: True) for camera in cameras]
        return 1 / statistics.mean(times)

    for zoom in (0.16, 0.35, 1, 4):
        cameras = [Camera(width / 2 + (step - 40) * 12 / zoom, height / 2, zoom) for step in range(80)]
        report(f"Six 24 MP panes: panning at {zoom:.0%}", frames_a_second(cameras), 50, "fps")
    cameras = [Camera(width / 2, height / 2, 0.08 * 1.06**step) for step in range(80)]
    report("Six 24 MP panes: zooming from 8% to 800%", frames_a_second(cameras), 50, "fps")


def measure_help() -> None:
    def once() -> float:
        start = time.perf_counter()
        command = [sys.executable, "-c", "from srviewer.cli import main; main()", "--help"]
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start

    report("srviewer --help", statistics.median(once() for _ in range(5)), 0.3)


def measure(part: str) -> None:
    from srviewer.gui.libraries import load_libraries

    load_libraries()
    if part.endswith("launch"):
        measure_launch(first=part == "first-launch")
        return
    bench = Bench()
    parts = {"sample": measure_sample, "large": measure_large, "frames": measure_frames}
    (parts | {"sliders": measure_sliders, "strip": measure_strip})[part](bench)
    bench.window.close()


def main(parts: list[str]) -> None:
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}. Choose from: {', '.join(PARTS)}.")
    compileall.compile_dir(Path(__file__).parents[1] / "srviewer", quiet=1)  # as installing it does
    for part in parts or PARTS:
        with TemporaryDirectory() as scratch:
            environment = {"SCRATCH": scratch, "STARTED": str(time.time())}
            environment |= {"XDG_CONFIG_HOME": scratch, "XDG_STATE_HOME": scratch}
            environment |= {"NUMBA_CACHE_DIR": scratch} if part == "first-launch" else {}
            subprocess.run(
                [sys.executable, __file__, "--measure", part], env=os.environ | environment, check=True
            )
        if part == "launch":
            measure_help()


if __name__ == "__main__":
    measure(sys.argv[2]) if sys.argv[1:2] == ["--measure"] else main(sys.argv[1:])
