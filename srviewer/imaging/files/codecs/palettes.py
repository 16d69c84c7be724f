"""Choosing a GIF's colours. Pillow's choice differs from frame to frame, so still parts would flicker."""

import numpy as np
import PIL.Image

from srviewer.imaging.arrays import Array

_SAMPLE = 2**14
_TOLERANCE = 1.15
"""A palette is kept until its error is this many times a new one's, so that colours hold still."""


class Palette:
    def __init__(self) -> None:
        self.colours = np.zeros((1, 3), np.uint8)
        self.approximated = False

    def indices(self, pixels: Array, most: int) -> Array:
        """For a list of RGB pixels, after fitting the palette to them. Dithering would crawl."""
        packed = pixels[:, 0] | pixels[:, 1].astype(np.uint32) << 8 | pixels[:, 2].astype(np.uint32) << 16
        codes, places = np.unique(packed.astype("<u4"), return_inverse=True)
        distinct = codes.view(np.uint8).reshape(-1, 4)[:, :3]
        if len(distinct) <= most:
            self.colours = distinct if len(distinct) else self.colours[:most]
            return places
        from scipy.spatial import KDTree

        sample = pixels[np.random.default_rng(0).integers(len(pixels), size=_SAMPLE)]
        # Each distinct colour has a say too, or a small bright object would take the colours of its ground.
        sample = np.vstack([sample, distinct[:: -(-len(distinct) // _SAMPLE) * 2]])
        cut = PIL.Image.fromarray(sample[None]).quantize(
            most, PIL.Image.Quantize.MEDIANCUT, kmeans=_SAMPLE // 16
        )
        fresh = np.array(cut.getpalette(), np.uint8).reshape(-1, 3)[:most]
        old, new = (np.square(KDTree(colours).query(sample)[0]).mean() for colours in (self.colours, fresh))
        if old > _TOLERANCE * new or len(self.colours) > most:
            self.colours = fresh
        self.approximated = True
        return KDTree(self.colours).query(distinct)[1].astype(np.uint8)[places]
