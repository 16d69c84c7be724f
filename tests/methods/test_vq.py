import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression, SGDRegressor
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale as standardised

import srviewer
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.records import History
from srviewer.methods.core.registry import resolve
from srviewer.methods.vq.blocks import normalised
from srviewer.methods.vq.codebook import classify, train_codebook
from srviewer.methods.vq.predictors import LMS_PASSES, Examples, least_squares, lms
from srviewer.runtime.parallel import no_progress


def score(truth, method="vq", scale=2, **parameters):
    result = srviewer.upscale(srviewer.degrade(truth, scale), scale, method, **parameters)
    return srviewer.psnr(result, truth, border=scale)


@pytest.fixture(scope="module")
def examples(photo):
    return resolve("vq", {"training": "self"}).fit(pose_problem(photo, 2)).enlarger.examples


@given(st.integers(1, 100), st.integers(1, 70))
def test_the_nearest_codevector_is_scikit_learns(count, classes):
    features, codebook = np.split(
        np.random.default_rng(count).standard_normal((count + classes, 16)), [count]
    )
    expected = NearestNeighbors(n_neighbors=1).fit(codebook).kneighbors(features, return_distance=False)
    np.testing.assert_array_equal(classify(features, codebook), expected[:, 0])


def test_lbg_is_nearly_as_tight_as_k_means_and_never_gets_looser(examples):
    features, history = examples.features[::16], History()
    codebook = train_codebook(features, 28, history=history)
    distortion = np.square(features - codebook[classify(features, codebook)]).sum()
    assert len(codebook) == 28
    assert distortion < 1.06 * KMeans(28, n_init=1, random_state=0).fit(features).inertia_
    assert history.curves[0].y[-1] == pytest.approx(distortion / features.size, rel=1e-3)
    assert np.diff(history.curves[0].y).max() < 0.01


def test_least_squares_is_scikit_learns_weighted_by_the_spread(examples):
    weights = least_squares(examples, np.zeros(len(examples.rows), int), 1, no_progress)[0]
    inputs = examples.rows[:, :17].astype(float)
    reference = LinearRegression(fit_intercept=False, tol=1e-5).fit(
        inputs, examples.targets, examples.gain**2
    )
    np.testing.assert_allclose(inputs @ weights, reference.predict(inputs), atol=0.02)


def test_normalised_blocks_are_scikit_learns():
    blocks = np.random.default_rng(0).random((45, 16))
    np.testing.assert_allclose(normalised(blocks, True).features, standardised(blocks, axis=1), atol=1e-5)


def test_lms_is_scikit_learns_gradient_descent():
    rows = np.random.default_rng(1).standard_normal((300, 18), np.float32)
    ours = lms(Examples(rows, np.ones(300)), np.zeros(300, int), 1, 0.005, no_progress)[0, :, 0]
    oracle = SGDRegressor(penalty=None, fit_intercept=False, shuffle=False, learning_rate="constant")
    rows = np.random.default_rng(0).permutation(rows)
    oracle.set_params(eta0=0.005, max_iter=LMS_PASSES, tol=None).fit(rows[:, :17], rows[:, 17])
    np.testing.assert_allclose(ours, oracle.coef_, atol=1e-5)


def test_lms_finds_a_linear_rule():
    random = np.random.default_rng(0)
    inputs, rule = random.standard_normal((2000, 17)), random.standard_normal((17, 16))
    taught = Examples(np.hstack([inputs, inputs @ rule]).astype(np.float32), np.ones(2000))
    np.testing.assert_allclose(lms(taught, np.zeros(2000, int), 1, 0.005, no_progress)[0], rule, atol=1e-3)


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("training", ["general", "self+general"])
def test_learning_beats_back_projection(photo, scale, training):
    assert score(photo, scale=scale, training=training) > score(photo, "backprojection", scale)


def test_predicting_beats_averaging_which_beats_pasting(photo):
    assert score(photo) > score(photo, "vq-lookup") > score(photo, "search-paste")


def test_the_papers_constraint_makes_each_blocks_mean_the_input(photo):
    small = photo[..., 1] / 255
    result = srviewer.upscale(small, 3, "vq", preset="As published", training="self")
    np.testing.assert_allclose(result.reshape(96, 3, 120, 3).mean(axis=(1, 3)), small, atol=1e-5)


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("method", ["backprojection", "vq"])
@pytest.mark.parametrize("kernel", ["bicubic", "box", "lanczos"])
def test_back_projection_makes_the_result_shrink_to_the_input(photo, method, scale, kernel):
    small = srviewer.degrade(photo[..., 1] / 255, scale, kernel=kernel)
    again = srviewer.degrade(srviewer.upscale(small, scale, method, kernel=kernel), scale, kernel=kernel)
    assert srviewer.psnr(again, small, border=1) > 52


def test_extreme_settings_give_a_picture(photo):
    small = photo[:20, :20] / 255
    bicubic = srviewer.upscale(small, 2, "bicubic")
    for normalise, predictor, classes in itertools.product([True, False], ["lms", "least-squares"], [1, 512]):
        settings = {"normalise": normalise, "predictor": predictor, "classes": classes, "rate": 0.1}
        result = srviewer.upscale(small, 2, "vq", training="self", constraint="none", **settings)
        assert np.abs(result - bicubic).mean() < 0.05, settings


def test_watching_the_training_gives_the_stored_model(photo):
    stored, watched = (
        resolve("vq").fit(pose_problem(photo, 2, history=history)).run() for history in (None, History())
    )
    assert srviewer.psnr(stored, watched) > 48  # another processor may round, and so settle, differently
