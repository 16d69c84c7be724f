import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
from scipy.ndimage import gaussian_filter
from scipy.signal import correlate

import srviewer
from srviewer.comparison.samples import SAMPLES
from srviewer.imaging.tiling import Region
from srviewer.locations import RESOURCES
from srviewer.methods.common.damage import Damage
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.registry import resolve
from srviewer.methods.neural.network import shipped_network


@pytest.fixture(scope="module")
def truth():
    return srviewer.read_image(SAMPLES[0].path).pixels[:288, 96:384]


@pytest.fixture(scope="module")
def spoilt(truth):
    return srviewer.degrade(truth, noise=12, jpeg=80)


def rms(first, second):
    return np.sqrt(np.mean((first - second.astype(float)) ** 2))


def gain(small, truth, method=None, **parameters):
    """Over bicubic, in RGB."""
    scale = len(truth) // len(small)
    plain = srviewer.upscale(small, scale, "bicubic")
    return 20 * np.log10(rms(plain, truth) / rms(srviewer.upscale(small, scale, method, **parameters), truth))


def note(image, **parameters):
    return resolve("neural", parameters).fit(pose_problem(image, 2)).enlarger.note


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_more_effort_gives_more_and_the_default_beats_the_best_cascade(truth, scale):
    small = srviewer.degrade(truth, scale)
    fast, default, best = (gain(small, truth, effort=effort) for effort in ("fast", "balanced", "best"))
    assert gain(small, truth, "vq") < fast < default < best
    assert default > gain(small, truth, "cascade", effort="best")


@pytest.mark.parametrize("name", ["large-repair", "large-clean", "small-clean"])
@pytest.mark.parametrize(("scale", "count"), [(3, 3), (2, 1), (1, 3)])
def test_onnx_runtime_gives_what_plain_correlations_do(spoilt, name, scale, count):
    network = shipped_network(name).tuned(Damage(luma_noise=4, jpeg=0.6), scale).for_planes(count)
    planes = np.moveaxis(spoilt[40:76, 50:87, :count], -1, 0) / 255

    def apply(values, layer, dilation):
        spread = np.zeros((*layer.weight.shape[:2], *2 * [dilation * (layer.weight.shape[2] - 1) + 1]))
        spread[..., ::dilation, ::dilation] = layer.weight
        return (
            np.concatenate([correlate(values, weight, "valid") for weight in spread])
            + layer.bias[:, None, None]
        )

    *inner, tail, linear = network.layers
    values, rim = planes, network.reach - 2
    for layer, dilation in zip(inner, network.dilations, strict=False):
        values = apply(values, layer, dilation)
        values = np.where(values > 0, values, 0.1 * values)
    expected = apply(values, tail, 1) + apply(planes[:, rim:-rim, rim:-rim], linear, 1)
    expected = np.einsum("cabyx->cyaxb", expected.reshape(count, scale, scale, *expected.shape[1:]))
    found, margin = np.zeros((count, 36 * scale, 37 * scale), np.float32), scale * network.reach
    network.add_to(found, planes.astype(np.float32), network.reach)
    expected = expected.reshape(count, found.shape[1] - 2 * margin, -1)
    np.testing.assert_allclose(found, np.pad(expected, [(0, 0), *2 * [(margin, margin)]]), atol=2e-5)


def test_best_is_the_mean_over_flips_and_turns(truth):
    small, told = srviewer.degrade(truth, 3)[:30, :40] / 255, {"input": "clean", "blur": 0.5}
    results = [
        np.rot90(srviewer.upscale(np.rot90(small[::flip], turns), 3, **told), -turns)[::flip]
        for turns in range(4)
        for flip in (1, -1)
    ]
    best = srviewer.upscale(small, 3, effort="best", **told)
    np.testing.assert_allclose(best, np.mean(results, axis=0), atol=2e-5)


@pytest.mark.parametrize("effort", ["fast", "balanced", "best"])
@pytest.mark.parametrize("settings", [{}, {"input": "clean"}, {"input": "clean", "look": 0.5}], ids=str)
def test_a_pixel_is_its_filter_times_the_input(spoilt, effort, settings):
    image, pixel = spoilt / 255, (141, 130)
    explanation = srviewer.explain(image, pixel, effort=effort, **settings)
    (vote,) = explanation.votes
    luma = srviewer.upscale(image, effort=effort, **settings)[pixel] @ [0.299, 0.587, 0.114]
    assert vote.details["filter"].ravel() @ vote.features + vote.bias[0] == pytest.approx(luma, abs=2e-5)
    assert vote.value == pytest.approx(explanation.parts["predicted detail"], abs=2e-5)
    assert vote.details["filter"][0].sum() == pytest.approx(1, abs=1e-4)


def test_the_filter_predicts_what_a_nudge_does(truth):
    image, pixel = srviewer.degrade(truth)[40:80, 50:90, 1] / 255, (41, 40)
    (vote,) = srviewer.explain(image, pixel, input="clean").votes
    nudge = np.random.default_rng(0).normal(0, 2e-4, image.shape)
    before, after = (srviewer.upscale(each, input="clean")[pixel] for each in (image, image + nudge))
    assert after - before == pytest.approx(
        (vote.details["filter"][0] * nudge[Region(*vote.box).slices]).sum(), abs=3e-5
    )


def test_combined_damage_is_repaired_in_colour(truth, spoilt):
    assert gain(spoilt, truth, look=0) > gain(spoilt, truth, "cascade") + 0.3
    assert gain(spoilt, truth) > 0.2


