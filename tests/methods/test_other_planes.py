"""Edges that lie only in alpha, or only in colour."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import maximum_filter, minimum_filter

from srviewer import degrade, psnr, upscale
from srviewer.imaging.tiling import Region, split
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.explanation import explain_pixel
from srviewer.methods.core.registry import resolve

pytestmark = pytest.mark.parametrize("method", ["vq", "gmm", "cascade", "neural"])
RED, BLUE = np.array([220, 60, 40]), np.array([40, 120, 204])  # equally bright


@pytest.fixture(scope="module")
def letters():
    page = Image.new("L", (288, 192))
    ImageDraw.Draw(page).text((12, 0), "Quartz\nwave & 5", 255, ImageFont.load_default(64))
    return np.asarray(page)


def in_alpha(letters):
    return np.dstack([np.full_like(letters, 200), letters])


def in_colour(letters):
    return np.rint(BLUE + (RED - BLUE) * (letters[..., None] / 255)).astype(np.uint8)


def in_both(letters):
    return np.dstack([in_colour(letters), 255 - letters[::-1] // 2])


@pytest.mark.parametrize("scale", [2, 4])
def test_they_gain_as_grey_edges_do(method, scale, letters):
    def gain(truth, channel):
        results = (upscale(degrade(truth, scale), scale, name)[channel] for name in (method, "bicubic"))
        return np.subtract(*(psnr(result, truth[channel], scale, "rgb") for result in results))

    # The limit on halos holds these planes to about 7 dB, which only neural passes in grey.
    grey = min(gain(letters, ...), 7.5)
    assert grey > 1.5
    assert gain(in_alpha(letters), np.s_[..., 1]) > grey - 0.5
    assert gain(in_colour(letters), ...) > grey - 0.5


def test_there_is_no_rim_and_no_new_hue(method, letters):
    small = degrade(in_alpha(letters // 2 + 64), 3)
    result = upscale(small, 3, method)
    low, high = (
        pick(small[..., 1], 3).repeat(3, 0).repeat(3, 1) for pick in (minimum_filter, maximum_filter)
    )
    assert ((low <= result[..., 1]) & (result[..., 1] <= high)).all()
    assert (result[..., 0] == 200).all()
    small = degrade(in_alpha(letters), 4)
    clear = upscale(small / 255, 4, "bilinear")[..., 1] == 0
    assert upscale(small, 4, method)[clear, 1].max() <= 1
    mixes = (upscale(degrade(in_colour(letters), 3), 3, method) - BLUE).reshape(-1, 3)
    line = (RED - BLUE) / np.linalg.norm(RED - BLUE)
    assert np.linalg.norm(mixes - np.outer(mixes @ line, line), axis=1).max() < 6


def test_they_gain_in_one_corner_of_a_photograph(method, letters, photo):
    truth = np.tile(photo, (4, 4, 1))
    corner, inside = np.s_[:192, :288], np.s_[:160, :256]
    truth[corner] = in_colour(letters)
    ours, plain = (upscale(degrade(truth), 2, name)[inside] for name in (method, "bicubic"))
    assert psnr(ours, truth[inside], 2, "rgb") > psnr(plain, truth[inside], 2, "rgb") + 2


def test_a_photograph_keeps_bicubic_chroma(method, photo):
    if method == "neural":
        pytest.skip("it works in colour everywhere")
    ours, plain = (upscale(photo / 255, 2, name) for name in (method, "bicubic"))
    np.testing.assert_allclose(np.diff(ours, axis=2), np.diff(plain, axis=2), atol=1e-5)


@pytest.mark.parametrize("scale", [2, 3])
def test_any_region_has_the_pixels_of_the_whole(method, scale, letters):
    small = np.pad(degrade(in_both(letters), 4), [(0, 30), (21, 0), (0, 0)], "edge") / 255
    fitted = resolve(method, {}).fit(pose_problem(small, scale))
    whole = fitted.render(Region.whole(small.shape))
    apart = np.abs(fitted.run(tiles=split(small.shape, 47)) - whole)
    assert apart.max() < 0.25 / 255


def test_explanations_add_up(method, letters):
    fitted = resolve(method, {}).fit(pose_problem(degrade(in_both(letters), 4) / 255, 2))
    result = fitted.run()[..., :3]
    moved = np.abs(result - upscale(fitted.problem.image, 2, "bicubic")[..., :3]).max(axis=2)
    pixel = np.unravel_index(moved.argmax(), moved.shape)
    assert moved[pixel] > 0.05
    assert explain_pixel(fitted, pixel).value == pytest.approx(
        result[pixel] @ [0.299, 0.587, 0.114], abs=1e-4
    )
