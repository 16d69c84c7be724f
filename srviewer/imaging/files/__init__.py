"""Image files. The table in ``formats`` leads from each format to its reader and writer in ``codecs``."""

# ruff: noqa: F401  # these are the names that the rest of the application uses
from srviewer.imaging.files.contents import Frame, Picture
from srviewer.imaging.files.folders import list_files, list_images
from srviewer.imaging.files.formats import (
    FORMATS,
    READABLE_SUFFIXES,
    WRITABLE_SUFFIXES,
    Format,
    SaveOptions,
    format_for,
    is_image_name,
    output_suffix,
)
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.files.reading import ImageFile, open_image, read_header, read_image, read_thumbnail
from srviewer.imaging.files.writing import encode_image, write_frames, write_image
