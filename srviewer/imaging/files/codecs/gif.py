"""GIF. Pillow codes each frame. They are joined here, since it would hold them all, and merge repeats."""

import io
import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import BinaryIO

import numpy as np
import PIL.Image
from PIL import GifImagePlugin

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.codecs.animation import Clock, Disposal, Patch, PatchReader, changed_part
from srviewer.imaging.files.codecs.palettes import Palette
from srviewer.imaging.files.contents import Frame, Output
from srviewer.imaging.files.metadata import Metadata, Text
from srviewer.imaging.limits import lenient_pillow

_CONTROL, _COMMENT, _APPLICATION = 0xF9, 0xFE, 0xFF
_DISPOSALS = {2: Disposal.CLEAR, 3: Disposal.RESTORE}
_UNPAINTED = 255


class Reader(PatchReader):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        width, height, flags = struct.unpack("<HHB", self.bytes_at(6, 5))
        self._screen = self.bytes_at(10, 3 + _table_length(flags))
        self.blocks, self.patches = Metadata(plays=1), []
        control, boxes, holes = bytes(4), [], []
        while (introducer := stream.read(1)) not in (b";", b""):
            if introducer == b"!":
                label, blocks = stream.read(1)[0], list(self._blocks())
                control = blocks[0][:4] if label == _CONTROL else control
                self._take(label, blocks)
            elif introducer == b",":
                left, top, *size, flags = struct.unpack("<4HB", stream.read(9))
                start = stream.tell() - 5
                stream.seek(_table_length(flags) + 1, io.SEEK_CUR)
                for _ in self._blocks():
                    pass
                decode = partial(self._pixels, control, start, stream.tell() - start)
                duration, disposal = 10 * int.from_bytes(control[1:3], "little"), control[0] >> 2 & 7
                self.patches.append(
                    Patch(decode, left, top, duration, True, _DISPOSALS.get(disposal, Disposal.KEEP))
                )
                boxes.append((left, top, *size))
                holes.append(control[0] & 1)
                control = bytes(4)
        width, height = max(width, boxes[0][2]), max(height, boxes[0][3])
        # The bare canvas can show only at the start, or after a patch has been taken away.
        bared = [True, *(patch.disposal is not Disposal.KEEP for patch in self.patches[:-1])]
        gaps = [hole or box != (0, 0, width, height) for hole, box in zip(holes, boxes, strict=True)]
        alpha = any(bare and gap for bare, gap in zip(bared, gaps, strict=True))
        self.frames = [Frame((height, width, 3 + alpha))] * len(self.patches)

    def _blocks(self) -> Iterator[bytes]:
        while length := self.stream.read(1)[0]:
            yield self.stream.read(length)

    def _take(self, label: int, blocks: list[bytes]) -> None:
        if label == _COMMENT:
            self.blocks = replace(self.blocks, text=(*self.blocks.text, Text(b"Comment", b"".join(blocks))))
        elif label == _APPLICATION and blocks[0] in (b"NETSCAPE2.0", b"ANIMEXTS1.0"):
            repeats = int.from_bytes(blocks[1][1:3], "little")
            self.blocks = replace(self.blocks, plays=repeats and repeats + 1)
        elif label == _APPLICATION and blocks[0] == b"ICCRGBG1012":
            self.blocks = replace(self.blocks, icc_profile=b"".join(blocks[1:]))
        elif label == _APPLICATION and blocks[0] == b"XMP DataXMP":  # its text runs over the blocks' lengths
            text = b"".join(bytes([len(block)]) + block for block in blocks[1:])
            self.blocks = replace(self.blocks, xmp=text.partition(b"\x01")[0])

    def _pixels(self, control: bytes, start: int, length: int) -> Array:
        """From a GIF that holds nothing but one frame."""
        image = self.bytes_at(start, length)
        file = b"GIF89a%s%s!\xf9\x04%s\0,\0\0\0\0%s;" % (image[:4], self._screen, control, image)
        with lenient_pillow():
            return np.array(GifImagePlugin.GifImageFile(io.BytesIO(file)).convert("RGBA"))


def _table_length(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def write(stream: BinaryIO, output: Output) -> None:
    """What has not changed is left unpainted, which keeps the file small and still parts from shimmering."""
    clock, palette, before = Clock(10), Palette(), None
    frames = ((_hard_edged(picture.pixels, output.notes), picture.metadata) for picture in output.pictures)
    for number, (frame, following) in enumerate(pairwise(chain(frames, [None]))):
        assert frame is not None
        pixels, metadata = frame
        if number == 0:
            stream.writelines(_header(pixels, metadata, len(output.frames) > 1))
        # A pixel can become transparent again only by clearing, and the last frame is followed by the first.
        clears = pixels.shape[2] == 4 and (
            following is None or bool((following[0][..., 3] < pixels[..., 3]).any())
        )
        left, top, part = changed_part(pixels, None if clears else before)
        painted = part[..., 3] > 0 if part.shape[2] == 4 else np.ones(part.shape[:2], bool)
        if before is not None:
            painted &= (part != before[top:, left:][: len(part), : part.shape[1]]).any(axis=2)
        indices = np.full(part.shape[:2], _UNPAINTED, np.uint8)
        transparent = pixels.shape[2] == 4 or before is not None
        indices[painted] = palette.indices(part[painted][:, :3], 256 - transparent)
        image = PIL.Image.fromarray(indices)
        image.putpalette(palette.colours.tobytes().ljust(768, b"\0"))
        settings = {"duration": 10 * min(clock.ticks(metadata.duration), 65535), "disposal": 1 + clears}
        settings |= {"transparency": _UNPAINTED} if transparent else {}
        stream.writelines(GifImagePlugin.getdata(image, (left, top), include_color_table=True, **settings))
        before = None if clears else pixels
    stream.write(b";")
    if palette.approximated:
        output.notes.append("GIF holds 256 colours a frame, so the nearest were used. WebP and PNG hold all.")


def _hard_edged(pixels: Array, notes: list[str]) -> Array:
    if pixels.shape[2] == 3:
        return pixels
    if ((pixels[..., 3] > 0) & (pixels[..., 3] < 255)).any():
        notes.append("GIF holds no partial transparency, so each pixel is opaque or clear.")
    result = pixels * (pixels[..., 3:] > 127)
    result[..., 3] = 255 * (result[..., 3] > 0)
    return result


def _header(pixels: Array, metadata: Metadata, animated: bool) -> list[bytes]:
    screen = PIL.Image.new("P", pixels.shape[1::-1], "black")
    screen.info["version"] = b"GIF89a"
    settings: dict[str, object] = {"comment": b"\n".join(metadata.comments)}
    if animated and metadata.plays != 1:
        settings["loop"] = min(max((metadata.plays or 0) - 1, 0), 65535)
    return GifImagePlugin.getheader(screen, info=settings)[0]
