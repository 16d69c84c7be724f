"""The methods that a user has installed: other packages' entry points, and networks in the models folder."""

import dataclasses
import os
from collections.abc import Mapping
from importlib.metadata import EntryPoint
from pathlib import Path

import platformdirs

from srviewer.errors import SrviewerError
from srviewer.methods.core.method import Method
from srviewer.methods.external.function import method_from

ENTRY_POINTS = "srviewer.methods"


def models_folder() -> Path:
    usual = platformdirs.user_data_path("srviewer", appauthor=False) / "models"
    return Path(os.environ.get("SRVIEWER_MODELS") or usual).absolute()


def networks_in(folder: Path, runners: Mapping[str, Method]) -> list[Method]:
    """Each is named after its file, which is not opened until it is used."""
    methods = []
    for path in sorted(folder.glob("[!.]*")):
        if (runner := runners.get(path.suffix.lower())) and runner.model_format:
            details = runner.parameters.__dataclass_fields__["model"].metadata
            model = ("model", str, dataclasses.field(default=str(path), metadata=details))
            parameters = dataclasses.make_dataclass(
                "Parameters", [model], bases=(runner.parameters,), frozen=True
            )
            summary = f"{path.name}, from your models folder."
            methods.append(
                dataclasses.replace(
                    runner,
                    name=path.stem,
                    title=path.stem,
                    summary=summary,
                    parameters=parameters,
                    runs_files=(),
                )
            )
    return methods


def plugged_in(entry: EntryPoint) -> Method:
    """An entry point names a ``Method`` or a ``function(image, scale)``."""
    package = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.module
    try:
        found = entry.load()
    except Exception as error:  # another package's fault must not take the other methods away
        raise SrviewerError(f"{entry.name}, from {package}, fails to load: {error!r}.") from error
    if isinstance(found, Method):
        summary = f"{found.summary} From {package}."
        return dataclasses.replace(found, name=entry.name, summary=summary, runs_code=True)
    if not callable(found):
        raise SrviewerError(f"{entry.name}, from {package}, is neither a function nor a Method.")
    return method_from(found, entry.name, f"From {package}.")
