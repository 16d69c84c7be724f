"""Rebuild sample_images/ from scikit-image's data, and draw the resolution chart."""

import numpy as np
import PIL.Image
from skimage import data

from srviewer.comparison.samples import SAMPLES

SIDE, OVERSAMPLING = 512, 8


def chart() -> np.ndarray:
    """A Siemens star, a zone plate, ever finer bars and slanted squares, one to a quarter."""
    half = SIDE // 2
    y, x = (np.indices((half * OVERSAMPLING,) * 2) + 0.5) / OVERSAMPLING - half / 2
    radius, reach = np.hypot(x, y), half / 2 - 8
    star = np.where(radius < reach, np.sin(36 * np.arctan2(y, x)) > 0, 1)
    # Both sweeps end at a period of three pixels, which no shrunken copy can hold.
    zones = np.where(radius < reach, 0.5 + 0.5 * np.cos(np.pi * radius**2 / (3 * reach)), 1)
    along = np.where(y < 0, x + reach, (x + y - reach / 2) / np.sqrt(2) + reach)
    bars = (np.sin(np.pi * along**2 / (6 * reach)) > 0) | (np.maximum(abs(x), abs(y)) > reach) | (abs(y) < 4)
    squares = np.ones_like(x)
    for step, size in enumerate((106, 82, 60, 42, 27, 15, 7)):
        turned = (x + 1j * y) * np.exp(1j * np.radians(5 + 9 * step))
        squares[np.maximum(abs(turned.real), abs(turned.imag)) < size] = step % 2
    drawing = np.block([[star, zones], [bars, squares]])
    pixels = drawing.reshape(SIDE, OVERSAMPLING, SIDE, OVERSAMPLING).mean(axis=(1, 3))
    return np.round(25 + 205 * pixels).astype(np.uint8)  # room for ringing to show


if __name__ == "__main__":
    for sample in SAMPLES:
        pixels = chart() if sample.name == "chart" else getattr(data, sample.name)()
        PIL.Image.fromarray(pixels).save(sample.path, optimize=True)
