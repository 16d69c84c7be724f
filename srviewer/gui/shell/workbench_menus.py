"""The workbench's menu entries and docks."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtWidgets import QMenu

from srviewer.comparison.analysis.maps import MAP_KINDS, MapKind
from srviewer.comparison.panes import Pane
from srviewer.gui.panels.scores_panel import ScoresPanel
from srviewer.gui.shell.main_window import MainWindow
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.workbench.boxes import Boxes
from srviewer.gui.workbench.difference_tour import DifferenceTour
from srviewer.gui.workbench.figure import FigureView
from srviewer.gui.workbench.file_commands import FileCommands
from srviewer.gui.workbench.folder_scores import FolderScores
from srviewer.gui.workbench.loupe import Loupe, PixelGrid
from srviewer.gui.workbench.maps import MapBar
from srviewer.gui.workbench.plots import ProfileView, SpectrumView
from srviewer.gui.workbench.region_scores import RegionScores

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


def add_close_looks(window: MainWindow) -> None:
    add, viewer, tour = window.add_action, window.viewer, DifferenceTour(window.viewer, window.banner)
    tip = "Jump to the next of the regions where the results disagree most."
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


def add_scores(window: MainWindow, scores: Dock[ScoresPanel]) -> None:
    add, banner = window.add_action, window.banner
    tip = "PSNR and SSIM for what is visible, or for a region that you draw."
    make_region = partial(RegionScores, window.viewer, banner)
    region = window.add_dock("region", "Region scores", make_region, tip=tip, menu="Analyse")
    add("Analyse", "Draw a region to score", lambda: region.present().sketch(), "R")
    tip = "Luma or RGB, and the border that is left out."
    add("Analyse", "Scoring protocol…", lambda: scores.present().protocol.channel.setFocus(), tip=tip)
    make_folder = partial(FolderScores, window.comparison, banner)
    folder = window.add_dock("evaluation", "Folder scores", make_folder, menu="Analyse")
    tip = "Score the methods on show on every image in a folder."
    add("Analyse", "Evaluate a folder…", lambda: folder.present().ask(), tip=tip)
    window.menu("Analyse").addSeparator()


def add_figure(window: MainWindow) -> None:
    boxes: Boxes = Boxes(window.viewer, window.banner, lambda: dock.present())
    window.viewer.use_tool(boxes)
    tip = "Preview the paper figure: the image with boxes, and each pane's crops."
    make_view = partial(FigureView, window.viewer, boxes, window.files, window.banner)
    dock = window.add_dock("figure", "Figure", make_view, tip=tip, menu="Analyse")
    window.add_action("Analyse", "Draw a box for the figure", boxes.sketch, "B")
    tip = "Save the paper figure as PDF, PNG or SVG."
    window.add_action("File", "Export figure…", lambda: dock.present().export(), "Ctrl+E", tip)


def add_file_commands(window: MainWindow) -> None:
    add, comparison = window.add_action, window.comparison
    commands = FileCommands(window, comparison, window.files, window.banner)
    window.files.handlers.append(commands.take)
    add("File", "Open comparison…", commands.ask_comparison, "Ctrl+Shift+O")
    tip = "Save the image's path, the panes, their settings, the camera and the boxes."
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
    add("Methods", "Add an outside result…", commands.ask_result, tip="Or drop the file on a pane.")
    add("Methods", "Load an ONNX model…", commands.ask_model, tip="Run someone else's network as a method.")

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
