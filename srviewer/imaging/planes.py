"""Between an image's own pixels and the float planes that methods work on."""

from typing import Any

import numpy as np

from srviewer.imaging.arrays import Array, Image, Levels, Plane, channel_count, colour_count, type_white
from srviewer.runtime.compiler import compiled
from srviewer.runtime.simd import peek, poke

LUMA_WEIGHTS = (0.299, 0.587, 0.114)
"""BT.601."""
TO_YCBCR = np.array([LUMA_WEIGHTS, (-0.168736, -0.331264, 0.5), (0.5, -0.418688, -0.081312)], np.float32)
"""From RGB, as JPEG has it."""
_RED, _BLUE = np.float32(LUMA_WEIGHTS[0]), np.float32(LUMA_WEIGHTS[2])


def to_planes(image: Image, levels: Levels) -> Plane:
    """Channels × rows × columns, alpha included."""
    planes = np.empty((channel_count(image), *image.shape[:2]), np.float32)
    pixels = np.require(image, _kernel_type(image), ["C", "W"]).reshape(-1)
    _unpack(pixels, *_channel_levels(image, levels), planes)
    return planes


def from_planes(planes: Plane, like: Image, levels: Levels) -> Image:
    """Planes as pixels of the type and layout of ``like``. Integers and alpha are clipped, floats not."""
    pixels = np.empty((*planes.shape[1:], len(planes)), _kernel_type(like))
    blacks, spans = _channel_levels(like, levels)
    if like.dtype.kind == "f":
        pixels[...] = np.moveaxis(planes, 0, -1) * spans + blacks
        pixels[..., colour_count(like) :] = pixels[..., colour_count(like) :].clip(0, 1)
        if like.dtype == np.float16:  # an overshoot must not become infinite
            pixels = pixels.clip(np.finfo(np.float16).min, np.finfo(np.float16).max)
    else:
        top = np.float32(type_white(like.dtype))
        _round_and_pack(
            np.ascontiguousarray(planes), blacks + np.float32(0.5), spans, top, pixels.reshape(-1)
        )
    return pixels.astype(like.dtype, copy=False).reshape(planes.shape[1:] + like.shape[2:])


def luma(planes: Plane) -> Plane:
    """The full-range luma of a stack of planes. Grey is its own luma, and alpha plays no part."""
    if len(planes) < 3:
        return planes[0]
    result = np.empty(planes.shape[1:], np.float32)
    _weigh_colours(np.ascontiguousarray(planes), result)
    return result


def _kernel_type(image: Image) -> np.dtype[Any]:
    return np.dtype(np.float32) if image.dtype == np.float16 else image.dtype


def _channel_levels(image: Image, levels: Levels) -> tuple[Array, Array]:
    """Each channel's black and its distance to white. Alpha always spans its type."""
    colours, channels = colour_count(image), channel_count(image)
    blacks = [levels.black] * colours + [0.0]
    spans = [levels.white - levels.black] * colours + [type_white(image.dtype)]
    precision = np.promote_types(image.dtype, np.float32)
    return np.array(blacks[:channels], precision), np.array(spans[:channels], precision)


# In these two kernels, a stride that the compiler can see lets it vectorise the common layouts.
@compiled
def _unpack(pixels: Array, blacks: Array, spans: Array, planes: Plane) -> None:
    """``planes = np.moveaxis((pixels - blacks) / spans, -1, 0)``"""
    channels, area = len(planes), planes[0].size
    for channel in range(channels):
        black, span = blacks[channel], spans[channel]
        if channels == 3:
            for at in range(area):
                poke(planes, channel * area + at, (peek(pixels, 3 * at + channel) - black) / span)
        else:
            for at in range(area):
                poke(planes, channel * area + at, (peek(pixels, channels * at + channel) - black) / span)


@compiled
def _round_and_pack(planes: Plane, offsets: Array, spans: Array, top: np.float32, pixels: Array) -> None:
    """``pixels = (np.moveaxis(planes, 0, -1) * spans + offsets).clip(0, top).astype(int)``"""
    channels, area = len(planes), planes[0].size

    def level(at: int, offset: np.float32, span: np.float32) -> np.int32:
        return np.int32(min(max(peek(planes, at) * span + offset, np.float32(0)), top))

    if channels == 3:
        offset, span = offsets[0], spans[0]
        for at in range(area):
            poke(pixels, 3 * at, level(at, offset, span))
            poke(pixels, 3 * at + 1, level(area + at, offset, span))
            poke(pixels, 3 * at + 2, level(2 * area + at, offset, span))
        return
    for channel in range(channels):
        offset, span = offsets[channel], spans[channel]
        for at in range(area):
            poke(pixels, channels * at + channel, level(channel * area + at, offset, span))


@compiled
def _weigh_colours(planes: Plane, result: Plane) -> None:
    """``result = np.tensordot(LUMA_WEIGHTS, planes[:3], 1)``"""
    area = result.size
    for at in range(area):
        red, green, blue = peek(planes, at), peek(planes, area + at), peek(planes, 2 * area + at)
        # Written around green, so that a grey pixel's luma is exactly its value.
        poke(result, at, green + _RED * (red - green) + _BLUE * (blue - green))
