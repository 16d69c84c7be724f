"""A codebook or a mixture as pictures: a tile for each class, and training patches seen in two dimensions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array
from srviewer.methods.core.interface import Enlarger
from srviewer.methods.gmm.enlarger import GmmEnlarger
from srviewer.methods.gmm.mixture import Mixture, monomials
from srviewer.methods.gmm.prior import Prior, leading_directions
from srviewer.methods.vq.codebook import classify
from srviewer.methods.vq.enlarger import VqEnlarger
from srviewer.methods.vq.examples import BLOCK
from srviewer.runtime.parallel import single_threaded_blas

CLOUD_POINTS = 2000
Classes = Array | Mixture
"""Codevectors as rows, or the low-band half of a mixture."""


class Cloud(NamedTuple):
    points: Array
    labels: Array
    centres: Array
    outlines: Array | None
    """For a mixture: components × steps × 2, around each ellipse of one standard deviation."""


def learned(enlarger: Enlarger) -> VqEnlarger | Prior:
    """The codebook's owner, or the mixture of the first round."""
    if isinstance(enlarger, GmmEnlarger):
        return enlarger.priors[0]
    if isinstance(enlarger, VqEnlarger):
        return enlarger
    raise SrviewerError("This input is too small or too flat to learn from. Open a larger one.")


def classes_of(model: VqEnlarger | Prior) -> Classes:
    return model.classifier.mixture if isinstance(model, Prior) else model.codebook


def tiles_of(model: VqEnlarger | Prior, classes: Classes) -> Array:
    """Classes × rows × columns. A component is drawn as the direction that holds most of its energy."""
    if not isinstance(classes, Mixture):
        return classes.reshape(-1, BLOCK, BLOCK)
    assert isinstance(model, Prior)
    directions = leading_directions(classes.moments[:, 1:, 1:], 1)[:, 0]
    directions *= np.where((directions * classes.means).sum(axis=1) < 0, -1, 1)[:, None]
    side = model.grid.side
    return side * (directions @ model.classifier.basis).reshape(-1, side, side)


def orientations(tiles: Array) -> Array:
    """The direction of each tile's edge, in degrees anticlockwise from level, from 0 to 180."""
    down, across = np.gradient(tiles, axis=(1, 2))
    skew, lean = (2 * down * across).sum(axis=(1, 2)), (down**2 - across**2).sum(axis=(1, 2))
    return np.degrees(np.arctan2(skew, lean) / 2) % 180


@dataclass(frozen=True, eq=False)
class Projection:
    """A sample of the training patches, and the plane of their first two principal components."""

    features: Array
    axes: Array

    @classmethod
    @single_threaded_blas()
    def of(cls, model: VqEnlarger | Prior) -> "Projection":
        features = model.training_features() if isinstance(model, Prior) else model.examples.features
        count = min(CLOUD_POINTS, len(features))
        sample = features[np.random.default_rng(0).choice(len(features), count, replace=False)]
        centred = sample - sample.mean(axis=0)
        return cls(sample, leading_directions(centred.T @ centred, 2))

    @single_threaded_blas()
    def cloud(self, classes: Classes) -> Cloud:
        points = self.features @ self.axes.T
        if not isinstance(classes, Mixture):
            return Cloud(points, classify(self.features, classes), classes @ self.axes.T, None)
        labels = classes.log_densities(monomials(self.features.T)).argmax(axis=0)
        centres, angles = classes.means @ self.axes.T, np.linspace(0, 2 * np.pi, 41)
        roots = np.linalg.cholesky(self.axes @ classes.covariances @ self.axes.T)
        return Cloud(
            points, labels, centres, centres[:, None] + (roots @ [np.cos(angles), np.sin(angles)]).mT
        )
