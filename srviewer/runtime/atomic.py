"""Writing a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from srviewer.errors import SrviewerError


class AlreadyExists(SrviewerError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists. Choose another name, or allow overwriting.")


def require_writable(path: Path, *, overwrite: bool = False, inputs: Iterable[Path] = ()) -> None:
    """Say why ``path`` cannot be written. Call it before long work, so that none is wasted.

    The work's own ``inputs`` are never replaced.
    """
    try:
        if is_one_of(path, inputs):
            raise SrviewerError(f"{path} is the source itself. Choose another name for the result.")
        if path.exists():
            if not path.is_file():
                raise SrviewerError(
                    f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'no file'}."
                )
            if not overwrite:
                raise AlreadyExists(path)
            if not os.access(path, os.W_OK):
                raise SrviewerError(f"Cannot write {path}: it is read-only.")
        if not path.parent.is_dir():
            raise SrviewerError(f"Cannot write {path}: there is no folder {path.parent}.")
    except OSError as error:
        raise _failure(path, error) from error


def is_one_of(path: Path, files: Iterable[Path]) -> bool:
    """Whether writing to ``path`` would replace one of these files, under any of its names."""
    return path.exists() and any(file.exists() and path.samefile(file) for file in files)


@contextmanager
def atomic_write(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path to write into, whose contents become ``path`` if the block succeeds."""
    require_writable(path, overwrite=overwrite)
    target = Path(os.path.realpath(path))  # a link keeps pointing at the file
    hidden = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with _draft(hidden) as draft:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        if overwrite:
            with suppress(OSError):
                shutil.copymode(target, hidden)
        else:  # of two writers that reach here at once, only one can make the name
            target.touch(exist_ok=False)
        hidden.replace(target)
    except FileExistsError:
        raise AlreadyExists(path) from None
    except OSError as error:
        raise _failure(path, error) from error
    finally:
        with suppress(OSError):
            hidden.unlink()


def write_text(path: Path, text: str, *, overwrite: bool = False) -> None:
    with atomic_write(path, overwrite=overwrite) as temporary:
        temporary.write_bytes(text.encode(errors="replace"))


@contextmanager
def _draft(hidden: Path) -> Iterator[Path]:
    """A file that is called ``hidden`` afterwards.

    Where the system allows, it has no name until then, so that even a killed process leaves nothing.
    """
    descriptor = None
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            descriptor = os.open(hidden.parent, os.O_TMPFILE | os.O_RDWR, 0o666)
    if descriptor is None:
        hidden.touch()
        yield hidden
        return
    try:
        nameless = Path(f"/proc/self/fd/{descriptor}")
        yield nameless
        try:
            os.link(nameless, hidden, src_dir_fd=descriptor)  # with a descriptor, Python follows the link
        except OSError:
            shutil.copyfile(nameless, hidden)
    finally:
        os.close(descriptor)


def _failure(path: Path, error: OSError) -> SrviewerError:
    return SrviewerError(f"Cannot write {path}: {(error.strerror or str(error)).lower()}.")
