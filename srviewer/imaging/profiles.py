"""ICC colour profiles, applied with Little CMS, which Pillow carries."""

import io
from functools import lru_cache
from typing import Any

import numpy as np

from srviewer.imaging.arrays import Image, colour_count, type_white
from srviewer.imaging.limits import strips


def profile_space(profile: bytes | None) -> str:
    """``RGB``, ``GRAY`` or ``CMYK``, as the profile's header has it."""
    return (profile or b"")[16:20].decode("latin-1").strip()


def to_srgb(pixels: Image, profile: bytes | None) -> Image:
    """8-bit pixels in sRGB, with the same channels. Without a usable profile they are sRGB already."""
    grey = colour_count(pixels) == 1
    if profile_space(profile) != ("GRAY" if grey else "RGB") or (transform := _transform(profile)) is None:
        return pixels
    source = np.atleast_3d(pixels)
    result = source.copy()
    if grey:
        result[..., 0] = _apply(transform, np.arange(256, dtype=np.uint8)[None])[0, :, 1][source[..., 0]]
    else:
        result[..., :3] = _apply(transform, source[..., :3])
    return result.reshape(pixels.shape)


def inks_to_srgb(inks: Image, profile: bytes | None) -> Image:
    """CMYK as it prints, if there is a profile to say how, and else by the plain formula."""
    import PIL.Image

    white = type_white(inks.dtype)
    transform = _transform(profile) if profile_space(profile) == "CMYK" else None
    result = np.empty((*inks.shape[:2], 3), inks.dtype)
    for strip in strips(inks.shape):
        cover = inks[strip] / np.float32(white)
        if transform is None:
            light = (1 - cover[..., :3]) * (1 - cover[..., 3:])
        else:
            eight_bit = (cover.clip(0, 1) * 255 + 0.5).astype(np.uint8)
            image = PIL.Image.frombytes("CMYK", cover.shape[1::-1], eight_bit.tobytes())
            light = np.asarray(transform.apply(image)) / np.float32(255)
        result[strip] = light * white + 0.5 * (inks.dtype.kind == "u")
    return result


def _apply(transform: Any, pixels: Image) -> Image:
    import PIL.Image

    return np.asarray(transform.apply(PIL.Image.fromarray(pixels)))


@lru_cache(maxsize=8)
def _transform(profile: bytes) -> Any:
    """The transform to sRGB, or None if the profile is damaged or changes nothing."""
    from PIL import ImageCms

    mode = {"GRAY": "L", "CMYK": "CMYK"}.get(profile_space(profile), "RGB")
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # so that threads can share it
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    if mode == "RGB":
        # Most profiles are some copy of sRGB, and applying one would only move pixels by a rounding error.
        probe = np.indices((16, 16, 16), np.uint8).reshape(3, 1, -1).transpose(1, 2, 0) * 17
        if np.abs(_apply(transform, probe).astype(int) - probe).max() <= 1:
            return None
    return transform
