"""Saved comparisons: a ``Setup`` and a ``View`` as a small JSON file that moves with its folder."""

import dataclasses
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from srviewer.comparison.camera import MAX_ZOOM, Camera
from srviewer.comparison.datasets.results import ResultFolder
from srviewer.comparison.persistence.dataset_entries import read_box, read_entries, write_box, write_entries
from srviewer.comparison.persistence.fields import Fields, FileLinks
from srviewer.comparison.setup import Layout, Mode, Outside, Pasted, Pinned, Setup, View, default_methods
from srviewer.errors import SrviewerError
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.files import write_image
from srviewer.imaging.metrics import Protocol
from srviewer.imaging.sizes import Size
from srviewer.methods.core.interface import SCALES
from srviewer.methods.core.parameters import values_of
from srviewer.methods.core.registry import DEFAULT_METHOD, get_method, resolve
from srviewer.methods.core.spec import MethodSpec
from srviewer.runtime.atomic import atomic_write

COMPARISON_SUFFIX = ".srcompare"
FORMAT_VERSION = 1
MAX_DOCUMENT_BYTES = 2**20
MAX_EXTRAS = 64
_FORMAT_NAME = "srviewer comparison"


class Saved(NamedTuple):
    setup: Setup
    view: View
    warnings: tuple[str, ...] = ()
    """A sentence for each file that has changed, or that is missing and that only one pane needs."""
    scripts: tuple[Path, ...] = ()
    """The Python files whose panes were left out, since the user has not agreed to run them."""


def save_comparison(
    path: str | os.PathLike[str], setup: Setup, view: View, *, overwrite: bool = False
) -> None:
    """A pasted image has no file yet, so it is written beside the comparison."""
    path = Path(path)
    with atomic_write(path, overwrite=overwrite) as temporary:
        if isinstance(setup.image, Pasted):
            setup = dataclasses.replace(setup, image=_keep_pasted(setup.image, path))
        document = {"format": _FORMAT_NAME, "version": FORMAT_VERSION} | to_document(setup, view, path.parent)
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        # A file name that is not valid Unicode becomes a JSON escape, which reads back as itself.
        temporary.write_bytes(text.encode("utf-8", "backslashreplace"))


def load_comparison(path: str | os.PathLike[str], run_python: bool = False) -> Saved:
    path = Path(path)
    document = read_document(path, _FORMAT_NAME, FORMAT_VERSION)
    try:
        return from_document(document, path.parent, run_python)
    except SrviewerError as error:
        raise SrviewerError(f"Cannot open {path.name}: {error}") from error


def read_document(path: Path, format_name: str, version: int) -> dict[str, Any]:
    """The entries of a versioned JSON file, apart from its format and version."""
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise SrviewerError(f"{path.name} is over 1 MB, which is too large for a {format_name}.")
        content = path.read_bytes()
    except OSError as error:
        raise SrviewerError(f"Cannot read {path}: {error.strerror or error}.") from error
    try:
        document = json.loads(content)
    except UnicodeDecodeError as error:
        raise SrviewerError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise SrviewerError(f"{path.name} is not valid JSON: {error}.") from error
    if not isinstance(document, dict) or document.pop("format", None) != format_name:
        raise SrviewerError(f'{path.name} is not a {format_name}: it lacks "format": "{format_name}".')
    found = document.pop("version", None)
    if not isinstance(found, int | float) or not found >= 1:
        raise SrviewerError(f'{path.name} needs a version number, such as "version": {version}.')
    if found > version:
        raise SrviewerError(f"{path.name} was made by a newer srviewer. Update srviewer to open it.")
    return document


