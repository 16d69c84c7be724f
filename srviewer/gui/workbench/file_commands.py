"""What comes in from elsewhere and goes out again: results, pairs, networks and saved comparisons."""

import dataclasses
from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QWidget

from srviewer.comparison.outside_files import files_in_use, is_result_for, pair_scale
from srviewer.comparison.persistence.comparison_file import (
    COMPARISON_SUFFIX,
    Saved,
    load_comparison,
    save_comparison,
)
from srviewer.comparison.setup import Mode, Outside
from srviewer.comparison.source import Source
from srviewer.comparison.state import Comparison
from srviewer.gui.dialogs.file_opener import FileOpener
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.banner import Banner
from srviewer.imaging.files import write_image
from srviewer.methods.core.model import MODEL_SUFFIX
from srviewer.methods.core.registry import file_runners, resolve
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.atomic import is_one_of

_COMPARISONS = f"Comparisons (*{COMPARISON_SUFFIX})"
_MOST_DROPPED_RESULTS = 12


def _model_suffixes() -> list[str]:
    return [*file_runners(), MODEL_SUFFIX]


class FileCommands:
    def __init__(self, parent: QWidget, comparison: Comparison, files: FileOpener, banner: Banner) -> None:
        self._parent, self._comparison, self._files, self._banner = parent, comparison, files, banner
        self._scheduler = comparison.scheduler
        files.other_suffixes += [COMPARISON_SUFFIX, *_model_suffixes()]
        self._saved_as: tuple[object, Path] | None = None
        """The image or datasets whose comparison was last opened or saved, and where."""

    def take(self, paths: list[Path], pane_id: str | None) -> bool:
        """Files that arrive by any road. Images count as results only if they are dropped on a pane."""
        suffix, source = paths[0].suffix.lower(), self._comparison.source
        if len(paths) == 1 and suffix == COMPARISON_SUFFIX:
            self.open_comparison(paths[0])
        elif len(paths) == 1 and suffix in _model_suffixes():
            self.load_model(paths[0])
        elif pane_id and source and len(paths) <= _MOST_DROPPED_RESULTS:
            self._scheduler.submit(
                "sort dropped files",
                lambda progress: all(is_result_for(path, source) for path in paths),
                lambda are_results: self._add_dropped(paths) if are_results else self._files.open(paths),
            )
        else:
            return False
        return True

    def ask_method(self) -> None:
        """A network, a Python file, one of our models, or a result."""
        patterns = prompts.files_to_open("Results, networks and Python files", _model_suffixes())
        if self._source() and (path := self._ask("Add a method from a file", patterns)):
            self.load_model(
                path
            ) if path.suffix.lower() in _model_suffixes() else self._comparison.add_outside(path)

    def save_input(self) -> None:
        """The very pixels that the methods get, so that an outside method can be given the same."""
        if (source := self._source()) is None:
            return
        suffix = ".tif" if source.input.dtype.kind == "f" else ".png"
        suggested = self._files.folder / f"{Path(source.name).stem}-input-x{source.scale}{suffix}"
        path = prompts.ask_save(self._parent, "Save the input", suggested, prompts.IMAGES_TO_SAVE)
        if path and is_one_of(path, files_in_use(self._comparison)):
            self._banner.warn(f"{path.name} is part of this comparison. Choose another name.")
        elif path:
            metadata = source.picture.metadata.scaled(source.input.shape[1] / source.picture.pixels.shape[1])
            self._scheduler.submit(
                ("save", path),
                lambda progress: write_image(path, source.input, metadata, overwrite=True, progress=progress),
                lambda notes: self._banner.inform(" ".join([f"Saved the input as {path.name}.", *notes])),
                label=f"Saving {path.name}",
            )

    def ask_pair(self) -> None:
        small = self._ask("Choose the input (the small image)")
        if not (small and (truth := prompts.ask_open(self._parent, "Choose its truth", start=small.parent))):
            return

        def show(scale: int) -> None:
            self._banner.hide()
            methods = self._comparison.setup.methods
            self._comparison.open(
                small, mode=Mode.ENLARGE, truth=truth.absolute(), scale=scale, methods=methods
            )

        self._scheduler.submit("open a pair", lambda progress: pair_scale(small, truth), show)

    def ask_truth(self) -> None:
        if self._source() and (truth := self._ask("Choose the truth for this image")):
            self.use_truth(truth)

    def use_truth(self, truth: Path) -> None:
        """The image on show becomes the input. Results that were added for it stay."""
        setup = self._comparison.setup
        extras = tuple(
            pane for pane in setup.extras if not (isinstance(pane, Outside) and pane.path == truth)
        )

        def use(scale: int) -> None:
            self._comparison.change(mode=Mode.ENLARGE, truth=truth.absolute(), scale=scale, extras=extras)

        if isinstance(small := setup.image, Path):
            self._scheduler.submit("open a pair", lambda progress: pair_scale(small, truth), use)
        else:
            use(setup.scale)

    def load_model(self, path: Path) -> None:
        def load(_: object) -> tuple[MethodSpec, int]:
            spec = resolve(path.absolute())
            return spec, spec.checked_scale(None if spec.model else self._comparison.setup.scale)

        def show(spec: MethodSpec, scale: int) -> None:
            comparison, name = self._comparison, spec.method.name
            setup, earlier = comparison.setup, comparison.pane(name)
            if scale != setup.scale:
                self._banner.inform(f"{path.name} enlarges by ×{scale}, so the scale is now ×{scale}.")
            elif earlier and earlier.result and earlier.spec and earlier.spec.files != spec.files:
                comparison.pin(name)  # a second model joins the first
            methods = tuple(dict.fromkeys((*setup.methods, name)))
            comparison.change(scale=scale, methods=methods, specs={**setup.specs, name: spec})

        self._scheduler.submit("load a model", load, lambda found: show(*found), label=f"Loading {path.name}")

    def open_comparison(self, path: Path, run_python: bool = False) -> None:
        def restore(saved: Saved) -> None:
            if saved.scripts:
                listed = "\n".join(map(str, saved.scripts))
                question = (
                    f"{path.name} would run Python code, which can do anything that you can:\n\n{listed}"
                )
                if (answer := prompts.choose(self._parent, question, "Run it", "Open without it")) is None:
                    return
                if answer == "Run it":
                    self.open_comparison(path, run_python=True)
                    return
            self._banner.hide()
            self._comparison.restore(saved.setup, saved.view)
            self._remember(saved.setup.datasets or saved.setup.image, path)
            if saved.warnings:
                self._banner.warn(" ".join(saved.warnings))

        label = f"Opening {path.name}"
        self._scheduler.submit(
            "open a comparison", lambda _: load_comparison(path, run_python), restore, label=label
        )

    def save_comparison(self) -> None:
        setup, view = self._comparison.setup, self._comparison.view
        if (source := self._source()) is None:
            return
        suggested = self._files.folder / (
            (setup.dataset.name if setup.dataset else Path(source.name).stem) + COMPARISON_SUFFIX
        )
        if self._saved_as and self._saved_as[0] == (setup.datasets or setup.image):
            suggested = self._saved_as[1]
        path = prompts.ask_save(self._parent, "Save the comparison", suggested, _COMPARISONS)
        if path is None:
            return
        if path.suffix.lower() != COMPARISON_SUFFIX:  # as in "study v1.2"; it would not be recognised again
            path = path.with_name(path.name + COMPARISON_SUFFIX)
            if path.exists() and not prompts.confirm_replacing(self._parent, path):
                return

        def done(_: None) -> None:
            self._remember(setup.datasets or setup.image, path)
            self._banner.inform(f"Saved {path.name}. It links to the images, so move them with it.")

        self._scheduler.submit(
            ("save", path), lambda _: save_comparison(path, setup, view, overwrite=True), done
        )

    def rename(self, pane_id: str) -> None:
        pane = self._comparison.pane(pane_id)
        if pane is None or not pane.removable:
            self._banner.inform("Select a pinned pane or an outside result to rename it.")
            return
        title, agreed = QInputDialog.getText(self._parent, "Rename the pane", "Title", text=pane.title)
        if agreed:
            extras = self._comparison.setup.extras
            renamed = (dataclasses.replace(e, title=title.strip()) if e.id == pane_id else e for e in extras)
            self._comparison.change(extras=tuple(renamed))

    def _add_dropped(self, paths: list[Path]) -> None:
        added = [self._comparison.add_outside(path) for path in paths]

        def open_instead() -> None:
            for pane_id in added:
                self._comparison.remove(pane_id)
            self._files.open(paths)

        names = ", ".join(path.name for path in paths)
        self._banner.inform(f"Added as a result for this image: {names}.", ("Open instead", open_instead))

    def _remember(self, image: object, path: Path) -> None:
        self._saved_as = image, path.absolute()
        self._files.remember(path.absolute())

    def _ask(self, title: str, filter: str = prompts.IMAGES_TO_OPEN) -> Path | None:
        return prompts.ask_open(self._parent, title, filter, self._files.folder)

    def _source(self) -> Source | None:
        if self._comparison.source is None:
            self._banner.inform("Open an image first.")
        return self._comparison.source
