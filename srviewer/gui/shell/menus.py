"""The window's own menu entries and keys, and what they do."""

from functools import partial

from PySide6.QtGui import QAction, QGuiApplication, QImage
from PySide6.QtWidgets import QMenu

from srviewer.comparison.panes import Pane
from srviewer.comparison.samples import SAMPLES
from srviewer.comparison.setup import Layout, Mode
from srviewer.comparison.source import size_text
from srviewer.gui.dialogs.help_dialogs import AboutDialog, KeysDialog
from srviewer.gui.panels.frame_bar import FrameBar
from srviewer.gui.shell.main_window import MainWindow
from srviewer.gui.shell.toolbar import MODES
from srviewer.gui.viewer.overview import Overview
from srviewer.gui.widgets.qimage import image_from
from srviewer.gui.widgets.theme import THEMES
from srviewer.methods.core.interface import SCALES

_ZOOM_STEP = 2**0.5


def add_pane_keys(window: MainWindow) -> None:
    window.key_help += [
        ("Wheel or pinch", "Zoom at the cursor"),
        ("Drag, or arrows", "Pan"),
        ("1 to 9", "Show that pane alone, in place"),
        ("Hold Shift", "Show the truth, or else the input"),
        ("Double-click", "One pane, and back"),
        ("Esc", "Cancel, or go back"),
    ]
    window.add_action("", "Cancel", lambda: _escape(window), "Esc")
    for number in range(1, 10):
        window.add_action("", f"Pane {number}", lambda n=number: _flip_to(window, n), str(number))


def add_frame_bar(window: MainWindow) -> None:
    bar = FrameBar(window.comparison, window.events)
    window.top_area.addWidget(bar)
    window.key_help += [("J and K", "The frame or page before, and after"), ("/", "The next channel or band")]
    window.add_action("", "Previous frame", lambda: bar.step(-1), "J")
    window.add_action("", "Next frame", lambda: bar.step(1), "K")
    window.add_action("", "Next channel", bar.next_channel, "/")


def add_last_entries(window: MainWindow) -> None:
    """Those that belong under whatever other features have added."""
    add = window.add_action
    for title in ("File", "View", "Help"):
        window.menu(title).addSeparator()
    add("File", "Quit", lambda: window.strip.may_stop() and window.close(), "Ctrl+Q")
    themes = {theme: (theme.capitalize(), "") for theme in THEMES}
    window.add_choices("View/Theme", themes, window.set_theme, lambda: window.settings.theme)
    add("View", "Reset panels", window.reset_layout, tip="Put the panels back where they first were.")
    tip = "List the keys and gestures."
    add("Help", "Keys", lambda: window.show_dialog(KeysDialog(window, window.key_groups())), "?; F1", tip)
    add("Help", "About srviewer", lambda: window.show_dialog(AboutDialog(window)))


def add_file_entries(window: MainWindow) -> list[QAction]:
    """Returns those that leaf through the folder."""
    add, files, menu = window.add_action, window.files, window.menu("File")
    add("File", "Open…", files.ask, "Ctrl+O", "Images, a comparison, a lesson, a network or a Python method.")
    add("File", "Open a folder…", files.ask_folder, "Ctrl+B", "Enlarge all its images, with its subfolders.")
    recent = window.menu("File/Open recent")
    recent.aboutToShow.connect(lambda: files.fill_recent(recent))
    for sample in SAMPLES:
        add("File/Open sample", sample.title, lambda path=sample.path: files.open([path]), tip=sample.credit)
    backward = add("File", "Previous image in the folder", lambda: window.step(-1), "PgUp")
    forward = add("File", "Next image in the folder", lambda: window.step(1), "PgDown")
    menu.addSeparator()
    add("File", "Save result…", window.save, "Ctrl+S", "Save the enlarged image, or all those in the strip.")
    menu.addSeparator()
    add("File", "Copy picture", lambda: _copy(window), "Ctrl+C", "Copy the selected pane, whole.")
    add("File", "Paste image", lambda: files.take(QGuiApplication.clipboard().mimeData()), "Ctrl+V")
    menu.addSeparator()

    def extend_menu(pane_menu: QMenu, pane: Pane) -> None:
        pane_menu.addAction("Copy picture", lambda: _copy(window, pane.id))
        if pane.method:
            pane_menu.addAction("Save this result…", lambda: window.save_one(pane.id))

    window.pane_menu_hooks.append(extend_menu)
    return [backward, forward]


