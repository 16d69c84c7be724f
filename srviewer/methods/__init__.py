"""The enlarging methods, their registry, and the one road that takes an image through them."""
