"""The workbench's menu entries and docks."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtWidgets import QMenu

from srviewer.comparison.analysis.maps import MAP_KINDS, MapKind
from srviewer.comparison.panes import Pane
from srviewer.gui.shell.main_window import MainWindow
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.workbench.boxes import Boxes
from srviewer.gui.workbench.difference_tour import DifferenceTour
from srviewer.gui.workbench.figure import FigureView
from srviewer.gui.workbench.file_commands import FileCommands
from srviewer.gui.workbench.folder_commands import FolderCommands
from srviewer.gui.workbench.loupe import Loupe, PixelGrid
from srviewer.gui.workbench.maps import MapBar
from srviewer.gui.workbench.plots import ProfileView, SpectrumView
from srviewer.gui.workbench.scores_panel import Scope, ScoresPanel

_PLOTS = (
    ("profile", "Line profile", ProfileView, "Plot every pane's pixels along one line."),
    ("spectrum", "Spectrum", SpectrumView, "Plot which frequencies each method restored."),
)


def add_maps(window: MainWindow) -> Callable[[MapKind | None], None]:
    """Returns the way to choose a map."""

    @cache
    def bar() -> MapBar:
        window.top_area.addWidget(made := MapBar(window.viewer))
        return made

    window.add_action("Analyse", "Difference", lambda: bar().toggle(), "D", "Show or hide the last map.")
    kinds = {kind: (kind.title, f"{kind.meaning}.") for kind in MAP_KINDS}
    choices = {None: ("No map", "Show the pictures.")} | kinds
    window.add_choices("Analyse/Map", choices, lambda kind: bar().choose(kind), lambda: bar().kind)
    return lambda kind: bar().choose(kind)


def add_close_looks(window: MainWindow, scores: Dock[ScoresPanel]) -> None:
    add, viewer = window.add_action, window.viewer
    tour = DifferenceTour(
        viewer, window.banner, lambda: scores.content.dataset.ranking if scores.content else []
    )
    tip = "Jump to where the results disagree most; or, with a baseline, to where the selected pane beats it."
    add("Analyse", "Show me where they differ", lambda: tour.step(1), "N", tip)
    add("Analyse", "Back to the previous difference", lambda: tour.step(-1), "Shift+N")
    window.menu("Analyse").addSeparator()
    tip = "Magnify around the mouse in every pane."
    add("Analyse", "Loupe", partial(viewer.use_tool, Loupe(viewer)), "L", tip, True)
    tip = "At high zoom, outline each pixel and write its values in it."
    add("Analyse", "Pixel grid", partial(viewer.use_tool, PixelGrid(viewer)), "", tip, True).trigger()


def add_plots(window: MainWindow) -> dict[str, Dock]:
    """Returns their docks, under the names that lessons give them."""
    docks: dict[str, Dock] = {
        name: window.add_dock(name, title, partial(view, window.viewer), tip=tip, menu="Analyse")
        for name, title, view, tip in _PLOTS
    }
    window.menu("Analyse").addSeparator()
    return docks


def add_scores(window: MainWindow) -> tuple[Dock[ScoresPanel], FolderCommands]:
    folders: FolderCommands = FolderCommands(
        window, window.comparison, window.files, window.banner, lambda: dock.present().choose(Scope.DATASET)
    )
    window.files.handlers.append(folders.take)
    tip = "Step through a folder of truths, or of input and truth folders, and score every image."
    window.add_action("File", "Open a dataset…", folders.ask_dataset, "Ctrl+Shift+O", tip)
    make_panel = partial(
        ScoresPanel, window.viewer, window.banner, lambda: folders.ask_dataset(beside_others=True)
    )
    tip = "The scores of this image, a region or a dataset, to sort and copy."
    dock = window.add_dock("scores", "Scores", make_panel, shortcut="Ctrl+T", tip=tip, menu="Analyse")
    window.add_action("Analyse", "Draw a region to score", lambda: dock.present().sketch(), "R")
    window.menu("Analyse").addSeparator()
    return dock, folders


def add_figure(window: MainWindow) -> None:
    boxes: Boxes = Boxes(window.viewer, window.banner, lambda: dock.present())
    window.viewer.use_tool(boxes)
    tip = "Preview the paper figure: the image with boxes, and each pane's crops."
    make_view = partial(FigureView, window.viewer, boxes, window.files, window.banner)
    dock = window.add_dock("figure", "Figure", make_view, tip=tip, menu="Analyse")
    window.add_action("Analyse", "Draw a box for the figure", boxes.sketch, "B")
    tip = "Save the paper figure as PDF, PNG or SVG."
    window.add_action("File", "Export figure…", lambda: dock.present().export(), "Ctrl+E", tip)


def add_file_commands(window: MainWindow, folders: FolderCommands) -> None:
    add, comparison = window.add_action, window.comparison
    commands = FileCommands(window, comparison, window.files, window.banner)
    window.files.handlers.append(commands.take)
    tip = "Save the image's or dataset's path, the panes, their settings, the camera and the boxes."
    add("File", "Save comparison…", commands.save_comparison, "Ctrl+Shift+S", tip)
    window.menu("File").addSeparator()
    add("File", "Open an input and its truth…", commands.ask_pair, tip="Score on a ready-made pair.")
    add("File", "Load a truth for this image…", commands.ask_truth, tip="Treat this image as the input.")

    def pin(pane: Pane | None) -> None:
        if pane is None or pane.method is None:
            window.banner.inform("Click a method's pane first, and then pin it.")
        else:
            comparison.pin(pane.id)
            window.banner.inform(
                f"Pinned {pane.title}. Change its settings to compare it with the pinned pane."
            )

    window.menu("Methods").addSeparator()
    tip = "Keep a copy of the selected pane at its settings."
    add("Methods", "Pin this pane", lambda: pin(comparison.selected), "P", tip)
    tip = "For pinned and outside panes."
    add("Methods", "Rename this pane…", lambda: commands.rename(comparison.view.selected), "F2", tip)
    tip = "The shrunk image, to give to another program."
    save_input = add("Methods", "Save the input…", commands.save_input, tip=tip)
    tip = "Another method's results, matched by name. Or drop the folder here."
    adders = [add("Methods", "Add a folder of results…", folders.ask_results, tip=tip)]
    tip = "One result, an ONNX or PyTorch network, a model, or a Python file with upscale(image, scale)."
    adders.append(add("Methods", "Add a method from a file…", commands.ask_method, tip=tip))
    window.method_panel.add_menu.addActions(adders)

    def extend_menu(menu: QMenu, pane: Pane) -> None:
        if pane.kind == "method":
            menu.addAction("Pin this pane", lambda: pin(pane))
        if pane.kind == "input":
            menu.addAction(save_input)
        if pane.removable:
            menu.addAction("Rename…", lambda: commands.rename(pane.id))
        if (path := pane.path) and comparison.pane("truth") is None:
            menu.addAction("Use as the truth", lambda: commands.use_truth(path))

    window.pane_menu_hooks.append(extend_menu)
