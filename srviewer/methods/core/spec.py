"""A method with its settings: what the window, the command line, Python and saved files all run."""

import dataclasses
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from srviewer.errors import SrviewerError
from srviewer.methods.core.classes import Classes
from srviewer.methods.core.engine import Fitted, check_scale
from srviewer.methods.core.interface import Problem
from srviewer.methods.core.method import BEST, Method, Values
from srviewer.methods.core.model import Model
from srviewer.methods.core.parameters import describe, values_of
from srviewer.runtime.parallel import Progress, no_progress, single_threaded_blas


@dataclass(frozen=True)
class MethodSpec:
    """Get one from ``registry.resolve``. Equal specs give equal pixels."""

    method: Method
    parameters: Any

    @classmethod
    def of(cls, method: Method, values: Values) -> "MethodSpec":
        """The ``preset``, then the ``model``'s own settings over it, then the other values over both."""
        values = dict(values)
        preset = values.pop("preset", BEST)
        if (base := method.find_preset(preset)) is None:
            raise SrviewerError(
                f"{method.name} has no preset {preset!r}. It has: {', '.join(method.presets)}."
            )
        fields = {entry.name: entry for entry in describe(base)}
        for name in values.keys() - fields.keys():
            choices = f"It takes: {', '.join(fields)}." if fields else "It takes none."
            raise SrviewerError(f"{method.name} has no parameter {name!r}. {choices}")

        def over_base(values: Values) -> MethodSpec:
            parsed = {name: fields[name].parse(values[name]) for name in fields if name in values}
            return cls(method, dataclasses.replace(base, **parsed))

        return over_base(over_base(values)._model_settings | values)

    def changed(self, values: Values) -> "MethodSpec":
        """With some values edited. Another model brings its settings, and the old one takes its own away."""
        kept, edited = self.values, MethodSpec.of(self.method, self.values | dict(values))
        if edited.model == self.model:
            return edited
        for name in self._model_settings | edited._model_settings:
            kept.pop(name, None)
        return MethodSpec.of(self.method, kept | dict(values))

    def fit(self, problem: Problem, progress: Progress = no_progress) -> Fitted:
        self.checked_scale(problem.scale)
        with single_threaded_blas():
            return Fitted(problem, self.method.fit(problem, self.parameters, progress))

    def classes(self, fitted: Fitted) -> Classes:
        assert self.method.classes is not None
        return self.method.classes(fitted, self.parameters)

    @property
    def values(self) -> dict[str, Any]:
        return values_of(self.parameters)

    @property
    def model(self) -> Model | str | None:
        """The user's own, or its path."""
        return (self.parameters.model or None) if self.method.model_format else None

    @property
    def files(self) -> dict[str, Path]:
        """The files that it reads, by parameter."""
        chosen = {entry.name: self.values[entry.name] for entry in self.method.fields if entry.kind == "file"}
        return {name: Path(value) for name, value in chosen.items() if value and isinstance(value, str)}

    @property
    def title(self) -> str:
        """A method that only runs a file is called after that."""
        files = list(self.files.values()) if self.method.runs_files else []
        return files[0].stem if files else self.method.title

    @property
    def script(self) -> Path | None:
        """The Python file that it would run."""
        return (
            next(iter(self.files.values()), None)
            if self.method.runs_code and self.method.runs_files
            else None
        )

    @property
    def scales(self) -> tuple[int, ...]:
        """The steps that it can take. A user's model has only one, and is opened to find it."""
        if self.model and self.method.model_format:
            return (self.method.model_format.scale(self.model),)
        return self.method.scales

    def checked_scale(self, scale: float | None) -> int:
        """None stands for the model's, or else for the least that enlarges."""
        scales = self.scales
        if scale is None:
            return next((step for step in scales if step > 1), scales[0])
        if self.model and scale in self.method.scales and scale not in scales:
            name = self.model.name if isinstance(self.model, Model) else Path(self.model).name
            raise SrviewerError(
                f"{name} was trained for ×{scales[0]}, not ×{scale:g}. "
                f"Use ×{scales[0]}, or a model for ×{scale:g}."
            )
        return check_scale(scale, self.method.scales)

    def require_reachable(self, scale: float | None) -> None:
        """Any size is reached in steps, but a model is refused where another model's scale is asked for."""
        self.checked_scale(scale if scale in self.method.scales else None)

    @property
    def preset(self) -> str | None:
        return next((name for name, preset in self.method.presets.items() if preset == self.parameters), None)

    @property
    def settings_text(self) -> str:
        """How the parameters depart from the defaults, in a few words."""
        if self.preset not in (None, BEST):
            return str(self.preset).lower()
        changes = []
        for entry, value in zip(describe(self.parameters), self.values.values(), strict=True):
            if value == entry.default or (entry.kind == "file" and self.method.runs_files):
                continue
            if entry.kind == "file":
                changes.append(Path(value).name if isinstance(value, str) else entry.label.lower())
            elif entry.kind == "switch":
                changes.append(f"{entry.name} {'on' if value else 'off'}")
            else:
                changes.append(f"{entry.name} {value or entry.zero_means or value}")
        return ", ".join(changes)

    @property
    def _model_settings(self) -> dict[str, Any]:
        # A model that cannot be read is refused when it is used, so that it fails no pane but its own.
        with suppress(SrviewerError):
            if self.model and self.method.model_format:
                return self.method.model_format.settings(self.model)
        return {}
