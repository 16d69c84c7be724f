"""Recognising files that were made elsewhere: results for the image on show, and ready-made pairs."""

from pathlib import Path

from srviewer.comparison.analysis.differences import look_alike
from srviewer.comparison.source import Source, size_text
from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.imaging.files import read_header, read_image
from srviewer.methods.core.interface import SCALES

_SHAPE_TOLERANCE = 0.1


def files_in_use(comparison: Comparison) -> tuple[Path, ...]:
    """What a comparison is made from, and so what nothing made from it may replace."""
    return (*comparison.setup.files, *(path for pane in comparison.panes for path in pane.files))


def pair_scale(small: Path, truth: Path) -> int:
    """The scale between an input and its truth, which may be a few pixels too large."""
    small_shape, truth_shape = read_header(small).shape[:2], read_header(truth).shape[:2]
    for scale in SCALES:
        if tuple(side // scale for side in truth_shape) == small_shape:
            return scale
    raise SrviewerError(
        f"The truth {truth.name} is {size_text(truth_shape)}, which is not 2, 3 or 4 times the "
        f"{size_text(small_shape)} of the input {small.name}. Resizing it would change the scores."
    )


def is_result_for(path: Path, source: Source) -> bool:
    """Whether a file is the source's picture, enlarged. Size cannot tell: a camera's photos share one."""
    if path == source.request.path:
        return False
    try:
        height, width = read_header(path).shape[:2]
        (rows, columns), stretch = source.problem.shape, height * source.shape[1] / (width * source.shape[0])
        enlarged = height > 1.2 * rows and width > 1.2 * columns and abs(stretch - 1) < _SHAPE_TOLERANCE
        return enlarged and look_alike(read_image(path).pixels, source.problem.image)
    except SrviewerError:
        return False  # opening it will say what is wrong
