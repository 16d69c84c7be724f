"""TIFF, through tifffile: pages, stacks, bands and maps."""

# ruff: noqa: F401
from srviewer.imaging.files.codecs.tiff.reading import Reader
from srviewer.imaging.files.codecs.tiff.writing import write
