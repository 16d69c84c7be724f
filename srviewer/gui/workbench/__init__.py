"""The workbench: seeing, measuring and publishing the differences."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from srviewer.comparison.analysis.maps import MAP_KINDS, MapKind
from srviewer.comparison.panes import Pane
from srviewer.gui.viewer.tools import PaneTool
from srviewer.gui.workbench.boxes import Boxes
from srviewer.gui.workbench.difference_tour import DifferenceTour
from srviewer.gui.workbench.figure import FigureView
from srviewer.gui.workbench.file_commands import FileCommands
from srviewer.gui.workbench.folder_scores import FolderScores
from srviewer.gui.workbench.loupe import Loupe, PixelGrid
from srviewer.gui.workbench.maps import MapBar
from srviewer.gui.workbench.plots import ProfileView, SpectrumView
from srviewer.gui.workbench.region_scores import ProtocolControls, RegionScores

if TYPE_CHECKING:
    from srviewer.gui.shell.main_window import MainWindow


def install(window: "MainWindow") -> None:
    _add_maps(window)
    _add_seeing(window)
    _add_measuring(window)
    _add_figure(window)
    _add_exchange(window)


def _add_maps(window: "MainWindow") -> None:
    bar = cache(lambda: MapBar(window))
    window.add_action("Analyse", "Difference", lambda: bar().toggle(), "D", "Show or hide the last map.")
    group = QActionGroup(window)

    def choose(kind: MapKind | None, _: bool) -> None:
        bar().choose(kind)

    kinds = [None, *MAP_KINDS]
    for kind in kinds:
        title, tip = (kind.title, f"{kind.meaning}.") if kind else ("No map", "Show the pictures.")
        group.addAction(
            window.add_action("Analyse/Map", title, partial(choose, kind), tip=tip, checkable=True)
        )
    window.menu("Analyse/Map").aboutToShow.connect(
        lambda: group.actions()[kinds.index(bar().kind)].setChecked(True)
    )


def _add_seeing(window: "MainWindow") -> None:
    add, grid, tour, pixel_grid = window.add_action, window.grid, DifferenceTour(window), PixelGrid()

    def switch(tool: PaneTool, on: bool) -> None:
        grid.add_tool(tool) if on else grid.remove_tool(tool)

    tip = "Jump to the next of the regions where the results disagree most."
    add("Analyse", "Show me where they differ", lambda: tour.step(1), "N", tip)
    add("Analyse", "Back to the previous difference", lambda: tour.step(-1), "Shift+N")
    window.menu("Analyse").addSeparator()
    add("Analyse", "Loupe", partial(switch, Loupe()), "L", "Magnify around the mouse in every pane.", True)
    tip = "At high zoom, outline each pixel and write its values in it."
    add("Analyse", "Pixel grid", partial(switch, pixel_grid), tip=tip, checkable=True).trigger()
    tip = "Plot every pane's pixels along one line."
    window.add_dock("profile", "Line profile", lambda: ProfileView(window), tip=tip, menu="Analyse")
    tip = "Plot which frequencies each method restored."
    window.add_dock("spectrum", "Spectrum", lambda: SpectrumView(window), tip=tip, menu="Analyse")
    window.menu("Analyse").addSeparator()


def _add_measuring(window: "MainWindow") -> None:
    add = window.add_action
    tip = "PSNR and SSIM for what is visible, or for a region that you draw."
    window.add_dock("region", "Region scores", lambda: RegionScores(window), tip=tip, menu="Analyse")
    add("Analyse", "Draw a region to score", lambda: _presented(window, "region").sketch(), "R")
    window.score_extras.append(lambda: ProtocolControls(window))

    def show_protocol() -> None:
        _presented(window, "scores").findChild(ProtocolControls).channel.setFocus()

    add("Analyse", "Scoring protocol…", show_protocol, tip="Luma or RGB, and the border that is left out.")
    window.add_dock("evaluation", "Folder scores", lambda: FolderScores(window), menu="Analyse")
    tip = "Score the methods on show on every image in a folder."
    add("Analyse", "Evaluate a folder…", lambda: _presented(window, "evaluation").ask(), tip=tip)
    window.menu("Analyse").addSeparator()


def _add_figure(window: "MainWindow") -> None:
    boxes = Boxes(window)
    window.grid.add_tool(boxes)
    tip = "Preview the paper figure: the image with boxes, and each pane's crops."
    window.add_dock("figure", "Figure", lambda: FigureView(window, boxes), tip=tip, menu="Analyse")
    window.add_action("Analyse", "Draw a box for the figure", boxes.sketch, "B")
    tip = "Save the paper figure as PDF, PNG or SVG."
    window.add_action("File", "Export figure…", lambda: _presented(window, "figure").export(), "Ctrl+E", tip)


def _add_exchange(window: "MainWindow") -> None:
    add, commands, comparison = window.add_action, FileCommands(window), window.comparison
    window.drop_handlers.append(commands.take)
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
    add(
        "Methods",
        "Pin this pane",
        lambda: pin(comparison.selected),
        "P",
        "Keep a copy of the selected pane at its settings.",
    )
    add(
        "Methods",
        "Rename this pane…",
        lambda: commands.rename(comparison.view.selected),
        "F2",
        "For pinned and outside panes.",
    )
    add(
        "Methods", "Save the input…", commands.save_input, tip="The shrunk image, to give to another program."
    )
    add("Methods", "Add an outside result…", commands.ask_result, tip="Or drop the file on a pane.")
    add("Methods", "Load an ONNX model…", commands.ask_model, tip="Run someone else's network as a method.")

    def extend_menu(menu: QMenu, pane: Pane) -> None:
        if pane.kind == "method":
            menu.addAction("Pin this pane", lambda: pin(pane))
        if pane.kind == "input":
            menu.addAction(window.action("Save the input…"))
        if pane.removable:
            menu.addAction("Rename…", lambda: commands.rename(pane.id))
        if (path := pane.path) and comparison.pane("truth") is None:
            menu.addAction("Use as the truth", lambda: commands.use_truth(path))

    window.pane_menu_hooks.append(extend_menu)


def _presented(window: "MainWindow", dock_name: str) -> Any:
    window.docks[dock_name].present()
    return window.docks[dock_name].content
