"""Eight kinds of input that people really bring, made from a truth with Pillow and SciPy alone."""

import io

import numpy as np
import PIL.Image
from PIL.Image import Resampling
from scipy.ndimage import gaussian_filter

from srviewer.imaging.arrays import Image

KINDS = ("clean", "web", "resaved", "webp", "phone", "soft", "grain", "box")
DAMAGED_KINDS = KINDS[1:-1]


def make_input(truth: Image, scale: int, kind: str) -> Image:
    """``truth`` is 8-bit RGB, with sides that are multiples of the scale."""
    size = np.array(truth.shape[1::-1]) // scale
    blur = scale * {"phone": 0.5, "soft": 0.7}.get(kind, 0)
    picture = _picture(gaussian_filter(truth.astype(np.float32), (blur, blur, 0)))
    kernel = {"web": Resampling.LANCZOS, "box": Resampling.BOX}.get(kind, Resampling.BICUBIC)
    picture = picture.resize([round(side * (0.9 if kind == "resaved" else 1)) for side in size], kernel)
    if kind in ("phone", "grain"):
        sigma, grain, shared = (6, 0.6, 0.5) if kind == "phone" else (10, 0, 0)
        random, shape = np.random.default_rng(0), size[::-1]
        own, common = random.normal(size=(*shape, 3)), random.normal(size=(*shape, 1))
        noise = gaussian_filter((1 - shared) ** 0.5 * own + shared**0.5 * common, (grain, grain, 0))
        picture = _picture(np.asarray(picture) + noise * (sigma / noise.std()))
    if quality := {"web": 70, "resaved": 50, "webp": 70, "phone": 92}.get(kind):
        file = io.BytesIO()
        picture.save(file, "WEBP" if kind == "webp" else "JPEG", quality=quality)
        picture = PIL.Image.open(file).convert("RGB")
    return np.asarray(picture.resize(size.tolist(), Resampling.BICUBIC))


def _picture(values: np.ndarray) -> PIL.Image.Image:
    return PIL.Image.fromarray(values.round().clip(0, 255).astype(np.uint8))
