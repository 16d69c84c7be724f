"""Sweep a parameter, and plot PSNR and time against it as the results arrive."""

import math
from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox

from srviewer.comparison.panes import Pane, full_title
from srviewer.comparison.results import Result
from srviewer.comparison.source import Source
from srviewer.gui.teaching.method_view import MethodView
from srviewer.gui.teaching.plots import export_button
from srviewer.gui.viewer.model import Viewer
from srviewer.gui.widgets.controls import button, combo_box, describe, label, row
from srviewer.gui.widgets.dock import Dock
from srviewer.gui.widgets.editors import SpinBox
from srviewer.methods.core.parameters import AUTO, Parameter
from srviewer.methods.core.records import Curve
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.parallel import Progress
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Work
from srviewer.teaching.lessons import Cue
from srviewer.workflows.scores import conditions
from srviewer.workflows.sweep import Trial, sweep, sweep_values, sweepable
from srviewer.workflows.tables import Column, Table


class SweepView(MethodView):
    """Its points stay while only the swept parameter changes, and go when anything else does."""

    def __init__(self, viewer: Viewer, dock: Dock) -> None:
        super().__init__(viewer, dock)
        self.trials: list[Trial] = []
        self._swept: Hashable = None
        """All that the trials depend on."""
        self._fields: list[Parameter] = []
        self._cued = ""
        self.parameter = combo_box("Parameter", "The parameter to sweep.")
        self.parameter.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.parameter.currentIndexChanged.connect(self._match_field)
        self.low, self.high = (
            describe(SpinBox(), "From", "The first value."),
            describe(SpinBox(), "To", "The last value."),
        )
        self.start = button("Sweep", "Try values between these two. Esc stops it.", self.run)
        self.psnr, self.time = self.new_plot(), self.new_plot()
        for plot in (self.psnr, self.time):
            plot.picked.connect(self.apply)
        export = export_button([self.psnr, self.time])
        controls = [self.parameter, self.low, label("to"), self.high, self.start, export]
        self.lay_out(controls, row(self.psnr, self.time, spacing=12))

    @property
    def field(self) -> Parameter:
        return self._fields[self.parameter.currentIndex()]

    def suits(self, pane: Pane) -> bool:
        return pane.kind == "method" and pane.method is not None and bool(sweepable(pane.method))

    def refresh(self) -> None:
        super().refresh()
        pane = self.comparison.pane(self.pane_id)
        if pane is None or pane.method is None:
            self._drop_trials()
            return
        if self._fields != sweepable(pane.method):
            self._fields = sweepable(pane.method)
            with QSignalBlocker(self.parameter):
                self.parameter.clear()
                self.parameter.addItems([field.label for field in self._fields])
            self._match_field()
        if self._swept != self._conditions(pane):
            self._drop_trials()
        self.start.setEnabled(not self.comparison.loading)
        names = [field.name for field in self._fields]
        if self._cued in names and not self.comparison.loading:
            self.parameter.setCurrentIndex(names.index(self._cued))
            self._cued = ""
            self.run()
        self.present()

    def rest(self) -> None:
        super().rest()
        self.scheduler.cancel(self)

    def request(self, pane: Pane, result: Result, source: Source) -> tuple[Hashable, Work]:
        return None, lambda progress: None

    def run(self) -> None:
        pane, source = self.comparison.pane(self.pane_id), self.comparison.source
        if pane is None or pane.spec is None or source is None:
            return
        self._drop_trials()
        self._swept = self._conditions(pane)
        values = sweep_values(self.field, self.low.value(), self.high.value())
        trials = partial(sweep, source, pane.spec, self.field.name, values, self.comparison.protocol)

        def work(progress: Progress) -> None:
            for trial in trials(progress, pane.strength):
                self.scheduler.post(partial(self._add, trial))

        self.scheduler.submit(self, work, label=f"Sweeping {self.field.label}", priority=Priority.SWEEP)

    def apply(self, index: int) -> None:
        self.comparison.set_parameters(self.pane_id, **{self.field.name: self.trials[index].value})

    def present(self) -> None:
        pane, source = self.comparison.pane(self.pane_id), self.comparison.source
        if pane is None or pane.spec is None or not self._fields:
            return
        field, scored = self.field, source is not None and source.truth is not None
        values, scores, seconds = np.array(self.trials, float).reshape(-1, 3).T
        curves = [
            Curve("Quality", field.label, "PSNR (dB)", values, scores, field.logarithmic),
            Curve("Time, with fitting", field.label, "Seconds", values, seconds, field.logarithmic),
        ]
        columns = [Column(title) for title in (field.name, "PSNR (dB)", "Seconds")]
        for plot, curve in zip((self.psnr, self.time), curves, strict=True):
            plot.show_curve(curve, self._value_in(pane.spec))
            plot.table = Table(
                columns, self.trials, f"{full_title(pane)}; {conditions(self.comparison.setup)}"
            )
        self.psnr.setVisible(scored)
        self.time.setYRange(0, max(seconds, default=1))
        hint = "click a point to use its value." if self.trials else "choose a parameter and press Sweep."
        self.say(hint if scored else f"{hint} PSNR needs a truth.")

    def take_cue(self, cue: Cue) -> None:
        self._cued = cue.parameter
        self.follow()

    def nudge(self, step: int) -> None:
        if (pane := self.comparison.pane(self.pane_id)) and pane.spec:
            now = self._value_in(pane.spec)
            beyond = [index for index, trial in enumerate(self.trials) if (trial.value - now) * step > 0]
            if beyond:
                self.apply(beyond[0] if step > 0 else beyond[-1])

    def _value_in(self, spec: MethodSpec) -> float:
        value = spec.values[self.field.name]
        return -math.inf if value == AUTO else value

    def _conditions(self, pane: Pane) -> Hashable:
        others = pane.spec and pane.spec.changed({self.field.name: self.field.default})
        source = self.comparison.source
        return source and source.request, pane.id, others, pane.strength, self.comparison.protocol

    def _match_field(self) -> None:
        field = self.field
        for box, value in ((self.low, field.low), (self.high, field.high)):
            box.setDecimals(0 if field.kind == "integer" else 6)
            box.setRange(field.low, field.high)
            box.setValue(value)
            box.setFixedWidth(box.fontMetrics().horizontalAdvance("10000000") + 34)
        self._drop_trials()
        self.present()

    def _drop_trials(self) -> None:
        self.scheduler.cancel(self)
        self.trials, self._swept = [], None

    def _add(self, trial: Trial) -> None:
        self.trials.append(trial)
        self.present()
