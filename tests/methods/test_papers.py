"""The preset *As published* against the plain scripts in ``examples``, which share no code with it.

The scripts' resampling is replaced by the benchmarks' bicubic, which the preset assumes.
"""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import sklearn.cluster  # noqa: F401  # its OpenMP must be loaded to be limited
from skimage import data
from threadpoolctl import threadpool_limits

import srviewer
from srviewer.imaging.resampling import resize, shrink
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.registry import resolve

EXAMPLES = Path(__file__).parents[2] / "examples"
TRUTH = data.camera()[80:224, 180:324] / 255


@pytest.fixture(autouse=True)
def one_thread():
    """On a busy machine, BLAS's threads wait for each other far longer than these small fits take."""
    with threadpool_limits(1):
        yield


def example(name, **replacements):
    names = runpy.run_path(EXAMPLES / f"{name}_paper.py")["train"].__globals__
    names.update(replacements)
    return SimpleNamespace(**names)


def vq_paper(scale=2):
    return example("vq", Z=scale, shrink=lambda image: shrink(image, scale).astype(float))


def gmm_paper(scale=2):
    return example("gmm", S=scale, resizing=lambda old, new: resize(np.eye(old), (new, old)).astype(float))


def published(method, small, scale=2, **values):
    return resolve(method, {"preset": "As published", **values}).fit(pose_problem(small, scale))


def levels_apart(first, second):
    return 255 * np.sqrt(np.mean(np.square(first - second)))


@pytest.mark.parametrize("name", ["vq", "gmm"])
def test_each_script_runs_and_beats_interpolation(name, capsys):
    runpy.run_path(EXAMPLES / f"{name}_paper.py", run_name="__main__")
    baseline, *learned = (float(line.split()[-2]) for line in capsys.readouterr().out.splitlines())
    assert min(learned) > baseline


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_vq_reconstructs_as_the_paper_does(scale):
    # Noise leaves no block flat. On those the preset fades its bias out, and the paper does not.
    small = srviewer.degrade(TRUTH, scale, noise=10)
    fitted = published("vq", small, scale)
    ours = fitted.enlarger
    weights = np.concatenate([ours.predictors, ours.biases[..., None]], axis=2).transpose(0, 2, 1)
    paper = vq_paper(scale).reconstruct(small, ours.codebook.astype(float), weights)
    assert np.percentile(np.abs(fitted.run() - paper), 99) < 1e-5  # a block between classes may go either way


@pytest.mark.parametrize(("classes", "share"), [(1, 0.01), (28, 0.33)])  # two starts give two codebooks
def test_vq_learns_as_the_paper_does(classes, share):
    truth = data.camera()[:384, :384] / 255
    small, paper = srviewer.degrade(truth), vq_paper()
    theirs = paper.reconstruct(small, *paper.train(small, classes))
    ours = published("vq", small, training="self", classes=classes).run()
    assert srviewer.psnr(ours, truth) == pytest.approx(srviewer.psnr(theirs, truth), abs=0.1)
    assert levels_apart(ours, theirs) < share * levels_apart(paper.bilinear(small), theirs)


@pytest.mark.parametrize("scale", [2, 3])
def test_gmm_with_one_component_has_the_papers_pixels(scale):
    small, paper = srviewer.degrade(TRUTH, scale), gmm_paper(scale)
    theirs = paper.reconstruct(small, paper.train(small, [1]))
    ours = published("gmm", small, scale, components=1).run()
    assert levels_apart(ours, theirs) < 0.1


def test_gmm_learns_as_the_paper_does():
    small, paper = srviewer.degrade(TRUTH), gmm_paper()
    theirs, ours = paper.reconstruct(small, paper.train(small)), published("gmm", small).run()
    assert srviewer.psnr(ours, TRUTH) == pytest.approx(srviewer.psnr(theirs, TRUTH), abs=0.1)
    assert levels_apart(ours, theirs) < 0.1 * levels_apart(paper.resized(small, 2), theirs)
