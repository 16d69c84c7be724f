"""The images that ship with the application."""

from dataclasses import dataclass
from pathlib import Path

from srviewer.locations import SAMPLE_IMAGES


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    detail: tuple[int, int]
    """The x and y of a place with fine edges, where methods differ."""
    credit: str

    @property
    def path(self) -> Path:
        return SAMPLE_IMAGES / f"{self.name}.png"


SAMPLES = (
    Sample("astronaut", "Astronaut", (226, 120), "Eileen Collins, by NASA. Public domain."),
    Sample("cat", "Cat", (180, 120), "Stefan van der Walt. CC0."),
    Sample("coffee", "Coffee cup", (335, 255), "Rachel Michetti. CC0."),
    Sample("camera", "Photographer", (262, 160), "Lav Varshney. CC0."),
    Sample("text", "Handwriting", (224, 86), "Wikipedia, Corner.png. Public domain."),
    Sample("brick", "Brick wall", (256, 256), "CC0Textures, Bricks25. CC0."),
    Sample(
        "cell",
        "Cell under a microscope",
        (425, 375),
        "Müller, Schürmann, Girardo, Cojoc and Guck, 2018. CC0.",
    ),
    Sample("chart", "Resolution chart", (128, 128), "Drawn by srviewer. CC0."),
)
"""The first is the one that the window opens with."""


def is_sample(path: Path | None) -> bool:
    return path is not None and Path(path).resolve().parent == SAMPLE_IMAGES.resolve()
