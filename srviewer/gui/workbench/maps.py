"""Maps in place of the pictures, and the bar that holds their legend and gain."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QSlider, QWidget

from srviewer.comparison.analysis.maps import CLOSER, DETAIL, MAP_KINDS, MapKind, compute_map, map_extent
from srviewer.comparison.panes import Pane
from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.results import Result
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.controls import ElidedLabel, combo_box, describe, icon_button, label, row
from srviewer.imaging.arrays import Plane
from srviewer.runtime.parallel import Progress
from srviewer.runtime.scheduler import Latest

GAINS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.kind, self.ticks = MAP_KINDS[0], ("", "", "")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(130)

    def show_scale(self, kind: MapKind, limits: tuple[float, float]) -> None:
        low, high = limits
        sign, past = "+" if kind.signed else "", "≤" if high < low else "≥"
        start = f"{'≤' if kind.signed else ''}{low:.3g}".replace("-", "−")
        self.kind, self.ticks = kind, (start, f"{(low + high) / 2:.3g}", f"{past}{high:{sign}.3g}")
        describe(self, "Colour scale", f"{kind.meaning}. All panes share this scale.")
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, self.fontMetrics().height() + 12)

    def paintEvent(self, event: QPaintEvent) -> None:
        ramp, colours = QLinearGradient(0, 0, self.width(), 0), self.kind.colours
        ramp.setStops(
            [(step / (len(colours) - 1), QColor(*rgb)) for step, rgb in enumerate(colours.tolist())]
        )
        sides = (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight)
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, 1, self.width(), 10), ramp)
            for text, side in zip(self.ticks, sides, strict=True):
                painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, text)


class PaneMap:
    """One pane's map. Its values are kept, so that a change of gain only colours them again."""

    def __init__(self, viewer: Viewer, pane_id: str) -> None:
        self._viewer, self._pane_id = viewer, pane_id
        self._latest = Latest(viewer.comparison.scheduler, self._show)
        self._kept: tuple[object, Plane] | None = None
        self._meaning: object = None

    def request(self, result: Result, kind: MapKind, gain: float, rival: Result | None, caption: str) -> None:
        comparison = self._viewer.comparison
        source, channel, peak = comparison.source, comparison.protocol.channel, comparison.protocol.peak
        assert source is not None
        region, block = extent = map_extent(source.shape, comparison.visible_region)
        meaning, limits = (result, kind, rival, channel, peak), kind.limits(gain, source)
        if meaning != self._meaning:  # the old map would be read against the new legend
            self._viewer.set_picture(self._pane_id, None)
        self._meaning, key, kept = meaning, (meaning, extent), self._kept

        def work(progress: Progress) -> tuple[tuple[object, Plane], Pyramid, str]:
            if kept and kept[0] == key:
                values = kept[1]
            else:
                other = rival.pixels if rival else None
                values = compute_map(
                    kind,
                    result.pixels,
                    source,
                    channel,
                    peak=peak,
                    rival=other,
                    extent=extent,
                    progress=progress,
                )
            return (key, values), Pyramid.of(kind.paint(values, limits), block, origin=region[:2]), caption

        self._latest.request((key, limits, caption), work)

    def remove(self) -> None:
        self._latest.forget()
        self._viewer.set_picture(self._pane_id, None)

    def _show(self, answer: tuple[tuple[object, Plane], Pyramid, str]) -> None:
        self._kept, pyramid, caption = answer
        self._viewer.set_picture(self._pane_id, pyramid, caption)


