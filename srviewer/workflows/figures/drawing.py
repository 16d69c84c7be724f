"""Drawing a laid-out figure as PNG, PDF or SVG. Matplotlib brings its own font and needs no screen."""

import io
import threading
import warnings
from pathlib import Path

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.tiling import Region
from srviewer.runtime.atomic import atomic_write, is_one_of
from srviewer.runtime.parallel import Progress, no_progress
from srviewer.workflows.figures.content import Content
from srviewer.workflows.figures.layout import Page, lay_out

FORMATS = ("pdf", "png", "svg")
_STYLE = {
    "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3 fonts
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "srviewer",
    "image.composite_image": False,
    "text.parse_math": False,  # a $ in a file's name is no formula
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_drawing = threading.Lock()
"""Matplotlib's settings are global."""


def figure_format(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise SrviewerError(f"A figure is saved as .pdf, .png or .svg, and {path.name} is none of them.")
    return kind


def save_figure(
    content: Content, path: Path, *, overwrite: bool = False, progress: Progress = no_progress
) -> None:
    if is_one_of(path, (file for scene in content.scenes for file in scene.files)):
        raise SrviewerError(
            f"{path.name} already exists, and the figure is made from it. Choose another name."
        )
    drawn = draw(lay_out(content), figure_format(path))
    progress(0.9)
    with atomic_write(path, overwrite=overwrite) as temporary:
        temporary.write_bytes(drawn)


def draw(page: Page, kind: str) -> bytes:
    """The bytes of the file."""
    import matplotlib.style
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties
    from matplotlib.patches import Rectangle
    from matplotlib.textpath import text_to_path

    dpi = round(page.width / page.inches) if kind == "png" else page.width / page.inches
    points = 72 / dpi

    def shares(place: Region) -> tuple[float, float, float, float]:
        height, width = place.shape
        left, bottom = place.left / page.width, 1 - place.bottom / page.height
        return left, bottom, width / page.width, height / page.height

    with _drawing, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box, which says as much
        figure = Figure((page.width / dpi, page.height / dpi), dpi)
        for place, pixels in page.pictures:
            axes = figure.add_axes(shares(place))
            axes.set_axis_off()
            colour = np.repeat(pixels, 3, axis=2) if pixels.shape[2] == 1 else pixels
            axes.imshow(colour, interpolation="none", aspect="auto")
        for around, name, thickness in page.frames:
            # Four bars outside the region, so that a frame hides none of its pixels.
            outer = around.grown(thickness)
            for bar in (
                outer._replace(bottom=around.top),
                outer._replace(top=around.bottom),
                outer._replace(right=around.left),
                outer._replace(left=around.right),
            ):
                x, y, width, height = shares(bar)
                figure.add_artist(Rectangle((x, y), width, height, facecolor=name, linewidth=0))
        for text in page.texts:
            words = "".join(
                letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in text.text
            )
            font = FontProperties(size=text.size, weight="bold" if text.bold else "normal")
            length = text_to_path.get_text_width_height_descent(words, font, ismath=False)[0]
            font.set_size(text.size * points * min(1, text.room / max(length, 1)))
            figure.text(text.x / page.width, 1 - text.baseline / page.height, words, ha="center", font=font)
        file = io.BytesIO()
        figure.savefig(file, format=kind, dpi=dpi, metadata=_UNDATED[kind])
    return file.getvalue()
