"""Trained models, each one file: a NumPy ``.npz`` archive with a JSON header and no pickle."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array
from srviewer.imaging.degradation import Degradation
from srviewer.locations import RESOURCES
from srviewer.runtime.atomic import atomic_write

FORMAT_VERSION = 1
MODEL_SUFFIX = ".srmodel"
MAX_MODEL_BYTES = 2**30
"""Unpacked. The largest model that training makes is a few per cent of this."""
_FORMAT_NAME = "srviewer model"
_SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True, eq=False)
class Model:
    """What ``srviewer.train`` learned. Pass it, or the path that it was saved to, as ``model=``."""

    method: str
    scale: int
    degradation: dict[str, Any]
    """How the training images were shrunk: the keywords of ``srviewer.degrade``."""
    settings: dict[str, Any]
    """The method's parameters in training. They are the defaults wherever the model is used."""
    arrays: Mapping[str, Array] = field(repr=False)
    name: str = "The model"
    skipped: tuple[str, ...] = ()
    """A message for each file that training could not use. It is not saved."""

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        header = {"format": _FORMAT_NAME, "version": FORMAT_VERSION}
        header |= {key: getattr(self, key) for key in ("method", "scale", "degradation", "settings")}
        members: dict[str, Any] = {
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
            **self.arrays,
        }
        with atomic_write(Path(path), overwrite=overwrite) as temporary, temporary.open("wb") as file:
            np.savez_compressed(file, **members)

    @property
    def training_degradation(self) -> Degradation:
        try:
            return Degradation(**self.degradation)
        except (TypeError, SrviewerError):
            raise self.damaged("its degradation is unknown") from None

    def damaged(self, cause: str) -> SrviewerError:
        return SrviewerError(f"{self.name} is damaged: {cause}. Train it again.")

    def require(self, method: str) -> None:
        """Refuse a model that was trained for another method."""
        if self.method != method:
            raise SrviewerError(f"{self.name} is a {self.method} model, and this needs a {method} model.")

    def array(self, name: str, dtype: Any, shape: tuple[int | None, ...]) -> Array:
        """A stored array, checked, because kernels trust their shapes. ``None`` allows any length."""
        array = self.arrays.get(name)
        if (
            array is None
            or array.dtype != dtype
            or array.ndim != len(shape)
            or array.size == 0
            or any(wanted not in (None, found) for wanted, found in zip(shape, array.shape, strict=True))
            or (array.dtype.kind == "f" and not np.isfinite(array).all())
        ):
            raise self.damaged(f"its {name} array is missing or wrong")
        return np.ascontiguousarray(array)


def load_model(source: Model | str | os.PathLike[str]) -> Model:
    """Read a model file, and check all of it. It is read again only once it has changed."""
    return source if isinstance(source, Model) else _load(Path(source), whole=True)


@dataclass(frozen=True)
class ModelFormat:
    """What can be learned from a user's model without running its method. Both refuse an unusable one."""

    suffix: str
    scale: Callable[[Any], int]
    settings: Callable[[Any], dict[str, Any]] = lambda source: {}
    """The parameters that go with the model. The window's thread asks, so this must be quick."""


SRMODEL = ModelFormat(
    MODEL_SUFFIX,
    lambda source: load_model(source).scale,
    lambda source: (source if isinstance(source, Model) else _load(Path(source), whole=False)).settings,
)


def shipped_model(name: str, scale: int | None = None) -> Model:
    """Its arrays are unpacked as they are used: most of a cascade is stages that only ``best`` runs."""
    stem = name if scale is None else f"{name}-x{scale}"
    return _load(RESOURCES / "models" / f"{stem}{MODEL_SUFFIX}", whole=False)


def _load(path: Path, whole: bool) -> Model:
    try:
        status = path.stat()
        return _read(path.absolute(), status.st_mtime_ns, status.st_size, whole)
    except OSError as error:
        raise SrviewerError(f"Cannot read the model {path}: {error.strerror or error}.") from error


@lru_cache(maxsize=16)
def _read(path: Path, modified: int, size: int, whole: bool) -> Model:
    with _refusing_damage(path):
        if size > MAX_MODEL_BYTES:
            raise ValueError
        members = _Members(path)
        header = json.loads(members["header"].tobytes())
        if header["format"] != _FORMAT_NAME:
            raise ValueError
        if header["version"] <= FORMAT_VERSION:
            degradation, settings = dict(header["degradation"]), dict(header["settings"])
            arrays = dict(members) if whole else members
            return Model(
                str(header["method"]), int(header["scale"]), degradation, settings, arrays, path.name
            )
    raise SrviewerError(f"{path.name} was made by a newer srviewer. Update srviewer to use it.")


class _Members(Mapping[str, Array]):
    """The arrays of an archive, unpacked on each request. The header can be read but is not listed."""

    def __init__(self, path: Path) -> None:
        self._path, self._archive = path, zipfile.ZipFile(io.BytesIO(path.read_bytes()))
        if sum(member.file_size for member in self._archive.infolist()) > MAX_MODEL_BYTES:
            raise ValueError
        self._names = [name.removesuffix(".npy") for name in self._archive.namelist() if name != "header.npy"]

    def __getitem__(self, name: str) -> Array:
        with _refusing_damage(self._path), self._archive.open(f"{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _SIGNS_OF_DAMAGE:
        raise SrviewerError(f"{path.name} is damaged, or is not a srviewer model. Train it again.") from None
