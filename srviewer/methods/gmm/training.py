"""Steps 2 to 5 of Algorithm 1. With ``refit``, each round learns what those before it still get wrong."""

import dataclasses
from functools import partial

from srviewer.imaging.arrays import Plane
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.resampling import enlarge, resize, shrink
from srviewer.methods.backprojection import BackProjector
from srviewer.methods.common.damage import Damage
from srviewer.methods.common.estimate import estimate_damage
from srviewer.methods.core.interface import Enlarger, Problem
from srviewer.methods.gmm.enlarger import GmmEnlarger, ZoomLevel, plan_levels
from srviewer.methods.gmm.examples import Example, sample_truths
from srviewer.methods.gmm.parameters import GmmParameters
from srviewer.methods.gmm.patches import PatchGrid
from srviewer.methods.gmm.prior import Prior
from srviewer.methods.gmm.prior_training import learn_prior
from srviewer.runtime.parallel import Progress, map_parallel, nth_share, share

_CLEAN_FIDELITY, _FIDELITY_AT_UNIT_NOISE, _COMPRESSION_VARIANCE = 1e6, 300, 20


def fit_gmm(problem: Problem, parameters: GmmParameters, progress: Progress) -> Enlarger:
    chosen = not parameters.fidelity
    if chosen:  # learning under a low λ would only teach the mixture to sharpen the noise in its place
        parameters = dataclasses.replace(parameters, fidelity=_CLEAN_FIDELITY)
    levels = plan_levels(problem.scale, problem.kernel, parameters)
    level = levels[0]
    truths = list(sample_truths(problem, level.zoom, _grid(level, 0).step, parameters.pyramid))
    if not truths:
        return BackProjector(problem.scale, problem.kernel, "nothing to learn from: back-projection")

    examples = map_parallel(partial(_first_example, level), truths, share(progress, 0, 0.05))
    fits = parameters.rounds if parameters.refit else 1
    priors: list[Prior] = []
    for done in range(fits):
        part = nth_share(share(progress, 0.05, 1), done, fits)
        if done:
            examples = map_parallel(
                partial(_advanced, level, priors[-1], done), examples, share(part, 0, 0.3)
            )
        watched = problem.history is not None and not done
        prior, curves = learn_prior(examples, _grid(level, done), parameters, share(part, 0.3, 1), watched)
        priors.append(prior)
        if problem.history is not None and watched:
            problem.history.curves += curves

    if chosen:
        parameters = dataclasses.replace(parameters, fidelity=_fidelity(estimate_damage(problem).damage))
        levels = plan_levels(problem.scale, problem.kernel, parameters)
    enlarger = GmmEnlarger(priors * (parameters.rounds // fits), levels)
    notes = [f"λ = {parameters.fidelity:.3g}"] if chosen and parameters.fidelity < 1000 else []
    if not parameters.components:
        counts = ", ".join(str(len(prior.classifier.mixture)) for prior in priors)
        notes.append(f"components by BIC: {counts}")
    enlarger.note = "; ".join(notes)
    return enlarger


def _fidelity(damage: Damage) -> float:
    """λ of Eq. 4 goes with the inverse of the noise's variance. Compression counts as noise."""
    variance = damage.luma_noise**2 + _COMPRESSION_VARIANCE * max(damage.jpeg, damage.webp) ** 2
    return _CLEAN_FIDELITY / (1 + variance * _CLEAN_FIDELITY / _FIDELITY_AT_UNIT_NOISE)


def _grid(level: ZoomLevel, done: int) -> PatchGrid:
    """At ×2, patches are centred on the input's pixels and on their corners alternately."""
    parameters = level.parameters
    first = (level.zoom - parameters.patch) // 2 + (done % 2 if level.zoom == 2 else 0)
    step = 1 if parameters.dense else level.zoom
    return PatchGrid(parameters.patch, step, first, parameters.normalise, parameters.fold)


def _first_example(level: ZoomLevel, piece: tuple[Plane, tuple[float, float, float]]) -> Example:
    truth, place = piece
    source = shrink(truth, level.zoom, level.kernel)
    if level.parameters.low_band == "blurred":  # section 3, with σ from 4.1
        estimate = resize(truth, (truth.shape[0], truth.shape[1]), Kernel("gaussian", level.parameters.sigma))
    else:
        estimate = enlarge(source, level.zoom)
        estimate += level.image_step(0).correction(estimate, source)
    return Example(truth, source, estimate, place)


def _advanced(level: ZoomLevel, prior: Prior, done: int, example: Example) -> Example:
    estimate = example.estimate + prior.patch_step(example.estimate)
    estimate += level.image_step(done).correction(estimate, example.source)
    return dataclasses.replace(example, estimate=estimate)
