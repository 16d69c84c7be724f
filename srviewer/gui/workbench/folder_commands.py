"""Folders that arrive in the window: datasets, and other methods' results."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QWidget

from srviewer.comparison.datasets.finding import Dataset, find_datasets
from srviewer.comparison.datasets.results import ResultFolder
from srviewer.comparison.outside_files import is_result_for
from srviewer.comparison.setup import Mode, Setup
from srviewer.comparison.source import Source
from srviewer.comparison.state import Comparison
from srviewer.comparison.stepping import holding
from srviewer.errors import SrviewerError
from srviewer.gui.dialogs.file_opener import FileOpener
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.banner import Banner

_TASK = "read a folder"


class FolderCommands:
    def __init__(
        self,
        parent: QWidget,
        comparison: Comparison,
        files: FileOpener,
        banner: Banner,
        on_held: Callable[[], object],
    ) -> None:
        self._parent, self._comparison, self._files, self._banner = parent, comparison, files, banner
        self._scheduler, self._on_held = comparison.scheduler, on_held

    def take(self, paths: list[Path], pane_id: str | None) -> bool:
        """While methods are compared, a folder may hold results or a dataset. Any other is one to enlarge."""
        comparison, setup, source = self._comparison, self._comparison.setup, self._comparison.source
        if not (setup.compares and all(map(os.path.isdir, paths))):
            return False
        is_scoring = setup.held or (setup.mode is comparison.own_image_mode is Mode.SCORE)

        def sort(_: object) -> Callable[[], object]:
            with suppress(SrviewerError):  # the strip will say what is wrong
                folders = list(map(ResultFolder.read, paths))
                if source and all(_has_result(folder, setup, source) for folder in folders):
                    return lambda: self._add_results(folders)
            with suppress(SrviewerError):
                datasets = find_datasets(paths) if setup.mode is Mode.SCORE else []
                if datasets and (is_scoring or all(dataset.is_paired for dataset in datasets)):
                    held = holding(setup, datasets)
                    return lambda: self._hold(held, paths)
            return lambda: self._files.many_arrived.emit(paths)

        self._scheduler.submit(_TASK, sort, lambda act: act(), label="Reading the folder")
        return True

    def ask_dataset(self, beside_others: bool = False) -> None:
        setup = self._comparison.setup
        if not (
            folder := prompts.ask_folder(
                self._parent, "Choose a dataset: its truths, or its input and truth folders"
            )
        ):
            return

        def find(_: object) -> Setup:
            earlier: list[Path | Dataset] = [*setup.held] if beside_others else []
            return holding(setup, find_datasets([*earlier, folder]))

        self._scheduler.submit(_TASK, find, self._hold, label=f"Reading {folder.name}")

    def ask_results(self) -> None:
        if self._comparison.source is None:
            self._banner.inform("Open an image or a dataset first.")
        elif folder := prompts.ask_folder(self._parent, "Choose a folder of results"):
            label = f"Reading {folder.name}"
            self._scheduler.submit(
                _TASK, lambda _: [ResultFolder.read(folder)], self._add_results, label=label
            )

    def _add_results(self, folders: list[ResultFolder]) -> None:
        for folder in folders:
            self._comparison.choose_pane(self._comparison.add_outside(folder.path, folder))

    def _hold(self, held: Setup, arrived: list[Path] | None = None) -> None:
        before = self._comparison.setup
        self._banner.hide()
        self._files.one_arrived.emit()
        self._comparison.hold(held)
        self._on_held()
        if lost := [extra.id for extra in before.extras if extra.id not in {kept.id for kept in held.extras}]:
            count = "A result was" if len(lost) == 1 else f"{len(lost)} results were"
            self._banner.warn(
                f"{count} for one image only, and so left out. Add a method's whole folder of results."
            )
        elif arrived and not before.held:
            offer = "Enlarge its images instead", lambda: self._files.many_arrived.emit(arrived)
            self._banner.inform("Opened as a dataset. Page Down goes to its next image.", offer)


def _has_result(folder: ResultFolder, setup: Setup, source: Source) -> bool:
    """Datasets share names such as 001.png, so the picture has to be the same too."""
    if (place := setup.place_of_results) is None or folder.path in (place[0].folder, place[1].truth.parent):
        return False
    return any(is_result_for(path, source) for path in folder.matches(place[0], None).get(place[1], [])[:3])
