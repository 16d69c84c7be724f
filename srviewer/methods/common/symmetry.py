"""The eight orientations of a square patch and, with negation, its 16 poses.

Enlarging should not care which one it meets. Folding every patch into one pose, and undoing that on the
prediction, lets one class do the work of sixteen and learn from sixteen times the examples.
"""

from functools import lru_cache

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.runtime.compiler import compiled

ORIENTATIONS = 8


def oriented(square: Array, orientation: int) -> Array:
    """Bit 0 of ``orientation`` mirrors left and right, bit 1 top and bottom, and then bit 2 transposes."""
    if orientation & 1:
        square = square[:, ::-1]
    if orientation & 2:
        square = square[::-1]
    return square.swapaxes(0, 1) if orientation & 4 else square


@lru_cache(maxsize=256)
def oriented_offsets(side: int, pitch: int, origin: int = 0) -> Array:
    """Orientations × pixels: a patch's flat offsets from its pixel (origin, origin), in rows of ``pitch``."""
    rows, columns = np.indices((side, side)) - origin
    return np.stack([oriented(rows * pitch + columns, each).ravel() for each in range(ORIENTATIONS)])


def orientation_orders(side: int) -> Array:
    """For each orientation, the order in which to read a flattened patch."""
    return oriented_offsets(side, side)


@compiled
def fold_pose(peak: float, across: float, down: float, tie: float) -> tuple[np.float32, int]:
    """The sign and orientation that leave a patch with a bright centre, rising to the right more than down.

    ``peak`` is its centre less its mean, and the slopes follow. Measures within ``tie`` count as equal.
    ``s = sign(peak); orientation = [s * across < 0, s * down < 0, abs(down) > abs(across)] @ [1, 2, 4]``
    """
    sign = np.float32(1 - 2 * (peak < -tie))
    return sign, int((sign * across < -tie) + 2 * (sign * down < -tie) + 4 * (abs(down) > abs(across) + tie))
