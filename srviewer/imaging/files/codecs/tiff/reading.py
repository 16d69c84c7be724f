"""The pages of a TIFF, in their order in the file, and what their tags say."""

import json
import math
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import tifffile

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.codecs.tiff.samples import Samples, require_developed
from srviewer.imaging.files.contents import FormatReader, Frame, unsupported
from srviewer.imaging.files.metadata import Metadata, photoshop
from srviewer.imaging.files.metadata.exif import GPS, PHOTO, Exif, read_directory
from srviewer.imaging.files.metadata.measurements import MAP_TAGS, Measurements, is_ome, refers_to_other_files
from srviewer.imaging.limits import require_readable

_DESCRIPTION, _XMP, _IPTC, _PHOTOSHOP, _IMAGEJ = 270, 700, 33723, 34377, (50838, 50839)
_PORTABLE_TAGS = frozenset((*range(269, 320), 531, 18246, 18249, 33432, PHOTO, GPS, *range(40091, 40096))) - {
    288,
    289,
}
"""Any other may hold sizes, or places in the file, that would be wrong in the result."""


class _Place(NamedTuple):
    page: Any
    samples: Samples
    plane: int
    """A page may hold a volume, or stand for a whole stack."""


class Reader(FormatReader):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self._file = file = tifffile.TiffFile(stream, name="image", _multifile=False)
        every_page = [page.aspage() for page in file.pages]
        require_developed(every_page[0])
        self._require_whole(every_page)
        pages = [page for page in every_page if not (page.is_reduced or page.is_mask)] or every_page[:1]
        self.left_out += ["mask"] * any(page.is_mask for page in every_page)
        self.left_out += ["smaller copies"] * any(page.is_reduced or page.subifds for page in every_page)
        channels, planes = self._axes(pages)
        self.frames, self._places, self._last = [], [], (None, np.empty(0))
        for page in pages:
            samples = Samples(page)
            self.converted_from = self.converted_from or samples.converted_from
            for plane in range(planes.get(page.offset, page.imagedepth)):
                stain = channels.get((page.offset, plane), "")
                for band in range(1 + samples.bands):
                    name = (
                        "Colour"
                        if band == 0 < samples.channels - 2
                        else f"Band {band + samples.channels * bool(band) + (not band)}"
                    )
                    shape = page.imagelength, page.imagewidth, 1 if band else samples.channels
                    channel = f"{stain} {name}".strip() if samples.bands else stain
                    self.frames.append(Frame(shape, samples.sample_type, channel, band))
                    self._places.append(_Place(page, samples, plane))
        self._shapes = [frame.shape for frame in self.frames]

    def _require_whole(self, pages: list[Any]) -> None:
        """tifffile passes over pages that it cannot reach."""
        file = self._file
        link = self.bytes_at(file.pages.next_page_offset or 0, file.tiff.offsetsize)
        ends = [max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))) for page in pages]
        if (
            max(*ends, int.from_bytes(link, "little" if file.byteorder == "<" else "big"))
            > file.filehandle.size
        ):
            raise EOFError

    def _axes(self, pages: list[Any]) -> tuple[dict[tuple[int, int], str], dict[int, int]]:
        """The channel of each page and plane, and the number of planes where one page stands for a stack."""
        file, channels, planes = self._file, {}, {}
        names = re.findall(r'<(?:\w+:)?Channel\s(?:[^>]*?\bName="([^"]*)")?', pages[0].description)
        for series in (
            file.series
            if file.is_ome or file.is_imagej or file.is_shaped or file.is_stk or file.is_lsm
            else ()
        ):
            count = max(series.size // series.keyframe.size, 1)
            if series.is_truncated:
                planes[series.keyframe.offset] = count
            if (
                "C" not in series.axes
                or series.keyframe.samplesperpixel == series.shape[series.axes.index("C")]
            ):
                continue
            axis = series.axes.index("C")
            period = max(math.prod(series.shape[axis + 1 :]) // series.keyframe.size, 1)
            for number in range(count):
                if (page := series.keyframe if series.is_truncated else series[number]) is not None:
                    channel = number // period % series.shape[axis]
                    name = (
                        f" ({names[channel]})" if len(names) == series.shape[axis] and names[channel] else ""
                    )
                    channels[page.offset, number if series.is_truncated else 0] = (
                        f"Channel {channel + 1}{name}"
                    )
        if int((file.imagej_metadata or {}).get("images", 1)) > max([len(pages), *planes.values()]):
            raise EOFError
        return channels, planes

    def orientation(self, index: int) -> int:
        number = self._places[index].page.tags.valueof(274, 1)
        return int(number) if number in range(1, 9) else 1

    def decode(self, index: int) -> Array:
        page, samples, plane = self._places[index]
        key = page.offset, plane // page.imagedepth
        stored = self._last[1] if self._last[0] == key else self._stored(page, samples, key[1])
        if shared := samples.bands or page.imagedepth > 1:
            self._last = key, stored  # type: ignore[assignment]
        pixels = samples.band(stored[plane % page.imagedepth], self.frames[index].band)
        return pixels.copy() if shared else pixels

    def _stored(self, page: Any, samples: Samples, number: int) -> Array:
        """Planes × rows × columns × samples."""
        require_readable(
            "this page",
            (page.imagelength, page.imagewidth, page.samplesperpixel * page.imagedepth),
            page.dtype.itemsize,
        )
        if samples.needs_libtiff:
            import imagecodecs

            return imagecodecs.tiff_decode(self.bytes_at(0), page.index, asrgb=True)[None]
        if number:
            data = self.bytes_at(page.dataoffsets[0] + number * page.nbytes, page.nbytes)
            array = np.frombuffer(data, page.dtype.newbyteorder(self._file.byteorder)).astype(page.dtype)
        else:
            try:
                array = page.asarray()
            except NotImplementedError as error:
                raise unsupported("this rare kind of TIFF") from error
        return np.moveaxis(array.reshape(page.shaped), 0, -1).reshape(*page.shaped[1:4], -1)

    def metadata(self, index: int) -> Metadata:
        page, samples, _ = self._places[index]
        tags = dict(read_directory(self.stream, page.offset, self._file.byteorder, big=self._file.is_bigtiff))
        map_tags = {tag: tags[tag] for tag in tags.keys() & MAP_TAGS}
        measurements = Measurements(map_tags=map_tags, planar=page.planarconfig == 2)
        if _describes_layout(page.description):
            tags.pop(_DESCRIPTION, None)
            measurements = self._described(measurements, index)
        unknown = set(page.tags.keys()) & tags.keys() - _PORTABLE_TAGS - MAP_TAGS - set(_IMAGEJ)
        self.left_out += [
            name for tag in sorted(unknown) if (name := f"{page.tags[tag].name} tag") not in self.left_out
        ]
        iptc, resources = photoshop.split(self._block(page, _PHOTOSHOP))
        return Metadata(
            None if samples.converted_from or self.frames[index].band else page.iccprofile,
            exif=Exif({tag: tags[tag] for tag in tags.keys() & _PORTABLE_TAGS}, self._file.byteorder),
            xmp=self._block(page, _XMP).rstrip(b"\0"),
            iptc=self._block(page, _IPTC) or iptc,
            photoshop=resources,
            measurements=measurements,
        )

    def _described(self, measurements: Measurements, index: int) -> Measurements:
        page, samples, plane = self._places[index]
        text, imagej = page.description, self._file.imagej_metadata or {}
        # Only ImageJ's description says nothing of the samples, and so outlasts their conversion.
        as_stored = (samples.channels + samples.bands, samples.sample_type) == (
            page.samplesperpixel,
            page.dtype.name,
        )
        if not (as_stored or text.startswith("ImageJ=")):
            self.left_out += ["OME-XML"] * is_ome(text)
            return measurements
        if imagej.keys() & {"ROI", "Overlays"} or (is_ome(text) and re.search(r"<(\w+:)?ROI\b", text)):
            self.left_out.append("regions of interest")
        if is_ome(text) and refers_to_other_files(text):
            self.left_out.append(
                "planes in other files (enlarge them all into one folder, under the same names)"
            )
        kept = {
            name: imagej[name] for name in imagej.keys() & {"Info", "Labels", "Ranges", "LUTs", "Properties"}
        }
        return replace(measurements, description="" if plane else text, shapes=self._shapes, imagej=kept)

    def _block(self, page: Any, code: int) -> bytes:
        tag = page.tags.get(code)
        return self.bytes_at(tag.valueoffset, tag.valuebytecount) if tag else b""


def _describes_layout(description: str) -> bool:
    with suppress(ValueError, KeyError, TypeError):
        return isinstance(json.loads(description)["shape"], list)
    return description.startswith("ImageJ=") or is_ome(description)
