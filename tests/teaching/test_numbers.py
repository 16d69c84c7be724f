import numpy as np
import pytest
from skimage import data
from sklearn.decomposition import PCA

import srviewer
from srviewer.comparison.setup import Mode
from srviewer.comparison.state import Comparison
from srviewer.imaging.files import write_image
from srviewer.imaging.tiling import Region
from srviewer.methods.core.classes import Projection
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.explanation import trace_region
from srviewer.methods.core.registry import METHODS, resolve
from srviewer.teaching.pixel_story import pixel_story
from srviewer.teaching.steps import walk
from srviewer.teaching.survey import orientations, survey
from srviewer.teaching.traces import stitched, window_around
from srviewer.workflows.sweep import sweep, sweep_values, sweepable

TRUTH = data.camera()[100:196, 200:328]
LEARNED = ["vq", "vq-lookup", "search-paste", "gmm", "cascade"]


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    path = tmp_path_factory.mktemp("exploring") / "truth.png"
    write_image(path, TRUTH)
    comparison = Comparison()
    comparison.open(path, mode=Mode.SCORE, methods=("bilinear", *LEARNED))
    return comparison


def cards_of(compared, method, pixel=(41, 62)):
    story = pixel_story(METHODS[method], compared.pane(method).result.fitted, TRUTH, pixel)
    return story, [{card.title: card for card in story.cards(at)} for at in range(len(story.contributions))]


def test_vq_detail_is_rebuilt_from_the_tiles_on_show():
    fitted = resolve("vq").fit(pose_problem(srviewer.degrade(TRUTH), 2))
    story, total = pixel_story(METHODS["vq"], fitted, TRUTH, (41, 62)), 0
    for index, contribution in enumerate(story.contributions):
        cards = {card.title: card for card in story.cards(index)}
        block, winner, *others = cards["Nearest codevectors"].tiles
        distances = [np.linalg.norm(block.values - tile.values) for tile in (winner, *others)]
        assert distances == sorted(distances)
        (used,) = (tile for tile in cards["Predictor"].tiles if tile.chosen)
        vote, predicted = contribution.vote, cards["Detail"].tiles[0]
        value = 255 * (
            vote.gain * ((used.values * block.values).sum() + vote.bias[vote.output]) + vote.offset
        )
        assert value == pytest.approx(predicted.values[predicted.mark], abs=1e-3)
        total += value / 4
    assert total == pytest.approx(story.pixel.explanation.parts["predicted detail"], abs=1e-3)


def test_each_cascade_stage_is_rebuilt_from_the_tiles_on_show(compared):
    story, cards = cards_of(compared, "cascade")
    totals = dict.fromkeys((contribution.vote.part for contribution in story.contributions), 0)
    for contribution, each in zip(story.contributions, cards, strict=True):
        pairs = zip(each["Prepared"].tiles, each["Leaf's filter"].tiles, strict=True)
        product = sum(np.nansum(patch.values * weights.values) for patch, weights in pairs)
        totals[contribution.vote.part] += 255 * contribution.vote.share * contribution.vote.gain * product
        answers = [tile.label == "yes" for tile in each["Path through the tree"].tiles]
        assert answers == list(contribution.vote.details["margins"] > 0)
    assert totals == pytest.approx({part: story.pixel.explanation.parts[part] for part in totals}, abs=1e-2)


@pytest.mark.parametrize("method", ["vq", "gmm"])
def test_true_detail_is_what_the_estimate_lacks(compared, method):
    story, cards = cards_of(compared, method)
    true = cards[0]["Detail"].tiles[1]
    if method == "vq":
        estimate = story.pixel.explanation.parts["interpolation"]
    else:
        estimate = cards[0]["Patch"].tiles[0].values[true.mark]
    assert true.values[true.mark] == pytest.approx(TRUTH[41, 62] - estimate, abs=1e-3)
    assert cards[0]["The sum"].references == [("True luma", pytest.approx(TRUTH[41, 62], abs=1e-3))]


def test_gmm_detail_is_the_mean_of_the_marked_pixels(compared):
    story, cards = cards_of(compared, "gmm")
    marked = [each["Detail"].tiles[0] for each in cards[:9]]
    mean = np.mean([tile.values[tile.mark] for tile in marked])
    assert mean == pytest.approx(story.pixel.explanation.parts["predicted detail, round 1"], abs=1e-3)
    assert cards[0]["Posteriors"].values.sum() == pytest.approx(1)


