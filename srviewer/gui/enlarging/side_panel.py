"""The panel on the left. For a bigger picture it has a few plain controls, with the methods folded away."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QWidget

from srviewer.comparison.setup import Mode, Setup, default_methods
from srviewer.comparison.state import Comparison
from srviewer.gui.enlarging.repair_fields import RepairFields
from srviewer.gui.enlarging.size_fields import SizeFields
from srviewer.gui.events import Events
from srviewer.gui.panels.method_panel import MethodPanel
from srviewer.gui.widgets.banner import Banner
from srviewer.gui.widgets.controls import Fold, column, describe, holding, label, row
from srviewer.gui.widgets.editors import ComboBox
from srviewer.methods.core.registry import DEFAULT_METHOD, METHODS


class SidePanel(QWidget):
    def __init__(self, comparison: Comparison, events: Events, methods: MethodPanel, banner: Banner) -> None:
        super().__init__()
        self._comparison, self._methods, self._banner = comparison, methods, banner
        self._folded = Setup(methods=default_methods(Mode.ENLARGE))
        """What was compared last, which unfolding brings back."""
        self._offered_for: object = None
        self.sizes, self.repairs = SizeFields(), RepairFields()
        self.sizes.edited.connect(comparison.resize)
        self.repairs.edited.connect(
            lambda values: comparison.set_parameters(comparison.setup.method, **values)
        )
        self.kinds = {name: self._kind(name) for name, method in METHODS.items() if method.suits}
        tip = "For a picture that repeats like tiles: keeps its opposite borders matching."
        self.seamless = describe(QCheckBox("Seamless texture"), "Seamless texture", tip)
        self.seamless.clicked.connect(lambda: comparison.change(wraps=self.seamless.isChecked()))
        self.method = describe(ComboBox(), "Method", "The method that makes the saved result.")
        self.method.activated.connect(lambda: comparison.use_method(self.method.currentData()))
        self._method_row = holding(row(label("Save with"), self.method, grows=self.method))
        tip = "Put other methods beside this one, and see all their settings."
        self.compare = Fold("Compare methods", tip, None, heading=True)
        self.compare.toggle.clicked.connect(lambda: self._unfold(self.compare.toggle.isChecked()))
        ticks = row(*self.kinds.values(), self.seamless, None, spacing=14)
        plain = column(self.sizes, self.repairs, ticks, self._method_row, spacing=12, margins=(12, 4, 12, 0))
        self._enlarging = holding(column(plain, column(self.compare, margins=(6, 0, 6, 0)), spacing=8))
        self._rest = QWidget()
        layout = column(self._enlarging, methods, self._rest, spacing=0, grows=methods)
        layout.setStretchFactor(self._rest, 1)
        self.setLayout(layout)
        events.setup_changed.connect(self._show_setup)
        events.panes_changed.connect(self._show_repairs)
        events.source_changed.connect(self._offer_method)
        self._show_setup()

    def finish_editing(self) -> None:
        """Take what was typed or dragged a moment ago, before it is acted on."""
        self.sizes.finish_typing()
        self.repairs.pass_on()

    def _kind(self, name: str) -> QCheckBox:
        method = METHODS[name]
        tick = describe(QCheckBox(method.title), method.title, method.summary)
        tick.clicked.connect(
            lambda: self._comparison.use_method(name if tick.isChecked() else DEFAULT_METHOD)
        )
        return tick

    def _unfold(self, unfolded: bool) -> None:
        setup, folded = self._comparison.setup, self._folded
        if not unfolded:
            self._folded = setup if setup.compares else folded
            self._comparison.change(methods=(setup.method,), extras=(), truth=None)
            return
        methods = tuple(name for name in METHODS if name in (*folded.methods, setup.method))
        is_same = (folded.image, folded.scale) == (setup.image, setup.scale)
        added = {"extras": folded.extras, "truth": folded.truth} if is_same else {}
        self._comparison.change(methods=methods, **added)

    def _show_setup(self) -> None:
        setup, source = self._comparison.setup, self._comparison.source
        enlarges, method = setup.mode is Mode.ENLARGE, METHODS[setup.method]
        # It never folds itself, or unticking all but one method would take the list from under the mouse.
        if setup.compares or not self._enlarging.isVisibleTo(self):
            self.compare.toggle.setChecked(enlarges and setup.compares)
        unfolded = self.compare.toggle.isChecked()
        self._enlarging.setVisible(enlarges)
        self._methods.setVisible(unfolded or not enlarges)
        self._rest.setVisible(enlarges and not unfolded)
        self.repairs.setVisible(method.repairs and not unfolded)
        self.sizes.show_size(setup.size_in_use, source.picture.pixels.shape if source else None)
        self.sizes.other.setEnabled(setup.takes_any_size)
        self.seamless.setChecked(setup.wraps)
        for name, tick in self.kinds.items():
            tick.setChecked(name == setup.method)
        self._method_row.setVisible(unfolded or setup.method not in (DEFAULT_METHOD, *self.kinds))
        with QSignalBlocker(self.method):
            for name in list(METHODS)[self.method.count() :]:
                self.method.addItem(METHODS[name].title, name)
            for name, spec in setup.specs.items():
                self.method.setItemText(self.method.findData(name), spec.title)
            self.method.setCurrentIndex(self.method.findData(setup.method))
        self._show_repairs()

    def _show_repairs(self) -> None:
        setup = self._comparison.setup
        if METHODS[setup.method].repairs and setup.mode is Mode.ENLARGE:
            pane = self._comparison.pane(setup.method)
            self.repairs.show_spec(setup.spec_of(setup.method), pane.found if pane else None)

    def _offer_method(self) -> None:
        comparison = self._comparison
        source, method = comparison.source, METHODS[comparison.setup.method]
        if source is None or source.request.image == self._offered_for or not comparison.setup.takes_any_size:
            return
        self._offered_for = source.request.image
        if source.suited and method.name not in source.suited:
            other = METHODS[source.suited[0]]
            news = f"This looks like {other.title.lower()}, which has a method of its own."
        elif method.suits and not source.suited:
            other, news = METHODS[DEFAULT_METHOD], f"This does not look like {method.title.lower()}."
        else:
            return
        if not self._banner.is_warning:
            self._banner.inform(news, (f"Use {other.title}", partial(comparison.use_method, other.name)))
