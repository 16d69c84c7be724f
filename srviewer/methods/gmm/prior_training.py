"""Section 3.2.1: fitting one mixture to the joined LR and HR patches."""

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.common.sampling import weighted_sample
from srviewer.methods.core.records import Curve
from srviewer.methods.gmm.examples import Example
from srviewer.methods.gmm.mixture import Mixture, bic, fit_mixture, monomial_count, seed_responsibilities
from srviewer.methods.gmm.parameters import GmmParameters
from srviewer.methods.gmm.patches import PatchGrid
from srviewer.methods.gmm.prior import Classifier, Prior, leading_directions
from srviewer.runtime.parallel import Progress, map_parallel, nth_share, share

BIC_CANDIDATES = (1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_EM_PATCHES = 6000
_EM_TERMS = 16_000_000
"""Large patches get a smaller sample, so that EM holds at most this many monomials."""
_VARIANCE_FLOOR = 3e-4
_RIDGE = 3e-3
_BORROWED_PATCHES = 100
"""Each predictor also learns from this many average patches, which steadies a component that has few."""
_BLANK_PATCHES = 20
"""And from this many that lack no detail, so that an input with little to teach is left alone."""


def learn_prior(
    examples: list[Example],
    grid: PatchGrid,
    parameters: GmmParameters,
    progress: Progress,
    watched: bool = False,
) -> tuple[Prior, list[Curve]]:
    """The prior, with the curves of EM's likelihood and, if it chose or someone watches, of BIC."""

    def cut(example: Example) -> tuple[Array, Array, Array]:
        patches = example.patches(grid)
        return patches.vectors, example.details(grid, patches), np.abs(patches.gains)

    pieces = map_parallel(cut, examples, share(progress, 0, 0.2))
    vectors, details, contrasts = (np.concatenate(arrays) for arrays in zip(*pieces, strict=True))
    del pieces
    area = grid.side**2
    low_size = min(parameters.directions or area, area - 1)  # the mean is gone
    high_size = min(parameters.directions // 4 if parameters.directions else area, area)

    # Errors on strong edges cost the most, so those patches are drawn more often.
    count = min(_EM_PATCHES, _EM_TERMS // monomial_count(low_size + high_size))
    chosen = weighted_sample(contrasts, count, np.random.default_rng(parameters.seed))
    low, high = vectors[chosen], details[chosen]
    basis = leading_directions(low.T @ low, low_size)
    high_basis = leading_directions(high.T @ high, high_size) if parameters.directions else np.eye(area)
    points = np.vstack([basis @ low.T, high_basis @ high.T], dtype=np.float32)

    mixtures, curves = _choose_mixture(points, parameters, share(progress, 0.2, 0.7), watched)
    marginals = [mixture.marginal(low_size) for mixture in mixtures]
    classifier = Classifier(basis, marginals[-1])
    if parameters.directions:
        weights = contrasts / contrasts.mean()
        moments = _regression_moments(classifier, vectors, details, weights, share(progress, 0.7, 1))
    else:
        moments = mixtures[-1].moments
    return Prior(grid, classifier, moments, examples, marginals if watched else []), curves


def _choose_mixture(
    points: Array, parameters: GmmParameters, progress: Progress, watched: bool
) -> tuple[list[Mixture], list[Curve]]:
    def fit(components: int, progress: Progress) -> tuple[list[Mixture], list[float]]:
        start = seed_responsibilities(points, components)
        return fit_mixture(points, start, parameters.passes, _VARIANCE_FLOOR, progress)

    fits, criteria, curves = {}, {}, []  # section 4.1: BIC chooses the number of components
    if watched or not parameters.components:
        for index, components in enumerate(BIC_CANDIDATES):
            part = nth_share(progress, index, len(BIC_CANDIDATES))
            mixtures, likelihoods = fits[components] = fit(components, part)
            criteria[components] = bic(mixtures[-1], likelihoods[-1], points.shape[1])
            if index - np.argmin(list(criteria.values())) >= 2:
                break
        counts, values = np.array(list(criteria.items())).T
        curves.append(Curve("BIC", "Components", "Lower is better", counts, values))
        progress = share(progress, 1, 1)
    components = parameters.components or min(criteria, key=criteria.__getitem__)
    mixtures, likelihoods = fits.get(components) or fit(components, progress)
    passes = np.arange(len(likelihoods))
    likelihood = Curve("EM likelihood", "EM pass", "Log-likelihood", passes, np.array(likelihoods))
    return mixtures, [likelihood, *curves]


def _regression_moments(
    classifier: Classifier, vectors: Array, details: Array, weights: Array, progress: Progress
) -> Array:
    """One more M-step, over every patch and all of its detail, with the posteriors that enlarging uses."""
    low = 1 + len(classifier.basis)
    size = low + details.shape[1]

    def gather(span: slice) -> Array:
        terms = classifier.terms(vectors[span])
        roots = np.sqrt(classifier.posteriors(terms) * weights[span])
        joined = np.hstack([terms[:low].T, details[span]])
        components, members = np.nonzero(roots)
        rows = np.ascontiguousarray(joined).take(members, axis=0) * roots[components, members, None]
        groups = np.split(rows, np.searchsorted(components, np.arange(1, len(roots))))
        return np.array([group.T @ group for group in groups])

    sums: Array = np.zeros((len(classifier.mixture), size, size))
    for part in map_parallel(gather, classifier.spans(len(vectors)), progress):
        sums += part
    average = sums.sum(axis=0) / sums[:, 0, 0].sum()
    sums += _BORROWED_PATCHES * average
    sums[:, :low, :low] += _BLANK_PATCHES * average[:low, :low]
    moments = sums / sums[:, :1, :1]
    moments[:, range(1, low), range(1, low)] += _RIDGE
    return moments
