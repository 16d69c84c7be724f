"""The quality that the manual promises, on the public test sets."""

import numpy as np
import pytest

import srviewer
from srviewer.imaging.files import list_images, read_image

TARGETS = [
    ({"method": "vq", "training": "self"}, 2, 35.45, 31.50),
    ({"method": "vq"}, 2, 35.60, 31.60),
    ({"method": "vq"}, 3, 31.60, 28.40),
    ({"method": "vq"}, 4, 29.45, 26.70),
    ({"effort": "fast"}, 2, 36.60, 32.35),
    ({}, 2, 37.00, 32.63),
    ({}, 3, 32.75, 29.28),
    ({}, 4, 30.48, 27.49),
    ({"effort": "best"}, 2, 37.25, 32.80),
    ({"effort": "best"}, 3, 33.16, 29.43),
    ({"effort": "best"}, 4, 30.70, 27.59),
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
def test_damaged_inputs(public_data, damage, least_gain):
    truths = images(public_data / "set14" / "x2" / "truth")
    inputs = [srviewer.degrade(truth, **damage) for truth in truths]
    assert mean_psnr(inputs, truths) - mean_psnr(inputs, truths, method="bicubic") > least_gain


def test_clean_inputs_lose_nothing_to_the_automatic_choice(public_data):
    inputs, truths = (images(public_data / "set14" / "x2" / part) for part in ("input", "truth"))
    assert mean_psnr(inputs, truths) >= mean_psnr(inputs, truths, input="clean") - 0.03


@pytest.mark.parametrize(("training", "margin"), [("faces", 2.25), ("self", 2.03)])
def test_the_papers_margins_on_faces(public_data, training, margin):
    truths = [face for subject in range(21, 41) for face in images(public_data / "orl" / f"s{subject}")]
    inputs = [srviewer.degrade(truth) for truth in truths]
    learned = mean_psnr(inputs, truths, method="vq", training=training)
    assert learned - mean_psnr(inputs, truths, method="bilinear") >= margin
