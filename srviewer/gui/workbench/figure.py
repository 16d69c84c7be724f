"""The figure dock: a live preview of the paper figure, and its export."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.gui.dialogs.file_opener import FileOpener
from srviewer.gui.panels.dock_view import DockView
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import button, column, describe, holding, row
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.workbench.boxes import Boxes
from srviewer.gui.workbench.figure_columns import FigureColumns
from srviewer.imaging.sizes import UNITS_IN_AN_INCH
from srviewer.runtime.parallel import Progress
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Latest
from srviewer.workflows.figures.content import Content
from srviewer.workflows.figures.drawing import FORMATS, draw, save_figure
from srviewer.workflows.figures.layout import lay_out

_FILTER = ";;".join(f"{kind.upper()} (*.{kind})" for kind in FORMATS)


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image, self.message = QImage(), ""
        self._fitted = QImage()
        self.setMinimumSize(200, 120)
        describe(self, "Figure preview", "The figure as it will be saved. Drag a box by its edge to move it.")

    def show_image(self, image: QImage, message: str = "") -> None:
        self.image, self._fitted, self.message = image, QImage(), message
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image.isNull():
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message
                )
                return
            ratio = self.devicePixelRatioF()
            size = self.image.size().scaled(self.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio)
            if self._fitted.size() != size:
                self._fitted = self.image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
            corner = QPointF(round((self.width() - size.width() / ratio) / 2), 0)
            painter.drawImage(QRectF(corner, QSizeF(size) / ratio), self._fitted)


class FigureView(DockView):
    height_share = 0.4

    def __init__(self, viewer: Viewer, boxes: Boxes, files: FileOpener, banner: Banner, dock: Dock) -> None:
        super().__init__(viewer, dock, viewer.events.setup_changed)
        self.preview, self._boxes, self._files, self._banner = Preview(), boxes, files, banner
        self._helper = Comparison()
        """Computes, in the background, the images that are not on show."""
        self._latest = Latest(self.scheduler, self._show, self._explain, Priority.ANALYSIS)
        tip = "Caption each crop with its own scores, not the image's."
        self.crop_scores = describe(QCheckBox("Score each crop"), "Score each crop", tip)
        self.crop_scores.clicked.connect(lambda: self._restyle(crop_scores=self.crop_scores.isChecked()))
        self.columns = FigureColumns(self.comparison)
        tip = "The figure's width in print. One column of a paper is about 8.3 cm, and both are 17.8."
        self.page_width = describe(QDoubleSpinBox(suffix=" cm", decimals=1), "Width", tip)
        self.page_width.setRange(2.6, 254)
        self.page_width.setKeyboardTracking(False)
        self.page_width.valueChanged.connect(lambda cm: self._restyle(inches=cm / UNITS_IN_AN_INCH["cm"]))
        tip = "Drag on any pane, or press Enter (B). In a dataset, each image keeps its boxes."
        self.add_button = button("Draw box", tip, boxes.sketch)
        self.remove_button = button(
            "Remove box", "Remove the last box. With none, two are suggested.", boxes.remove_last
        )
        self.export_button = button("Export…", "Save as PDF, PNG or SVG (Ctrl+E).", self.export)
        buttons = row(self.add_button, self.remove_button), row(self.page_width, self.export_button)
        side = holding(column(*buttons, self.crop_scores, self.columns, grows=self.columns))
        side.setFixedWidth(max(each.sizeHint().width() for each in buttons))
        self.setLayout(row(side, self.preview, spacing=12, margins=(12, 2, 12, 6), grows=self.preview))

    def refresh(self) -> None:
        self.crop_scores.setEnabled(self.comparison.pane("truth") is not None)
        self.crop_scores.setChecked(self.comparison.setup.figure.crop_scores)
        self.columns.refresh()
        with QSignalBlocker(self.page_width):
            self.page_width.setValue(self.comparison.setup.figure.inches * UNITS_IN_AN_INCH["cm"])
        try:
            content = Content.of(self.comparison)
        except SrviewerError as error:
            self._latest.forget()
            self._explain(str(error))
            return

        def work(progress: Progress) -> tuple[Content, QImage]:
            page = lay_out(whole := content.complete(progress, self._helper))
            progress(0.9)
            return whole, QImage.fromData(draw(page, "png"))

        if self._latest.request(content, work):
            self.preview.show_image(QImage(), "Drawing…")

    def rest(self) -> None:
        self._latest.forget()
        self._helper = Comparison()
        self._explain("")

    def export(self) -> None:
        try:
            content = Content.of(self.comparison)
        except SrviewerError as error:
            self._banner.warn(f"The figure cannot be made. {error}")
            return
        dataset, source = self.comparison.setup.dataset, self.comparison.source
        assert source is not None
        suggested = self._files.folder / f"{dataset.name if dataset else Path(source.name).stem}-figure.pdf"
        if path := prompts.ask_save(self, "Export the figure", suggested, _FILTER):
            self.scheduler.submit(
                ("export the figure", path),
                lambda progress: save_figure(
                    content.complete(progress), path, overwrite=True, progress=progress
                ),
                lambda _: self._banner.inform(f"Saved the figure as {path.name}."),
                label=f"Saving {path.name}",
            )

    def _restyle(self, **changes: Any) -> None:
        self.comparison.change(figure=replace(self.comparison.setup.figure, **changes))

    def _show(self, answer: tuple[Content, QImage]) -> None:
        content, image = answer
        self.preview.show_image(image)
        self._boxes.suggested = () if content.scenes[0].chosen_boxes else content.scenes[0].boxes
        self.viewer.redraw()

    def _explain(self, message: str) -> None:
        self.preview.show_image(QImage(), message)
        self._boxes.suggested = ()
        self.viewer.redraw()
