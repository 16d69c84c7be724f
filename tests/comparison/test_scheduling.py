"""The order of work, with real threads."""

import numpy as np

import srviewer
from srviewer.comparison.camera import Camera
from srviewer.comparison.drafts import Draft
from srviewer.comparison.pyramid import Pyramid
from srviewer.comparison.setup import Pasted
from srviewer.comparison.state import Comparison
from srviewer.imaging.files import Metadata, Picture, SaveOptions
from srviewer.imaging.sizes import Size
from srviewer.runtime.parallel import no_progress
from srviewer.workflows.export import save_result
from srviewer.workflows.upscaling import Recipe


def test_every_panes_view_is_filled_before_the_rest_and_the_pixels_are_the_same(loop, monkeypatch):
    monkeypatch.setenv("SRVIEWER_THREADS", "1")
    pixels = np.random.default_rng(0).integers(0, 256, (1000, 1000), np.uint8)
    comparison, order, update = Comparison(loop.scheduler), [], Pyramid.update
    comparison.open(Pasted(Picture(pixels, Metadata(), [])), methods=())
    loop.finish()

    def record(pyramid, region):
        order.append((pyramid, region))
        update(pyramid, region)

    monkeypatch.setattr(Pyramid, "update", record)
    comparison.look(camera=Camera(1500, 1250, 1))
    comparison.change(methods=("backprojection", "bicubic"))
    loop.finish()
    pyramids = [comparison.pane(name).result.pyramid for name in ("bicubic", "backprojection")]
    assert order[:2] == [(pyramid, comparison.visible_region) for pyramid in pyramids]
    assert len(order) == 2 + 32
    for name in comparison.setup.methods:
        np.testing.assert_array_equal(comparison.pane(name).result.pixels, srviewer.upscale(pixels, 2, name))


def test_cancelling_an_open_goes_back_to_what_was_on_show(loop):
    first, second = (Pasted(Picture(np.zeros((side, side), np.uint8), Metadata(), [])) for side in (8, 9))
    comparison = Comparison(loop.scheduler)
    comparison.open(first, methods=("bicubic",))
    loop.finish()
    before = comparison.pane("bicubic").result
    comparison.open(second)
    assert comparison.pane("bicubic").result is None
    comparison.cancel()
    assert comparison.setup.image is first
    assert comparison.pane("bicubic").result is before


def test_a_result_too_large_for_the_memory_is_refused_in_its_pane(monkeypatch):
    monkeypatch.setattr("srviewer.imaging.limits.available_memory", lambda: 2**26)
    comparison = Comparison()
    picture = Picture(np.zeros((1500, 1500), np.uint8), Metadata(), [])
    comparison.open(Pasted(picture), methods=("bicubic",), scale=4)
    assert "would fit" in comparison.pane("bicubic").error
    assert comparison.pane("input").result


def test_saving_takes_over_a_half_made_pane_and_a_change_keeps_it_on_show(loop, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (700, 700), np.uint8)
    comparison = Comparison(loop.scheduler)
    comparison.open(Pasted(Picture(pixels, Metadata(), [])), size=Size(2.5), methods=())
    loop.finish()
    comparison.look(camera=Camera(200, 200, 1))
    comparison.change(methods=("backprojection",))
    pane, source = comparison.pane("backprojection"), comparison.source
    draft = pane.job.draft = Draft(source.enlargement(pane.spec), source)
    draft.fill(draft.next_tiles(comparison.visible_region, 9), no_progress)
    assert 0 < draft.filled_share < 1
    comparison.change(strength=0.5)
    assert comparison.pane("backprojection").stale_draft is draft
    recipe = Recipe(pane.spec, Size(2.5))
    save_result(source, recipe, pane, tmp_path / "a.tif", False, SaveOptions(), no_progress)
    assert draft.filled_share == 1
    np.testing.assert_array_equal(srviewer.read_image(tmp_path / "a.tif").pixels, recipe.apply(pixels))
