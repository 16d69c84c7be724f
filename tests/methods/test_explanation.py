import numpy as np
import pytest

import srviewer

CASES = [
    ("vq", {}),
    ("vq", {"preset": "As published", "training": "self"}),
    ("vq", {"normalise": False}),
    ("vq-lookup", {}),
    ("gmm", {}),
    ("cascade", {}),
    ("cascade", {"effort": "best", "kernel": "lanczos"}),
    ("cascade", {"input": "jpeg"}),
    ("cascade", {"input": "graphics"}),
]


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize(("method", "parameters"), CASES)
def test_parts_sum_to_the_output_and_votes_rebuild_the_learned_ones(photo, method, parameters, scale):
    image = photo[20:72, 24:80] / 255
    luma = srviewer.upscale(image, scale, method, **parameters) @ [0.299, 0.587, 0.114]
    for pixel in [(0, 56 * scale - 1), (17 * scale + 1, 20 * scale)]:
        explanation = srviewer.explain(image, pixel, scale, method, **parameters)
        assert sum(explanation.parts.values()) == pytest.approx(luma[pixel], abs=2e-6)
        rebuilt = {}
        for vote in explanation.votes:
            filtered = np.dot(vote.predictor[vote.output], vote.features) + vote.bias[vote.output]
            rebuilt[vote.part] = rebuilt.get(vote.part, 0) + vote.share * (vote.gain * filtered + vote.offset)
        assert rebuilt
        for part, value in rebuilt.items():
            assert value == pytest.approx(explanation.parts[part], abs=5e-6), part


@pytest.mark.parametrize("method", ["bicubic", "backprojection", "vq", "cascade"])
def test_parts_are_in_the_images_own_units(photo, method):
    image = photo[:40, :40, 1].astype(np.uint16) + 30000
    explanation = srviewer.explain(image, (41, 33), method=method)
    assert explanation.value == pytest.approx(srviewer.upscale(image, 2, method)[41, 33], abs=0.51)


def test_a_votes_box_lies_over_the_pixel(photo):
    for vote in srviewer.explain(photo, (101, 60), method="vq").votes:
        top, left, bottom, right = vote.box
        assert top < 50.75 < bottom
        assert left < 30.25 < right
        assert vote.label == vote.details["distances"].argmin()


@pytest.mark.parametrize("pixel", [(-1, 0), (192, 0), (0, 240), (1.5, 2), (1, 2, 3), 5])
def test_a_pixel_outside_the_output_is_refused(photo, pixel):
    with pytest.raises(srviewer.SrviewerError, match="192 rows and 240 columns"):
        srviewer.explain(photo, pixel, method="bicubic")


@pytest.mark.parametrize("method", ["bicubic", "cascade"])
def test_a_faint_shadow_draws_no_line_and_that_is_explained(method):
    icon = np.zeros((24, 24, 4))
    icon[..., 3] = 2 / 255
    icon[6:18, 6:18] = 1
    result = srviewer.upscale(icon, 2, method)
    on_white = result[..., :3] * result[..., 3:] + 1 - result[..., 3:]
    assert on_white.min() > 0.97
    explanation = srviewer.explain(icon, (11, 24), 2, method)
    assert explanation.parts["alpha weighting"] > 0.1
    assert explanation.value == pytest.approx(result[11, 24, 0], abs=1e-5)
