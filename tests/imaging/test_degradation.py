import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from srviewer import SrviewerError, degrade
from srviewer.imaging.degradation import Degradation


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("kernel", ["bicubic", "box", "lanczos"])
def test_shrinking_equals_pillow(scale, kernel):
    truth = np.random.default_rng(0).random((1100, 41), np.float32)  # more than one tile
    height, width = 1100 // scale, 41 // scale
    padded = Image.fromarray(np.pad(truth[: height * scale, : width * scale], 16, "symmetric"))
    box = (16, 16, 16 + width * scale, 16 + height * scale)
    expected = padded.resize((width, height), Image.Resampling[kernel.upper()], box)
    np.testing.assert_allclose(degrade(truth, scale, kernel=kernel), expected, atol=1e-5)


def test_gaussian_shrinking_equals_scipy(photo):
    truth = photo[..., 0] / 255
    expected = gaussian_filter(truth, 1.3)[1::3, 1::3]
    np.testing.assert_allclose(degrade(truth, 3, kernel="gaussian", sigma=1.3), expected, atol=1e-3)


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
def test_noise_has_its_strength_and_its_seed_and_spares_alpha(dtype, white):
    truth = np.full((600, 600, 2), (white / 2, white), dtype)
    noisy = degrade(truth, noise=5)
    assert noisy[..., 0].std() * 255 / white == pytest.approx(5, abs=0.1)
    assert (noisy[..., 1] == white).all()
    assert (noisy == degrade(truth, noise=5)).all()
    assert (noisy != degrade(truth, noise=5, seed=1)).any()


def test_jpeg_is_a_real_jpeg_of_the_small_image(photo):
    Image.fromarray(degrade(photo)).save(stream := io.BytesIO(), "JPEG", quality=50)
    expected = np.asarray(Image.open(stream))
    np.testing.assert_array_equal(degrade(photo, jpeg=50), expected)
    assert np.abs(degrade(photo / 255, jpeg=50) * 255 - expected).mean() < 1


@pytest.mark.parametrize(
    "options",
    [
        {"kernel": "sinc"},
        {"sigma": 0},
        {"noise": -1},
        {"noise": np.nan},
        {"jpeg": 101},
        {"jpeg": 7.5},
        {"jpeg": "9"},
        {"blur": 1},
        {"scale": 0},
        {"scale": 1.5},
        {"scale": 200},
    ],
)
def test_bad_options(photo, options):
    with pytest.raises(SrviewerError):
        degrade(photo, **options)


def test_the_description():
    assert (
        Degradation("gaussian", 1.5, 5, 75).describe()
        == "Gaussian (σ = 1.5) shrinking, noise σ = 5, JPEG quality 75"
    )
