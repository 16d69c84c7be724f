"""Pixels and files: reading, colour, resampling, degradation, metrics and tiles."""
