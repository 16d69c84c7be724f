"""The images that ship with the application."""

from dataclasses import dataclass
from pathlib import Path

from srviewer.locations import SAMPLE_IMAGES


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    credit: str

    @property
    def path(self) -> Path:
        return SAMPLE_IMAGES / f"{self.name}.png"


SAMPLES = (
    Sample("astronaut", "Astronaut", "Eileen Collins, by NASA. Public domain."),
    Sample("cat", "Cat", "Stefan van der Walt. CC0."),
    Sample("coffee", "Coffee cup", "Rachel Michetti. CC0."),
    Sample("camera", "Photographer", "Lav Varshney. CC0."),
    Sample("text", "Handwriting", "Wikipedia, Corner.png. Public domain."),
    Sample("brick", "Brick wall", "CC0Textures, Bricks25. CC0."),
    Sample("cell", "Cell under a microscope", "Müller, Schürmann, Girardo, Cojoc and Guck, 2018. CC0."),
    Sample("chart", "Resolution chart", "Drawn by srviewer. CC0."),
)
"""The first is the one that the window opens with."""


def is_sample(path: Path | None) -> bool:
    return path is not None and Path(path).resolve().parent == SAMPLE_IMAGES.resolve()
