"""The self-similarity prior (section 3.2.2): a mixture over pairs of an LR patch and its HR detail."""

from dataclasses import dataclass

import numpy as np

from srviewer.imaging.arrays import Array, Plane
from srviewer.methods.gmm.examples import Example
from srviewer.methods.gmm.mixture import Mixture, monomial_count, monomials, relative_odds
from srviewer.methods.gmm.patches import OUTPUT_RUN, PatchGrid, add_predictions
from srviewer.runtime.lazy import cached_property
from srviewer.runtime.parallel import checkpoint

_LEAST_ODDS = np.float32(0.03)
"""Taken off every component's odds. Most then drop out, which saves time, and none does so with a jump."""
_CHUNK_TERMS = 400_000
"""The monomials that are made at a time, so that they stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """The low-band half of the mixture, which is all that a patch of the estimate can be held against."""

    basis: Array
    """Directions × pixels. A patch's features are its lengths along these."""
    mixture: Mixture

    def terms(self, vectors: Array) -> Array:
        return monomials(self.basis @ vectors.T)

    def posteriors(self, terms: Array) -> Array:
        """Components × patches: the weights wₖ(u) of Eq. 8."""
        odds, _ = relative_odds(self.mixture.log_densities(terms))
        odds -= _LEAST_ODDS
        np.maximum(odds, 0, out=odds)
        odds /= odds.sum(axis=0)
        return odds

    def spans(self, count: int) -> list[slice]:
        size = max(_CHUNK_TERMS // monomial_count(len(self.basis)) // 48, 2) * 48
        return [slice(at, at + size) for at in range(0, count, size)]


@dataclass(frozen=True, eq=False)
class Prior:
    grid: PatchGrid
    classifier: Classifier
    moments: Array
    """For each component, the mean of vvᵀ, where v is 1, a patch's features and its detail."""
    examples: list[Example]
    """What it was fitted to."""
    lineage: list[Mixture]
    """The classifier's mixture at each pass of EM, if someone watched."""

    @cached_property
    def predictors(self) -> Array:
        """Components × (1 + features) × pixels: Eq. 10's conditional means, μʰ + Σʰˡ(Σˡˡ)⁻¹(u − μˡ)."""
        low = 1 + len(self.classifier.basis)
        return np.linalg.solve(self.moments[:, :low, :low], self.moments[:, :low, low:]).astype(np.float32)

    @cached_property
    def _padded_predictors(self) -> Array:
        return np.pad(self.predictors, ((0, 0), (0, 0), (0, -(self.grid.side**2) % OUTPUT_RUN)))

    def patch_step(self, estimate: Plane, inset: int = 0) -> Plane:
        """Eq. 10 for every patch, averaged where they overlap, up to ``inset`` pixels from the border."""
        grid, classifier = self.grid, self.classifier
        padded = grid.pad(estimate)
        corners = grid.corners(padded, *(grid.starts(inset, side - inset) for side in estimate.shape))
        sums = np.zeros_like(padded)
        for span in classifier.spans(len(corners)):
            checkpoint()
            patches = grid.cut(padded, corners[span])
            terms = classifier.terms(patches.vectors)
            add_predictions(
                terms,
                classifier.posteriors(terms),
                self._padded_predictors,
                grid.places(padded),
                patches.corners,
                patches.gains,
                patches.orientations,
                sums,
            )
        rows, columns = (grid.overlaps(np.arange(side)).astype(np.float32) for side in estimate.shape)
        return grid.crop(sums) / np.outer(rows, columns)

    def training_features(self) -> Array:
        """Patches × features, cut again from the examples, which take less memory."""
        basis = self.classifier.basis
        return np.concatenate([example.patches(self.grid).vectors @ basis.T for example in self.examples])

    def eigenpatches(self, count: int) -> tuple[Array, Array]:
        """The leading directions of the low band and of the detail: components × count × pixels."""
        means = self.moments[:, 0, 1:]
        covariances = self.moments[:, 1:, 1:] - means[:, :, None] * means[:, None]
        size = len(self.classifier.basis)
        low = leading_directions(covariances[:, :size, :size], count)
        high = leading_directions(covariances[:, size:, size:], count)
        return low @ self.classifier.basis, high


def leading_directions(scatter: Array, count: int) -> Array:
    """The eigenvectors with the largest eigenvalues, as rows."""
    return np.ascontiguousarray(np.linalg.eigh(scatter)[1].mT[..., ::-1, :][..., :count, :])
