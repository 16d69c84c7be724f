"""``srviewer [FILE]``."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from srviewer.errors import SrviewerError


def window(
    file: Annotated[Path | None, Argument(help="An image, or a saved comparison.")] = None,
    screenshot: Annotated[
        Path | None,
        Option(metavar="OUT.png", help="Save a picture of the window once it is filled, and exit."),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the screenshot if it exists.")] = False,
) -> None:
    """Open the window. This is the default command."""
    from srviewer.runtime.atomic import require_writable

    if file is not None and not os.path.exists(file):  # noqa: PTH110  # this one never raises
        raise SrviewerError(
            f"There is no file {file}." if file.suffix else f"There is no command or file {file}."
        )
    if screenshot is not None:
        require_writable(screenshot, overwrite=overwrite, inputs=[file] if file else [])
    from srviewer.gui.libraries import load_libraries

    load_libraries()
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        raise SrviewerError(
            f"Qt cannot start: {error}. On Debian or Ubuntu, run: sudo apt-get install libegl1 libgl1 "
            "libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 libxcb-cursor0 libxcb-icccm4 "
            "libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
        ) from error
    from srviewer.gui.app import run

    raise Exit(run(file, screenshot))
