"""The default must not lose to bicubic on pictures that are nothing like photographs."""

import numpy as np
import PIL.Image
import pytest
import skimage.data
from PIL import ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter

import srviewer
from srviewer.locations import SAMPLE_IMAGES

SIDE = 192
ROWS, COLUMNS = np.indices((SIDE, SIDE)) / SIDE


def drawn(paint, fine=1):
    page = PIL.Image.new("L", (SIDE * fine, SIDE * fine), 255)
    paint(ImageDraw.Draw(page))
    return np.asarray(page.reduce(fine)).astype(float)


def line_art(pen):
    for step in range(12):
        pen.line([(60 * step, 0), (760 - 50 * step, 760)], 0, 4 + step % 3 * 3)
        pen.ellipse([30 * step, 20 * step, 700 - 20 * step, 740 - 25 * step], None, 0, 5)


def text(pen):
    for line, size in enumerate((11, 14, 18, 24, 32)):
        pen.text((3, 34 * line), "Sphinx of black quartz, 1905", 0, ImageFont.load_default(size))


def stars(width):
    random, sky = np.random.default_rng(1), np.zeros((SIDE, SIDE))
    sky[tuple(random.integers(SIDE, size=(2, 60)))] = random.uniform(30, 230, 60)
    return gaussian_filter(sky, width) * max(2 * np.pi * width**2, 1) + 10


def code(cell):
    cells = np.random.default_rng(2).integers(2, size=(29, 29))
    squares = np.pad(cells, 4, constant_values=1).repeat(cell, 0).repeat(cell, 1)
    return 255.0 * np.pad(squares, (0, -len(squares) % 12), constant_values=1)


def sky(colour=True):
    return np.dstack([90 + 40 * ROWS, 140 + 35 * ROWS + 8 * COLUMNS, 215 + 15 * ROWS])[
        ..., slice(None) if colour else 1
    ]


def grainy(picture, sigma):
    return picture + np.random.default_rng(3).normal(0, sigma, picture.shape)


PICTURES = {
    "ramp": lambda: 255 * (0.7 * ROWS + 0.3 * COLUMNS),
    "round ramp": lambda: 30 + 200 * np.hypot(ROWS - 0.4, COLUMNS - 0.5),
    "sky": sky,
    "sky with grain of 1": lambda: grainy(sky(), 1),
    "sky with grain of 2": lambda: grainy(sky(), 2),
    "grey sky with grain of 2": lambda: grainy(sky(False), 2),
    "grainy frame": lambda: grainy(stars(4) / 2 + 40, 5),
    "points": lambda: stars(0),
    "stars": lambda: stars(1.5),
    "line art": lambda: drawn(line_art, 4),
    "text": lambda: drawn(text),
    "small code": lambda: code(3),
    "code": lambda: code(5),
    "cell": lambda: srviewer.read_image(SAMPLE_IMAGES / "cell.png").pixels[180:540, 180:540],
    "moon": lambda: skimage.data.moon()[:360, :360],
}


def stored(picture, dtype):
    top = np.iinfo(dtype).max
    return np.rint(np.clip(picture, 0, 255) * (top / 255)).astype(dtype)


def errors(small, truth, scale):
    """The RMS errors of the default and of bicubic, in grey levels of 255."""
    results = (srviewer.upscale(small, scale, method) for method in (None, "bicubic"))
    return [
        255 * np.sqrt(np.mean((result - truth.astype(float)) ** 2)) / np.iinfo(truth.dtype).max
        for result in results
    ]


def assert_no_worse(ours, bicubic):
    assert 20 * np.log10(ours / max(bicubic, 1e-9) + 1e-9) < 0.1 or max(ours, bicubic) < 0.5


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("name", PICTURES)
def test_shrunk_and_enlarged(name, scale, dtype):
    truth = stored(PICTURES[name](), dtype)
    assert_no_worse(*errors(srviewer.degrade(truth, scale), truth, scale))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("noise", [1, 2, 6])
@pytest.mark.parametrize("name", ["sky", "cell", "moon", "stars", "text"])
def test_with_noise_added_to_the_input(name, noise, dtype):
    truth = stored(PICTURES[name](), dtype)
    assert_no_worse(*errors(srviewer.degrade(truth, noise=noise), truth, 2))


@pytest.mark.parametrize("damage", [{"kernel": "box"}, {"jpeg": 75}], ids=str)
@pytest.mark.parametrize("name", ["sky", "stars", "line art", "text", "small code", "code"])
def test_from_a_renderer_or_a_jpeg(name, damage):
    truth = stored(PICTURES[name](), np.uint8)
    assert_no_worse(*errors(srviewer.degrade(truth, **damage), truth, 2))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("background", [0, 40])
def test_a_one_pixel_star_keeps_its_flux(background, scale, dtype):
    image = np.full((48, 48), float(background))
    image[20, 25] += 120
    image = stored(image, dtype)

    def flux_error(method):
        result = srviewer.upscale(image, scale, method) - float(image[0, 0])
        return abs(result.sum() / scale**2 / (float(image.max()) - image[0, 0]) - 1)

    # On black, bicubic's own dark ring is clipped away, which adds light.
    assert flux_error(None) <= max(flux_error("bicubic"), 0.1)
