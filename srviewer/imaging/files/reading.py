"""From a file to upright pixels with straight alpha, at the file's own depth."""

import dataclasses
import math
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array, Image
from srviewer.imaging.files import jpeg
from srviewer.imaging.files.formats import PathLike
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.limits import MAX_INPUT_PIXELS, require_readable
from srviewer.imaging.profiles import profile_space, separations_to_srgb

_HEIF_BRANDS = {b"heic": "HEIC", b"heix": "HEIC", b"mif1": "HEIF", b"avif": "AVIF", b"avis": "AVIF"}


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Image
    """Rows × columns for grey; otherwise with a last axis of grey and alpha, RGB or RGBA."""
    metadata: Metadata = dataclasses.field(default_factory=Metadata)
    notes: list[str] = dataclasses.field(default_factory=list)
    """What the user should know, such as pages that were not read."""


@dataclass(frozen=True)
class Header:
    """The pixels that a file would give, known without decoding them."""

    shape: tuple[int, int, int]
    sample_bytes: int

    @classmethod
    def from_spec(cls, spec: Any) -> "Header":
        sides = (spec.width, spec.height) if _orientation(spec) > 4 else (spec.height, spec.width)
        return cls((*sides, spec.nchannels), spec.format.size())


def read_header(path: PathLike) -> Header:
    """Refuses what ``read_image`` would refuse before decoding."""
    with _readable_name(Path(path)):
        if header := _jpeg_header(Path(path)):
            return header
    with _opened(Path(path)) as file:
        return Header.from_spec(file.spec())


def read_image(path: PathLike) -> Picture:
    """Read any supported file, whatever its name says it is."""
    path = Path(path)
    with _opened(path) as file:
        spec = type(file.spec())(file.spec())  # a copy, which outlives the file
        pixels = file.read_image(0, 0, 0, spec.nchannels, spec.format)
        plugin, complaint = file.format_name(), file.geterror()  # a cut JPEG has pixels, and only complains
        if pixels is None or (
            complaint and not (plugin == "jpeg" and jpeg.is_whole_despite(complaint, path))
        ):
            raise SrviewerError(f"Cannot open {path}: it is cut short or damaged.")
        pages = _page_count(file, path)
    pixels = pixels[0] if pixels.ndim == 4 else pixels
    if plugin == "tiff":
        from srviewer.imaging.files import tiff

        pixels, planes = tiff.interpret(pixels, path)
        pages = max(pages, planes)
    elif spec.nchannels > 4:
        raise SrviewerError(f"Cannot open {path}: it has {spec.nchannels} channels, and four is the most.")
    elif plugin == "bmp" and spec.nchannels == 4 and not pixels[..., 3].any():
        pixels = pixels[..., :3]  # the fourth byte is only padding
    notes = [f"{path.name} has {pages} pages or frames. Only the first is used."] if pages > 1 else []
    metadata = Metadata.from_spec(spec, plugin, turned=_orientation(spec) > 4)
    if pixels.dtype.kind == "i" or (pixels.dtype.kind == "u" and pixels.itemsize > 2):
        metadata = dataclasses.replace(metadata, integer_type=pixels.dtype.name)
        pixels = pixels.astype(np.promote_types(pixels.dtype, np.float32))
    pixels = _upright(pixels, _orientation(spec))
    if spec.getattribute(f"{plugin}:ColorSpace") in ("CMYK", "YCbCrK"):
        if profile_space(metadata.icc_profile) == "CMYK" and pixels.dtype == np.uint8:
            pixels = separations_to_srgb(path, metadata.icc_profile, pixels)
        metadata = dataclasses.replace(metadata, icc_profile=None)
        notes.append(f"{path.name} is CMYK, and was converted to RGB.")
    if pixels.dtype.kind == "f" and not np.isfinite([pixels.min(), pixels.max()]).all():
        notes.append(f"{path.name} has NaN or infinite pixels. They take the values of their neighbours.")
    return Picture(pixels[..., 0] if pixels.shape[2] == 1 else pixels, metadata, notes)


@contextmanager
def _readable_name(path: Path) -> Iterator[str]:
    """The name to give OpenImageIO, once the causes that it would not name are ruled out."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise SrviewerError(f"Cannot open {path}: it is {'a folder' if path.is_dir() else 'not a file'}.")
        with path.open("rb") as stream:
            start = stream.read(12)
    except OSError as error:
        reason = error.strerror.lower() if error.strerror else error
        raise SrviewerError(f"Cannot open {path}: {reason}.") from error
    if not start:
        raise SrviewerError(f"Cannot open {path}: the file is empty.")
    if start[4:8] == b"ftyp" and (brand := _HEIF_BRANDS.get(start[8:])):
        raise SrviewerError(f"Cannot open {path}: {brand} is not supported. Export it as JPEG, PNG or TIFF.")
    if str(path).encode(errors="replace").decode() == str(path):
        yield str(path)
    else:  # it takes only UTF-8 names, and old archives on Unix have others
        with path.open("rb") as stream:
            yield f"/dev/fd/{stream.fileno()}"


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import OpenImageIO as oiio

    options = oiio.ImageSpec()
    options.attribute("oiio:UnassociatedAlpha", 1)
    oiio.attribute("limits:imagesize_MB", 0)  # our own limit says what would fit
    with _readable_name(path) as name:
        _jpeg_header(path)
        file = oiio.ImageInput.open(name, options)
        if file is None or file.format_name() == "null":
            if any(sign in oiio.geterror() for sign in ("header claims", "limits:")):
                raise SrviewerError(
                    f"Cannot open {path}: it is damaged, or too large. "
                    f"The limit is {MAX_INPUT_PIXELS // 10**6} megapixels: "
                    f"about {math.isqrt(MAX_INPUT_PIXELS)} pixels square would fit."
                )
            raise SrviewerError(
                f"Cannot open {path}: it is damaged, or not a PNG, JPEG, TIFF, WebP, BMP or PGM/PPM image."
            )
        try:
            header = Header.from_spec(file.spec())
            require_readable(str(path), header.shape, header.sample_bytes * file.spec().depth)
            yield file
        finally:
            file.geterror()  # or OpenImageIO prints it
            file.close()


def _jpeg_header(path: Path) -> Header | None:
    if (shape := jpeg.upright_shape(path)) is None:
        return None
    require_readable(str(path), shape, 1)
    return Header(shape, 1)


def _orientation(spec: Any) -> int:
    orientation = int(spec.get_int_attribute("Orientation", 1))
    return orientation if 1 <= orientation <= 8 else 1


def _upright(pixels: Array, orientation: int) -> Array:
    if orientation > 4:
        pixels = pixels.swapaxes(0, 1)
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(pixels[::down, ::across])


def _page_count(file: Any, path: Path) -> int:
    if file.format_name() == "png":  # OpenImageIO does not notice that a PNG is animated
        with path.open("rb") as stream:
            before_pixels = stream.read(2**20).partition(b"IDAT")[0]
        return int.from_bytes(before_pixels.partition(b"\0\0\0\x08acTL")[2][:4]) or 1
    if file.format_name() == "jpeg":
        return jpeg.picture_count(path)
    pages = 1
    while file.seek_subimage(pages, 0):
        pages += 1
    return pages
