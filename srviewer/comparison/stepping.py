"""How a setup changes as it moves through its datasets."""

from dataclasses import replace

from srviewer.comparison.datasets.finding import Case, Dataset, find_dataset
from srviewer.comparison.datasets.results import ResultFolder
from srviewer.comparison.setup import Mode, Outside, Pinned, Setup
from srviewer.methods.core.engine import check_scale


def at_case(setup: Setup, case: Case) -> Setup:
    """The boxes of the image that is left stay in the figure. A result that is one file goes with it."""
    if case.truth == setup.image:
        return setup
    crops = setup.all_crops
    extras = tuple(extra for extra in setup.extras if isinstance(extra, Pinned) or extra.folder)
    return replace(
        setup, image=case.truth, boxes=crops.get(case.truth, ()), crops=crops, extras=extras, frame=0
    )


def neighbour(setup: Setup, direction: int, start: Case | None = None) -> Case | None:
    """The next or previous image. After a dataset's last comes the first of the next."""
    cases = setup.cases
    start = start if start in cases else setup.case
    return cases[(cases.index(start) + direction) % len(cases)] if start else None


def at_its_scale(setup: Setup) -> Setup:
    """After a change of scale, since a dataset may have other truths for each."""
    for dataset in setup.datasets:
        if shown := next((case for case in dataset.cases if case.truth == setup.image), None):
            cases = dataset.at(setup.scale)
            twins = [case for case in cases if case.truth == shown.truth] or [
                case for case in cases if case.picture == shown.picture
            ]
            return replace(setup, image=(twins or cases or [shown])[0].truth)
    return setup


def holding(setup: Setup, datasets: list[Dataset]) -> Setup:
    """On the first one's first image, unless one of theirs is on show. It may list folders."""
    first = datasets[0]
    scale = setup.scale if first.at(setup.scale) else check_scale(first.scales[0])
    extras = tuple(_as_folder(extra, datasets, scale) for extra in setup.extras)
    held = replace(setup, datasets=tuple(datasets), mode=Mode.SCORE, truth=None, scale=scale, extras=extras)
    if scale != setup.scale or not set(setup.datasets) <= set(datasets) or not setup.datasets:
        held = replace(held, crops={}, boxes=setup.boxes if held.case and scale == setup.scale else ())
    return held if held.case else at_case(held, first.at(scale)[0])


def _as_folder(extra: Pinned | Outside, datasets: list[Dataset], scale: int) -> Pinned | Outside:
    """A single result stands for its folder, if that has results for the other images too."""
    if isinstance(extra, Pinned) or extra.folder or not extra.path.is_file():
        return extra
    folder = ResultFolder.read(extra.path.parent, recursive=False)
    for dataset in datasets:
        found = list(folder.matches(dataset, scale).values())
        if [extra.path] in found and len(found) > 1:
            return replace(extra, path=folder.path, folder=ResultFolder.read(folder.path))
    return extra


def relisted(setup: Setup) -> Setup:
    """With its datasets and folders of results as they are on the disk now."""
    datasets = tuple(find_dataset(each.folder, each.inputs, each.title) for each in setup.datasets)
    extras = tuple(
        replace(extra, folder=ResultFolder.read(extra.path))
        if isinstance(extra, Outside) and extra.path.is_dir()
        else extra
        for extra in setup.extras
    )
    return replace(setup, datasets=datasets, extras=extras)
