"""The packages that only some features need."""

from importlib.util import find_spec

from srviewer.errors import SrviewerError


def require_torch(feature: str, *packages: str) -> None:
    """Say how to install the ``torch`` extra, if PyTorch or one of these packages is missing."""
    if not all(map(find_spec, ("torch", *packages))):
        raise SrviewerError(
            f'{feature} needs the torch extra. In srviewer\'s folder, run: pip install ".[torch]"'
        )