def test_blur_is_undone(truth):
    small = srviewer.degrade(gaussian_filter(truth, (1.4, 1.4, 0)))
    assert gain(small, truth, look=0) > gain(small, truth, input="clean") + 1.5
    assert gain(small, truth, look=0, blur=0.7) > gain(small, truth, look=0, blur=0.3) + 1


@pytest.mark.parametrize("kernel", ["box", "lanczos", "gaussian"])
def test_a_known_kernel_is_used(truth, kernel):
    small = srviewer.degrade(truth, kernel=kernel)
    assert gain(small, truth, kernel=kernel, look=0) > gain(small, truth, input="clean")


@pytest.mark.parametrize(
    "base", [{"noise": 4, "quality": 60, "blur": 0.4}, {"input": "clean"}, {"input": "graphics"}], ids=str
)
@pytest.mark.parametrize(
    "change", [{"noise": 12}, {"quality": 25}, {"blur": 0.9}, {"look": 1}, {"kernel": "gaussian"}], ids=str
)
def test_no_setting_is_ignored_beside_another(spoilt, base, change):
    image, base = spoilt[30:90, 40:100], base | {"look": 0}
    assert rms(srviewer.upscale(image, **base), srviewer.upscale(image, **base | change)) > 0.3


def test_zero_means_none_and_auto_means_estimated(spoilt):
    nothing = srviewer.upscale(spoilt, input="clean", noise=0, quality=100, blur=0, look=0)
    np.testing.assert_array_equal(nothing, srviewer.upscale(spoilt, input="clean"))
    np.testing.assert_array_equal(
        srviewer.upscale(spoilt, noise="auto", look="Auto"), srviewer.upscale(spoilt)
    )
    with pytest.raises(srviewer.SrviewerError, match="look must be a number from 0 to 1, or auto"):
        srviewer.upscale(spoilt, look=2)


def test_the_note_names_only_what_was_chosen(truth, spoilt):
    assert note(srviewer.degrade(truth)) == "clean input"
    assert [part.split()[0] for part in note(spoilt).split(", ")] == ["noise", "input", "look"]
    assert note(spoilt, noise=3, look=0).startswith("input quality")
    assert note(spoilt, noise=3, look=0, quality=80, blur=0) == ""


def test_auto_is_faithful_for_clean_and_for_deep_inputs_only(truth, spoilt):
    for image in (srviewer.degrade(truth), spoilt * np.uint16(257), spoilt / np.float32(255)):
        np.testing.assert_array_equal(srviewer.upscale(image), srviewer.upscale(image, look=0))
    assert rms(srviewer.upscale(spoilt), srviewer.upscale(spoilt, look=0)) > 0.5


def test_the_look_goes_steadily_from_faithful_to_crisp(spoilt):
    results = [srviewer.upscale(spoilt, 4, look=look) for look in np.linspace(0, 1, 5)]
    steepness = [np.square(np.diff(result.astype(float), axis=1)).mean() for result in results]
    distances = [rms(result, results[0]) for result in results]
    assert steepness == sorted(steepness)
    assert distances == sorted(distances)


def test_scale_1_cleans_and_leaves_a_clean_input_alone(truth):
    clean = srviewer.degrade(truth)
    noisy = srviewer.degrade(truth, noise=12)
    assert rms(srviewer.upscale(noisy, 1), clean) < 0.6 * rms(noisy, clean)
    np.testing.assert_array_equal(srviewer.upscale(clean, 1), clean)


@pytest.mark.parametrize("method", ["neural", "cascade"])
def test_repair_is_applied_once_on_the_way_to_8(spoilt, method):
    image = spoilt[40:70, 50:80]
    stepwise = srviewer.upscale(srviewer.upscale(image, 2, method, noise=8), 4, method, input="clean")
    np.testing.assert_array_equal(srviewer.upscale(image, 8, method, noise=8), stepwise)


@pytest.mark.parametrize("settings", [{}, {"noise": 5, "look": 1}], ids=str)
def test_any_region_has_the_pixels_of_the_whole(photo, settings):
    whole = resolve("neural", settings).fit(pose_problem(photo / 255, 3))
    region = whole.tiles[0]._replace(top=37, left=41, bottom=52, right=60)
    np.testing.assert_allclose(whole.render(region), whole.run()[region.scaled(3).slices], atol=1e-5)


def test_a_screenshot_gets_no_halo_and_no_new_hue():
    image = np.full((64, 96, 3), 180, np.uint8)
    image[8:30, 8:40] = 200, 30, 30
    image[40:56, 8:88:6] = 20, 40, 160
    box = srviewer.upscale(image, 4)[8:136, 8:184].reshape(-1, 3) - 180.0
    red = np.array([20, -150, -150])
    shares = box @ red / (red @ red)
    ringing = (
        np.asarray(PIL.Image.fromarray(image).resize((384, 256), PIL.Image.LANCZOS))[8:136, 8:184, 1].max()
        - 180
    )
    assert -150 * np.percentile(shares, 0.5) < ringing / 3
    assert np.percentile(np.linalg.norm(box - np.outer(shares, red), axis=1), 99.5) < 6


def test_enlarging_never_imports_pytorch():
    code = "import sys, srviewer; srviewer.upscale([[0.0, 1.0]], noise=3); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_shipped_weights_stay_under_10_megabytes():
    files = [*(RESOURCES / "models").glob("neural-*"), RESOURCES / "models" / "damage.srmodel"]
    assert sum(path.stat().st_size for path in files) < 10e6


def test_a_known_kernel_is_heeded_in_a_faint_picture():
    faint = gaussian_filter(np.random.default_rng(0).normal(0, 0.05, (64, 64)), 1.5) + 0.5
    assert 255 * rms(srviewer.upscale(faint, kernel="lanczos"), srviewer.upscale(faint, 2, "bicubic")) > 0.02
