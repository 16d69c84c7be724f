"""Mending chroma by luma: the colour edges that compression blurs, and the blotches that noise leaves.

Near any pixel, chroma is nearly a straight line of luma (the guided filter of He et al. 2013). Its slope
is a ratio of products of pixels, which a small network of ReLUs does not learn.
"""

from typing import NamedTuple

import numpy as np

from srviewer.imaging.arrays import Plane
from srviewer.imaging.kernels import BILINEAR, BOX, Kernel
from srviewer.imaging.planes import luma
from srviewer.imaging.resampling import enlarge, shrink
from srviewer.methods.common.damage import Damage

_HALVING, _NEIGHBOURHOOD = Kernel("gaussian", 1.3), Kernel("gaussian", 2.4)
"""About as soft as halved chroma is; and the pixels that a line is fitted to."""
_BLOTCH = Kernel("gaussian", 3.5)
_FAINT = 30 / 255**2
"""Luma that varies less than this says nothing of chroma."""
_BLOTCH_SHARE, _CRISP_BLOTCH_SHARE = 1.5, 2
"""Of the noise. The eye minds a blotch more than PSNR does, so a crisp look removes stronger ones."""


class ChromaRepair(NamedTuple):
    lost_detail: float = 0
    """How much of the luma's detail to carry over."""
    blotch_height: float = 0

    @classmethod
    def of(cls, damage: Damage, look: float) -> "ChromaRepair":
        # A coarse JPEG has lost more than the halving alone. Crisp edges would carry too much over.
        lost = damage.halved_chroma * (0.45 + 0.2 * min(damage.jpeg, 1)) * (1 - look / 3)
        return cls(lost, (_BLOTCH_SHARE + _CRISP_BLOTCH_SHARE * look) * damage.chroma_noise / 255)

    def margin(self, reach: int) -> int:
        """In LR pixels, after a network that reads so far."""
        return max(reach + 12 * bool(self.blotch_height), 12 * bool(self.lost_detail))

    def apply(self, result: Plane, tile: Plane, scale: int) -> None:
        """Change the chroma of ``result``, the enlarged RGB ``tile``. Its luma and explanation stay."""
        if self.blotch_height:
            small = shrink(result, scale, BOX)
            brightness = luma(small)
            chroma = small - brightness
            slopes, mean_brightness, mean_chroma = _lines(brightness, chroma, _BLOTCH)
            departure = chroma - mean_chroma - slopes * (brightness - mean_brightness)
            # A slight departure from the line is a blotch, and a large one is a true colour.
            departure *= np.exp(-np.square(departure).mean(axis=0) / (self.blotch_height**2 + 1e-12))
            result -= enlarge(departure, scale, BILINEAR)
        if self.lost_detail:
            brightness = luma(tile)
            soft = enlarge(brightness, 1, _HALVING)
            change = enlarge(
                self.lost_detail * _lines(soft, tile - brightness, _NEIGHBOURHOOD)[0], scale, BILINEAR
            )
            change *= luma(result) - enlarge(soft, scale, BILINEAR)
            result += change


def _lines(brightness: Plane, chroma: Plane, window: Kernel) -> tuple[Plane, Plane, Plane]:
    """Around each pixel: the slopes of chroma against brightness, and the means of both."""
    means = enlarge(np.concatenate([[brightness, brightness**2], chroma, brightness * chroma]), 1, window)
    slopes = (means[5:] - means[0] * means[2:5]) / (means[1] - means[0] ** 2 + _FAINT)
    return slopes, means[0], means[2:5]
