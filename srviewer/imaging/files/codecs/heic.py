"""Phones' HEIC, through libheif. Its wheels are under the GPL, so it is an extra."""

import shlex
import subprocess
import sys
from typing import BinaryIO

import numpy as np

from srviewer.imaging.arrays import Array, type_white
from srviewer.imaging.files.contents import FormatReader, Frame, Unreadable, full_range, straighten
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.files.metadata.exif import Exif


class Reader(FormatReader):
    """libheif turns the pixels upright itself, as the boxes say. Exif's orientation only repeats them."""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        try:
            import pillow_heif
        except ImportError:
            quoted = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
            command = quoted([sys.executable, "-m", "pip", "install", "pillow-heif"])
            raise Unreadable(f"HEIC needs the heic extra. Run `{command}`, and try again") from None
        data = stream.read()
        file = pillow_heif.open_heif(data, convert_hdr_to_8bit=False, hdr_to_16bit=False)
        self._image = image = file[file.primary_index]
        self._bits, colours = image.info["bit_depth"], 1 if image.mode[0] in "LI" else 3
        self.frames = [
            Frame((*image.size[::-1], colours + image.has_alpha), "uint16" if self._bits > 8 else "uint8")
        ]
        others = " ".join(image.info.get("aux", ()))
        self.left_out += ["gain map"] * ("gainmap" in others or b"tmap" in data[: int.from_bytes(data[:4])])
        self.left_out += ["depth map"] * bool(image.info.get("depth_images"))
        self.left_out += ["portrait masks"] * ("matte" in others)
        self.left_out += ["further pictures"] * (len(file) > 1)

    def decode(self, index: int) -> Array:
        pixels = full_range(np.array(self._image)[:, : self._image.size[0]], 2**self._bits - 1)
        if self._image.premultiplied_alpha:
            straighten(pixels, type_white(pixels.dtype))
        return pixels

    def metadata(self, index: int) -> Metadata:
        info = self._image.info
        exif, points = Exif.parse(info.get("exif")), info.get("nclx_profile") or {}
        metadata = Metadata(info.get("icc_profile"), exif=exif, xmp=info.get("xmp") or b"", lossy=True)
        numbers = (int(points.get(name, 2)) for name in ("color_primaries", "transfer_characteristics"))
        return metadata.with_code_points(*numbers, grey=self.frames[0].shape[2] < 3)
