"""A mixture of full-covariance Gaussians, fitted by expectation-maximisation (EM; section 3.2.1).

A Gaussian's log-density is linear in the monomials 1, xᵢ and xᵢxⱼ, and so are the sums that refit it. Each
half of an EM pass is therefore one matrix product. Points are columns throughout.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.runtime.compiler import compiled
from srviewer.runtime.lazy import cached_property
from srviewer.runtime.parallel import Progress, map_parallel, no_progress

_CHUNK = 1000
"""Points in one piece of work. It is fixed, so that sums do not depend on the number of threads."""
_NEGLIGIBLE = -20.0
"""Lower log-odds change nothing, and their exponentials would be slow denormal numbers."""


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Array
    means: Array
    covariances: Array

    def __len__(self) -> int:
        return len(self.weights)

    def marginal(self, size: int) -> "Mixture":
        """The mixture over the first ``size`` coordinates."""
        return Mixture(self.weights, self.means[:, :size], self.covariances[:, :size, :size])

    @property
    def moments(self) -> Array:
        """Each component's mean of (1, x)(1, x)ᵀ."""
        centres = np.pad(self.means, ((0, 0), (1, 0)), constant_values=1)
        return np.pad(self.covariances, ((0, 0), (1, 0), (1, 0))) + centres[:, :, None] * centres[:, None]

    @cached_property
    def _coefficients(self) -> Array:
        """Each component's log of weight × density, as multiples of the monomials."""
        count, size = self.means.shape
        precisions = np.linalg.inv(self.covariances)
        pulls = np.einsum("kij,kj->ki", precisions, self.means)
        spreads = np.linalg.slogdet(2 * np.pi * self.covariances)[1]
        form = np.zeros((count, size + 1, size + 1))
        form[:, 0, 0] = np.log(self.weights) - (spreads + (pulls * self.means).sum(axis=1)) / 2
        form[:, 0, 1:] = pulls
        form[:, 1:, 1:] = -precisions * (1 - np.eye(size) / 2)
        return form[:, *np.triu_indices(size + 1)].astype(np.float32)

    def log_densities(self, terms: Array) -> Array:
        """Components × points: the log of weight × density, from ``monomials``."""
        return self._coefficients @ terms

    def expect(self, terms: Array) -> tuple[Array, Array]:
        """The posteriors, components × points, and each point's log-likelihood."""
        odds, peaks = relative_odds(self.log_densities(terms))
        totals = odds.sum(axis=0)
        odds /= totals
        return odds, peaks + np.log(totals)


def relative_odds(log_densities: Array) -> tuple[Array, Array]:
    """Each component's odds against the likeliest, made in place, and the likeliest's log-density."""
    peaks = log_densities.max(axis=0)
    log_densities -= peaks
    np.maximum(log_densities, _NEGLIGIBLE, out=log_densities)
    return np.exp(log_densities, out=log_densities), peaks


def monomials(points: Array) -> Array:
    """The upper triangle of (1, x)(1, x)ᵀ for each point."""
    terms = np.empty((monomial_count(len(points)), points.shape[1]), np.float32)
    terms[0], terms[1 : len(points) + 1] = 1, points
    _multiply_pairs(terms, len(points))
    return terms


def monomial_count(size: int) -> int:
    return (size + 1) * (size + 2) // 2


@compiled
def _multiply_pairs(terms: Array, size: int) -> None:
    """``terms[size + 1 :] = (x[:, None] * x)[np.triu_indices(size)]``, where x is ``terms[1 : size + 1]``."""
    row = size + 1
    for first in range(1, size + 1):
        for second in range(first, size + 1):
            left, right, product = terms[first], terms[second], terms[row]
            for at in range(len(product)):
                product[at] = left[at] * right[at]
            row += 1


def fit_mixture(
    points: Array, start: Array, passes: int, floor: float, progress: Progress = no_progress
) -> tuple[list[Mixture], list[float]]:
    """EM from the responsibilities ``start``: each mixture on the way, and its mean log-likelihood.

    ``floor`` is added to every variance, so that no component collapses onto a few points.
    """
    spans = [slice(at, at + _CHUNK) for at in range(0, points.shape[1], _CHUNK)]
    chunks = map_parallel(lambda span: monomials(points[:, span]), spans)
    moments: Sequence[Array] = map_parallel(lambda at: start[:, spans[at]] @ chunks[at].T, range(len(spans)))
    mixtures, likelihoods = [], []
    for done in range(passes + 1):
        progress(done / (passes + 1))
        mixtures.append(_maximise(moments, len(points), floor))
        moments, totals = zip(*map_parallel(partial(_expected_moments, mixtures[-1]), chunks), strict=True)
        likelihoods.append(sum(totals) / points.shape[1])
    return mixtures, likelihoods


def bic(mixture: Mixture, likelihood: float, count: int) -> float:
    """The Bayesian information criterion (section 4.1), from the mean log-likelihood of ``count`` points."""
    parameters = len(mixture) * monomial_count(mixture.means.shape[1]) - 1
    return parameters * math.log(count) - 2 * count * likelihood


def seed_responsibilities(points: Array, components: int) -> Array:
    """Give each point to the nearest of the first few. The points must come in a random order."""
    seeds = points[:, :components]
    nearest = ((seeds**2).sum(axis=0) - 2 * points.T @ seeds).argmin(axis=1)
    return (nearest == np.arange(components)[:, None]).astype(np.float32)


def _expected_moments(mixture: Mixture, terms: Array) -> tuple[Array, float]:
    posteriors, likelihoods = mixture.expect(terms)
    return posteriors @ terms.T, float(likelihoods.sum(dtype=np.float64))


def _maximise(moments: Sequence[Array], size: int, floor: float) -> Mixture:
    packed = np.array(moments, np.float64).sum(axis=0)
    sums = np.empty((len(packed), size + 1, size + 1))
    rows, columns = np.triu_indices(size + 1)
    sums[:, rows, columns] = sums[:, columns, rows] = packed
    counts = sums[:, 0, 0] + 1e-9  # a component may have lost every point
    sums /= counts[:, None, None]
    means = sums[:, 0, 1:]
    covariances = sums[:, 1:, 1:] - means[:, :, None] * means[:, None, :]
    # The sums were rounded to float32, which must not make a variance negative.
    floors = floor + 1e-6 * np.trace(sums[:, 1:, 1:], axis1=1, axis2=2)
    return Mixture(counts / counts.sum(), means, covariances + floors[:, None, None] * np.eye(size))