def to_document(setup: Setup, view: View, folder: Path) -> dict[str, Any]:
    """Every parameter is written out, so that the numbers survive a change of defaults."""
    if not isinstance(setup.image, Path):
        raise SrviewerError("There is no image file to save a comparison of. Open an image first.")
    links = FileLinks(folder)

    def parameters(spec: MethodSpec) -> dict[str, Any]:
        values = spec.values
        files = [field.name for field in spec.method.fields if field.kind == "file" and values[field.name]]
        return values | {name: links.write(values[name]) for name in files}

    def extra(pane: Pinned | Outside) -> dict[str, Any]:
        common = {"id": pane.id, "title": pane.title}
        if isinstance(pane, Outside):
            return common | {"folder" if pane.folder else "file": links.write(pane.path)}
        return common | {"method": pane.spec.method.name, "parameters": parameters(pane.spec)}

    return {
        "image": links.write(setup.image),
        "truth": setup.truth and links.write(setup.truth),
        "mode": setup.mode.value,
        "scale": setup.scale,
        "degradation": dataclasses.asdict(setup.degradation),
        "knows_kernel": setup.knows_kernel,
        "protocol": setup.protocol
        and {name: value for name, value in values_of(setup.protocol).items() if value is not None},
        "methods": list(setup.methods),
        "parameters": {name: parameters(setup.spec_of(name)) for name in setup.methods},
        "extras": [extra(pane) for pane in setup.extras],
        "strength": setup.strength,
        "boxes": list(map(write_box, setup.boxes)),
        "view": dataclasses.asdict(view),
    } | _later_entries(setup, links)


def _later_entries(setup: Setup, links: FileLinks) -> dict[str, Any]:
    """Only what is in use, so that other comparisons still open in a release that lacks these entries."""
    entries: dict[str, Any] = {
        "size": setup.size and setup.size.names,
        "wraps": setup.wraps,
        "method": setup.method != DEFAULT_METHOD and setup.method,
    }
    entries = {
        **(entries if setup.mode is Mode.ENLARGE else {}),
        "frame": setup.frame,
        **write_entries(setup, links),
    }
    return {name: value for name, value in entries.items() if value}


def from_document(document: Any, folder: Path, run_python: bool = False) -> Saved:
    """Only ``image`` is required. Paths are relative to ``folder``."""
    links = FileLinks(folder)
    with Fields(document, "the comparison") as fields:
        mode = Mode(fields.choice("mode", list(Mode), Mode.SCORE))
        names = fields.take("methods", list, default_methods(mode))
        truth, protocol = fields.take("truth", object, None), fields.take("protocol", dict, None)
        extras = fields.take("extras", list, [])
        if len(extras) > MAX_EXTRAS:
            raise SrviewerError(f"It has {len(extras)} extra panes, and the limit is {MAX_EXTRAS}.")
        setup = Setup(
            image=links.read(fields.take("image", object), "image", needed=True),
            truth=None if truth is None else links.read(truth, "truth", needed=True),
            mode=mode,
            scale=fields.number("scale", int, SCALES[0], SCALES[-1], 2),
            size=_size(fields.take("size", dict, None)),
            wraps=fields.take("wraps", bool, False),
            frame=fields.number("frame", int, 0, 10**9, 0),
            method=get_method(fields.take("method", str, DEFAULT_METHOD)).name,
            degradation=_plain(Degradation(), fields.take("degradation", dict, {}), "degradation"),
            knows_kernel=fields.take("knows_kernel", bool, True),
            protocol=None if protocol is None else _plain(Protocol(), protocol, "protocol"),
            methods=tuple(dict.fromkeys(get_method(str(name)).name for name in names)),
            specs={
                name: _spec(name, values, links)
                for name, values in fields.take("parameters", dict, {}).items()
            },
            extras=tuple(_extra(entry, number, links) for number, entry in enumerate(extras, 1)),
            strength=fields.number("strength", float, 0, 1, 1.0),
            boxes=tuple(read_box(entry) for entry in fields.take("boxes", list, [])),
            **read_entries(fields, links),
        )
        view = _view(fields.take("view", dict, {}))
    ids = ["input", "truth", *setup.methods, *(pane.id for pane in setup.extras)]
    if repeated := next((pane for pane in ids if ids.count(pane) > 1), None):
        raise SrviewerError(f"Two panes have the id {repeated!r}. Give each its own.")
    saved = Saved(setup, view, tuple(dict.fromkeys(links.warnings)))
    return saved if run_python else _without_scripts(saved)


