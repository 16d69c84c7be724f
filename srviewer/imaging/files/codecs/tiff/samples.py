"""What a TIFF page's samples mean: a picture in some colour model, perhaps alpha, and further bands."""

from typing import Any

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TIFF

from srviewer.imaging.arrays import Array, type_white
from srviewer.imaging.colour_spaces import lab_to_srgb
from srviewer.imaging.files.contents import DEVELOP_FIRST, Unreadable, full_range, straighten, unsupported
from srviewer.imaging.limits import strips
from srviewer.imaging.profiles import inks_to_srgb

_MODELS = {
    PHOTOMETRIC.MINISWHITE: ("", 1),
    PHOTOMETRIC.MINISBLACK: ("", 1),
    PHOTOMETRIC.PALETTE: ("", 1),
    PHOTOMETRIC.RGB: ("", 3),
    PHOTOMETRIC.YCBCR: ("", 3),
    PHOTOMETRIC.SEPARATED: ("CMYK", 4),
    PHOTOMETRIC.CIELAB: ("Lab", 3),
    PHOTOMETRIC.ICCLAB: ("Lab", 3),
}
"""The name of each that is converted, and the samples that it takes."""
_DNG_VERSION, _INK_SET, _WHITE_POINT = 50706, 332, 318


class Samples:
    def __init__(self, page: Any) -> None:
        self._page, self._model = page, page.photometric
        if 262 not in page.tags:  # tifffile would take it for a negative
            self._model = PHOTOMETRIC.RGB if page.samplesperpixel >= 3 else PHOTOMETRIC.MINISBLACK
        _require_known(page)
        self.converted_from, self._count = _MODELS[self._model]
        if page.samplesperpixel < self._count or page.tags.valueof(_INK_SET, 1) != 1:
            self._model, self.converted_from, self._count = PHOTOMETRIC.MINISBLACK, "", 1
        extras = page.samplesperpixel - self._count
        # Early programs wrote RGBA without naming its fourth sample.
        unnamed = EXTRASAMPLE.UNASSALPHA if (self._count, extras) == (3, 1) else EXTRASAMPLE.UNSPECIFIED
        self._alpha = (*page.extrasamples, unnamed)[0] if extras else EXTRASAMPLE.UNSPECIFIED
        self.bands = extras - bool(self._alpha)
        self._table = None
        if self._model == PHOTOMETRIC.PALETTE:
            table = page.colormap.T
            table = (table >> 8 if table.max() > 255 else table).astype(np.uint8)
            self._table = table[:, :1] if (table == table[:, :1]).all() else table
        colours = min(self._count, 3) if self._table is None else self._table.shape[1]
        self.channels = colours + bool(self._alpha)
        self.sample_type = "uint8" if page.dtype == bool or self._table is not None else page.dtype.name

    @property
    def names(self) -> list[str]:
        """Of the picture and each further band."""
        first = "" if not self.bands else "Colour" if self.channels > 2 else "Band 1"
        return [first, *(f"Band {self.channels + number + 1}" for number in range(self.bands))]

    @property
    def needs_libtiff(self) -> bool:
        """tifffile turns YCbCr into RGB only inside today's kind of JPEG."""
        page = self._page
        in_jpeg = page.compression in (COMPRESSION.JPEG, 33003, 33005, 34712) and page.planarconfig == 1
        return page.compression == COMPRESSION.OJPEG or (self._model == PHOTOMETRIC.YCBCR and not in_jpeg)

    def band(self, samples: Array, number: int) -> Array:
        """Band 0 is the picture. ``samples`` has them last."""
        used = self._count + bool(self._alpha)
        if number:
            return self._scaled(samples[..., used + number - 1]).copy()
        if self._table is not None:
            colours = self._table.take(samples[..., 0].astype(np.intp), axis=0, mode="clip")
            alpha = self._scaled(samples[..., 1:used])
            return np.dstack([colours, (alpha >> 8 * (alpha.itemsize - 1)).astype(np.uint8)])
        pixels = self._scaled(samples[..., :used])
        white = type_white(pixels.dtype)
        if self._alpha == EXTRASAMPLE.ASSOCALPHA or self._model == PHOTOMETRIC.MINISWHITE:
            pixels = pixels.copy()
        if self._alpha == EXTRASAMPLE.ASSOCALPHA:
            straighten(pixels, white)
        if self._model == PHOTOMETRIC.MINISWHITE:
            pixels[..., 0] = 1 - pixels[..., 0] if pixels.dtype.kind == "f" else ~pixels[..., 0]
        if self.converted_from == "CMYK":
            return np.dstack([inks_to_srgb(pixels[..., :4], self._page.iccprofile), pixels[..., 4:]])
        if self.converted_from == "Lab":
            return np.dstack([self._from_lab(pixels[..., :3]), pixels[..., 3:]])
        return pixels

    def _scaled(self, samples: Array) -> Array:
        """Samples of 1, 4 or 12 bits, say, span the type that holds them."""
        if samples.dtype == bool:
            return samples * np.uint8(255)
        bits = self._page.bitspersample
        packed = samples.dtype.kind == "u" and isinstance(bits, int) and bits < 16
        return full_range(samples, 2**bits - 1) if packed else samples

    def _from_lab(self, samples: Array) -> Array:
        point = self._page.tags.valueof(_WHITE_POINT)
        illuminant = "D65" if point and point[0] < 0.33 * point[1] else "D50"
        result, white = np.empty_like(samples), type_white(samples.dtype)
        for strip in strips(samples.shape):
            lab = samples[strip].astype(np.float32)
            if samples.dtype.kind == "u":  # a* and b* are signed, or in ICC's form offset by a half
                half = 0 if self._model == PHOTOMETRIC.ICCLAB else 128
                lab[..., 0] *= 100 / white
                lab[..., 1:] = (lab[..., 1:] * (256 / (white + 1)) + half) % 256 - 128
            result[strip] = lab_to_srgb(lab, illuminant) * white + 0.5 * (samples.dtype.kind == "u")
        return result


def require_developed(page: Any) -> None:
    """A raw file's first page is a thumbnail, and the sensor's values hang below it."""
    models = [page.photometric, *(part.photometric for part in page.pages or ())]
    if _DNG_VERSION in page.tags or {PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW} & set(models):
        raise Unreadable(DEVELOP_FIRST)


def _require_known(page: Any) -> None:
    if page.photometric not in _MODELS:
        raise unsupported(f"TIFF's colour model {getattr(page.photometric, 'name', page.photometric)}")
    if page.compression not in TIFF.DECOMPRESSORS:
        raise unsupported(f"TIFF's compression {getattr(page.compression, 'name', page.compression)}")
    if page.dtype is None or page.dtype.kind not in "buif":
        raise unsupported(f"TIFF with {page.bitspersample}-bit samples of this type")
