"""From pixels to a file, converting only what its format cannot hold."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, as_image, channel_count, colour_count, has_alpha, type_white
from srviewer.imaging.files.formats import Format, PathLike, format_for
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.limits import strips
from srviewer.imaging.profiles import profile_space, to_srgb
from srviewer.runtime.atomic import atomic_write
from srviewer.runtime.parallel import Progress, no_progress

_Step = Callable[[Image], Image]
_CLASSIC_TIFF_BYTES = 3 * 2**30
_SLACK_BYTES = 2**15


def write_image(
    path: PathLike,
    pixels: Image,
    metadata: Metadata | None = None,
    *,
    overwrite: bool = False,
    quality: int | None = None,
    progress: Progress = no_progress,
) -> list[str]:
    """Write the whole file or nothing, in the format that its name gives. Returns what was converted."""
    import OpenImageIO as oiio

    path, pixels = Path(path), as_image(pixels)
    pixels = pixels.reshape(*pixels.shape[:2], -1)
    target = format_for(path)
    target.require_size(pixels.shape)
    conversion = _Conversion(pixels, metadata or Metadata(), target)
    spec = _spec(conversion(pixels[:1]), len(pixels), conversion.metadata, target, quality)
    with atomic_write(path, overwrite=overwrite) as temporary:
        file: Any = oiio.ImageOutput.create(target.plugin)
        reserve = _reserve(target, pixels, conversion.metadata)
        _require_room(temporary, reserve)
        written = file.open(str(temporary), spec)
        try:
            for strip in strips(pixels.shape):
                progress(strip.start / len(pixels))
                _require_room(temporary, reserve)
                rows = np.ascontiguousarray(conversion(pixels[strip]))
                written = written and file.write_scanlines(strip.start, strip.stop, 0, rows)
        finally:
            written = file.close() and written
            complaint = file.geterror()
        # Some of the writers overlook a failure in their last bytes. What stopped them would stop us too.
        _require_room(temporary, _SLACK_BYTES)
        if complaint or not written:
            _require_room(temporary, pixels.nbytes)  # the likeliest cause, in the system's clearer words
            raise SrviewerError(f"Cannot write {path}: {' '.join(complaint.split()) or 'encoding failed'}.")
    return conversion.notes


def _reserve(target: Format, pixels: Image, metadata: Metadata) -> int:
    """The most that one strip can add to the file, for the two writers that crash on a full disk."""
    area, extras = pixels.shape[0] * pixels.shape[1], len(metadata.icc_profile or b"") + _SLACK_BYTES
    if target.plugin == "jpeg":  # closing it early writes the remaining rows, in black
        return 2 * pixels[strips(pixels.shape)[0]].size + area // 16 + extras
    if target.plugin == "webp":  # it is written all at once
        return pixels.size + area // 16 + extras
    return 0


def _require_room(path: Path, size: int) -> None:
    """Raise the system's own error unless the file can grow by this much."""
    if not size:
        return
    with path.open("ab") as file:
        length = file.tell()
        try:
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), length, size)
            else:
                file.write(bytes(size))
                file.flush()
        finally:
            os.ftruncate(file.fileno(), length)


def _spec(row: Image, height: int, metadata: Metadata, target: Format, quality: int | None) -> Any:
    import OpenImageIO as oiio

    names = {"float16": "half", "float32": "float", "float64": "double"}
    spec = oiio.ImageSpec(row.shape[1], height, row.shape[2], names.get(row.dtype.name, row.dtype.name))
    if colour_count(row) == 1:
        spec.channelnames = ("Y", "A")[: row.shape[2]]
    spec.alpha_channel = row.shape[2] - 1 if has_alpha(row) else -1
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("tiff:bigtiff", int(row.nbytes * height > _CLASSIC_TIFF_BYTES))
    for name, value in target.options_for(quality).items():
        spec.attribute(name, value)
    metadata.add_to_spec(spec, target.plugin)
    return spec


class _Conversion:
    """Fits any strip of one image to a format, and says what that changes."""

    def __init__(self, pixels: Image, metadata: Metadata, target: Format) -> None:
        self.metadata = metadata
        self.notes: list[str] = []
        self._target = target
        self._steps: list[_Step] = []
        self._fit_type(pixels)
        self._fit_metadata(pixels)
        self._fit_channels(pixels)

    def __call__(self, strip: Image) -> Image:
        for step in self._steps:
            strip = step(strip)
        return strip

    def _note(self, lack: str, outcome: str) -> None:
        self.notes.append(f"{self._target.name} holds no {lack}, so {outcome}.")

    def _fit_type(self, pixels: Image) -> None:
        if pixels.dtype.name in self._target.types:
            if self.metadata.integer_type and pixels.dtype.kind == "f":
                limits = np.iinfo(self.metadata.integer_type)
                self._steps.append(lambda s: s.round().clip(limits.min, limits.max).astype(limits.dtype))
            return
        from srviewer.imaging.display import to_whole_numbers
        from srviewer.imaging.preparation import data_levels

        dtype, levels = np.dtype(self._target.types[-1]), data_levels(pixels)
        self._steps.append(lambda strip: to_whole_numbers(strip, levels, dtype))
        self._note(
            "floating-point or signed values" if pixels.dtype.kind == "f" else "16-bit values",
            f"{levels.black:g} to {levels.white:g} became {dtype.itemsize * 8}-bit black to white "
            "(TIFF keeps them as they are)",
        )

    def _fit_metadata(self, pixels: Image) -> None:
        metadata, target = self.metadata, self._target
        profile, space = metadata.icc_profile, "GRAY" if colour_count(pixels) == 1 else "RGB"
        keeps_space = colour_count(pixels) in target.channels
        if profile and not (target.holds_metadata and keeps_space and profile_space(profile) == space):
            self.metadata = dataclasses.replace(metadata, icc_profile=None)
            if pixels.dtype == np.uint8 or "uint16" not in target.types:
                self._steps.append(lambda strip: to_srgb(strip, profile))
                self._note("such colour profile", "the colours were converted to sRGB")
            else:
                self._note("such colour profile", "it was left out")
        if not target.holds_metadata:
            self.metadata = Metadata()
            if metadata.tags or metadata.resolution:
                self.notes.append(f"Resolution, dates and copyright are not saved in {target.name} files.")

    def _fit_channels(self, pixels: Image) -> None:
        allowed, colours = self._target.channels, colour_count(pixels)
        if channel_count(pixels) in allowed:
            return
        if has_alpha(pixels) and 4 not in allowed:
            self._steps.append(_on_white)
            if pixels[..., -1].min() < type_white(pixels.dtype):
                self._note("transparency", "the image was put on white")
        if colours == 1 and 1 not in allowed:
            self._steps.append(lambda strip: strip[..., [0, 0, 0, *range(1, strip.shape[2])]])
            self._note("grey images", "it has three equal channels")
        elif colours == 3 and 3 not in allowed:
            self._steps.append(_as_grey)
            self._note("colour", "the image was made grey")


def _on_white(strip: Image) -> Image:
    white = np.float32(type_white(strip.dtype))
    return (white + 0.5 - (white - strip[..., :-1]) * (strip[..., -1:] / white)).astype(strip.dtype)


def _as_grey(strip: Image) -> Image:
    from srviewer.imaging.planes import LUMA_WEIGHTS

    return (strip @ LUMA_WEIGHTS + 0.5).astype(strip.dtype)[..., None]
