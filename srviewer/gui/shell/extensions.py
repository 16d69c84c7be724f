"""Features that add their own menu entries, docks and tools to the window."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from srviewer.gui import teaching, workbench

if TYPE_CHECKING:
    from srviewer.gui.shell.main_window import MainWindow

EXTENSIONS: list[Callable[["MainWindow"], None]] = [workbench.install, teaching.install]
