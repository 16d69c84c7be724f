from itertools import pairwise

import numpy as np
import pytest
from scipy.ndimage import correlate1d

from srviewer.comparison.pyramid import Pyramid
from srviewer.imaging.planes import Levels
from srviewer.imaging.tiling import split

SHAPES = [(131, 200), (200, 77, 3), (1, 300, 4), (150, 150, 2)]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_layer_is_the_one_before_filtered_and_halved(shape):
    layers = Pyramid.of(np.random.default_rng(0).integers(0, 256, shape, np.uint8)).layers
    assert max(layers[-1].shape[:2]) <= 64
    for fine, coarse in pairwise(layers):
        blurred = fine.astype(float)
        for axis in (0, 1):
            blurred = correlate1d(blurred, np.array([1, 3, 3, 1]) / 8, axis, mode="nearest", origin=-1)
        np.testing.assert_allclose(coarse, blurred[::2, ::2], atol=0.5)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", SHAPES)
def test_filling_tiles_in_any_order_gives_the_same_pyramid(shape, dtype):
    random = np.random.default_rng(1)
    whole = random.integers(0, np.iinfo(dtype).max, shape, dtype)
    pixels = np.zeros_like(whole)
    pyramid, tiles = Pyramid(pixels, Levels.of_type(whole)), split(shape, 37)
    for number in random.permutation(len(tiles)):
        pixels[tiles[number].slices] = whole[tiles[number].slices]
        pyramid.update(tiles[number])
    for layer, expected in zip(pyramid.layers, Pyramid.of(whole).layers, strict=True):
        np.testing.assert_array_equal(layer, expected)


def test_ordinary_pixels_are_not_copied():
    pixels = np.zeros((100, 100, 3), np.uint8)
    assert np.shares_memory(Pyramid.of(pixels).layers[0], pixels)
