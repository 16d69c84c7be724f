"""What is compared: methods, files, functions and folders of results, each under a title of its own."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from srviewer.comparison.datasets.finding import Dataset
from srviewer.comparison.datasets.names import unique_titles
from srviewer.comparison.datasets.results import ResultFolder
from srviewer.errors import SrviewerError
from srviewer.methods.core import registry
from srviewer.methods.core.method import Method, Values
from srviewer.methods.core.spec import MethodSpec

Entrant = MethodSpec | ResultFolder
Choices = Any
"""One choice, several, or a mapping from titles to them. Text may be ``TITLE=CHOICE``."""


def titled(choices: Choices) -> list[tuple[str, Any]]:
    """With an empty title where none is given."""
    if isinstance(choices, Mapping):
        return [(str(title), choice) for title, choice in choices.items()]
    if isinstance(choices, str) and "=" in choices and not os.path.exists(choices):  # noqa: PTH110
        title, _, choice = choices.partition("=")
        return [(title.strip(), choice)]
    if isinstance(choices, str) or not isinstance(choices, Iterable):
        return [] if choices is None else [("", choices)]
    return [entry for choice in choices for entry in titled(choice)]


def choose_entrants(
    methods: Choices, results: Choices, settings: Values, datasets: Collection[Dataset]
) -> dict[str, Entrant]:
    """With nothing named, they are bicubic and the default."""
    given = [(title, choice, _is_folder(choice)) for title, choice in titled(methods)]
    given += [(title, choice, True) for title, choice in titled(results)]
    if not given:
        given = [
            ("", name, False)
            for name in (registry.PLAIN_METHOD, registry.usual_method(settings.get("model")))
        ]
    given = [entry for number, entry in enumerate(given) if entry not in given[:number]]
    runs = [(title, *registry.method_for(choice)) for title, choice, is_folder in given if not is_folder]
    specs = iter(_with_settings(runs, settings))
    titles, entrants = list[tuple[str, Path | None]](), list[Entrant]()
    for title, choice, is_folder in given:
        if is_folder:
            entrants.append(folder := ResultFolder.read(choice))
            titles.append((title or folder.title(datasets), folder.path))
        else:
            entrants.append(spec := next(specs))
            path = Path(choice).absolute() if choice != spec.method.name and spec.files else None
            titles.append((title or (path.stem if path else spec.method.name), path))
    return dict(zip(unique_titles(titles), entrants, strict=True))


def _is_folder(choice: Any) -> bool:
    """A folder that is named like a method is written ./bicubic."""
    is_path = isinstance(choice, str | os.PathLike) and choice not in registry.METHODS
    return is_path and os.path.isdir(choice)  # noqa: PTH112  # this one never raises


def _with_settings(runs: list[tuple[str, Method, Values]], settings: Values) -> list[MethodSpec]:
    """A setting goes to all that have it, and ``vq.classes`` to ``vq`` alone."""
    shares: list[dict[str, Any]] = [{} for _ in runs]
    owners = [
        {"", title, method.name, *(Path(file).stem for file in own.values())} for title, method, own in runs
    ]
    for key, value in sorted(settings.items(), key=lambda setting: "." in setting[0]):
        owner, _, name = key.rpartition(".")
        if not (meant := [place for place, known_as in enumerate(owners) if owner in known_as]):
            raise SrviewerError(
                f"The setting {key} is for {owner or 'a method'}, which is not among the methods."
            )
        # If none has it, the method with the most parameters gets it, and says what it does take.
        fullest = max(meant, key=lambda place: len(runs[place][1].fields))
        for place in [place for place in meant if registry.takes_setting(runs[place][1], name, value)] or [
            fullest
        ]:
            shares[place][name] = value
    return [
        registry.resolve(method, {**share, **own})
        for (_, method, own), share in zip(runs, shares, strict=True)
    ]


def own_scale(entrants: Collection[Entrant], datasets: Collection[Dataset]) -> int:
    """For when none is given: the model's, the results', the pairs', or else 2."""
    for entrant in entrants:
        if isinstance(entrant, MethodSpec) and entrant.model:
            return entrant.checked_scale(None)
    folders = [entrant for entrant in entrants if isinstance(entrant, ResultFolder)]
    named = {scale for folder in folders for dataset in datasets for scale in folder.scales(dataset)}
    paired = sorted({scale for dataset in datasets for scale in dataset.scales})
    if len(known := set(filter(None, named)) or set(paired)) == 1:
        return known.pop()
    if named:  # their size cannot tell, and the border depends on it
        raise SrviewerError("The results' names do not settle on one scale. Give the scale, as in -s 4.")
    return paired[0] if paired else 2
