"""The quality that the manual promises, on the public test sets."""

from pathlib import Path

import numpy as np
import pytest

import srviewer
from srviewer.imaging.files import list_images, read_image

TARGETS = [
    ({"method": "vq", "training": "self"}, 2, 35.45, 31.50),
    ({"method": "vq"}, 2, 35.60, 31.60),
    ({"method": "vq"}, 3, 31.60, 28.40),
    ({"method": "vq"}, 4, 29.45, 26.70),
    ({"method": "cascade", "effort": "fast"}, 2, 36.60, 32.35),
    ({"method": "cascade"}, 2, 37.00, 32.63),
    ({"method": "cascade"}, 3, 32.75, 29.28),
    ({"method": "cascade"}, 4, 30.48, 27.49),
    ({"method": "cascade", "effort": "best"}, 2, 37.25, 32.80),
    ({"method": "cascade", "effort": "best"}, 3, 33.16, 29.43),
    ({"method": "cascade", "effort": "best"}, 4, 30.70, 27.59),
    ({"effort": "fast"}, 2, 37.10, 32.70),
    ({}, 2, 37.45, 32.95),
    ({}, 4, 31.30, 27.95),
    ({"effort": "best"}, 2, 37.60, 33.05),
]


def images(folder):
    return [read_image(path).pixels for path in list_images(folder)]


def mean_psnr(inputs, truths, scale=2, **options):
    results = (srviewer.upscale(small, scale, **options) for small in inputs)
    return np.mean([srviewer.psnr(*pair, border=scale) for pair in zip(results, truths, strict=True)])


@pytest.mark.parametrize(("options", "scale", "set5", "set14"), TARGETS)
def test_clean_inputs(public_data, options, scale, set5, set14):
    for name, target in {"set5": set5, "set14": set14}.items():
        folder = public_data / name / f"x{scale}"
        assert mean_psnr(images(folder / "input"), images(folder / "truth"), scale, **options) >= target


@pytest.mark.parametrize(
    ("damage", "least_gain"),
    [({"jpeg": quality}, 0.7) for quality in (50, 75, 90)]
    + [({"kernel": kernel}, 0) for kernel in ("box", "lanczos", "gaussian")]
    + [({"noise": 5}, 0)],
)
@pytest.mark.parametrize("method", ["cascade", "neural"])
def test_damaged_inputs(public_data, damage, least_gain, method):
    truths = images(public_data / "set14" / "x2" / "truth")
    inputs = [srviewer.degrade(truth, **damage) for truth in truths]
    assert mean_psnr(inputs, truths, method=method) - mean_psnr(inputs, truths, method="bicubic") > least_gain


@pytest.mark.parametrize("method", ["cascade", "neural"])
def test_clean_inputs_lose_nothing_to_the_automatic_choice(public_data, method):
    inputs, truths = (images(public_data / "set14" / "x2" / part) for part in ("input", "truth"))
    assert (
        mean_psnr(inputs, truths, method=method)
        >= mean_psnr(inputs, truths, method=method, input="clean") - 0.03
    )


@pytest.mark.parametrize(("training", "margin"), [("faces", 2.25), ("self", 2.03)])
def test_the_papers_margins_on_faces(public_data, training, margin):
    truths = [face for subject in range(21, 41) for face in images(public_data / "orl" / f"s{subject}")]
    inputs = [srviewer.degrade(truth) for truth in truths]
    learned = mean_psnr(inputs, truths, method="vq", training=training)
    assert learned - mean_psnr(inputs, truths, method="bilinear") >= margin


@pytest.fixture
def everyday_gain(public_data, monkeypatch):
    """In RGB PSNR over bicubic on Set14, as the quality benchmark measures it."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    import quality

    def gain(kind, scale, **options):
        pairs = quality.everyday_pairs(public_data, scale, kind)
        return np.mean(
            [
                quality.rgb_gain(srviewer.upscale(small, scale, **options), small, truth)
                for small, truth in pairs
            ]
        )

    return gain


EVERYDAY = {
    "clean": 2.27,
    "web": 0.69,
    "resaved": 0.7,
    "webp": 1.03,
    "phone": 1.12,
    "soft": 3.95,
    "grain": 1.91,
    "box": 1.02,
}


def test_everyday_inputs_are_repaired_untold(everyday_gain):
    gains = {kind: everyday_gain(kind, 2, look=0) for kind in EVERYDAY}
    assert {kind for kind, gain in gains.items() if gain < EVERYDAY[kind]} == set()
    assert np.mean(list(gains.values())) >= 1.65


@pytest.mark.parametrize("scale", [2, 4])
@pytest.mark.parametrize("kind", EVERYDAY)
def test_the_automatic_look_stays_truer_than_bicubic(everyday_gain, kind, scale):
    assert everyday_gain(kind, scale) >= 0.2
