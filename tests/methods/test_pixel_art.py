import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from srviewer import degrade, read_image, upscale
from srviewer.comparison.samples import SAMPLES
from srviewer.methods.common.sprites import is_sprite
from srviewer.methods.core.engine import pose_problem


@pytest.fixture
def sprite():
    picture = Image.new("RGBA", (24, 24))
    draw = ImageDraw.Draw(picture)
    draw.ellipse((2, 2, 21, 21), fill="gold", outline="black")
    draw.point([(8, 9), (15, 9)], "navy")
    draw.arc((6, 7, 17, 17), 20, 160, "darkred")
    return np.array(picture)


def colours(image):
    return set(map(tuple, np.atleast_3d(image).reshape(image.shape[0] * image.shape[1], -1)))


@given(
    seed=st.integers(0, 99),
    channels=st.integers(1, 4),
    dtype=st.sampled_from([np.uint8, np.uint16]),
    scale=st.sampled_from([0.4, 1, 2, 2.7, 3, 4, 9]),
)
def test_it_uses_only_the_images_own_colours(seed, channels, dtype, scale):
    random = np.random.default_rng(seed)
    palette = random.integers(0, np.iinfo(dtype).max, (4, channels), dtype)
    palette[0, -1] = 0
    image = palette[random.integers(0, 4, (11, 14))]
    assert colours(upscale(image, scale, "pixel-art")) <= colours(image)


@pytest.mark.parametrize("run", [1, 2, 3])
@pytest.mark.parametrize("scale", [2, 3, 4, 8])
@pytest.mark.parametrize("turns", range(4))
def test_a_staircase_becomes_a_straight_edge(run, scale, turns):
    y, x = np.ogrid[:16, : 16 * run]
    stairs = np.uint8(255) * (x // run <= y)
    result = np.rot90(upscale(np.rot90(stairs, turns), scale, "pixel-art"), -turns)
    widths = (result > 0).sum(axis=1)[2 * scale : -2 * scale]
    assert set(np.diff(widths)) == {run}


def test_a_thin_diagonal_stays_joined_and_keeps_its_width():
    result = upscale(np.eye(16, dtype=np.uint8) * 255, 4, "pixel-art")
    assert set((result[8:-8] > 0).sum(axis=1)) == {4}
    assert set(np.diff(result[8:-8].argmax(axis=1))) == {1}


def test_squares_dots_straight_lines_and_dithering_stay_as_drawn():
    drawing = np.zeros((20, 20), np.uint8)
    drawing[2:6, 2:7] = drawing[10, 3] = drawing[14, 4:15] = drawing[3:9, 12] = 200
    chequers = np.indices((12, 12)).sum(axis=0).astype(np.uint8) % 2 * 90
    for image in (drawing, chequers):
        np.testing.assert_array_equal(
            upscale(image, 4, "pixel-art", edges="wrap"), image.repeat(4, 0).repeat(4, 1)
        )


def test_art_whose_pixels_were_repeated_is_smoothed_as_it_was_drawn(sprite):
    blocks = sprite.repeat(3, 0).repeat(3, 1)
    np.testing.assert_array_equal(upscale(blocks, 2, "pixel-art"), upscale(sprite, 6, "pixel-art"))
    np.testing.assert_array_equal(upscale(blocks, 2, "pixel-art", block=1), blocks.repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize("scale", [2, 3.5, 8])
def test_the_default_keeps_a_sprites_colours(sprite, scale):
    for image in (sprite, sprite[..., :3], sprite.repeat(4, 0).repeat(4, 1)):
        assert colours(upscale(image, scale)) == colours(image)


def test_the_network_still_runs_on_a_sprite_when_asked(sprite):
    assert len(colours(upscale(sprite, 2, look=1))) > len(colours(sprite))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_photographs_and_smooth_drawings_are_no_sprites(sample):
    pixels = read_image(sample.path).pixels
    as_gif = np.array(Image.fromarray(pixels).quantize(256).convert("RGB"))
    for image in (pixels, as_gif, degrade(pixels, 4), degrade(pixels, 2, kernel="box"), pixels // 16):
        assert not is_sprite(pose_problem(image, 2))
