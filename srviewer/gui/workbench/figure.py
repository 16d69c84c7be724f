"""The figure dock: a live preview of the paper figure, and its export."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from srviewer.errors import SrviewerError
from srviewer.gui.dialogs.file_opener import FileOpener
from srviewer.gui.panels.dock_view import DockView
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets import prompts
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import button, column, describe, holding, menu_text, row
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.workbench.boxes import Boxes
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
        self.left_out: set[str] = set()
        self._latest = Latest(self.scheduler, self._show, self._explain, Priority.ANALYSIS)
        tip = "Caption each crop with its own scores, not the image's."
        self.crop_scores = describe(QCheckBox("Score each crop"), "Score each crop", tip)
        self.crop_scores.toggled.connect(self.follow)
        self.columns = button("Columns", "Choose the panes that the figure shows.")
        self.columns.setMenu(QMenu(self.columns))
        self.columns.menu().aboutToShow.connect(self._list_columns)
        self.add_button = button("Draw box", "Drag on any pane, or press Enter (B).", boxes.sketch)
        self.remove_button = button(
            "Remove box", "Remove the last box. With none, two are suggested.", boxes.remove_last
        )
        self.export_button = button("Export…", "Save as PDF, PNG or SVG (Ctrl+E).", self.export)
        buttons = row(self.add_button, self.remove_button), row(self.columns, self.export_button)
        side = holding(column(*buttons, self.crop_scores, None))
        self.setLayout(row(side, self.preview, spacing=12, margins=(12, 2, 12, 6), grows=self.preview))

    def refresh(self) -> None:
        self.crop_scores.setEnabled(self.comparison.pane("truth") is not None)
        try:
            content = self._content()
        except SrviewerError as error:
            self._latest.forget()
            self._explain(str(error))
            return

        def work(progress: Progress) -> tuple[Content, QImage]:
            page = lay_out(content)
            progress(0.3)
            return content, QImage.fromData(draw(page, "png"))

        if self._latest.request(content, work):
            self.preview.show_image(QImage(), "Drawing…")

    def rest(self) -> None:
        self._latest.forget()
        self._explain("")

    def export(self) -> None:
        try:
            content = self._content()
        except SrviewerError as error:
            self._banner.warn(f"The figure cannot be made. {error}")
            return
        suggested = self._files.folder / f"{Path(content.source.name).stem}-figure.pdf"
        if path := prompts.ask_save(self, "Export the figure", suggested, _FILTER):
            self.scheduler.submit(
                ("export the figure", path),
                lambda progress: save_figure(content, path, overwrite=True, progress=progress),
                lambda _: self._banner.inform(f"Saved the figure as {path.name}."),
                label=f"Saving {path.name}",
            )

    def _content(self) -> Content:
        return Content.of(self.comparison, self.left_out, self.crop_scores.isChecked())

    def _show(self, answer: tuple[Content, QImage]) -> None:
        content, image = answer
        self.preview.show_image(image)
        self._boxes.suggested = () if content.chosen_boxes else content.boxes
        self.viewer.redraw()

    def _explain(self, message: str) -> None:
        self.preview.show_image(QImage(), message)
        self._boxes.suggested = ()
        self.viewer.redraw()

    def _list_columns(self) -> None:
        menu = self.columns.menu()
        menu.clear()
        for pane in self.comparison.panes:
            action = menu.addAction(menu_text(pane.title), partial(self._toggle, pane.id))
            action.setCheckable(True)
            action.setChecked(pane.id not in self.left_out)

    def _toggle(self, pane_id: str) -> None:
        self.left_out ^= {pane_id}
        self.follow()
