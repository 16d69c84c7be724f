"""The list of keys, and the About box."""

from importlib import metadata
from textwrap import fill

from PySide6.QtWidgets import QDialog, QGridLayout, QLayout, QWidget

from srviewer.comparison.samples import SAMPLES
from srviewer.gui.widgets.controls import button, column, label, row
from srviewer.gui.widgets.theme import icon

_MOST_ROWS = 26
_CREDITS = {
    "Methods": "The VQ predictor follows “Example-based image super-resolution with class-specific "
    "predictors” (Li, Lam, Qiu, Shen and Wang, 2009). The GMM follows the work on maximizing a "
    "self-similarity prior in Mathematical Problems in Engineering, 2015, article 312423.",
    "Training images": "The Kodak suite (Eastman Kodak), the GB82 set (gianni-rosato, CC0), CLIC 2025 "
    "(Unsplash License), and the faces of the Olivetti Research Laboratory (Samaria and Harter, 1994).",
    "Samples": " ".join(f"{sample.title}: {sample.credit}" for sample in SAMPLES),
    "Built on": "Qt through PySide6 (LGPL), pyqtgraph, NumPy, SciPy, scikit-learn, scikit-image, Numba, "
    "Pillow, tifffile, imagecodecs, simplejpeg and OpenImageIO.",
}


class _Sheet(QDialog):
    def __init__(self, parent: QWidget, title: str, *parts: QWidget | QLayout) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        close = button("Close", "Close this (Esc).", self.accept)
        close.setDefault(True)
        layout = column(*parts, row(None, close), spacing=12, margins=(24, 20, 24, 16))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)


class KeysDialog(_Sheet):
    def __init__(self, parent: QWidget, groups: dict[str, list[tuple[str, str]]]) -> None:
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(4)
        across = down = 0
        for title, entries in groups.items():
            if down and down + len(entries) >= _MOST_ROWS:
                across, down = across + 3, 0
                grid.setColumnMinimumWidth(across - 1, 14)
            grid.addWidget(label(title, muted=True), down, across, 1, 2)
            for keys, effect in entries:
                down += 1
                grid.addWidget(label(fill(keys, 18), heading=True), down, across)
                grid.addWidget(label(fill(effect, 38)), down, across + 1)
            grid.setRowMinimumHeight(down + 1, parent.fontMetrics().height())
            down += 2
        super().__init__(parent, "Keys", grid)


class AboutDialog(_Sheet):
    def __init__(self, parent: QWidget) -> None:
        version = next((found.version for found in metadata.distributions(name="srviewer")), "")
        badge, name = label(), label(f"srviewer {version}", heading=True)
        badge.setPixmap(icon("srviewer").pixmap(64))
        name.setStyleSheet("font-size: 20px")
        motto = label("Explainable image super-resolution. Free software under the MIT licence.", muted=True)
        parts = [row(badge, column(None, name, motto, None, spacing=2), None, spacing=14)]
        for title, text in _CREDITS.items():
            words = label(text, wrap=True)
            words.setFixedWidth(600)
            parts.append(column(label(title, heading=True), words, spacing=2))
        super().__init__(parent, "About srviewer", *parts)
