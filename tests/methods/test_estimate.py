"""The one estimate of damage, which neural, cascade and gmm all go by."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import srviewer
from srviewer.comparison.samples import SAMPLES
from srviewer.imaging.kernels import BICUBIC, BOX, LANCZOS, Kernel
from srviewer.methods.common.damage import Damage, coarseness, quality_of
from srviewer.methods.common.estimate import estimate_damage
from srviewer.methods.core.engine import pose_problem


@pytest.fixture(scope="module")
def truth():
    return srviewer.read_image(SAMPLES[0].path).pixels[:384, :384]


def damage(image):
    return estimate_damage(pose_problem(image, 2)).damage


def test_kernels_are_placed_by_what_they_pass():
    assert Damage().shrunk_with(BICUBIC, 3) == Damage()
    assert Damage().shrunk_with(BICUBIC, 3, blur=0.8).blur == pytest.approx(0.8)
    assert Damage().shrunk_with(BOX, 2).aliasing > 0.2
    assert (
        Damage().shrunk_with(LANCZOS, 2).softness
        < 0
        < Damage().shrunk_with(Kernel("gaussian", 1.5), 2).softness
    )


def test_amounts_survive_their_code():
    amounts = Damage(-0.1, 0.3, 12, 8, 0.6, 1.5, 0.4, 1, 0.2)
    np.testing.assert_allclose(Damage.from_code(amounts.code), amounts, rtol=1e-5)
    assert [quality_of(coarseness(quality)) for quality in range(1, 101)] == list(range(1, 101))


@pytest.mark.parametrize("sigma", [3, 10, 25])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_noise_is_measured(truth, sigma, dtype):
    grey = truth[..., 1] * dtype(np.iinfo(dtype).max // 255)
    assert damage(srviewer.degrade(grey, noise=sigma)).luma_noise == pytest.approx(sigma, rel=0.25)


def test_amounts_are_found_together(truth):
    found = damage(srviewer.degrade(gaussian_filter(truth, (1.6, 1.6, 0)), noise=9, jpeg=85))
    assert 0.4 < found.blur < 1  # noise hides some of it
    assert found.luma_noise == pytest.approx(6, rel=0.3)
    assert quality_of(found.jpeg) == pytest.approx(85, abs=7)


@pytest.mark.parametrize(
    "spoil",
    [{}, {"noise": 1}, {"noise": 2}, {"noise": 8}, {"jpeg": 60}, {"jpeg": 95}, {"kernel": "box"}],
    ids=str,
)
def test_a_one_pixel_crop_or_a_hot_pixel_changes_little(truth, spoil):
    small = srviewer.degrade(truth, **spoil)
    hot = small.copy()
    hot[96, 96] = 255 * (small[96, 96] < 128)
    far = srviewer.upscale(small)[40:160, 40:160].astype(float)
    for changed, corner in (hot, 40), (small[1:, 1:], 38), (small[:-1, :-1], 40):
        other = srviewer.upscale(changed)[corner : corner + 120, corner : corner + 120]
        assert np.sqrt(np.mean((other - far) ** 2)) < 1  # grey levels; rounding alone gives half of that


def test_rising_noise_makes_no_jump(truth):
    clean, noise = srviewer.degrade(truth) / 255, np.random.default_rng(0).normal(0, 1 / 255, (192, 192, 3))
    results = [255 * srviewer.upscale(clean + sigma * noise) for sigma in np.arange(0, 4, 0.125)]
    assert np.sqrt(np.mean(np.diff(results, axis=0) ** 2, axis=(1, 2, 3))).max() < 1


@pytest.mark.parametrize("spoil", [{"noise": 8}, {"jpeg": 50}], ids=str)
def test_gmm_trusts_a_damaged_input_less(truth, spoil):
    small = srviewer.degrade(truth, **spoil)
    auto, trusting = (
        srviewer.psnr(srviewer.upscale(small, 2, "gmm", fidelity=value), truth) for value in ("auto", 1e6)
    )
    assert auto > trusting + 0.3


def test_gmm_trusts_a_clean_input_wholly(truth):
    small = srviewer.degrade(truth[:128, :128])
    np.testing.assert_array_equal(
        srviewer.upscale(small, 2, "gmm"), srviewer.upscale(small, 2, "gmm", fidelity=1e6)
    )
