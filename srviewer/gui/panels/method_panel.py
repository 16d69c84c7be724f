"""The panel on the left: which methods are shown, the chosen one's parameters, and how the input is made."""

import dataclasses
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QMenu, QWidget

from srviewer.comparison.setup import Mode, Outside, Pinned
from srviewer.comparison.state import Comparison
from srviewer.gui.events import Events
from srviewer.gui.widgets.controls import (
    ElidedLabel,
    Fold,
    button,
    column,
    describe,
    holding,
    label,
    plain_tip,
    row,
)
from srviewer.gui.widgets.editors import ComboBox, make_editor
from srviewer.gui.widgets.forms import DegradationForm, ParameterForm
from srviewer.methods.core.parameters import Parameter
from srviewer.methods.core.registry import DEFAULT_METHOD, METHODS, resolve
from srviewer.methods.core.spec import MethodSpec

_ID = Qt.ItemDataRole.UserRole
STRENGTH = Parameter("strength", 100, "Strength (%)", "Blends from bicubic, at 0, to the method.", 0, 100)
_KNOWS_KERNEL = Parameter(
    "knows_kernel",
    True,
    "Methods know the kernel",
    "Methods that model the shrinking are told this kernel. Otherwise they assume bicubic.",
)


class _TwoColumns(QListWidget):
    """One column would push the parameters off a small screen."""

    def fit(self) -> None:
        self.setWrapping(True)
        cell = QSize(self.width() // 2 - 1, self.fontMetrics().height() + 7)
        for number in range(self.count()):
            self.item(number).setSizeHint(cell)
        shown = sum(not self.item(number).isHidden() for number in range(self.count()))
        self.setFixedHeight(cell.height() * -(-shown // 2) + 3)

    def resizeEvent(self, event: QResizeEvent) -> None:
        with QSignalBlocker(self):
            self.fit()
        super().resizeEvent(event)


def _origin(extra: Pinned | Outside) -> str:
    """What the panel says of a method that the user brought. Other extra panes are not listed."""
    if isinstance(extra, Pinned):
        return extra.spec.method.summary if extra.spec.method.runs_files and extra.spec.files else ""
    return "A folder of results, matched to each image by name." if extra.folder else ""


class MethodPanel(QWidget):
    def __init__(self, comparison: Comparison, events: Events) -> None:
        super().__init__()
        self._comparison = comparison
        self.method = METHODS[DEFAULT_METHOD]
        self.items: dict[str, QListWidgetItem] = {}
        self.list = self._make_list()
        self.added: dict[str, tuple[Pinned | Outside, QListWidgetItem]] = {}
        """Folders and files that the user brought, by pane. One that is unticked stays in the list."""
        adder = button("+ Add…", "Compare a folder of results, a network or a Python function.")
        adder.setProperty("quiet", True)
        self.add_menu = QMenu(adder)
        adder.setMenu(self.add_menu)
        self.title, self.summary = ElidedLabel(heading=True), label(muted=True, wrap=True)
        self.preset = describe(ComboBox(), "Preset", "Set all of this method's parameters at once.")
        self.preset.setPlaceholderText("Custom")
        self.preset.textActivated.connect(self._use_preset)
        self._preset_row = holding(row(label("Preset"), self.preset))
        self._forms: dict[str, ParameterForm] = {}
        self._form_area = column()
        self.strength = make_editor(STRENGTH)
        self.strength.edited.connect(lambda percent: comparison.change(strength=percent / 100))
        self.degradation, self.knows_kernel = DegradationForm(), make_editor(_KNOWS_KERNEL)
        self.degradation.edited.connect(self._degrade)
        self.knows_kernel.edited.connect(lambda known: comparison.change(knows_kernel=known))
        controls = holding(column(self.degradation, self.knows_kernel, margins=(6, 0, 6, 0)))
        self.shrinking = Fold("Shrinking", "How the input is made from the truth.", controls, heading=True)
        self._rule = QFrame()
        self._rule.setObjectName("rule")
        details = (self.title, self.summary, self._preset_row, self.strength, self._form_area)
        details_column = column(*details, margins=(6, 2, 6, 0))
        self.setLayout(
            column(
                self.list,
                row(adder, None),
                self._rule,
                details_column,
                None,
                self.shrinking,
                margins=(6, 2, 6, 6),
            )
        )
        events.setup_changed.connect(self._show_setup)
        events.view_changed.connect(self._follow_selection)
        self._followed = ""
        self._follow_selection()
        self._show_setup()

    @property
    def form(self) -> ParameterForm:
        """The chosen method's."""
        name = self.method.name
        if name not in self._forms:
            self._forms[name] = ParameterForm(self.method.fields)
            self._forms[name].edited.connect(self._set_parameter)
            self._form_area.addWidget(self._forms[name])
        return self._forms[name]

    def _make_list(self) -> _TwoColumns:
        methods = describe(_TwoColumns(), "Methods", "Tick a method to show it. Choose one to set it up.")
        methods.setProperty("quiet", True)
        methods.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        methods.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        methods.itemChanged.connect(self._toggle)
        methods.currentItemChanged.connect(lambda item, _: self._choose(item.data(_ID)) if item else None)
        return methods

    def _new_item(self, pane_id: str, tip: str) -> QListWidgetItem:
        item = QListWidgetItem(self.list)
        item.setData(_ID, pane_id)
        item.setToolTip(plain_tip(tip))
        return item

    def _list_all(self) -> None:
        comparison, setup = self._comparison, self._comparison.setup
        for name, method in METHODS.items():
            item = self.items[name] = self.items.get(name) or self._new_item(name, method.summary)
            spec = setup.specs.get(name)
            item.setText(spec.title if spec else method.title)
            item.setHidden(
                bool(method.runs_files) and not (spec and spec.files) and name not in setup.methods
            )
            item.setCheckState(Qt.CheckState.Checked if name in setup.methods else Qt.CheckState.Unchecked)
        brought = {extra.id: extra for extra in setup.extras if _origin(extra)}
        taken = {extra.id for extra in setup.extras}
        for pane_id, (_, item) in list(self.added.items()):
            if pane_id not in brought and (pane_id in taken or item.checkState() == Qt.CheckState.Checked):
                self.list.takeItem(self.list.row(self.added.pop(pane_id)[1]))
        for pane in (pane for pane in comparison.panes if pane.id in brought):
            item = self.added[pane.id][1] if pane.id in self.added else self._new_item(pane.id, "")
            self.added[pane.id] = brought[pane.id], item
            item.setText(pane.title)
            item.setToolTip(plain_tip(str(pane.folder or pane.files[0])))
            item.setCheckState(Qt.CheckState.Checked)
        self.list.fit()

    def _toggle(self, item: QListWidgetItem) -> None:
        name, shown = item.data(_ID), item.checkState() == Qt.CheckState.Checked
        if name in METHODS:
            self._comparison.show_method(name, shown)
        elif shown:
            self._comparison.change(extras=(*self._comparison.setup.extras, self.added[name][0]))
        else:
            self._comparison.remove(name)
        if shown:
            self._choose(name)

    def _choose(self, name: str) -> None:
        self.method = METHODS.get(name, self.method)
        if self._comparison.pane(name):
            self._comparison.choose_pane(name)
        self._show_setup()

    def _follow_selection(self) -> None:
        selected = self._comparison.view.selected
        if selected != self._followed and selected in METHODS:
            self.method = METHODS[selected]
        if selected != self._followed:
            self._show_setup()
        self._followed = selected

    def _set_parameter(self, name: str, value: Any) -> None:
        self._use(self._comparison.setup.spec_of(self.method.name).changed({name: value}))

    def _use_preset(self, name: str) -> None:
        self._use(resolve(self.method.name, {"preset": name}))

    def _use(self, spec: MethodSpec) -> None:
        """A method that is being adjusted is shown, or the change would seem to do nothing."""
        name = self.method.name
        self._comparison.use_spec(spec)
        if name not in self._comparison.setup.methods:
            self._comparison.show_method(name)

    def _degrade(self, name: str, value: Any) -> None:
        degradation = dataclasses.replace(self._comparison.setup.degradation, **{name: value})
        self._comparison.change(degradation=degradation)

    def _show_setup(self) -> None:
        setup, method = self._comparison.setup, self.method
        with QSignalBlocker(self.list):
            self._list_all()
            added = self.added.get(self._comparison.view.selected)
            self.list.setCurrentItem(added[1] if added else self.items[method.name])
        spec, presets = setup.spec_of(method.name), list(method.presets)
        self.title.setText(added[1].text() if added else spec.title)
        self.summary.setText(_origin(added[0]) if added else method.summary)
        self.summary.setVisible(setup.mode is Mode.SCORE)
        self._preset_row.setVisible(bool(method.other_presets) and not added)
        if presets != [self.preset.itemText(number) for number in range(self.preset.count())]:
            self.preset.clear()
            self.preset.addItems(presets)
        self.preset.setCurrentIndex(self.preset.findText(spec.preset or ""))
        self.form.show_values(spec.values)
        for name, form in self._forms.items():
            form.setVisible(name == method.name and not added)
        self.strength.setVisible(setup.mode is Mode.ENLARGE and method.interpolates_with is None)
        self.strength.show_value(round(setup.strength * 100))
        self.shrinking.setVisible(setup.mode is Mode.SCORE and not setup.ready_input)
        self.degradation.show_degradation(setup.degradation)
        self.knows_kernel.show_value(setup.knows_kernel)
