"""The row of the few controls that everyone needs."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QGridLayout, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget, QWidgetAction

from srviewer.comparison.samples import SAMPLES, Sample
from srviewer.comparison.setup import Layout, Mode
from srviewer.comparison.state import Comparison
from srviewer.gui.dialogs.file_opener import FileOpener
from srviewer.gui.events import Events
from srviewer.gui.widgets.controls import Segments, button, describe, label
from srviewer.gui.widgets.theme import icon
from srviewer.methods.core.interface import SCALES

MODES = {
    Mode.SCORE: ("Shrink and score", "Treat the image as the truth: shrink it, and score each method on it."),
    Mode.ENLARGE: ("Enlarge my image", "Make the image itself larger."),
}
LAYOUTS = {
    Layout.GRID: ("Grid", "All panes side by side (G)."),
    Layout.FLIP: ("Flip", "One pane at a time, in place (1 to 9)."),
    Layout.WIPE: ("Wipe", "Two panes, with a line to drag between them (W)."),
}
_THUMBNAIL = QSize(132, 99)


class Toolbar(QToolBar):
    def __init__(
        self, comparison: Comparison, events: Events, files: FileOpener, save: Callable[[], None]
    ) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.toggleViewAction().setVisible(False)
        self._comparison = comparison
        self.open = button(
            " Open", "Open one image or several (Ctrl+O). You can also drop them, or a folder.", files.ask
        )
        self.open.setIcon(icon("open"))
        self.samples = button(" Samples", "Try one of the built-in images.")
        self.gallery = Gallery(self, files)
        self.samples.setIcon(icon("samples"))
        self.samples.setProperty("opens_menu", True)
        self.samples.setMenu(self.gallery)
        self.mode = Segments(MODES, comparison.choose_mode)
        scales = {
            scale: (f"×{scale}", f"{scale} times the width. Saving offers any size.") for scale in SCALES
        }
        self.scale = Segments(scales, lambda scale: comparison.change(scale=scale))
        self.layouts = Segments(LAYOUTS, lambda layout: comparison.look(layout=layout))
        for layout, segment in self.layouts.buttons.items():
            segment.setIcon(icon(layout.value))
        self.save = button(
            " Save result", "Save the enlarged image, or all those in the strip (Ctrl+S).", save
        )
        self.save.setIcon(icon("save", "white"))
        self.save.setProperty("primary", True)
        scale_label = label("Scale", muted=True)
        for widget in (self.open, self.samples, _gap(), self.mode, _gap()):
            self.addWidget(widget)
        self._for_scoring = self.addWidget(scale_label), self.addWidget(self.scale)
        for widget in (_gap(stretches=True), self.layouts, _gap(), self.save):
            self.addWidget(widget)
        events.setup_changed.connect(self._show_state)
        events.view_changed.connect(self._show_state)
        self._show_state()

    def name_saving(self, is_for_many: bool) -> None:
        self.save.setText(" Save all" if is_for_many else " Save result")
        self.save.setAccessibleName(self.save.text().strip())

    def _show_state(self) -> None:
        self.mode.show_value(self._comparison.setup.mode)
        self.scale.show_value(self._comparison.setup.scale)
        for action in self._for_scoring:
            action.setVisible(self._comparison.setup.mode is Mode.SCORE)
        self.layouts.show_value(self._comparison.view.layout)
        self.save.setEnabled(self._comparison.source is not None)


def _gap(stretches: bool = False) -> QWidget:
    gap = QWidget()
    gap.setMinimumWidth(8)
    if stretches:
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    return gap


class Gallery(QMenu):
    """The samples as thumbnails, which are read when it is first opened."""

    def __init__(self, parent: QWidget, files: FileOpener) -> None:
        super().__init__(parent)
        self._files = files
        self.buttons: dict[str, QToolButton] = {}
        self.aboutToShow.connect(self._fill, Qt.ConnectionType.SingleShotConnection)

    def _fill(self) -> None:
        page, action = QWidget(), QWidgetAction(self)
        grid = QGridLayout(page)
        for number, sample in enumerate(SAMPLES):
            self.buttons[sample.name] = self._thumbnail(sample)
            grid.addWidget(self.buttons[sample.name], *divmod(number, 4))
        action.setDefaultWidget(page)
        self.addAction(action)

    def _thumbnail(self, sample: Sample) -> QToolButton:
        ratio = self.devicePixelRatioF()
        size = _THUMBNAIL * ratio
        picture = QPixmap(sample.path).scaled(
            size, Qt.AspectRatioMode.KeepAspectRatioByExpanding, Qt.TransformationMode.SmoothTransformation
        )
        picture = picture.copy((picture.width() - size.width()) // 2, 0, size.width(), size.height())
        picture.setDevicePixelRatio(ratio)
        thumbnail = describe(QToolButton(), sample.title, f"{sample.title}. {sample.credit}")
        thumbnail.setText(thumbnail.fontMetrics().elidedText(sample.title, Qt.TextElideMode.ElideRight, 132))
        thumbnail.setIcon(QIcon(picture))
        thumbnail.setIconSize(_THUMBNAIL)
        thumbnail.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        thumbnail.setProperty("quiet", True)
        thumbnail.clicked.connect(self.close)
        thumbnail.clicked.connect(lambda: self._files.open([sample.path]))
        return thumbnail
