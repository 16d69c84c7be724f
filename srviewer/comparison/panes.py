"""The panes that a setup asks for."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from srviewer.comparison.datasets.names import unique_titles
from srviewer.comparison.drafts import Draft, JobState
from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.results import Result
from srviewer.comparison.setup import Mode, Outside, Pinned, Setup
from srviewer.comparison.source import Request, Stamp
from srviewer.errors import SrviewerError
from srviewer.imaging.metrics import Score
from srviewer.imaging.tiling import Region
from srviewer.methods.core.method import Method
from srviewer.methods.core.registry import BASELINE_METHOD
from srviewer.methods.core.spec import MethodSpec

INPUT = "input"
TRUTH = "truth"


@dataclass(eq=False)
class Pane:
    id: str
    kind: Literal["input", "truth", "method", "pinned", "outside"]
    title: str
    spec: MethodSpec | None = None
    strength: float = 1.0
    path: Path | None = None
    """Where an outside result is."""
    folder: Path | None = None
    missing: str = ""
    """Why its folder of results has none for this image."""

    key: Hashable = None
    """Everything that its pixels depend on."""
    result: Result | None = None
    """None while it is out of date. ``score`` is then None too, so no number sits under a wrong picture."""
    score: Score | None = None
    stale: Pyramid | None = None
    """The old picture, until the new one is ready."""
    stale_draft: Draft | None = None
    """The same, for a large picture that was never finished."""
    job: JobState | None = None
    error: str = ""
    stopped: bool = False
    """The user cancelled its work."""

    @property
    def method(self) -> Method | None:
        return self.spec.method if self.spec else None

    @property
    def found(self) -> Mapping[str, float] | None:
        """What the method has made of the parameters that were left to it, as soon as that is known."""
        return self.result.found if self.result else self.job.found if self.job else None

    @property
    def is_scored(self) -> bool:
        return self.kind not in ("input", "truth")

    @property
    def removable(self) -> bool:
        return self.kind in ("pinned", "outside")

    @property
    def cost(self) -> float:
        return self.method.cost if self.method else 0

    def take_over(self, old: "Pane", in_view: Region) -> None:
        """Keep showing what the pane that it replaces had on the screen."""
        self.stale = old.result.pyramid if old.result else old.stale
        draft = old.job.draft if old.job and not old.result else None
        self.stale_draft = draft if draft and draft.covers(in_view) else old.stale_draft

    def key_for(self, request: Request) -> Hashable:
        if self.method is None:
            return request, Stamp.of(self.path) if self.path else self.missing or self.kind
        models = tuple(Stamp.of(path) for path in self.files)
        return request, self.spec, self.strength, models

    @property
    def files(self) -> list[Path]:
        """The files that it reads for itself."""
        if self.spec is None:
            return [self.path] if self.path else []
        return list(self.spec.files.values())


def plan_panes(setup: Setup) -> list[Pane]:
    """The input first and the truth last, with the methods and the user's additions between them."""
    panes = [Pane(INPUT, "input", "Input")]
    panes += [method_pane(setup, name) for name in setup.methods]
    for extra in setup.extras:
        if isinstance(extra, Pinned):
            spec = extra.spec
            detail = spec.settings_text or ("" if spec.method.runs_files else "pinned")
            title = extra.title or (f"{spec.title} ({detail})" if detail else spec.title)
            panes.append(Pane(extra.id, "pinned", title, spec, setup.strength_of(spec)))
        else:
            panes.append(_outside_pane(setup, extra))
    if setup.mode is Mode.SCORE or setup.truth:
        panes.append(Pane(TRUTH, "truth", "Ground truth"))
    titles = unique_titles((pane.title, pane.folder or next(iter(pane.files), None)) for pane in panes)
    for pane, title in zip(panes, titles, strict=True):
        pane.title = title
    return panes


def _outside_pane(setup: Setup, extra: Outside) -> Pane:
    if extra.folder is None:
        return Pane(extra.id, "outside", extra.title or extra.path.stem, path=extra.path)
    place = setup.place_of_results
    title = extra.title or extra.folder.title(setup.datasets or (place[:1] if place else ()))
    pane = Pane(extra.id, "outside", title, folder=extra.path)
    try:
        if place is None:
            raise SrviewerError("A pasted image has no name to find its result by.")
        pane.path = extra.folder.result_for(*place, setup.scale)
    except SrviewerError as error:
        pane.missing = str(error)
    return pane


def baseline_pane(setup: Setup, panes: list[Pane]) -> Pane:
    """The user's choice, or else bilinear. In a dataset it is always one of the panes."""
    scored = {pane.id: pane for pane in panes if pane.is_scored}
    shown = (
        scored[name]
        for name in (setup.baseline, BASELINE_METHOD, *(scored if setup.held else ()))
        if name in scored
    )
    return next(shown, None) or method_pane(setup, BASELINE_METHOD)


def method_pane(setup: Setup, name: str) -> Pane:
    spec = setup.spec_of(name)
    return Pane(name, "method", spec.title, spec, setup.strength_of(spec))


def full_title(pane: Pane) -> str:
    """With whatever is not at its default, for where the panel cannot be seen."""
    details = [pane.spec.settings_text] if pane.spec and pane.kind == "method" else []
    details += [f"strength {pane.strength:.0%}"] if pane.strength != 1 else []
    return f"{pane.title} ({', '.join(filter(None, details))})" if any(details) else pane.title