class MapBar(QWidget):
    """It is on show exactly while a map is."""

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer, self._comparison = viewer, viewer.comparison
        self._maps: dict[str, PaneMap] = {}
        self.kind: MapKind | None = None
        self.kinds = combo_box("Map", "What the colours show.", [kind.title for kind in MAP_KINDS])
        self.kinds.activated.connect(lambda index: self.choose(MAP_KINDS[index]))
        self.rivals = combo_box("Rival", "The pane that each of the others is set against.")
        self.rivals.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.rivals.setMinimumContentsLength(9)
        self.rivals.activated.connect(self._refresh)
        self.gain = describe(QSlider(Qt.Orientation.Horizontal), "Gain", "Brings out small values.")
        self.gain.setRange(0, len(GAINS) - 1)
        self.gain.setValue(GAINS.index(1))
        self.gain.setPageStep(1)
        self.gain.setFixedWidth(80)
        self.gain.valueChanged.connect(self._refresh)
        self.legend, self.meaning, self._gain_text = Legend(), ElidedLabel(muted=True), label()
        self._gain_text.setMinimumWidth(self.fontMetrics().horizontalAdvance("Gain ×0.25"))
        close = icon_button(
            "close", "Close the map", "Show the pictures again (D).", lambda: self.choose(None)
        )
        parts = (self.kinds, self.rivals, self.legend, self.meaning, None, self.gain, self._gain_text, close)
        self.setLayout(row(*parts, spacing=10, margins=(8, 3, 8, 3)))
        self.hide()
        events = viewer.events
        for signal in (events.panes_changed, events.setup_changed, events.camera_changed):
            signal.connect(self._refresh)

    def toggle(self) -> None:
        has_truth = self._comparison.pane("truth") is not None
        self.choose(None if self.kind else MAP_KINDS[self.kinds.currentIndex()] if has_truth else DETAIL)

    def choose(self, kind: MapKind | None) -> None:
        self.kind = kind
        self.setVisible(kind is not None)
        if kind is None:
            self._keep_only([])
        else:
            self.kinds.setCurrentIndex(MAP_KINDS.index(kind))
            self.rivals.setVisible(kind is CLOSER)
            self._refresh()

    def _refresh(self, *_: object) -> None:
        kind, source = self.kind, self._comparison.source
        if kind is None or source is None:
            return
        gain, rival = GAINS[self.gain.value()], self._rival() if kind is CLOSER else None
        panes = [p for p in self._comparison.panes if p.is_scored or (kind is DETAIL and p.kind == "truth")]
        meaning, caption = kind.meaning, kind.title.lower().replace("ssim", "SSIM")
        if kind.needs_truth and source.truth is None:
            panes, meaning = [], "This map needs a truth. Choose Shrink and score, or load a truth."
        elif kind is CLOSER and (rival is None or len(panes) < 2):
            panes, meaning = [], "This map needs two results. Tick another method."
        elif rival:
            panes = [pane for pane in panes if pane is not rival and rival.result]
            meaning = f"Orange: this pane is closer. Blue: {rival.title} is."
            caption = f"against {rival.title}"
        self.legend.show_scale(kind, kind.limits(gain, source))
        self.meaning.set_long_text(meaning)
        self._gain_text.setText(f"Gain ×{gain:g}")
        ready = {pane.id: pane.result for pane in panes if pane.result}
        self._keep_only(list(ready))
        for pane_id, result in ready.items():
            if pane_id not in self._maps:
                self._maps[pane_id] = PaneMap(self._viewer, pane_id)
            self._maps[pane_id].request(result, kind, gain, rival.result if rival else None, caption)

    def _keep_only(self, pane_ids: list[str]) -> None:
        for pane_id in self._maps.keys() - pane_ids:
            self._maps.pop(pane_id).remove()

    def _rival(self) -> Pane | None:
        choices = [(pane.title, pane.id) for pane in self._comparison.panes if pane.is_scored]
        rivals, chosen = self.rivals, self.rivals.currentData()
        if choices != [(rivals.itemText(index), rivals.itemData(index)) for index in range(rivals.count())]:
            rivals.clear()
            for title, pane_id in choices:
                rivals.addItem(title, pane_id)
            rivals.setCurrentIndex(max(rivals.findData(chosen), 0))
        return self._comparison.pane(rivals.currentData())
