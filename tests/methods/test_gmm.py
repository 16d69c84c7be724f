from pathlib import Path

import numpy as np
import pytest
from skimage import data
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import PolynomialFeatures

import srviewer
from srviewer.errors import Cancelled
from srviewer.imaging.files import read_image
from srviewer.imaging.kernels import Kernel
from srviewer.imaging.resampling import shrink
from srviewer.imaging.tiling import Region, split
from srviewer.methods.common.consistency import least_change
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.explanation import explain_pixel
from srviewer.methods.core.interface import Problem
from srviewer.methods.core.records import History
from srviewer.methods.core.registry import resolve
from srviewer.methods.gmm import GMM
from srviewer.methods.gmm.mixture import bic, fit_mixture, monomials, seed_responsibilities
from srviewer.methods.gmm.patches import PatchGrid

SHARED = Path(__file__).parents[3] / "shared" / "data"
TRUTH = data.camera()[80:224, 180:324]


def fitted(image, scale=2, history=None, **values):
    return resolve("gmm", values).fit(pose_problem(image, scale, history=history))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_matches_scikit_learn():
    random = np.random.default_rng(1)
    clusters = [random.normal(size=(800, 5)) @ random.normal(size=(5, 5)) + shift for shift in (-2, 0, 2)]
    points = random.permutation(np.vstack(clusters)).T.astype(np.float32)
    start = seed_responsibilities(points, 3)
    (first, *_, ours), likelihoods = fit_mixture(points, start, 6, 0.01)
    oracle = GaussianMixture(
        3,
        reg_covar=0.01,
        max_iter=6,
        tol=0,
        weights_init=first.weights,
        means_init=first.means,
        precisions_init=np.linalg.inv(first.covariances),
    ).fit(points.T.astype(float))

    np.testing.assert_allclose(ours.weights, oracle.weights_, atol=1e-3)
    np.testing.assert_allclose(ours.means, oracle.means_, atol=1e-2)
    np.testing.assert_allclose(ours.covariances, oracle.covariances_, atol=1e-2)
    assert likelihoods[-2] == pytest.approx(oracle.lower_bound_, abs=1e-3)
    np.testing.assert_allclose(monomials(points).T, PolynomialFeatures().fit_transform(points.T), rtol=1e-6)
    posteriors, each = ours.expect(monomials(points))
    np.testing.assert_allclose(posteriors.T, oracle.predict_proba(points.T), atol=1e-2)
    assert bic(ours, each.mean(), 2400) == pytest.approx(oracle.bic(points.T), rel=1e-4)


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("kernel", ["bicubic", "box", "lanczos"])
@pytest.mark.parametrize("damping", [0, 0.01, 1])
def test_image_step_matches_the_exact_solve(scale, kernel, damping):
    side, kernel = 9, Kernel(kernel)
    impulses = np.eye((side * scale) ** 2, dtype=np.float32).reshape(-1, side * scale, side * scale)
    shrinking = shrink(impulses, scale, kernel).reshape(len(impulses), -1).T.astype(float)
    truth = TRUTH[40 : 40 + side * scale, 60 : 60 + side * scale].astype(np.float32) / 255
    source, estimate = shrink(truth, scale, kernel), truth * np.float32(0.5)
    error = source.ravel() - shrinking @ estimate.ravel()
    exact = shrinking.T @ np.linalg.solve(shrinking @ shrinking.T + damping * np.eye(side**2), error)
    ours = least_change(scale, kernel, damping).correction(estimate, source).ravel()
    assert np.linalg.norm(ours - exact) < 0.01 * np.linalg.norm(exact)


def test_published_patch_step_is_the_conditional_mean():
    prior = fitted(TRUTH[:48, :48], preset="As published", components=3).enlarger.priors[0]
    size = len(prior.classifier.basis)
    patch = np.random.default_rng(0).normal(size=size)
    for moments, predictor in zip(prior.moments, prior.predictors, strict=True):
        mean = moments[0, 1:]
        covariance = moments[1:, 1:] - np.outer(mean, mean)
        slope = covariance[size:, :size] @ np.linalg.inv(covariance[:size, :size])
        np.testing.assert_allclose(
            np.r_[1, patch] @ predictor, mean[size:] + slope @ (patch - mean[:size]), atol=1e-3
        )


def test_all_sixteen_symmetries_fold_into_one_pose():
    grid = PatchGrid(6, 2, 0, normalise=True, fold=True)
    patch = np.random.default_rng(2).random((6, 6), np.float32)
    vectors = []
    for variant in (patch, patch.T, 1 - patch, 1 - patch.T):
        for quarter in range(4):
            padded = grid.pad(np.rot90(variant, quarter).copy())
            vectors.append(grid.cut(padded, grid.corners(padded, np.array([0]), np.array([0]))).vectors[0])
    np.testing.assert_allclose(vectors, [vectors[0]] * 16, atol=1e-5)


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_beats_back_projection(scale):
    small = srviewer.degrade(TRUTH, scale)
    ours, plain = (srviewer.psnr(srviewer.upscale(small, scale, m), TRUTH) for m in ("gmm", "backprojection"))
    assert ours > plain + 0.3


@pytest.mark.parametrize(("scale", "preset"), [(2, "Best"), (3, "Best"), (4, "Best"), (3, "As published")])
def test_tiles_equal_the_whole(scale, preset):
    model = fitted(TRUTH[:50, 30:90].astype(np.float32) / 255, scale, preset=preset, components=6)
    tiled = model.run(tiles=split(model.problem.shape, 33))
    np.testing.assert_allclose(tiled, model.render(Region.whole(model.problem.shape)), atol=1e-4)


