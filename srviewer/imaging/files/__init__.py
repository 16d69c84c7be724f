"""Image files, read and written through OpenImageIO."""

# ruff: noqa: F401  # these are the names that the rest of the application uses
from srviewer.imaging.files.formats import FORMATS, READABLE_SUFFIXES, format_for, list_images
from srviewer.imaging.files.metadata import Metadata
from srviewer.imaging.files.reading import Picture, read_header, read_image
from srviewer.imaging.files.writing import write_image
