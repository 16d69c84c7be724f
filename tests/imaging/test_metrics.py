import math

import numpy as np
import pytest
from skimage.color import rgb2ycbcr
from skimage.metrics import mean_squared_error, peak_signal_noise_ratio, structural_similarity

import srviewer
from srviewer.comparison.samples import SAMPLES
from srviewer.errors import Cancelled, SrviewerError
from srviewer.imaging.files import list_images, read_image
from srviewer.imaging.metrics import Protocol, match_truth, score
from srviewer.imaging.metrics.similarity import ssim_map
from srviewer.imaging.tiling import Region

WANG = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False, "data_range": 255}


@pytest.fixture(scope="module")
def pair():
    truth = read_image(SAMPLES[0].path).pixels[:300, :280]  # more than one tile each way
    return srviewer.upscale(srviewer.degrade(truth), 2, "bilinear"), truth


@pytest.mark.parametrize("border", [0, 3])
@pytest.mark.parametrize("kind", ["y", "rgb", "grey", "float", "uint16"])
def test_scores_equal_scikit_image(pair, kind, border):
    convert = {
        "grey": lambda a: a[..., 0],
        "float": lambda a: a / 255,
        "uint16": lambda a: a * np.uint16(257),
    }
    images = [convert.get(kind, np.asarray)(image) for image in pair]
    planes = [
        image.astype(float) if kind in ("rgb", "grey") else rgb2ycbcr(image)[..., 0] for image in images
    ]
    ours, true = (
        np.atleast_3d(p.round() if kind == "y" else p)[border : 300 - border, border : 280 - border]
        for p in planes
    )
    found = score(*images, Protocol(border, "rgb" if kind == "rgb" else "y"))
    assert found.psnr == pytest.approx(peak_signal_noise_ratio(true, ours, data_range=255), abs=1e-4)
    assert found.mse == pytest.approx(mean_squared_error(true, ours), rel=1e-4)
    assert found.ssim == pytest.approx(structural_similarity(true, ours, channel_axis=2, **WANG), abs=1e-5)


def test_the_map_equals_scikit_image(pair):
    ours, true = (image[..., 0] for image in pair)
    np.testing.assert_allclose(
        ssim_map(ours, true), structural_similarity(true, ours, full=True, **WANG)[1], atol=1e-3
    )


def test_a_region_scores_as_its_crop(pair):
    crops = (image[2:90, 40:200] for image in pair)
    assert score(*pair, Protocol(2), region=Region(0, 40, 90, 200)) == score(*crops, Protocol())


@pytest.mark.parametrize("side", [1, 7, 50])
def test_identical_images(photo, side):
    assert score(photo[:side, :side], photo[:side, :side], Protocol()) == {
        "psnr": math.inf,
        "ssim": 1,
        "mse": 0,
    }


def test_how_an_image_was_saved_does_not_change_its_score(pair):
    ours, true = (image[..., 0] for image in pair)
    expected = score(ours, true, Protocol())
    for saved in (np.dstack([ours] * 3), np.dstack([ours, np.full_like(ours, 255)]), ours * np.uint16(257)):
        assert score(saved, true, Protocol()) == pytest.approx(expected)


def test_the_same_picture_in_two_depths_is_identical(photo):
    assert srviewer.psnr(photo * np.uint16(257), photo) > 120


def test_hidden_colours_and_unknown_pixels_do_not_count(photo):
    clear = np.zeros_like(photo[..., :1])
    assert srviewer.psnr(np.dstack([photo, clear]), np.dstack([~photo, clear])) == math.inf
    truth = np.full((30, 30), 0.5)
    truth[3, 4], truth[20, 20] = np.nan, np.inf
    assert score(np.full((30, 30), 0.6), truth, Protocol()).psnr == pytest.approx(20)
    assert 0 < srviewer.ssim(np.full((30, 30), 0.6), truth) < 1


def test_only_the_protocol_crop_reconciles_sizes(photo):
    assert match_truth(photo[:95, :119], (93, 117), 3).shape == (93, 117, 3)
    with pytest.raises(SrviewerError, match="result is 117×93 and the truth is 120×96"):
        match_truth(photo, (93, 117), 3)


@pytest.mark.parametrize("options", [{"border": 48}, {"border": -1}, {"border": 1.5}, {"channel": "cb"}])
def test_bad_protocols(photo, options):
    with pytest.raises(SrviewerError):
        srviewer.psnr(photo, photo, **options)


def test_cancel(pair, cancel_after):
    with pytest.raises(Cancelled):
        score(*pair, Protocol(), cancel_after(0))


@pytest.mark.parametrize(
    ("name", "scale", "psnr", "ssim"),
    [
        ("set5", 2, 33.65, 0.9293),
        ("set5", 3, 30.39, 0.8678),
        ("set5", 4, 28.42, 0.8102),
        ("set14", 2, 30.22, 0.8684),
    ],
)
def test_bicubic_has_its_published_scores(public_data, name, scale, psnr, ssim):
    folder = public_data / name / f"x{scale}"
    scores = [
        score(
            srviewer.upscale(read_image(path).pixels, scale, "bicubic"),
            read_image(folder / "truth" / path.name).pixels,
            Protocol(scale),
        )
        for path in list_images(folder / "input")
    ]
    assert np.mean([each.psnr for each in scores]) == pytest.approx(psnr, abs=0.02)
    assert np.mean([each.ssim for each in scores]) == pytest.approx(ssim, abs=0.0005)
