import numpy as np
import pytest

from srviewer.imaging.preparation import data_levels, fill_unusable


@pytest.mark.parametrize(
    ("low", "high", "dtype", "levels"),
    [(0, 9, "u1", (0, 255)), (900, 30000, "u2", (0, 65535)), (100, 3000, "u2", (0, 4095)),
     (30000, 31000, "u2", (30000, 31000)), (7, 7, "u2", (0, 65535)), (-0.125, 1.125, "f4", (0, 1)),
     (3, 255, "f4", (0, 255)), (-1000, 3000, "f8", (-1000, 3000)), (0, 1e-9, "f8", (0, 1e-9)),
     (290, 300, "f2", (290, 300)), (np.nan, np.nan, "f4", (0, 1))],
)  # fmt: skip
def test_levels(low, high, dtype, levels):
    assert data_levels(np.linspace(low, high, 100).reshape(10, 10).astype(dtype)) == levels


@pytest.mark.parametrize("odd", [50, np.nan, -np.inf, np.finfo(np.float32).min])
def test_a_highlight_or_a_missing_value_does_not_darken_a_picture(photo, odd):
    image = photo / np.float32(255)
    image[4, 5] = odd
    assert data_levels(image) == (0, 1)


def test_a_stuck_pixel_does_not_hide_twelve_bits_but_stars_keep_a_night_dark(photo):
    image = photo * np.uint16(16)
    image[4, 5] = 65535
    assert data_levels(image) == (0, 4095)
    image[4, 6] = 40000
    assert data_levels(image) == (0, 65535)


def test_an_ordinary_image_is_not_copied(photo):
    for image in (photo, photo / 255, np.dstack([photo, np.ones_like(photo[..., 0])])):
        assert fill_unusable(image) is image


def test_hidden_colours_have_no_say():
    random = np.random.default_rng(0)
    image = np.zeros((700, 600, 4), np.uint8)
    image[300:340, 290:299] = random.integers(1, 256, (40, 9, 4))
    other = image.copy()
    other[image[..., 3] == 0, :3] = 200
    filled = fill_unusable(image)
    np.testing.assert_array_equal(filled, fill_unusable(other))
    np.testing.assert_array_equal(filled[..., 3], image[..., 3])
    assert (filled[310, 298:320, :3] == image[310, 298, :3]).all()  # across the edge of a tile
