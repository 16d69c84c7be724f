"""Fitting a picture to a format: converting only what it cannot hold, and saying so."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from srviewer.imaging.arrays import Image, channel_count, colour_count, has_alpha, type_white
from srviewer.imaging.colour_spaces import is_hdr
from srviewer.imaging.display import to_whole_numbers
from srviewer.imaging.files.contents import Picture
from srviewer.imaging.files.formats import Format, SaveOptions
from srviewer.imaging.files.metadata import held_type
from srviewer.imaging.limits import strips
from srviewer.imaging.preparation import data_levels
from srviewer.imaging.profiles import profile_space, to_srgb


def converted(
    picture: Picture, target: Format, options: SaveOptions, frames: int, notes: list[str]
) -> Picture:
    """The picture as a writer takes it. Its own notes, and those on what was changed, go to ``notes``."""
    pixels = np.atleast_3d(picture.pixels)
    conversion = _Conversion(picture, target, frames)
    notes += picture.notes + conversion.notes
    if conversion.steps:
        row = conversion(pixels[:1])
        source, pixels = pixels, np.empty((len(pixels), *row.shape[1:]), row.dtype)
        for strip in strips(source.shape):
            pixels[strip] = conversion(source[strip])
    metadata = conversion.metadata.for_saving(pixels.shape, keep_gps=options.keep_gps)
    return Picture(np.ascontiguousarray(pixels), metadata)


class _Conversion:
    """Steps that can be applied to any strip of one picture."""

    def __init__(self, picture: Picture, target: Format, frames: int) -> None:
        self.metadata, self._target = picture.metadata, target
        self.notes: list[str] = []
        self.steps: list[Callable[[Image], Image]] = []
        self._fit_type(picture.pixels)
        self._fit_colours(picture.pixels)
        self._fit_channels(picture.pixels)
        self._fit_blocks(frames)

    def __call__(self, strip: Image) -> Image:
        for step in self.steps:
            strip = step(strip)
        return strip

    def _note(self, lack: str, outcome: str) -> None:
        self.notes.append(f"{self._target.name} holds no {lack}, so {outcome}.")

    def _fit_type(self, pixels: Image) -> None:
        # Pixels that the caller has given another type are no longer in the source's units.
        as_read = held_type(self.metadata.sample_type) == pixels.dtype
        stored = np.dtype(self.metadata.sample_type) if as_read else pixels.dtype
        if stored.name in self._target.types:
            if stored != pixels.dtype:
                low, high = np.iinfo(stored).min, np.nextafter(float(np.iinfo(stored).max) + 1, 0)
                self.steps.append(lambda strip: strip.astype(float).round().clip(low, high).astype(stored))
            return
        dtype = np.dtype("uint16" if "uint16" in self._target.types else "uint8")
        levels = (self.metadata.levels if as_read else None) or data_levels(pixels)
        self.steps.append(lambda strip: to_whole_numbers(strip, levels, dtype))
        self.notes.append(
            f"{stored.name} values are not saved in {self._target.name} files, so {levels.black:g} to "
            f"{levels.white:g} became {dtype.itemsize * 8}-bit black to white (TIFF keeps them as they are)."
        )

    def _fit_colours(self, pixels: Image) -> None:
        metadata, target = self.metadata, self._target
        profile, space = metadata.profile, "GRAY" if colour_count(pixels) == 1 else "RGB"
        if not profile:
            return
        keeps_space = channel_count(pixels) in target.channels or (
            colour_count(pixels) in target.channels and not (has_alpha(pixels) and 4 in target.channels)
        )
        if is_hdr(metadata.cicp) and "CICP" not in target.holds:
            self._note("HDR marks", "the highlights are rolled off for an ordinary screen")
        if "profile" in target.holds and keeps_space and profile_space(profile) == space:
            if ("CICP" if metadata.cicp else "colour chunks") not in target.holds:
                self.metadata = replace(metadata, icc_profile=profile)
            return
        self.metadata = metadata.without_colour_space()
        if pixels.dtype == np.uint8 or "uint16" not in target.types:
            self.steps.append(lambda strip: to_srgb(strip, profile))
            self._note("such colour profile", "the colours were converted to sRGB")
        else:
            self._note("such colour profile", "it was left out")

    def _fit_channels(self, pixels: Image) -> None:
        allowed, colours = self._target.channels, colour_count(pixels)
        if channel_count(pixels) in allowed:
            return
        keeps_alpha = has_alpha(pixels) and 4 in allowed
        if has_alpha(pixels) and not keeps_alpha:
            self.steps.append(_on_white)
            if pixels[..., -1].min() < type_white(pixels.dtype):
                self._note("transparency", "the image was put on white")
        if colours == 1 and (keeps_alpha or 1 not in allowed):
            self.steps.append(lambda strip: strip[..., [0, 0, 0, *range(1, strip.shape[2])]])
            self._note("such grey images", "it has three equal channels")
        elif colours == 3 and 3 not in allowed:
            self.steps.append(_as_grey)
            self._note("colour", "the image was made grey")

    def _fit_blocks(self, frames: int) -> None:
        holds = self._target.holds
        if "text" not in holds and "Exif" in holds:
            self.metadata = self.metadata.with_credits_in_exif()
        lost = [name for kind, name in self.metadata.inventory() if kind not in holds]
        if frames > 1 and self.metadata.plays is not None and not self._target.animates:
            lost.append("timing of the frames")
        if lost:
            self.notes.append(
                f"Not saved in {self._target.name} files: the {', '.join(dict.fromkeys(lost))}."
            )


def _on_white(strip: Image) -> Image:
    white = np.float32(type_white(strip.dtype))
    return (white + 0.5 - (white - strip[..., :-1]) * (strip[..., -1:] / white)).astype(strip.dtype)


def _as_grey(strip: Image) -> Image:
    from srviewer.imaging.planes import LUMA_WEIGHTS

    return (strip @ LUMA_WEIGHTS + 0.5).astype(strip.dtype)[..., None]
