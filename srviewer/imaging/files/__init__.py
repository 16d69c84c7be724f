"""Image files, read and written through OpenImageIO."""

from srviewer.imaging.files.formats import FORMATS, READABLE_SUFFIXES, format_for, list_images
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.files.reading import Header, Picture, read_header, read_image
from srviewer.imaging.files.writing import write_image

__all__ = [
    "FORMATS",
    "READABLE_SUFFIXES",
    "Header",
    "Metadata",
    "Picture",
    "format_for",
    "list_images",
    "read_header",
    "read_image",
    "write_image",
]
