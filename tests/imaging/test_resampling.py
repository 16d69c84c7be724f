import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.color import rgb2yiq
from skimage.transform import downscale_local_mean, rescale

from srviewer.imaging.kernels import BICUBIC, BILINEAR, BOX, LANCZOS, NEAREST, Kernel
from srviewer.imaging.planes import Levels, luma, to_planes
from srviewer.imaging.resampling import enlarge, resize, shrink
from srviewer.imaging.tiling import Region, cut, split, spread

PILLOW = {BICUBIC: Image.BICUBIC, BILINEAR: Image.BILINEAR, LANCZOS: Image.LANCZOS}
sides = st.integers(1, 40)


def noise(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


@given(st.sampled_from(list(PILLOW)), sides, sides, sides, sides)
def test_resizing_equals_pillow_on_a_mirrored_image(kernel, height, width, new_height, new_width):
    plane, pad = noise(height, width), 128
    padded = Image.fromarray(np.pad(plane, pad, "symmetric"))
    expected = padded.resize(
        (new_width, new_height), PILLOW[kernel], box=(pad, pad, pad + width, pad + height)
    )
    np.testing.assert_allclose(resize(plane, (new_height, new_width), kernel), expected, atol=1e-5)


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_box_is_the_block_mean_and_nearest_repeats(scale):
    plane = noise(12, 24)
    means = plane.reshape(12 // scale, scale, 24 // scale, scale).mean(axis=(1, 3))
    np.testing.assert_allclose(shrink(plane, scale, BOX), means, atol=1e-6)
    np.testing.assert_array_equal(enlarge(plane, scale, NEAREST), plane.repeat(scale, 0).repeat(scale, 1))


def test_the_gaussian_is_scipys():
    from scipy.ndimage import gaussian_filter

    plane = noise(30, 33)
    expected = gaussian_filter(plane, 1.2, mode="reflect")[1::3, 1::3]
    np.testing.assert_allclose(shrink(plane, 3, Kernel("gaussian", 1.2)), expected, atol=1e-3)


@given(st.integers(2, 4), st.integers(0, 30), st.integers(0, 30), sides, sides)
def test_a_region_has_the_same_bits_as_the_whole(scale, top, left, height, width):
    planes, region = noise(2, 35, 36), Region(top, left, top + height, left + width)
    np.testing.assert_array_equal(
        enlarge(planes, scale, region=region), enlarge(planes, scale)[:, *region.slices]
    )


@given(sides, sides, st.integers(1, 20))
def test_tiles_cover_each_pixel_once(height, width, side):
    covered = np.zeros((height, width), int)
    for tile in split(covered.shape, side):
        assert max(tile.shape) <= side
        covered[tile.slices] += 1
    assert (covered == 1).all()


@given(sides, sides, st.integers(0, 50))
def test_cutting_past_the_edge_mirrors(height, width, margin):
    plane = noise(height, width)
    expected = np.pad(plane, margin, "symmetric")
    np.testing.assert_array_equal(cut(plane, Region.whole(plane.shape).grown(margin)), expected)


def test_a_spread_of_tiles_is_not_one_column():
    tiles = spread((1024, 1024), side=64, most=16)
    assert len({tile.top for tile in tiles}) == 16
    assert len({tile.left for tile in tiles}) > 6


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_luma_bilinear_and_box_are_scikit_images(photo, scale):
    plane, expected = luma(to_planes(photo, Levels.of_type(photo))), rgb2yiq(photo)[..., 0]
    np.testing.assert_allclose(plane, expected, atol=1e-6)
    bilinear = rescale(expected, scale, order=1, mode="symmetric")
    np.testing.assert_allclose(enlarge(plane, scale, BILINEAR), bilinear, atol=1e-6)
    np.testing.assert_allclose(shrink(plane, scale, BOX), downscale_local_mean(expected, scale), atol=1e-6)
