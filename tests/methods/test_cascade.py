import numpy as np
import pytest
from scipy.ndimage import maximum_filter, minimum_filter

import srviewer
from srviewer.comparison.samples import SAMPLES
from srviewer.imaging.files import read_image
from srviewer.locations import RESOURCES
from srviewer.methods.cascade.patches import Footprint, Guide, patches_at
from srviewer.methods.cascade.storage import load_stage
from srviewer.methods.common.symmetry import oriented
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.model import shipped_model
from srviewer.methods.core.registry import resolve


@pytest.fixture(scope="module")
def truth():
    return read_image(SAMPLES[0].path).pixels[:384, :384]


def fitted(image, scale=2, **parameters):
    return resolve("cascade", parameters).fit(pose_problem(image, scale))


def gain(small, truth, scale=2, method="cascade", **parameters):
    results = srviewer.upscale(small, scale, method, **parameters), srviewer.upscale(small, scale, "bicubic")
    return np.subtract(*(srviewer.psnr(result, truth, scale) for result in results))


@pytest.fixture
def screenshot():
    """Coloured strokes and boxes on grey, drawn with no smoothing."""
    image = np.full((64, 96, 3), 180, np.uint8)
    image[8:30, 8:40] = 200, 30, 30
    image[40:56, 8:88:6] = 20, 40, 160
    image[np.arange(8, 32), np.arange(56, 80)] = 60
    return image


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_more_effort_gives_more_and_even_fast_beats_vq(truth, scale):
    small = srviewer.degrade(truth, scale)
    gains = [gain(small, truth, scale, effort=effort) for effort in ("fast", "balanced", "best")]
    assert gain(small, truth, scale, method="vq") < gains[0] < gains[1] < gains[2]


def test_all_sixteen_poses_of_a_patch_are_one_patch():
    source = np.random.default_rng(0).random((8, 8), np.float32)
    posed = []
    for pose in (oriented(sign * source, orientation) for orientation in range(8) for sign in (1, -1)):
        guide = Guide.of(pose, 0.02)
        guide.show(pose.repeat(2, 0).repeat(2, 1))
        posed.append(patches_at(guide, Footprint(52, 12), np.array([4]), np.array([4])).features[0])
    np.testing.assert_allclose(posed, [posed[0]] * 16, atol=1e-5)


def test_a_turned_negative_is_enlarged_alike(photo):
    grey = photo[..., 1] / 255 + np.random.default_rng(0).normal(0, 1e-3, photo.shape[:2])  # no ties
    back = 1 - srviewer.upscale(1 - grey.T[::-1], 2, "cascade", input="clean")[::-1].T
    inside = np.s_[12:-12, 12:-12]  # a patch on the mirrored border ties with its own reflection
    assert (
        np.percentile(np.abs(back - srviewer.upscale(grey, 2, "cascade", input="clean"))[inside], 98) < 1e-5
    )


def test_the_tree_kernel_equals_a_plain_descent():
    tree = load_stage(shipped_model("cascade-clean", 2), 0).trees[0]
    features = np.random.default_rng(0).standard_normal((150, 32), np.float32)
    nodes = np.ones(150, int)
    while nodes[0] < tree.leaf_count:
        nodes = 2 * nodes + ((tree.normals[nodes] * features).sum(axis=1) > tree.thresholds[nodes])
    np.testing.assert_array_equal(tree.leaves(features), nodes - tree.leaf_count)


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("parameters", [{"effort": "best"}, {"input": "graphics"}, {"input": "jpeg"}])
def test_any_region_has_the_pixels_of_the_whole(photo, scale, parameters):
    whole = fitted(photo / 255, scale, **parameters)
    region = whole.tiles[0]._replace(top=37, left=41, bottom=52, right=60)
    np.testing.assert_array_equal(whole.render(region), whole.run()[region.scaled(scale).slices])


@pytest.mark.parametrize("quality", [30, 50, 75, 90])
def test_a_jpeg_is_recognised_even_cropped_or_turned(truth, quality):
    small = srviewer.degrade(truth, jpeg=quality)
    for image in (small, small[3:, 5:], np.rot90(small[:-3])):
        kind, found = fitted(image).enlarger.note.split(", quality ")
        assert kind == "JPEG"
        assert abs(int(found) - quality) <= 5
    assert gain(small, truth) > 0.7


@pytest.mark.parametrize("channels", [slice(None), 1])
def test_noise_is_recognised_and_reduced(truth, channels):
    small = srviewer.degrade(truth[..., channels], noise=5)
    assert fitted(small).enlarger.note.startswith("noisy")
    assert gain(small, truth[..., channels]) > 1


@pytest.mark.parametrize("kernel", ["box", "lanczos", "gaussian"])
def test_other_kernels_beat_bicubic_and_knowing_them_helps(truth, kernel):
    small = srviewer.degrade(truth, kernel=kernel)
    assert 0 < gain(small, truth) < gain(small, truth, kernel=kernel)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
@pytest.mark.parametrize("scale", [2, 4, 7])
def test_a_cleanly_shrunk_image_is_taken_as_clean(sample, scale):
    assert fitted(srviewer.degrade(read_image(sample.path).pixels, scale)).enlarger.note == "clean input"


def test_the_user_overrides_the_choice(truth):
    small = srviewer.degrade(truth, jpeg=50)
    assert fitted(small, input="clean").enlarger.note == "clean input"
    assert fitted(small, quality=80).enlarger.note == "JPEG, quality 80"
    assert fitted(small, input="noisy", noise=7).enlarger.note == "noisy, σ = 7.0"


def test_a_screenshot_gets_no_halo_and_no_new_hue(screenshot):
    assert fitted(screenshot).enlarger.note == "text and flat colour"
    result = srviewer.upscale(screenshot, 3, "cascade")
    low, high = (
        pick(screenshot, (3, 3, 1)).repeat(3, 0).repeat(3, 1) for pick in (minimum_filter, maximum_filter)
    )
    assert ((low <= result) & (result <= high)).all()
    # Around the red box, every pixel should be a mix of its red and the grey.
    mixes = (result[12:102, 12:132] - 180.0).reshape(-1, 3)
    red = np.array([20, -150, -150]) / np.linalg.norm([20, -150, -150])
    assert np.linalg.norm(mixes - np.outer(mixes @ red, red), axis=1).max() < 6


def test_the_shipped_models_stay_under_50_megabytes():
    assert sum(path.stat().st_size for path in (RESOURCES / "models").iterdir()) < 50e6
