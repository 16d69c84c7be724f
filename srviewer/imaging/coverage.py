"""Letting a faint pixel's colour count for little, as it would with premultiplied alpha."""

import numpy as np

from srviewer.imaging.arrays import Plane
from srviewer.imaging.kernels import BILINEAR
from srviewer.imaging.resampling import enlarge
from srviewer.imaging.tiling import Region

_WHOLLY_WRONG = 1 / 16
"""A colour that faint neighbours have pulled this far is replaced altogether."""


def alpha_weighting(colours: Plane, source: Plane, scale: int, core: Region) -> Plane:
    """What to add to enlarged ``colours`` where a faint colour, such as a shadow, has bled into a solid one.

    Methods enlarge straight colours, because dividing their sharp result by a soft alpha would leave fringes.
    ``source`` is the tile that they came from, with alpha last.
    """
    # Bilinear weights are never negative, so the quotient stays among the neighbours' colours.
    cover = source[-1:] + np.float32(1e-6)
    weighted = enlarge(source[:-1] * cover, scale, BILINEAR, core) / enlarge(cover, scale, BILINEAR, core)
    pull = np.abs(weighted - enlarge(source[:-1], scale, BILINEAR, core)).max(axis=0)
    # The dead zone keeps rounding from touching pixels whose alpha is even.
    return np.clip(pull / _WHOLLY_WRONG - 0.01, 0, 1) * (weighted - colours)
