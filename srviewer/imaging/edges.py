"""Finding the edges that luma lacks, because they lie only in chroma or in alpha."""

from collections.abc import Iterator

import numpy as np

from srviewer.imaging.arrays import Image, Plane, has_alpha
from srviewer.imaging.kernels import BILINEAR, BOX, NEAREST
from srviewer.imaging.planes import LUMA_WEIGHTS, Levels, luma, to_planes
from srviewer.imaging.resampling import enlarge, shrink
from srviewer.imaging.tiling import Region, cut

CHROMA, ALPHA = slice(1, 3), slice(-1, None)
"""Among the ``separated`` planes."""
CHROMA_TO_RGB = np.array([[1, 0], np.divide(LUMA_WEIGHTS[::2], -LUMA_WEIGHTS[1]), [0, 1]], np.float32)
"""Green makes up for red and blue, so that a change of chroma leaves luma, and its explanation, as it was."""
_CELL, _STRIDE = 12, 3
"""Edges are summed over cells, at every third pixel. Singly, a photograph has many that luma lacks."""
EDGE_REACH = 2 * _CELL + 1
"""How far past a region ``edges_within`` reads."""
_LUMA_LEAD = 6**2
"""Luma carries an edge unless another plane's step is six times as large, which photographs seldom have."""
_FAINT = 0.002
"""A mean squared step below this, as in a soft shadow, loses too little to bicubic to be worth the time."""


def separated(planes: Plane) -> Plane:
    """Luma; then, if there are such, red and blue less luma, and alpha."""
    if len(planes) < 3:
        return planes
    brightness = luma(planes)
    return np.stack([brightness, planes[0] - brightness, planes[2] - brightness, *planes[3:]])


def most_detailed(planes: Plane) -> Plane:
    """Luma, unless nearly all the edges are in one other plane."""
    index = _edge_energies(separated(planes[:, ::_STRIDE, ::_STRIDE])).sum(axis=(1, 2)).argmax()
    return separated(planes)[index] if index else luma(planes)


def edges_within(
    region: Region, image: Image, levels: Levels, scale: int, wrap: bool = False
) -> Iterator[tuple[slice, Region, Plane]]:
    """For each of ``CHROMA`` and ``ALPHA`` that has edges: the box around them, and its weights, enlarged.

    The cells lie on the whole image's grid, so that a pixel has the same weight in every region.
    """
    read = region.under(_CELL).grown(1).scaled(_CELL)
    # One more row and column complete the last cells' steps.
    read = read._replace(bottom=read.bottom + 1, right=read.right + 1)
    read = read if wrap else read.overlap(Region.whole(image.shape)) or read
    sample = to_planes(cut(image, read, wrap)[::_STRIDE], levels)
    sample = np.ascontiguousarray(sample[..., ::_STRIDE])
    if min(sample.shape[1:]) < 2:
        return
    planes = separated(sample)
    energies = shrink(_edge_energies(planes), _CELL // _STRIDE, BOX) / np.float32(_FAINT)
    found = [(CHROMA, np.maximum(energies[CHROMA].sum(axis=0) - energies[0], 0))] if len(planes) > 2 else []
    for kind, edges in found + [(ALPHA, energies[-1])] * has_alpha(image):
        rows, columns = np.argwhere(edges > 1).T.tolist()
        if not rows:
            continue
        around = Region(min(rows), min(columns), max(rows) + 1, max(columns) + 1).grown(1)
        if box := around.scaled(_CELL).moved(read.top, read.left).overlap(region):
            weights = enlarge(edges, _CELL * scale, BILINEAR, box.moved(-read.top, -read.left).scaled(scale))
            yield kind, box, (weights - 1).clip(0, 1)


def along_edges(change: Plane, source: Plane, scale: int, core: Region) -> Plane:
    """The part of a change that mixes the colours on either side of the source's edges, and adds no hue."""
    slopes = np.array(np.gradient(source, axis=(1, 2)))
    tensor = enlarge(np.einsum("dayx,dbyx->abyx", slopes, slopes), scale, BILINEAR, core)
    return np.einsum("abyx,byx->ayx", tensor, change) / (np.trace(tensor) + np.float32(1e-9))


def without_halos(enlarged: Plane, source: Plane, scale: int) -> Plane:
    """``enlarged``, with no edge over three times as steep as bilinear's, so that flat ground stays flat."""
    (low, high), soft = local_range(source, scale), enlarge(source, scale, BILINEAR)
    return enlarged.clip(high - 3 * (high - soft), low + 3 * (soft - low)).clip(low, high)


def local_range(source: Plane, scale: int) -> tuple[Plane, Plane]:
    """For each enlarged pixel, the least and the greatest of the 3×3 source pixels around it."""
    padded = np.pad(source, [(0, 0), (1, 1), (1, 1)], "edge")

    def around(pick: np.ufunc) -> Plane:
        rows = pick(pick(padded[:, :-2], padded[:, 1:-1]), padded[:, 2:])
        return enlarge(pick(pick(rows[..., :-2], rows[..., 1:-1]), rows[..., 2:]), scale, NEAREST)

    return around(np.minimum), around(np.maximum)


def _edge_energies(planes: Plane) -> Plane:
    """Each plane's squared steps along both diagonals, with luma's given their lead."""
    energies = np.square(planes[:, 1:, 1:] - planes[:, :-1, :-1])
    energies += np.square(planes[:, 1:, :-1] - planes[:, :-1, 1:])
    energies[0] *= _LUMA_LEAD
    if len(planes) in (2, 4):
        energies[:-1] *= planes[-1, 1:, 1:]  # hidden colours do not count
    return energies