def add_view_entries(window: MainWindow) -> None:
    add, comparison, viewer, menu = window.add_action, window.comparison, window.viewer, window.menu("View")
    add("View", "Zoom in", lambda: viewer.zoom_by(_ZOOM_STEP), "+; =")
    add("View", "Zoom out", lambda: viewer.zoom_by(1 / _ZOOM_STEP), "-")
    add("View", "Fit", viewer.zoom_to_fit, "F", "Show the whole picture.")
    add("View", "100%", viewer.zoom_to_actual_size, "Ctrl+0", "One pixel to a pixel.")
    menu.addSeparator()
    add("View", "Grid", lambda: comparison.look(layout=Layout.GRID), "G", "All panes side by side.")
    add("View", "Flip", lambda: comparison.look(layout=Layout.FLIP), tip="One pane at a time: press 1 to 9.")
    add("View", "Wipe", lambda: _toggle_wipe(window), "W", "Between the last two panes chosen.")
    add("View", "Move the wipe left", lambda: window.grid.wipe.nudge(-1), "[")
    add("View", "Move the wipe right", lambda: window.grid.wipe.nudge(1), "]")
    tip = "When zoomed in, a small map in the input's pane shows where you are."
    add("View", "Overview map", partial(viewer.use_tool, Overview(comparison)), "", tip, True).trigger()
    tip = "Fill the screen with the panes, and make their labels large."
    add("View", "Present", lambda: window.set_presenting(not window.appearance.presenting), "F11", tip)
    menu.addSeparator()
    tip = "The panel on the left: the size, the repairs and the methods."
    side = window.add_dock("methods", "Methods", lambda _: window.side_panel, "left", True, "Ctrl+M", tip)
    headings = {Mode.SCORE: "Methods", Mode.ENLARGE: "Size"}
    window.events.setup_changed.connect(lambda: side.heading.setText(headings[comparison.setup.mode]))


def add_method_entries(window: MainWindow) -> None:
    comparison, menu = window.comparison, window.menu("Methods")
    window.add_choices("Methods", MODES, comparison.choose_mode, lambda: comparison.setup.mode)
    scales = {scale: (f"×{scale}", "") for scale in SCALES}
    window.add_choices(
        "Methods/Scale", scales, lambda scale: comparison.change(scale=scale), lambda: comparison.setup.scale
    )
    menu.addSeparator()
    tip = "Read changed files again, and run what was cancelled or failed."
    window.add_action("Methods", "Resume or reload", comparison.refresh, "Ctrl+R", tip)
    tip = "Make a model from a folder of your own images."
    window.add_action("Methods", "Train on my images…", lambda: _train(window), tip=tip)


def _flip_to(window: MainWindow, number: int) -> None:
    panes = window.comparison.panes
    if number <= len(panes):
        window.comparison.choose_pane(panes[number - 1].id, Layout.FLIP)


def _toggle_wipe(window: MainWindow) -> None:
    wiping = window.comparison.view.layout is Layout.WIPE
    window.comparison.look(layout=Layout.GRID if wiping else Layout.WIPE)


def _escape(window: MainWindow) -> None:
    """Back out of one thing at a time."""
    if any(tool.escape() for tool in window.viewer.tools[::-1]):
        return
    if any(task.label for task in window.scheduler.tasks):
        window.comparison.cancel()
    elif window.banner.text:
        window.banner.hide()
    elif window.comparison.view.layout is not window.comparison.setup.usual_layout:
        window.comparison.look(layout=window.comparison.setup.usual_layout)
    else:
        window.set_presenting(False)


def _copy(window: MainWindow, pane_id: str | None = None) -> None:
    pane = window.comparison.pane(pane_id or window.comparison.view.selected)
    if pane is None or pane.result is None:
        window.banner.inform("There is nothing to copy yet: the selected pane is not finished.")
        return
    pixels, shown = pane.result.pixels, pane.result.pyramid.layers[0]
    depth = "" if pixels.itemsize == 1 else " The copy has 8 bits; saving keeps the full depth."

    def offer(image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        window.banner.inform(f"Copied {pane.title}, {size_text(pixels.shape)}.{depth}")

    window.scheduler.submit(_copy, lambda _: image_from(shown), offer)


def _train(window: MainWindow) -> None:
    from srviewer.gui.dialogs.train_dialog import TrainDialog

    window.show_dialog(TrainDialog(window, window.comparison, window.banner, window.method_panel.method))
