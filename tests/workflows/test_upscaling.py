import numpy as np
import pytest
from PIL import Image

import srviewer
from srviewer import SrviewerError, degrade, psnr, upscale
from srviewer.imaging.sizes import Size
from srviewer.methods.core.enlargement import steps_to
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
    assert steps_to(scale, resolve("vq")) == steps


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


@pytest.mark.parametrize(
    ("size", "shape", "dpi"),
    [({"long_side": 2000}, (1333, 2000), None), ({"width": "29.7cm", "dpi": 300}, (2339, 3508), 300),
     ({"paper": "a4"}, (2339, 3508), 300), ({"paper": "4×6", "dpi": 150}, (600, 900), 150),
     ({"height": "2 in", "dpi": 72}, (144, 216), 72),
     ({"width": "100mm", "height": "900px"}, (787, 1181), 300),
     ({"scale": 2, "dpi": 96}, (800, 1200), 96), ({"width": "1200"}, (800, 1200), None)],
)  # fmt: skip
def test_sizes_in_the_users_terms(size, shape, dpi):
    assert (Size(**size).of((400, 600)), Size(**size).resolution) == (shape, dpi)


def test_paper_and_the_long_side_turn_with_the_picture():
    assert Size(paper="A4").of((600, 400)) == (3508, 2339)
    assert Size(paper="A4").of((500, 500)) == (2480, 2480)
    assert Size(long_side=900).of((600, 400)) == (900, 600)


@pytest.mark.parametrize("method", ["lanczos", "backprojection", "pixel-art"])
@pytest.mark.parametrize("scale", [0.5, 2, 2.5, 6])
def test_wrapping_gives_the_middle_of_nine_copies(photo, method, scale):
    texture = np.dstack([photo[:24, :36], 255 * (photo[30:54, :36, 0] > 120).astype(np.uint8)])
    height, width = round(24 * scale), round(36 * scale)
    middle = upscale(np.tile(texture, (5, 5, 1)), scale, method)[2 * height :, 2 * width :][:height, :width]
    wrapped = upscale(texture, scale, method, edges="wrap")
    assert np.abs(wrapped - middle.astype(int))[middle[..., 3] > 0].max() <= 2


def test_a_choice_is_called_so_only_if_the_user_set_nothing(photo):
    for settings, verb in [({}, "chose"), ({"quality": 80}, "used")]:
        notes = []
        Recipe.given("cascade", settings).apply(photo[:20, :20], notes=notes)
        assert notes[0].startswith(f"Cascade {verb}: ")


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
     {"strength": 2}, {"kernel": "sinc"}, {"method": "magic"}, {"colour": 1}, {"width": 10**9},
     {"width": "3 ft"}, {"width": "0cm"}, {"width": "-2cm"}, {"width": "1,5cm"}, {"width": True},
     {"paper": "B52"}, {"paper": "A4", "scale": 2}, {"long_side": 9, "width": 9}, {"dpi": 0}, {"dpi": "300"},
     {"edges": "clamp"}],
)  # fmt: skip
def test_bad_requests(photo, options):
    with pytest.raises(SrviewerError):
        upscale(photo, **options)
