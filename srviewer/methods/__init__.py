"""The enlarging methods, each whole in its own module or folder."""
