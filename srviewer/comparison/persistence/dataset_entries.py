"""The entries of a saved comparison for datasets, their scores, and the figure."""

from pathlib import Path
from typing import Any

from srviewer.comparison.datasets.finding import Dataset, find_dataset
from srviewer.comparison.persistence.fields import Fields, FileLinks
from srviewer.comparison.setup import FigureStyle, Setup
from srviewer.errors import SrviewerError
from srviewer.imaging.metrics import METRICS
from srviewer.imaging.tiling import Region


def write_entries(setup: Setup, links: FileLinks) -> dict[str, Any]:
    """Each is empty unless it is in use."""

    def dataset(held: Dataset) -> dict[str, Any]:
        inputs = {"inputs": links.write(held.inputs)} if held.inputs else {}
        return {"folder": links.write(held.folder), "title": held.title} | inputs

    style, crops = setup.figure, setup.all_crops if setup.crops else {}
    figure = {"order": list(style.order), "hidden": sorted(style.hidden), "titles": dict(style.titles)}
    return {
        "datasets": list(map(dataset, setup.datasets)),
        "baseline": setup.baseline,
        "metrics": list(setup.metrics),
        "crops": [
            {"image": links.write(image), "boxes": list(map(write_box, boxes))}
            for image, boxes in crops.items()
        ],
        "figure": style != FigureStyle()
        and figure | {"inches": style.inches, "crop_scores": style.crop_scores},
    }


def read_entries(fields: Fields, links: FileLinks) -> dict[str, Any]:
    """As fields of a ``Setup``."""
    metrics = tuple(map(str, fields.take("metrics", list, [])))
    for name in set(metrics) - METRICS.keys():
        raise SrviewerError(f"There is no metric {name!r}. Choose from: {', '.join(METRICS)}.")
    return {
        "datasets": tuple(
            filter(None, (_dataset(entry, links) for entry in fields.take("datasets", list, [])))
        ),
        "baseline": fields.take("baseline", str, ""),
        "metrics": metrics,
        "crops": dict(_crops(entry, links) for entry in fields.take("crops", list, [])),
        "figure": _figure(fields.take("figure", dict, {})),
    }


def write_box(box: Region) -> dict[str, int]:
    return {"x": box.left, "y": box.top, "width": box.shape[1], "height": box.shape[0]}


def read_box(entry: Any) -> Region:
    with Fields(entry, "a box") as fields:
        left, top = (fields.number(name, int, 0, 10**6) for name in ("x", "y"))
        width, height = (fields.number(name, int, 1, 10**6) for name in ("width", "height"))
    return Region(top, left, top + height, left + width)


def _dataset(entry: Any, links: FileLinks) -> Dataset | None:
    with Fields(entry, "a dataset") as fields:
        folder, inputs = (
            links.read(fields.take("folder", object), "dataset", is_folder=True),
            fields.take("inputs", object, None),
        )
        title = fields.take("title", str, "")
    try:
        return find_dataset(folder, inputs and links.read(inputs, "folder of inputs", is_folder=True), title)
    except SrviewerError as error:
        links.warnings += [str(error)] if folder.is_dir() else []
        return None


def _crops(entry: Any, links: FileLinks) -> tuple[Path, tuple[Region, ...]]:
    with Fields(entry, "the crops") as fields:
        return links.read(fields.take("image", object), "image"), tuple(
            map(read_box, fields.take("boxes", list))
        )


def _figure(entry: Any) -> FigureStyle:
    with Fields(entry, "the figure") as fields:
        return FigureStyle(
            order=tuple(map(str, fields.take("order", list, []))),
            hidden=frozenset(map(str, fields.take("hidden", list, []))),
            titles={pane: str(title) for pane, title in fields.take("titles", dict, {}).items()},
            inches=fields.take("inches", float, FigureStyle.inches),
            crop_scores=fields.take("crop_scores", bool, False),
        )
