"""The pages of a TIFF, in their order in the file, and what their tags say."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import tifffile

from srviewer.imaging.arrays import Array
from srviewer.imaging.files.codecs.tiff.pages import all_pages, planes_of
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


class Reader(FormatReader):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self._file = tifffile.TiffFile(stream, name="image", _multifile=False)
        every_page = all_pages(self._file)
        require_developed(every_page[0])
        pages = [page for page in every_page if not (page.is_reduced or page.is_mask)] or every_page[:1]
        self.left_out += ["mask"] * any(page.is_mask for page in every_page)
        self.left_out += ["smaller copies"] * any(page.is_reduced or page.subifds for page in every_page)
        self.frames, self._places = [], []
        self._last: tuple[object, Array] = None, np.empty(0)
        planes = planes_of(self._file, pages)
        for page, number, channel in planes:
            samples, size = Samples(page), (page.imagelength, page.imagewidth)
            require_readable(
                stream.name, (*size, page.samplesperpixel * page.imagedepth), page.dtype.itemsize
            )
            self.converted_from = self.converted_from or samples.converted_from
            for band, name in enumerate(samples.names):
                shape = *size, 1 if band else samples.channels
                self.frames.append(Frame(shape, samples.sample_type, f"{channel} {name}".strip(), band))
                self._places.append((page, samples, number))
        # Programs that take one plane out of a stack often copy the description of all.
        lacking = int((self._file.imagej_metadata or {}).get("images", 1)) > len(planes)
        self.left_out += ["other planes, which its description names but the file lacks"] * lacking
        self._shapes = [] if lacking else [frame.shape for frame in self.frames]

    def orientation(self, index: int) -> int:
        number = self._places[index][0].tags.valueof(274, 1)
        return int(number) if number in range(1, 9) else 1

    def decode(self, index: int) -> Array:
        page, samples, plane = self._places[index]
        key = page.offset, plane // page.imagedepth
        stored = self._last[1] if self._last[0] == key else self._stored(page, samples, key[1])
        if shared := samples.bands or page.imagedepth > 1:
            self._last = key, stored
        pixels = samples.band(stored[plane % page.imagedepth], self.frames[index].band)
        return pixels.copy() if shared else pixels

    def _stored(self, page: Any, samples: Samples, number: int) -> Array:
        """Planes × rows × columns × samples."""
        if samples.needs_libtiff:
            import imagecodecs

            return imagecodecs.tiff_decode(self.bytes_at(0), page.index, asrgb=True)[None]
        if number:
            data = self.bytes_at(page.dataoffsets[0] + number * page.nbytes, page.nbytes)
            array = np.frombuffer(data, page.dtype.newbyteorder(self._file.byteorder)).astype(page.dtype)
        else:
            try:
                array = page.asarray()
            except (NotImplementedError, ImportError) as error:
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
