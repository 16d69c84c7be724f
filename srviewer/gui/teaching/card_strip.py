"""A row of any method's cards."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from srviewer.gui.teaching.plots import Plot
from srviewer.gui.teaching.tiles import TilePanel
from srviewer.gui.widgets.controls import column, label, plain_tip, row
from srviewer.methods.core.cards import BarCard, Card, ScatterCard, SumCard, TileCard
from srviewer.teaching.survey import class_colours


class SumPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.names, self.values = label(heading=True), label(), label()
        self.values.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(column(self.title, row(self.names, self.values), None))

    def show_card(self, card: SumCard) -> None:
        plain = f".{card.decimals}f"
        lines = [(name, format(value, "+" * bool(at) + plain)) for at, (name, value) in enumerate(card.terms)]
        lines.append((f"= {card.total_name}", format(card.total, plain)))
        if card.references:
            lines += [("", ""), *((name, format(value, plain)) for name, value in card.references)]
        self.title.setText(card.title)
        self.names.setText("\n".join(name for name, _ in lines))
        self.values.setText("\n".join(value for _, value in lines).replace("-", "−"))


class CardStrip(QWidget):
    """Its widgets are used again, since the arrow keys bring new cards many times a second."""

    def __init__(self, new_plot: Callable[[], Plot]) -> None:
        super().__init__()
        self.cards: Sequence[Card] = ()
        self._new_plot, self._row = new_plot, row(spacing=12)
        self._widgets: list[QWidget] = []
        self.setLayout(self._row)

    def show_cards(self, cards: Sequence[Card]) -> None:
        self.cards, spare = cards, list(self._widgets)
        for place, card in enumerate(cards):
            kind: type = {SumCard: SumPanel, TileCard: TilePanel}.get(type(card), Plot)
            widget: Any = next((each for each in spare if isinstance(each, kind)), None)
            if widget is None:
                widget = self._new_plot() if kind is Plot else kind()
                self._widgets.append(widget)
            else:
                spare.remove(widget)
            if isinstance(card, BarCard):
                widget.show_bars(card)
            elif isinstance(card, ScatterCard):
                widget.show_scatter(card, class_colours(np.arange(len(card.centres))))
            else:
                widget.show_card(card)
            widget.setToolTip(plain_tip(f"{card.title}. {card.caption}"))
            self._row.removeWidget(widget)
            self._row.insertWidget(place, widget, _stretch(card))
            widget.show()
        for widget in spare:
            widget.hide()


def _stretch(card: Card) -> int:
    if isinstance(card, TileCard):
        return 2 if len(card.tiles) == 1 else 3 if len(card.tiles) < 10 or card.columns else 5
    return 0 if isinstance(card, SumCard) else 5
