import numpy as np
import pytest
from PIL import Image

import srviewer
from srviewer import SrviewerError, degrade, psnr, upscale
from srviewer.imaging.resizing import Size
from srviewer.methods.core.registry import resolve
from srviewer.workflows.upscaling import Recipe


def pillow_resized(plane, shape, kernel):
    padded = Image.fromarray(np.pad(plane, 32, "symmetric"))
    return np.asarray(padded.resize(shape[::-1], kernel, (32, 32, 32 + plane.shape[1], 32 + plane.shape[0])))


@pytest.fixture
def plane(photo):
    return np.tile(photo[..., 1] / np.float32(255), (5, 1))[:, :50]


@pytest.mark.parametrize(
    ("size", "shape"),
    [({}, (20, 30)), ({"scale": 1.5}, (15, 23)), ({"scale": 8}, (80, 120)), ({"scale": 0.01}, (1, 1)),
     ({"width": 100}, (67, 100)), ({"height": 31}, (31, 47)), ({"width": 60, "height": 500}, (40, 60))],
)  # fmt: skip
def test_any_size(photo, size, shape):
    assert upscale(photo[:10, :15], **size).shape == (*shape, 3)


@pytest.mark.parametrize(
    ("scale", "steps"),
    [(0.5, ()), (1, ()), (1.5, (2,)), (3, (3,)), (4, (4,)), (5, (2, 3)), (8, (2, 4)), (16, (4, 4))],
)
def test_the_fewest_steps_that_reach_the_size(scale, steps):
    assert Recipe.of(resolve("vq"), Size(scale)).steps((10, 10)) == steps


@pytest.mark.parametrize("scale", [0.4, 1, 1.5, 5])
def test_interpolation_reaches_any_size_in_one_step(plane, scale):
    result = upscale(plane, scale, "bicubic")
    np.testing.assert_allclose(result, pillow_resized(plane, result.shape, Image.BICUBIC), atol=1e-5)


@pytest.mark.parametrize(("scale", "steps"), [(1.5, [2]), (5, [2, 3])])
def test_other_methods_take_steps_and_one_resample(plane, scale, steps):
    stepped = plane
    for step in steps:
        stepped = upscale(stepped, step, "backprojection")
    result = upscale(plane, scale, "backprojection")
    np.testing.assert_allclose(result, pillow_resized(stepped, result.shape, Image.LANCZOS), atol=1e-5)


@pytest.mark.parametrize("scale", [2, 2.5, 6])
def test_strength_blends_from_bicubic(plane, scale):
    plane = plane[:40]
    expected = 0.75 * upscale(plane, scale, "bicubic") + 0.25 * upscale(plane, scale, "backprojection")
    np.testing.assert_allclose(upscale(plane, scale, "backprojection", strength=0.25), expected, atol=1e-5)


def test_knowing_the_kernel_helps(photo):
    small = degrade(photo, kernel="gaussian", sigma=1.2)
    knowing = upscale(small, 2, "backprojection", kernel="gaussian", kernel_sigma=1.2)
    assert psnr(knowing, photo) > psnr(upscale(small, 2, "backprojection"), photo) + 1


def test_a_model_brings_its_method_and_scale(photo):
    model, small = srviewer.train([photo], 3, "vq", classes=4), photo[:20, :20]
    np.testing.assert_array_equal(upscale(small, model=model), upscale(small, 3, "vq", model=model))
    assert upscale(small, 5, model=model).shape == (100, 100, 3)
    with pytest.raises(SrviewerError, match="trained for ×3, not ×2"):
        upscale(small, 2, model=model)


@pytest.mark.parametrize(
    "options",
    [{"scale": 0}, {"scale": -2}, {"scale": np.nan}, {"scale": "2"}, {"scale": 2, "width": 9}, {"width": 1.5},
     {"strength": 2}, {"kernel": "sinc"}, {"method": "magic"}, {"colour": 1}, {"width": 10**9}],
)  # fmt: skip
def test_bad_requests(photo, options):
    with pytest.raises(SrviewerError):
        upscale(photo, **options)