@pytest.mark.parametrize("method", LEARNED)
@pytest.mark.parametrize("pixel", [(0, 0), (95, 127), (41, 62)])
def test_any_pixel_has_cards_that_can_be_drawn(compared, method, pixel):
    story, cards = cards_of(compared, method, pixel)
    assert np.clip(story.pixel.explanation.value, 0, 255) == pytest.approx(
        compared.pane(method).result.pixels[pixel], abs=0.501
    )
    assert len(cards[0]) >= 6
    for card in cards[story.largest].values():
        if hasattr(card, "tiles"):
            assert card.limits[0] < card.limits[1]


@pytest.mark.parametrize("method", ["vq", "gmm"])
def test_survey_shares_and_gains(compared, method):
    pane = compared.pane(method)
    found = survey(pane.spec.classes(pane.result.fitted), TRUTH, Region(0, 0, 48, 64))
    label = found.order("use")[0]
    mask = np.kron(found.labels == label, np.ones((2, 2), bool))
    assert found.shares[label] == pytest.approx(mask.mean()) == found.shares.max()
    small, truth = compared.source.input.astype(np.float32) / 255, TRUTH / 255
    plain = srviewer.upscale(small, 2, "bilinear" if method == "vq" else "bicubic")
    errors = [
        np.square(picture - truth)[mask].sum() for picture in (plain, srviewer.upscale(small, 2, method))
    ]
    assert found.gains[label] == pytest.approx(10 * np.log10(errors[0] / errors[1]), abs=0.05)


def test_orientation_is_that_of_the_edge():
    y, x = np.indices((4, 4))
    np.testing.assert_allclose(orientations(np.array([y, x + y, x, x - y], float)), [0, 45, 90, 135])


def test_projection_is_principal_component_analysis(compared):
    projection = Projection.of(compared.pane("vq").result.fitted.enlarger.examples.features)
    variance = (projection.features @ projection.axes.T).var(axis=0, ddof=1)
    np.testing.assert_allclose(variance, PCA(2).fit(projection.features).explained_variance_, rtol=1e-3)


@pytest.mark.parametrize("method", ["vq", "gmm"])
def test_replay_ends_on_the_panes_own_model(compared, method):
    pane = compared.pane(method)
    classes = pane.spec.classes(pane.result.fitted)
    _, frames, curves = classes.replay(lambda done: None)
    shown = survey(classes, None, Region(0, 0, 8, 8)).tiles
    np.testing.assert_allclose(frames[-1].tiles, shown, atol=1e-4)
    assert len(curves[0].x) == len(frames)
    assert [curve.title[:3] for curve in curves] == {"vq": ["LBG", "LMS"], "gmm": ["EM ", "BIC"]}[method]


@pytest.mark.parametrize("method", LEARNED)
def test_steps_end_on_the_panes_picture_and_score(compared, method):
    pane = compared.pane(method)
    steps = walk(pane.result, compared.source, compared.protocol, Region(0, 0, 48, 64))
    assert steps[-1].psnr == pytest.approx(pane.score.psnr, abs=1e-3)
    assert np.abs(steps[-1].pyramid.layers[0][..., 0].astype(int) - pane.result.pixels).max() <= 1
    if method == "vq":
        assert steps[3].psnr == pytest.approx(compared.pane("bilinear").score.psnr, abs=1e-3)


def test_stitched_tiles_equal_one_record(compared, monkeypatch):
    fitted, region = compared.pane("vq").result.fitted, Region(5, 7, 40, 60)
    monkeypatch.setattr(fitted.enlarger, "tile_side", 20)
    (labels,) = stitched(fitted, region, lambda trace: [trace.labels], lambda done: None)
    np.testing.assert_array_equal(labels, trace_region(fitted, region).labels)


def test_a_large_image_is_explored_around_the_view():
    assert window_around((300, 400), 10, 390, 512) == Region(0, 0, 300, 400)
    for row, column in ((0, 0), (2000, 3100), (3999, 5999)):
        region = window_around((4000, 6000), row, column, 512)
        assert region.shape == (512, 512)
        assert region.overlap(Region(row, column, row + 1, column + 1))


def test_sweep_scores_equal_separate_runs(compared):
    pane = compared.pane("vq")
    for trial in sweep(compared.source, pane.spec, "classes", [2, 9], compared.protocol):
        alone = srviewer.upscale(compared.source.input, 2, "vq", classes=trial.value)
        assert trial.psnr == pytest.approx(srviewer.psnr(alone, TRUTH, border=2))


def test_every_numeric_parameter_has_legal_sweep_values():
    for field in (field for method in METHODS.values() for field in sweepable(method)):
        values = sweep_values(field, field.high, field.low)
        assert (values[0], values[-1]) == (field.low, field.high)
        assert sweep_values(field, field.high, field.high) == [field.high]
