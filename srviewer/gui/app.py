"""Starting the application."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from srviewer.comparison.outside_files import files_in_use
from srviewer.comparison.samples import SAMPLES
from srviewer.comparison.setup import Mode
from srviewer.errors import SrviewerError
from srviewer.gui.shell.assembly import create_window
from srviewer.gui.shell.kernel_warmup import KernelWarmup
from srviewer.gui.shell.main_window import FIRST_SIZE, MainWindow
from srviewer.gui.widgets.qimage import picture_from
from srviewer.imaging.files import format_for, write_image
from srviewer.runtime.atomic import require_writable

_SWITCH_SECONDS = 0.0005
"""Each call into Qt gives up Python's lock. At the usual 5 ms, getting it back from a worker drops frames."""


def run(path: str | os.PathLike[str] | None = None, screenshot: str | os.PathLike[str] | None = None) -> int:
    """Open the window on ``path`` or a sample. With ``screenshot``, save it there once it is filled."""
    if screenshot:
        format_for(screenshot)
    application = start_application(may_be_unseen=bool(screenshot))
    window = create_window()
    first = Path(path) if path else None
    if screenshot:
        _take_screenshot(window, first or SAMPLES[0].path, Path(screenshot))
        return 0
    launch(window, first)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler never gets a turn in Qt's loop
    return application.exec()


def start_application(may_be_unseen: bool = False) -> QApplication:
    if isinstance(existing := QApplication.instance(), QApplication):
        return existing
    screen_variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    has_screen = sys.platform in ("win32", "darwin") or any(map(os.environ.get, screen_variables))
    if not (has_screen or may_be_unseen):
        raise SrviewerError("There is no screen to open the window on. See srviewer --help for the commands.")
    sys.setswitchinterval(_SWITCH_SECONDS)
    application = QApplication(["srviewer"] if has_screen else ["srviewer", "-platform", "offscreen"])
    application.setApplicationName("srviewer")
    return application


def launch(window: MainWindow, first: Path | None) -> KernelWarmup:
    gc.freeze()  # the libraries' objects stay for good, and looking through them would stall the window
    gc.enable()
    warmup = KernelWarmup(window.scheduler, window.events, window.banner)
    window.show()
    if first is None and window.settings.mode == Mode.ENLARGE:
        QTimer.singleShot(0, window, lambda: window.comparison.open(SAMPLES[0].path, mode=Mode.ENLARGE))
    else:
        QTimer.singleShot(0, window, lambda: window.files.open([first or SAMPLES[0].path]))
    return warmup


def _take_screenshot(window: MainWindow, first: Path, target: Path) -> None:
    if QApplication.platformName() == "offscreen":
        window.resize(FIRST_SIZE)  # the size of its pretended screen means nothing
    window.show()
    try:
        window.files.open([first])
        loop, quiet_ticks = QEventLoop(), 0
        while quiet_ticks <= 5:  # a panel may start its own work a moment after the panes are full
            QTimer.singleShot(50, loop.quit)
            loop.exec()
            quiet_ticks = 0 if window.comparison.busy else quiet_ticks + 1
        if window.comparison.source is None:
            raise SrviewerError(
                window.banner.text or f"{first} is not one image, so there is nothing to show."
            )
        require_writable(target, overwrite=True, inputs=files_in_use(window.comparison))
        write_image(target, picture_from(window.grab().toImage()).pixels, overwrite=True)
    finally:
        window.hide()  # so that closing leaves the user's settings as they were
        window.close()
