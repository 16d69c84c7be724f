"""Rebuild docs/before-after.png from the sample images: python scripts/make_before_after.py"""

from pathlib import Path

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

import srviewer

ROOT = Path(__file__).parents[1]
CASES = [
    ("astronaut.png", (30, 80), "JPEG", {"jpeg": 50}),
    ("cat.png", (35, 55), "Noise", {"noise": 14}),
    ("coffee.png", (15, 90), "Blur", {"kernel": "gaussian", "sigma": 1.6}),
]
SIDE = 72


def panel(name: str, corner: tuple[int, int], damage: dict, method: str, title: str) -> np.ndarray:
    small = srviewer.degrade(srviewer.read_image(ROOT / "sample_images" / name).pixels, 2, **damage)
    top, left = (4 * place for place in corner)
    picture = PIL.Image.fromarray(srviewer.upscale(small, 4, method)[top:, left:][: 4 * SIDE, : 4 * SIDE])
    ImageDraw.Draw(picture).text(
        (8, 6), title, "white", ImageFont.load_default(16), stroke_width=2, stroke_fill="black"
    )
    return np.pad(picture, [(2, 2), (2, 2), (0, 0)], constant_values=255)


rows = [
    np.hstack(
        [panel(name, corner, damage, method, f"{kind}: {method}") for name, corner, kind, damage in CASES]
    )
    for method in ("lanczos", "neural")
]
srviewer.write_image(ROOT / "docs" / "before-after.png", np.vstack(rows), overwrite=True)
