"""What holds for every registered method. A new method is covered as soon as it is registered."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import binary_dilation

from srviewer import degrade, psnr, upscale
from srviewer.errors import Cancelled
from srviewer.imaging.arrays import type_white
from srviewer.imaging.tiling import Region, split
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.interface import SCALES
from srviewer.methods.core.registry import METHODS, resolve
from srviewer.runtime.parallel import map_parallel
from srviewer.workflows.upscaling import Recipe

pytestmark = pytest.mark.parametrize("method", [name for name in METHODS if not METHODS[name].runs_files])
TYPES = st.sampled_from([np.uint8, np.uint16, np.float16, np.float32, np.float64]).map(np.dtype)


@pytest.fixture(scope="module")
def small(photo):
    return degrade(photo)


@settings(max_examples=12)
@given(
    sides=st.tuples(st.integers(1, 24), st.integers(1, 24)),
    channels=st.sampled_from([(), (1,), (2,), (3,), (4,)]),
    dtype=TYPES,
    scale=st.sampled_from(SCALES),
)
def test_any_image_keeps_its_type_and_channels(method, sides, channels, dtype, scale):
    image = (np.random.default_rng(0).random(sides + channels) * type_white(dtype)).astype(dtype)
    before = image.copy()
    result = upscale(image, scale, method)
    assert (result.shape, result.dtype) == ((sides[0] * scale, sides[1] * scale, *channels), dtype)
    assert np.isfinite(result).all()
    np.testing.assert_array_equal(image, before)


@pytest.mark.parametrize("scale", SCALES)
def test_flat_stays_flat(method, scale):
    for shape, colour in [((1, 1, 3), (200, 30, 90)), ((5, 3), 255), ((30, 33, 4), (0, 77, 255, 128))]:
        assert (upscale(np.full(shape, colour, np.uint8), scale, method) == colour).all()
    assert np.abs(upscale(np.full((9, 9), 40000, np.uint16), scale, method) - 40000.0).max() <= 1


@pytest.mark.parametrize("scale", SCALES)
def test_a_tiny_image_gives_a_sensible_picture(method, scale, small):
    tiny = small[20:25, 20:23]
    assert np.abs(upscale(tiny, scale, method) - upscale(tiny, scale, "bicubic").astype(int)).mean() < 12


@pytest.mark.parametrize("scale", SCALES)
def test_nothing_shifts(method, scale, photo):
    truth = photo[..., 1] / 255
    error = upscale(degrade(truth, scale), scale, method) - truth
    # To first order, a shift adds that many times the gradient.
    slopes = np.stack(np.gradient(truth), -1).reshape(-1, 2)
    assert np.abs(np.linalg.lstsq(slopes, error.ravel())[0]).max() < 0.15


def test_grey_stays_grey(method, small):
    result = upscale(np.dstack([small[..., 1]] * 3), 2, method)
    assert np.ptp(result, axis=2).max() == 0
    assert np.abs(result[..., 0] - upscale(small[..., 1], 2, method).astype(int)).max() <= 1


@pytest.mark.parametrize("scale", SCALES)
def test_tiled_equals_whole(method, scale, small):
    fitted = resolve(method).fit(pose_problem(small, scale))
    difference = np.abs(fitted.run(tiles=split(small.shape, 23)) - fitted.run().astype(int))
    assert difference.max() <= 1
    assert difference.mean() < 0.001


@pytest.mark.parametrize("scale", [2, 2.5, 6])
def test_a_wrapped_texture_is_enlarged_as_if_it_went_on_for_ever(method, scale):
    """Its borders then have no more error than its middle, so that no seam can show."""
    y, x = np.ogrid[:24, :36]
    waves = [np.sin(2 * np.pi * (y / 24 * (1 + shift) + x / 36 * 3) + shift) for shift in range(3)]
    texture = np.rint(128 + 90 * np.dstack(waves)).astype(np.uint8)
    height, width = round(24 * scale), round(36 * scale)
    endless = upscale(np.tile(texture, (3, 3, 1)), scale, "bicubic")[height:-height, width:-width]
    error = np.abs(upscale(texture, scale, method, edges="wrap") - endless.astype(int))
    for lines in (error.mean(axis=(1, 2)), error.mean(axis=(0, 2))):
        assert max(lines[0], lines[-1]) < 1.2 * lines[3:-3].max() + 0.5


@pytest.mark.parametrize("scale", [0.7, 1.5, 5])
def test_any_region_at_any_size_has_the_pixels_of_the_whole(method, scale, small):
    whole = upscale(small, scale, method)
    enlargement = Recipe.given(method, {}, scale=scale).fit(small)
    region = Region(len(whole) // 2, 5, len(whole), 31)
    assert np.abs(enlargement.render(region) - whole[region.slices].astype(int)).max() <= 1
    tiles = enlargement.tiles[::-1]
    for tile, pixels in zip(tiles, map_parallel(enlargement.render, tiles), strict=True):
        np.testing.assert_array_equal(pixels, whole[tile.slices])


def test_threads_and_memory_layout_change_nothing(method, small, monkeypatch):
    monkeypatch.setenv("SRVIEWER_THREADS", "1")
    alone = upscale(small, 2, method)
    monkeypatch.setenv("SRVIEWER_THREADS", "3")
    np.testing.assert_array_equal(upscale(np.asfortranarray(small), 2, method), alone)


def test_any_range_is_enlarged_as_well_as_the_full_one(method, photo):
    truth = photo[..., 1] / 255
    full = psnr(upscale(degrade(truth), 2, method), truth)
    for black, span, dtype in [(0, 4095, "u2"), (30000, 2000, "u2"), (-1000, 5000, "f4"), (0, 1e-6, "f4")]:
        result = upscale(degrade((black + truth * span).astype(dtype)), 2, method)
        assert psnr((result - np.float64(black)) / span, truth) > full - 0.3


def test_hidden_colour_leaves_no_rim(method):
    disc = np.hypot(*np.ogrid[-20:20, -20:20]) < 12
    result = upscale(np.dstack([disc * np.uint8(255)] * 4), 2, method)
    assert result[result[..., 3] > 0, :3].min() >= 254
    assert (result[40, 40, 3], result[0, 0, 3]) == (255, 0)


def test_nan_and_infinity_do_not_spread(method, small):
    image = small[..., 1] / 255
    damaged = image.copy()
    damaged[5, 5], damaged[40, 50] = np.nan, np.inf
    result = upscale(damaged, 2, method)
    near = binary_dilation(~np.isfinite(damaged), iterations=10).repeat(2, 0).repeat(2, 1)
    assert np.isfinite(result).all()
    assert np.abs(result - upscale(image, 2, method))[~near].mean() < 0.004


def test_progress_rises_and_can_cancel(method, small, cancel_after):
    seen = []
    upscale(small, 2, method, progress=seen.append)
    assert seen == sorted(seen)
    assert seen[-1] == pytest.approx(1)
    with pytest.raises(Cancelled):
        upscale(small, 2, method, progress=cancel_after(-1))
