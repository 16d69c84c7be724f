"""What a TIFF's tags say about its samples, where OpenImageIO does not act on it."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, type_white
from srviewer.imaging.limits import strips


def interpret(pixels: Array, path: Path) -> tuple[Array, int]:
    """The first page's pixels as they are meant, and the number of planes that its tags tell of."""
    try:
        with tifffile.TiffFile(path) as file:
            page = file.pages.first
            if pixels.dtype == np.float64 and (page.is_tiled or len(pixels) == 1):
                # OpenImageIO garbles these, and reports nothing.
                pixels = np.moveaxis(page.asarray(squeeze=False)[:, 0], 0, -1).reshape(pixels.shape)
            planes = max(page.imagedepth, int((file.imagej_metadata or {}).get("images", 1)))
            return _with_meaning(pixels, page, path), planes
    except SrviewerError:
        raise
    except (ImportError, ValueError) as error:
        raise SrviewerError(f"Cannot open {path}: {error}.") from error


def _with_meaning(pixels: Array, page: Any, path: Path) -> Array:
    channels, white = pixels.shape[2], type_white(pixels.dtype)
    is_grey = page.photometric in (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.MINISWHITE)
    if channels > 4 or (is_grey and channels in (2, 4) and not any(page.extrasamples)):
        raise SrviewerError(
            f"Cannot open {path}: its {channels} channels are not grey or RGB, with or without alpha. "
            "Save it as RGB, or each channel as a file of its own."
        )
    if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and pixels.dtype == np.uint16:
        pixels[..., 0] = ~pixels[..., 0]
    if channels in (2, 4) and tifffile.EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
        for strip in strips(pixels.shape):
            colours, alpha = pixels[strip][..., :-1], pixels[strip][..., -1:] / white
            straight = colours / np.where(alpha > 0, alpha, 1)
            colours[...] = straight if pixels.dtype.kind == "f" else straight.round().clip(0, white)
    return pixels
