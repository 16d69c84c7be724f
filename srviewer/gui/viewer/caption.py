"""The words that go with a pane: its caption above, and a notice in it when it has no picture to show."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from srviewer.comparison.panes import Pane
from srviewer.comparison.source import size_text
from srviewer.comparison.state import Comparison
from srviewer.gui.widgets.controls import (
    ElidedLabel,
    button,
    column,
    holding,
    icon_button,
    label,
    plain_tip,
    row,
)
from srviewer.imaging.metrics import METRICS, Score
from srviewer.workflows.scores import best_pane, conditions, gain_over


def seconds_text(seconds: float) -> str:
    return f"{max(seconds * 1000, 1):.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


class Caption(QFrame):
    clicked = Signal()
    choice_requested = Signal()
    close_requested = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.number, self.best, self.time = label(), label("★ Best"), ElidedLabel(muted=True)
        self.title, self.score, self.note = ElidedLabel(heading=True), ElidedLabel(), ElidedLabel(muted=True)
        self.time.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.number.setObjectName("number")
        self.best.setObjectName("best")
        self.best.setToolTip("The highest PSNR of the panes.")
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.chooser = icon_button(
            "down", "Choose pane", "Show another pane here.", self.choice_requested.emit
        )
        self.closer = icon_button("close", "Remove pane", "Remove this pane.", self.close_requested.emit)
        first = row(self.number, self.title, self.chooser, self.best, self.note, self.closer, grows=self.note)
        self._scores = holding(row(self.score, self.time, grows=self.time))
        self.setLayout(column(first, self._scores, spacing=1, margins=(8, 3, 8, 1)))

    def describe(
        self, pane: Pane, comparison: Comparison, picture_label: str, score_text: str | None
    ) -> None:
        result, number = pane.result if score_text is None else None, comparison.panes.index(pane) + 1
        is_plain = not comparison.setup.compares
        for part in (self.number, self._scores):
            part.setVisible(not is_plain)
        if is_plain:
            self._describe_plainly(pane, comparison, picture_label)
            return
        self.number.setText(str(number))
        self.number.setToolTip(f"Press {number} to see this pane alone." if number < 10 else "")
        self.title.setText(pane.title)
        self.note.setText(picture_label or _note(pane))
        self.best.setVisible(score_text is None and pane is best_pane(comparison.panes))
        self.closer.setVisible(pane.removable)
        wordings = _wordings(pane.score, comparison.baseline) if pane.score else [_status(pane, comparison)]
        wordings = wordings if score_text is None else [score_text]
        self.score.ensurePolished()
        room = self.width() - 20 - (70 if self.property("large") else 0)
        fitting = (text for text in wordings if self.score.fontMetrics().horizontalAdvance(text) <= room)
        self.score.setText(next(fitting, wordings[-1]))
        self.time.setText(seconds_text(result.seconds) if result and result.seconds is not None else "")
        spare = self.width() - 24 - self.score.sizeHint().width()
        self.time.setVisible(self.time.sizeHint().width() <= spare)
        lines = [pane.title, self.note.text(), wordings[0], self.time.text()]
        if pane.score and score_text is None:
            baseline = comparison.baseline_pane.title if comparison.baseline_pane else "the baseline"
            lines += [f"PSNR, its gain over {baseline}, and SSIM.", conditions(comparison.setup)]
        self.setToolTip(plain_tip("\n".join(filter(None, lines))))

    def _describe_plainly(self, pane: Pane, comparison: Comparison, picture_label: str) -> None:
        source = comparison.source
        shape = source and (source.shape if pane.method else source.input.shape)
        self.title.setText("After" if pane.method else "Before")
        self.note.setText(picture_label or (size_text(shape) if shape else ""))
        self.best.hide()
        self.closer.hide()
        self.setToolTip(plain_tip("\n".join(filter(None, (pane.title, _note(pane))))))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()


def _note(pane: Pane) -> str:
    """What the method chose, and what the user did. A pinned pane has the latter in its title."""
    settings = pane.spec.settings_text if pane.spec and pane.kind == "method" else ""
    return "; ".join(filter(None, (pane.result.note if pane.result else "", settings)))


def _wordings(score: Score, baseline: Score | None) -> list[str]:
    """From the fullest to the shortest."""
    gain = gain_over(baseline, score)
    gained = f" ({gain:+.2f})".replace("-", "−") if gain else ""
    psnr, ssim = METRICS["psnr"].text(score.psnr) + " dB", METRICS["ssim"].text(score.ssim)
    return [
        f"PSNR {psnr}{gained}   SSIM {ssim}",
        f"{psnr}{gained}   SSIM {ssim}",
        f"{psnr}{gained}  {ssim}",
        f"{psnr}  {ssim}",
    ]


def _status(pane: Pane, comparison: Comparison) -> str:
    if pane.result:
        size = size_text(pane.result.pixels.shape)
        return size + ("   Scoring…" if pane.job and comparison.pane("truth") else "")
    if pane.error or pane.stopped:
        return "Failed" if pane.error else "Cancelled"
    done = f" {pane.job.done:.0%}" if pane.job and pane.job.done else ""
    return ("Updating…" if pane.stale else "Working…") + done


class Notice(QFrame):
    """Says why a pane is not up to date, and offers the next step."""

    def __init__(self, canvas: QWidget, retry: Callable[[], None]) -> None:
        super().__init__(canvas)
        self.message = label(wrap=True)
        self.retry = button("Try again", "Run what was cancelled or failed (Ctrl+R).", retry)
        self.setLayout(column(self.message, row(None, self.retry), margins=(12, 10, 12, 10)))

    def describe(self, pane: Pane, room: QRect) -> None:
        stopped = (
            "Cancelled before it was scored." if pane.result else "Cancelled. This picture is out of date."
        )
        text = pane.error or (stopped if pane.stopped else "")
        self.setVisible(bool(text))
        if not text:
            return
        self.message.setText(text)
        self.setToolTip(plain_tip(text))
        self.retry.setText("Try again" if pane.error else "Resume")
        self.retry.setVisible(pane.stopped or pane.result is None)
        width = min(room.width() - 16, 380)
        area = QRect(0, 0, width, min(self.heightForWidth(width), room.height() - 8))
        area.moveCenter(room.center())
        self.setGeometry(area)
