"""Running and scoring the methods on one dataset at one scale."""

import hashlib
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from srviewer.comparison.datasets.finding import Case, Dataset
from srviewer.comparison.datasets.results import ResultFolder
from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image
from srviewer.imaging.degradation import crop_to_multiple
from srviewer.imaging.files import read_header, read_image
from srviewer.imaging.holes import without_holes
from srviewer.imaging.limits import available_memory
from srviewer.imaging.metrics import METRICS, Score, match_truth, score
from srviewer.imaging.sizes import Size
from srviewer.methods.core import registry
from srviewer.methods.core.model import Model
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.lanes import Lanes
from srviewer.runtime.parallel import Progress, no_progress, nth_share, share
from srviewer.runtime.scheduler import do_nothing, work_clock
from srviewer.workflows.evaluation.cache import ScoreCache, file_version, key_of
from srviewer.workflows.evaluation.entrants import Entrant
from srviewer.workflows.evaluation.scores import Conditions, Evaluation, Measured
from srviewer.workflows.upscaling import Recipe

_PROBE_SIDE = 48
_BYTES_PER_SAMPLE = 16


@dataclass
class _Sheet:
    """One image's scores, as they are filled in."""

    case: Case
    keys: dict[str, str | None] = field(default_factory=dict)
    found: dict[str, Measured] = field(default_factory=dict)
    wanted: dict[str, MethodSpec | Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    error: str = ""


def measure(
    dataset: Dataset,
    entrants: Mapping[str, Entrant],
    conditions: Conditions,
    progress: Progress = no_progress,
    cached: bool = True,
    on_part: Callable[[Evaluation], None] = do_nothing,
) -> Evaluation:
    """``on_part`` gets the scores so far, after each image that took work."""
    run, rows = _Run(dataset, entrants, conditions), {}
    skipped = [text for scale, text in dataset.unpaired if scale in (None, conditions.scale)]
    notes = list[str]()
    with closing(ScoreCache(cached)) as cache:
        sheets = run.plan(cache, share(progress, 0, 0))
        for sheet in run.fill(sheets, progress):
            for title in sheet.wanted.keys() & sheet.found.keys():
                cache.put(sheet.keys[title], [*sheet.found[title], list(dict.fromkeys(sheet.notes))])
            notes += sheet.notes
            if sheet.error:
                skipped.append(sheet.error)
                continue
            rows[sheet.case] = sheet.found
            if sheet.wanted:
                on_part(Evaluation(dataset, conditions, entrants, dict(rows)))
    return Evaluation(dataset, conditions, entrants, rows, skipped, list(dict.fromkeys(notes)))


class _Run:
    def __init__(self, dataset: Dataset, entrants: Mapping[str, Entrant], conditions: Conditions) -> None:
        self._dataset, self._entrants, self._conditions = dataset, entrants, conditions
        self._cases = dataset.at(conditions.scale)
        self._probes: dict[MethodSpec, str | None] = {}

    def plan(self, cache: ScoreCache, progress: Progress) -> list[_Sheet]:
        """Match each image's results, and take what the cache has."""
        conditions, sheets = self._conditions, list(map(_Sheet, self._cases))
        specs = {title: spec for title, spec in self._entrants.items() if isinstance(spec, MethodSpec)}
        versions = {title: self._version(spec, progress) for title, spec in specs.items()}
        for sheet in sheets:
            progress(0)
            files = file_version(sheet.case.truth), file_version(sheet.case.input)
            for title, entrant in self._entrants.items():
                try:
                    work = self._work(entrant, sheet.case)
                except SrviewerError as error:
                    sheet.error, sheet.wanted = str(error), {}
                    break
                version = file_version(work) if isinstance(work, Path) else versions[title]
                key = sheet.keys[title] = (
                    key_of(files, version, conditions.scale, conditions.protocol) if version else None
                )
                values, seconds, notes = cache.get(key) or (Score(), None, [])
                sheet.notes += notes
                if values.keys() >= set(conditions.metrics):
                    sheet.found[title] = Measured(Score({n: values[n] for n in conditions.metrics}), seconds)
                else:
                    sheet.wanted[title] = work
        return sheets

    def fill(self, sheets: list[_Sheet], progress: Progress) -> Iterator[_Sheet]:
        """Files are decoded one to a core. A method has the machine to itself, since it is being timed."""
        runs = any(isinstance(work, MethodSpec) for sheet in sheets for work in sheet.wanted.values())
        if runs or any(METRICS[name].packages for name in self._conditions.metrics):
            for number, sheet in enumerate(sheets):
                yield self._filled(sheet, nth_share(progress, number, len(sheets)))
            return
        lanes, ended = Lanes(available_memory()), []

        def work(sheet: _Sheet) -> _Sheet:
            with lanes.holding(_working_bytes(sheet)):
                ended.append(self._filled(sheet, lambda _: lanes.check()))
            return sheet

        with closing(lanes.map(work, sheets, lambda: progress(len(ended) / len(sheets)))) as done:
            yield from done

    def _work(self, entrant: Entrant, case: Case) -> MethodSpec | Path:
        if isinstance(entrant, ResultFolder):
            return entrant.result_for(self._dataset, case, self._conditions.scale)
        return entrant

    def _version(self, spec: MethodSpec, progress: Progress) -> object:
        """All that a method's pixels depend on, or None if that cannot be known."""
        if registry.METHODS.get(spec.method.name) is not spec.method or isinstance(spec.model, Model):
            return None
        # Someone's code may import other files and load weights, so it also has to give the same pixels.
        probe = self._probe(spec, progress) if spec.method.runs_code else ""
        files, conditions = [*map(file_version, spec.files.values())], self._conditions
        method = spec.method.name, spec.method.summary, spec.values, files, probe
        return None if probe is None else (method, conditions.degradation, conditions.kernel_known)

    def _probe(self, spec: MethodSpec, progress: Progress) -> str | None:
        """A digest of its result for a small crop. Running this also keeps loading out of a method's time."""
        if spec not in self._probes:
            self._probes[spec] = None
            with suppress(SrviewerError):  # the image's own turn will say what is wrong
                first = self._cases[0]
                small = self._input(first, _read(first.truth, []), [])
                top, left = (max(side - _PROBE_SIDE, 0) // 2 for side in small.shape[:2])
                result = self._recipe(spec).apply(small[top:, left:][:_PROBE_SIDE, :_PROBE_SIDE], progress)
                self._probes[spec] = hashlib.blake2b(result.tobytes()).hexdigest()
        return self._probes[spec]

    def _filled(self, sheet: _Sheet, progress: Progress) -> _Sheet:
        case, conditions, small = sheet.case, self._conditions, None
        try:
            for place, (title, work) in enumerate(sheet.wanted.items()):
                step = nth_share(progress, place, len(sheet.wanted))
                step(0)
                if place == 0:
                    truth = _read(case.truth, sheet.notes)
                if isinstance(work, Path):
                    result, seconds = self._result(work, truth, sheet.notes), None
                else:
                    small = self._input(case, truth, sheet.notes) if small is None else small
                    self._probe(work, share(step, 0, 0))
                    start = work_clock()
                    result = self._recipe(work).apply(small, share(step, 0, 0.8))
                    seconds = work_clock() - start
                true = match_truth(truth, result.shape, conditions.scale)
                found = score(result, true, conditions.protocol, share(step, 0.8, 1), only=conditions.metrics)
                sheet.found[title] = Measured(found, seconds)
        except SrviewerError as error:
            sheet.error = str(error) if case.truth.name in str(error) else f"{case.truth}: {error}"
        return sheet

    def _recipe(self, spec: MethodSpec) -> Recipe:
        conditions = self._conditions
        kernel = conditions.degradation.shrink_kernel if conditions.kernel_known else None
        return Recipe.of(spec, Size(conditions.scale), kernel=kernel)

    def _input(self, case: Case, truth: Image, notes: list[str]) -> Image:
        scale = self._conditions.scale
        if case.input is None:
            return self._conditions.degradation.apply(truth, scale)
        small = _read(case.input, notes)
        if small.shape[:2] != (truth.shape[0] // scale, truth.shape[1] // scale):
            raise SrviewerError(
                f"{case.truth} is {_size(truth)}, which is not {scale} times its {_size(small)} input."
            )
        return small

    def _result(self, path: Path, truth: Image, notes: list[str]) -> Image:
        whole, scale = _read(path, notes), self._conditions.scale
        if (result := crop_to_multiple(whole, scale)).shape[:2] != crop_to_multiple(truth, scale).shape[:2]:
            raise SrviewerError(
                f"{path} is {_size(whole)}, and its truth is {_size(truth)}. It is not resized to fit."
            )
        return result


def _read(path: Path, notes: list[str]) -> Image:
    picture = read_image(path)
    notes += picture.notes
    return without_holes(picture)


def _size(image: Image) -> str:
    return f"{image.shape[1]}×{image.shape[0]}"


def _working_bytes(sheet: _Sheet) -> int:
    with suppress(SrviewerError):
        return math.prod(read_header(sheet.case.truth).shape) * _BYTES_PER_SAMPLE if sheet.wanted else 0
    return 0
