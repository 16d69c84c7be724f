"""The eight ways to flip and transpose a square patch. Enlarging should not care which one it meets."""

import numpy as np

from srviewer.imaging.arrays import Array

ORIENTATIONS = 8


def oriented(square: Array, orientation: int) -> Array:
    """Bit 0 of ``orientation`` mirrors left and right, bit 1 top and bottom, and then bit 2 transposes."""
    if orientation & 1:
        square = square[:, ::-1]
    if orientation & 2:
        square = square[::-1]
    return square.T if orientation & 4 else square


def orientation_orders(side: int) -> Array:
    """For each orientation, the order in which to read a flattened patch."""
    places = np.arange(side * side).reshape(side, side)
    return np.stack([oriented(places, orientation).ravel() for orientation in range(ORIENTATIONS)])
