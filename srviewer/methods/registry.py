"""Every method, by name."""

from srviewer.errors import SrviewerError
from srviewer.methods import backprojection, interpolation
from srviewer.methods.interface import Method

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        interpolation.NEAREST_METHOD,
        interpolation.BILINEAR_METHOD,
        interpolation.BICUBIC_METHOD,
        interpolation.LANCZOS_METHOD,
        backprojection.BACKPROJECTION,
    )
}
DEFAULT_METHOD = "backprojection"


def get_method(name: str) -> Method:
    if name not in METHODS:
        raise SrviewerError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
