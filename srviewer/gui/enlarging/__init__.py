"""Enlarge my image: the size, the repairs, the strip of files and saving."""
