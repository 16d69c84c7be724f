"""The panes that a setup asks for."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.results import Result
from srviewer.comparison.scheduling.drafts import JobState
from srviewer.comparison.setup import Mode, Pinned, Setup
from srviewer.comparison.source import Request, Stamp
from srviewer.imaging.metrics import Score
from srviewer.methods.core.interface import Method
from srviewer.methods.core.parameters import describe
from srviewer.methods.core.registry import get_method

INPUT = "input"
TRUTH = "truth"


@dataclass(eq=False)
class Pane:
    id: str
    kind: Literal["input", "truth", "method", "pinned", "outside"]
    title: str
    method: Method | None = None
    parameters: Any = None
    strength: float = 1.0
    path: Path | None = None
    """Where an outside result is."""

    key: Hashable = None
    """Everything that its pixels depend on."""
    result: Result | None = None
    """None while it is out of date. ``score`` is then None too, so no number sits under a wrong picture."""
    score: Score | None = None
    stale: Pyramid | None = None
    """The old picture, until the new one is ready."""
    job: JobState | None = None
    error: str = ""
    stopped: bool = False
    """The user cancelled its work."""

    @property
    def is_scored(self) -> bool:
        return self.kind not in ("input", "truth")

    @property
    def removable(self) -> bool:
        return self.kind in ("pinned", "outside")

    @property
    def cost(self) -> float:
        return self.method.cost if self.method else 0

    def key_for(self, request: Request) -> Hashable:
        if self.method is None:
            return request, Stamp.of(self.path) if self.path else self.kind
        models = tuple(Stamp.of(path) for path in self.files)
        return request, self.method.name, self.parameters, self.strength, models

    @property
    def files(self) -> list[Path]:
        """The files that it reads for itself."""
        if self.method is None:
            return [self.path] if self.path else []
        values = (
            getattr(self.parameters, field.name) for field in self.method.fields if field.kind == "file"
        )
        return [Path(value) for value in values if value and isinstance(value, str)]


def plan_panes(setup: Setup) -> list[Pane]:
    """The input first and the truth last, with the methods and the user's additions between them."""
    panes = [Pane(INPUT, "input", "Input")]
    panes += [method_pane(setup, name) for name in setup.methods]
    for extra in setup.extras:
        if isinstance(extra, Pinned):
            method = get_method(extra.method)
            title = extra.title or f"{method.title} ({settings_text(method, extra.parameters) or 'pinned'})"
            strength = setup.strength_of(extra.method)
            panes.append(Pane(extra.id, "pinned", title, method, extra.parameters, strength))
        else:
            panes.append(Pane(extra.id, "outside", extra.title or extra.path.stem, path=extra.path))
    if setup.mode is Mode.SCORE or setup.truth:
        panes.append(Pane(TRUTH, "truth", "Ground truth"))
    return panes


def method_pane(setup: Setup, name: str) -> Pane:
    method = get_method(name)
    return Pane(name, "method", method.title, method, setup.parameters_of(name), setup.strength_of(name))


def full_title(pane: Pane) -> str:
    """With whatever is not at its default, for where the panel cannot be seen."""
    details = [settings_text(pane.method, pane.parameters)] if pane.method and pane.kind == "method" else []
    details += [f"strength {pane.strength:.0%}"] if pane.strength != 1 else []
    return f"{pane.title} ({', '.join(filter(None, details))})" if any(details) else pane.title


def preset_name(method: Method, parameters: Any) -> str | None:
    return next((name for name, preset in method.presets.items() if preset == parameters), None)


def settings_text(method: Method, parameters: Any) -> str:
    """How the parameters depart from the defaults, in a few words."""
    if parameters != method.parameters() and (preset := preset_name(method, parameters)):
        return preset.lower()
    changes = []
    for field in describe(parameters):
        value = getattr(parameters, field.name)
        if value == field.default:
            continue
        if field.kind == "file":
            changes.append(Path(value).name if isinstance(value, str) else field.label.lower())
        elif field.kind == "switch":
            changes.append(f"{field.name} {'on' if value else 'off'}")
        else:
            changes.append(f"{field.name} {value or field.zero_means or value}")
    return ", ".join(changes)
