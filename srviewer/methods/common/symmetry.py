"""The eight ways to flip and transpose a square patch. Enlarging should not care which one it meets."""

import numpy as np

from srviewer.imaging.arrays import Array

TURNS = 8


def turned(square: Array, turn: int) -> Array:
    """Bit 0 of ``turn`` mirrors left and right, bit 1 top and bottom, and then bit 2 transposes."""
    if turn & 1:
        square = square[:, ::-1]
    if turn & 2:
        square = square[::-1]
    return square.T if turn & 4 else square


def turn_orders(side: int) -> Array:
    """For each turn, the order in which to read a flattened patch."""
    places = np.arange(side * side).reshape(side, side)
    return np.stack([turned(places, turn).ravel() for turn in range(TURNS)])