def test_threads_and_watching_do_not_change_the_pixels(monkeypatch):
    results, history = [], History()
    for threads, watcher in (("1", None), ("3", history)):
        monkeypatch.setenv("SRVIEWER_THREADS", threads)
        results.append(fitted(TRUTH[:80, :80].astype(np.float32) / 255, history=watcher).run())
    np.testing.assert_array_equal(*results)
    likelihood, criterion = history.curves
    assert (np.diff(likelihood.y) > 0).all()
    assert criterion.y[1] < criterion.y[0]


@pytest.mark.parametrize(("method", "values"), [("gmm", {}), ("vq", {"training": "self"})])
def test_the_order_that_a_processor_partitions_in_does_not_change_the_pixels(monkeypatch, method, values):
    image = data.camera()[:256, :256]
    expected = srviewer.upscale(image, 2, method, **values)

    def backwards(keys, count):
        order = np.argsort(keys)
        return np.r_[order[:count][::-1], order[count:]]

    monkeypatch.setattr(np, "argpartition", backwards)
    np.testing.assert_array_equal(srviewer.upscale(image, 2, method, **values), expected)


def test_bic_chooses_its_lowest_point():
    history = History()
    enlarger = fitted(TRUTH[:64, :64], history=history, components="bic", rounds=1).enlarger
    curve = history.curves[1]
    count = len(enlarger.priors[0].classifier.mixture)
    assert count == curve.x[curve.y.argmin()]
    assert str(count) in enlarger.note


@pytest.mark.parametrize(("scale", "preset"), [(2, "Best"), (3, "Best"), (4, "Best"), (3, "As published")])
def test_votes_rebuild_each_rounds_detail(scale, preset):
    model = fitted(TRUTH[20:70, 40:90].astype(np.float32) / 255, scale, preset=preset, components=5)
    gain = np.abs(model.run() - srviewer.upscale(model.problem.image, scale, "backprojection"))
    pixel = np.unravel_index(gain.argmax(), gain.shape)
    explanation = explain_pixel(model, pixel)
    assert explanation.value == pytest.approx(model.run()[pixel], abs=1e-4)
    learned = {name: value for name, value in explanation.parts.items() if name.startswith("predicted")}
    assert max(map(abs, learned.values())) > 1e-3
    for name, value in learned.items():
        votes = [vote for vote in explanation.votes if vote.part == name]
        assert sum(vote.value for vote in votes) * explanation.unit == pytest.approx(value, abs=1e-5)
        for vote in votes:
            shown = (vote.patch - vote.patch.mean()).ravel()[vote.details["order"]] / vote.gain
            np.testing.assert_allclose(vote.features, shown, atol=1e-3)


def test_similar_patches_are_found_where_the_input_repeats():
    image = np.random.default_rng(0).integers(120, 124, (64, 64), np.uint8)
    image[:, 40:] += 100
    vote = explain_pixel(fitted(image), (60, 80)).votes[4]
    for _, left, _, right in vote.details["similar"]:
        assert left < 40 < right


def test_any_settings_give_a_finite_picture():
    random = np.random.default_rng(0)
    images = [TRUTH[:14, :19], np.indices((12, 12)).sum(axis=0) % 2 * 255, np.eye(7) * 255]
    for trial in range(18):
        values = {}
        for field in GMM.fields:
            ends = [field.low, field.high] + [0] * bool(field.zero_means)
            options = field.choices or ([True, False] if field.kind == "switch" else ends)
            values[field.name] = options[random.integers(len(options))]
        values |= {"rounds": 1 + trial % 2, "passes": 2, "patch": (3, 4, 7)[trial // 6]}
        image = images[trial % 3].astype(np.float32) / 255
        assert np.isfinite(srviewer.upscale(image, 2 + trial % 3, "gmm", **values)).all(), values


def test_says_when_there_is_nothing_to_learn():
    assert "nothing to learn" in fitted(np.full((40, 40), 77, np.uint8)).enlarger.note


def test_fitting_reads_a_bounded_sample(monkeypatch):
    read, planes = [], Problem.planes
    monkeypatch.setattr(Problem, "planes", lambda self, region: read.append(region) or planes(self, region))
    fitted(np.tile(TRUTH, (20, 20)), rounds=1)
    assert 0 < sum(np.prod(region.shape) for region in read) <= 2**20


def test_fitting_can_be_cancelled():
    def cancel_halfway(done):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        resolve("gmm").fit(pose_problem(TRUTH[:40, :40], 2), cancel_halfway)


def test_a_tile_can_be_cancelled_midway():
    model, seen = fitted(TRUTH[:40, :40]), []

    def cancel(done):
        seen.append(done)
        raise Cancelled

    with pytest.raises(Cancelled):
        model.run(cancel)
    assert seen == [0]  # no tile had been finished


@pytest.mark.skipif(not SHARED.exists(), reason="Set5 is not part of the project")
def test_passes_selfexsr_on_set5():
    scores = []
    for path in sorted((SHARED / "set5" / "x2" / "input").iterdir()):
        truth = read_image(path.parents[1] / "truth" / path.name).pixels
        scores.append(srviewer.psnr(srviewer.upscale(read_image(path).pixels, 2, "gmm"), truth, border=2))
    assert np.mean(scores) > 36.5


@pytest.mark.parametrize("scale", [3, 4])
def test_a_blur_so_narrow_that_it_misses_pixels_leaves_those_alone(scale):
    source = np.random.default_rng(0).random((20, 24), np.float32)
    step = least_change(scale, Kernel("gaussian", 0.1), 0.01).correction(
        np.zeros((20 * scale, 24 * scale), np.float32), source
    )
    assert np.abs(step[::scale]).max() < 1e-6
    assert np.abs(step).max() > 0.5