def _without_scripts(saved: Saved) -> Saved:
    setup = saved.setup
    slots = {name: spec.script for name, spec in setup.specs.items() if spec.script}
    pinned = {
        extra.id: extra.spec.script
        for extra in setup.extras
        if isinstance(extra, Pinned) and extra.spec.script
    }
    if not (scripts := tuple(dict.fromkeys((*slots.values(), *pinned.values())))):
        return saved
    setup = dataclasses.replace(
        setup,
        methods=tuple(name for name in setup.methods if name not in slots),
        specs={name: spec for name, spec in setup.specs.items() if name not in slots},
        extras=tuple(extra for extra in setup.extras if extra.id not in pinned),
        method=DEFAULT_METHOD if setup.method in slots else setup.method,
    )
    warning = f"Left out, since it would run Python code: {', '.join(path.name for path in scripts)}."
    return Saved(setup, saved.view, (*saved.warnings, warning), scripts)


def _plain(defaults: Any, entry: Any, where: str) -> Any:
    """A dataclass of plain values, which checks their ranges itself."""
    with Fields(entry, where) as fields:
        values = {
            name: fields.take(name, float if value is None else type(value), value)
            for name, value in values_of(defaults).items()
        }
    return dataclasses.replace(defaults, **values)


def _size(entry: Any) -> Size | None:
    if entry is None:
        return None
    with Fields(entry, "the size") as fields:
        names = {field.name: fields.take(field.name, object, None) for field in dataclasses.fields(Size)}
    return Size(**names)


def _spec(name: str, values: Any, links: FileLinks) -> MethodSpec:
    method = get_method(name)
    if not isinstance(values, dict):
        raise SrviewerError(f"The parameters of {name} must be names and values in braces.")
    files = {
        field.name: str(links.read(values[field.name], "model"))
        for field in method.fields
        if field.kind == "file" and values.get(field.name)
    }
    return resolve(name, values | files)


def _extra(entry: Any, number: int, links: FileLinks) -> Pinned | Outside:
    with Fields(entry, f"extra pane {number}") as fields:
        title = fields.take("title", str, "")
        if "folder" in entry:
            path = links.read(fields.take("folder", object), "folder of results", is_folder=True)
            folder = ResultFolder.read(path) if path.is_dir() else ResultFolder(path, ())
            return Outside(fields.take("id", str, f"outside-{number}"), path, title, folder)
        if "file" in entry:
            path = links.read(fields.take("file", object), "result")
            return Outside(fields.take("id", str, f"outside-{number}"), path, title)
        spec = _spec(fields.take("method", str), fields.take("parameters", dict, {}), links)
        return Pinned(fields.take("id", str, f"pinned-{number}"), spec, title)


def _view(entry: Any) -> View:
    usual = View()
    with Fields(entry, "the view") as fields:
        camera = fields.take("camera", dict, None)
        return View(
            layout=Layout(fields.choice("layout", list(Layout), usual.layout)),
            selected=fields.take("selected", str, usual.selected),
            other=fields.take("other", str, usual.other),
            wipe=fields.number("wipe", float, 0, 1, usual.wipe),
            camera=None if camera is None else _camera(camera),
        )


def _camera(entry: Any) -> Camera:
    with Fields(entry, "the camera") as fields:
        x, y = (fields.number(name, float, -(10**6), 10**6) for name in ("x", "y"))
        return Camera(x, y, fields.number("zoom", float, 1e-6, MAX_ZOOM))


def _keep_pasted(pasted: Pasted, comparison: Path) -> Path:
    pixels = pasted.picture.pixels
    suffix = ".tif" if pixels.dtype.kind == "f" else ".png"
    target, number = comparison.with_name(f"{comparison.stem}-image{suffix}"), 1
    while target.exists():
        number += 1
        target = comparison.with_name(f"{comparison.stem}-image-{number}{suffix}")
    write_image(target, pixels, pasted.picture.metadata)
    return target
