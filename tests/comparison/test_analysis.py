import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage import data
from skimage.color import rgb2ycbcr
from skimage.metrics import structural_similarity

from srviewer.comparison.analysis import maps
from srviewer.comparison.analysis.differences import differing_regions
from srviewer.comparison.analysis.pixels import line_profile
from srviewer.comparison.analysis.spectrum import radial_spectrum
from srviewer.comparison.setup import Mode
from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.imaging.tiling import Region


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    path = tmp_path_factory.mktemp("analysis") / "photo.png"
    Image.fromarray(data.astronaut()[:270, 100:400]).save(path)
    comparison = Comparison()
    comparison.open(path, mode=Mode.SCORE, scale=3, methods=("nearest", "bicubic", "lanczos"))
    return comparison


def pixels(comparison, pane):
    return comparison.pane(pane).result.pixels


def luma(comparison, pane):
    return np.floor(rgb2ycbcr(pixels(comparison, pane))[..., 0] + 0.5 + 1e-9)


def test_each_map_equals_its_definition(comparison):
    ours, rival, bicubic, truth = (
        luma(comparison, pane) for pane in ("lanczos", "nearest", "bicubic", "truth")
    )
    options = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 255, "full": True}
    expected = {
        maps.ERROR: abs(ours - truth),
        maps.SSIM: structural_similarity(ours, truth, **options)[1],
        maps.DETAIL: ours - bicubic,
        maps.CLOSER: abs(rival - truth) - abs(ours - truth),
    }
    for kind, values in expected.items():
        found = maps.compute_map(
            kind, pixels(comparison, "lanczos"), comparison.source, rival=pixels(comparison, "nearest")
        )
        np.testing.assert_allclose(found, values, atol=1e-3, err_msg=kind.title)


def test_the_rgb_error_map_is_the_root_mean_square_over_channels(comparison):
    gaps = pixels(comparison, "lanczos").astype(float) - comparison.source.truth
    found = maps.compute_map(maps.ERROR, pixels(comparison, "lanczos"), comparison.source, "rgb")
    np.testing.assert_allclose(found, np.sqrt((gaps**2).mean(axis=2)), atol=1e-3)


@pytest.mark.parametrize("kind", [maps.ERROR, maps.SSIM, maps.DETAIL])
def test_a_pooled_part_of_a_map_agrees_with_the_whole(comparison, kind):
    arguments, region = (kind, pixels(comparison, "nearest"), comparison.source), Region(5, 7, 269, 299)
    blocks = maps.compute_map(*arguments)[region.slices].reshape(66, 4, 73, 4)
    pooled = maps.compute_map(*arguments, extent=(region, 4))
    if kind is maps.DETAIL:
        np.testing.assert_allclose(abs(pooled), abs(blocks).max(axis=(1, 3)))
    else:
        np.testing.assert_allclose(pooled, blocks.mean(axis=(1, 3)), atol=1e-3)


@pytest.mark.parametrize("visible", [Region(0, 0, 4000, 6000), Region(1900, 2500, 2400, 3140)])
def test_the_map_of_a_large_image_is_bounded_and_covers_the_view(visible):
    region, block = maps.map_extent((4000, 6000), visible)
    assert region.overlap(visible) == visible
    assert np.prod(region.shape) <= maps.MAX_MAP_PIXELS * block**2
    assert (block == 1) == (visible.shape[1] < 1000)


def test_colours_rise_in_lightness_and_gain_narrows_the_scale(comparison):
    limits = maps.ERROR.limits(4, comparison.source)
    colours = maps.ERROR.paint(np.float32([[0, 2, 4, 6, 8, 99]]), limits)[0]
    assert limits == (0, 8)
    assert (np.diff(colours[:5] @ [0.3, 0.6, 0.1]) > 20).all()
    assert (colours[4] == colours[5]).all()


def test_a_profile_reads_the_pixels_on_the_line_in_the_input_too(comparison):
    weights = [0.299, 0.587, 0.114]
    distance, values = line_profile(comparison.pane("truth").result, (10.5, 20.2), (40.9, 50.5))
    steps = np.arange(31)
    np.testing.assert_allclose(distance, steps * 2**0.5)
    np.testing.assert_allclose(values, comparison.source.truth[20 + steps, 10 + steps] @ weights, atol=1e-3)
    _, small = line_profile(comparison.pane("input").result, (0, 7), (29, 7))
    np.testing.assert_allclose(small, (comparison.source.input[2, :10] @ weights).repeat(3), atol=1e-3)


def test_the_spectrum_of_blurred_noise_is_the_blurs_response():
    noise = np.random.default_rng(0).normal(0.5, 10 / 255, (512, 512))
    flat, blurred = radial_spectrum(noise), radial_spectrum(gaussian_filter(noise, 1, mode="wrap"))
    np.testing.assert_allclose(flat.power[4:], 100, rtol=0.2)
    response = np.exp(-4 * np.pi**2 * flat.frequencies**2)
    np.testing.assert_allclose((blurred.power / flat.power)[:40], response[:40], rtol=0.06)


def test_the_spectrum_of_a_difference_peaks_at_what_was_added():
    base = np.random.default_rng(0).random((200, 300))
    spectrum = radial_spectrum(base + 0.01 * np.sin(np.arange(300) * np.pi * 0.75), minus=base)
    assert spectrum.frequencies[spectrum.power.argmax()] == 0.375
    with pytest.raises(SrviewerError, match="at least 8"):
        radial_spectrum(base, Region(0, 0, 5, 100))


@pytest.mark.parametrize("shape", [(300, 400), (1500, 2000)])
def test_regions_come_in_order_of_disagreement(shape):
    first = np.full(shape, 100, np.uint8)
    second = first.copy()
    second[200:248, 300:348], second[20:68, 50:98] = 160, 120
    found = differing_regions([first, second], 2)
    np.testing.assert_allclose(
        found, [(200, 300, 248, 348), (20, 50, 68, 98)], atol=0 if shape[0] < 999 else 4
    )
    assert differing_regions([first, first]) == []
