"""Pictures drawn at random, for what photographs lack: text, line art, cartoons, codes, stars and ramps."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
import PIL.Image
from numpy.random import Generator
from PIL import ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps
from scipy.ndimage import gaussian_filter, gaussian_laplace, label

from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.planes import LUMA_WEIGHTS

SIDE = 384
_FINE = 3 * SIDE
"""Shapes are drawn at this size and averaged down, which smooths their edges."""
_LETTERS = list("eeeettaaooiinnsshhrrddllcumwfgypbvkjxqz       ABCDEFGHIJKLMNOPRSTUVW0123456789.,:-/()%#@")
Colour = tuple[int, ...]


def draw(random: Generator) -> Image:
    shares = {
        _text: 0.18, _interface: 0.17, _shapes: 0.1, _cartoon: 0.13, _line_art: 0.09, _code: 0.07,
        _stars: 0.07, _smooth: 0.07, _gratings: 0.12,
    }  # fmt: skip
    picture = list(shares)[random.choice(len(shares), p=list(shares.values()))](random)
    return np.clip(np.rint(np.broadcast_to(np.atleast_3d(picture), (SIDE, SIDE, 3))), 0, 255).astype(np.uint8)


def trace(photo: Image, random: Generator) -> Image:
    """A cartoon of part of a photograph: a few flat colours, and ink along its dark lines."""
    side = round(min(photo.shape[:2]) * random.uniform(0.3, 0.9))
    top, left = (int(random.integers(length - side + 1)) for length in photo.shape[:2])
    part = PIL.Image.fromarray(photo[top : top + side, left : left + side]).resize((_FINE, _FINE))
    width = random.uniform(3, 8)
    vivid = ImageEnhance.Color(ImageOps.equalize(part)).enhance(random.uniform(1, 2.5))
    soft = vivid.filter(ImageFilter.GaussianBlur(1.6 * width))
    flat = np.array(soft.quantize(int(random.integers(5, 16))).convert("RGB"))
    ridges = gaussian_laplace(np.asarray(part.convert("L"), np.float32), width)
    strokes = label(ridges > np.quantile(ridges, random.uniform(0.88, 0.96)))[0]
    # Only long strokes, since specks would teach a network to make worms of grain.
    flat[(strokes > 0) & (np.bincount(strokes.ravel()) > 40 * width**2)[strokes]] = random.integers(0, 40, 3)
    return np.asarray(PIL.Image.fromarray(flat).reduce(_FINE // SIDE))


def _palette(random: Generator) -> Callable[[], Colour]:
    """Black and white, greys, any colours, or colours of one brightness, whose edges luma does not show."""
    kind, brightness = random.choice(4, p=[0.2, 0.15, 0.45, 0.2]), random.uniform(80, 170)

    def pick() -> Colour:
        colour = random.uniform(-40, 295, 3)
        if kind < 2:
            colour[:] = 255 * random.integers(2) if kind == 0 else colour[0]
        elif kind == 3:
            colour += brightness - colour.clip(0, 255) @ LUMA_WEIGHTS
        return tuple(colour.clip(0, 255).astype(int).tolist())

    return pick


@cache
def _fonts() -> list[Path]:
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    patterns = ("DejaVuS*[!y].ttf", "STIXGeneral*.ttf", "cm[rb]10.ttf", "cmss10.ttf", "cmtt10.ttf")
    return sorted(path for pattern in patterns for path in folder.glob(pattern))


def _text(random: Generator) -> Array:
    colour, page = _palette(random), PIL.Image.new("RGB", (SIDE, SIDE))
    pen, top = ImageDraw.Draw(page), 0
    while top < SIDE:
        size, paper, ink = int(np.exp(random.uniform(np.log(11), np.log(90)))), colour(), colour()
        ink = ink if ink != paper else tuple(255 - value for value in paper)
        font = ImageFont.truetype(_fonts()[random.integers(len(_fonts()))], size)
        pen.rectangle((0, top, SIDE, SIDE), paper)
        for _ in range(random.integers(1, 2 + 80 // size)):
            pen.text((random.uniform(-9, 9), top), "".join(random.choice(_LETTERS, 70)), ink, font)
            top += int(size * random.uniform(1.1, 1.5))
        if random.random() < 0.3:
            left = int(random.integers(SIDE // 2))
            box = (left, top - size, left + int(random.integers(20, SIDE)), top + 2)
            pen.rounded_rectangle(box, int(random.integers(9)), None, colour(), int(random.integers(1, 5)))
    return np.asarray(page)


def _interface(random: Generator) -> Array:
    """Mostly empty, as a window or a chart is: panels, hairlines on the pixel grid, and a few labels."""
    accent, ground = _palette(random), int(random.choice([255, 255, 240, 192, 36, 0]))

    def shade(contrast: float) -> Colour:
        return 3 * (ground + round(contrast * (255 * (ground < 128) - ground)),)

    page = PIL.Image.new("RGB", (SIDE, SIDE), shade(0))
    pen, face = ImageDraw.Draw(page), _fonts()[random.integers(len(_fonts()))]
    pen.fontmode = "1" if random.random() < 0.1 else "L"
    for _ in range(random.integers(3, 25)):
        left, top = random.integers(-30, SIDE, 2).tolist()
        width, height = np.exp(random.uniform(0, 6, 2)).astype(int).tolist()
        fill = accent() if random.random() < 0.2 else shade(random.uniform(0, 0.15))
        outline = shade(random.uniform(0.1, 1)) if random.random() < 0.6 else None
        pen.rectangle((left, top, left + width, top + height), fill, outline, int(random.choice([1, 1, 2])))
        font = ImageFont.truetype(face, int(np.exp(random.uniform(np.log(10), np.log(40)))))
        words = "".join(random.choice(_LETTERS, random.integers(3, 30)))
        pen.text((left + 6, top + 4), words, shade(random.choice([1, random.uniform(0.5, 1)])), font)
    return np.asarray(page)


def _curve(random: Generator, radius: float) -> list[tuple[float, float]]:
    """A closed outline: a polygon, or a smooth blob."""
    angles = np.linspace(0, 2 * np.pi, random.choice([4, 5, 6, 120, 120, 120]))
    waves = sum(random.normal(0, 0.3 / n) * np.cos(n * angles + random.uniform(0, 7)) for n in range(2, 6))
    points = radius * np.exp(waves + 1j * angles)
    points = (points.real + 1j * points.imag * random.uniform(0.2, 1)) * np.exp(1j * random.uniform(0, 7))
    points += complex(*random.uniform(0, _FINE, 2))
    return list(zip(points.real.tolist(), points.imag.tolist(), strict=True))


def _shapes(random: Generator, outlined: bool = False) -> Array:
    colour = _palette(random)
    page = PIL.Image.new("RGB", (_FINE, _FINE), colour())
    pen, ink = ImageDraw.Draw(page), tuple(random.integers(0, 50, 3).tolist())
    for radius in np.sort(np.exp(random.uniform(np.log(12), np.log(400), random.integers(40, 200))))[::-1]:
        points = _curve(random, radius)
        pen.polygon(points, colour())
        if outlined and random.random() < 0.8:
            pen.line(points, ink, int(random.integers(3, 20)), "curve")
    shading = 1 + random.choice([0, 0.12]) * _waves(random, 40)
    return np.asarray(page.reduce(_FINE // SIDE)) * shading[..., None]


def _cartoon(random: Generator) -> Array:
    return _shapes(random, outlined=True)


def _line_art(random: Generator) -> Array:
    colour = _palette(random)
    page = PIL.Image.new("RGB", (_FINE, _FINE), colour())
    pen = ImageDraw.Draw(page)
    for _ in range(random.integers(15, 60)):
        points, ink, width = (
            np.array(_curve(random, random.uniform(50, 700))),
            colour(),
            random.integers(2, 14),
        )
        if random.random() < 0.3:  # upright, as in charts and windows
            points = np.array([points[0], [points[0, 0], points[2, 1]], points[2]])
        step = random.normal(0, 4 * width, 2)
        for copy in range(random.choice([1, 1, 1, 8])):  # hatching
            pen.line((points + copy * step).ravel().tolist(), ink, int(width), "curve")
    return np.asarray(page.reduce(_FINE // SIDE) if random.random() < 0.8 else page.resize((SIDE, SIDE), 0))


def _code(random: Generator) -> Array:
    """The squares of a QR code, or the bars of a bar code."""
    cell = random.integers(2, 13)
    cells = random.integers(2, size=(SIDE if random.random() < 0.8 else 1, SIDE))
    inks = np.array([[0] * 3, [255] * 3] if random.random() < 0.6 else random.integers(256, size=(2, 3)))
    return inks[cells.repeat(cell, 0).repeat(cell, 1)[: SIDE if len(cells) > 1 else 1, :SIDE]]


def _stars(random: Generator) -> Array:
    sky, count, width = np.zeros((SIDE, SIDE)), random.integers(100, 900), random.uniform(0.3, 2.5)
    sky[tuple(random.integers(SIDE, size=(2, count)))] = np.exp(
        random.uniform(np.log(15), np.log(300), count)
    )
    return gaussian_filter(sky, width) * max(2 * np.pi * width**2, 1) + random.choice([0, 0, 8, 30])


def _gratings(random: Generator) -> Array:
    """Panels of stripes, rings and spokes, whose regular beat is easily taken for JPEG's."""
    side = SIDE // random.choice([1, 2, 3])

    def panel() -> Array:
        places = (np.arange(side)[:, None] * 1j + np.arange(side)) / side - complex(
            *random.uniform(0.3, 0.7, 2)
        )
        along = (places * np.exp(1j * random.choice([0, np.pi / 2, random.uniform(0, 7)]))).real
        phases = (
            along * side,
            (along + 0.7) ** 2 * side / 2,
            np.abs(places) ** 2 * side,
            np.angle(places) * 25,
        )
        wave = np.sin(phases[random.integers(4)] * random.uniform(0.3, 2.5)) * random.choice([1, 3])
        return 128 + random.uniform(60, 127) * wave.clip(-1, 1)

    return np.block([[panel() for _ in range(SIDE // side)] for _ in range(SIDE // side)])


def _smooth(random: Generator) -> Array:
    width, tint = np.exp(random.uniform(np.log(3), np.log(80))), random.choice([0, 1])
    return random.uniform(60, 190, 3) + _waves(random, width)[..., None] * random.uniform(3, 40) * (
        1 + tint * random.normal(0, 0.5, 3)
    )


def _waves(random: Generator, width: float) -> Array:
    """A smooth field with a standard deviation of 1."""
    field = gaussian_filter(random.standard_normal((SIDE, SIDE)), width, mode="wrap", truncate=5)
    return (field - field.mean()) / field.std()
