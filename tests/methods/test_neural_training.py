import dataclasses
import sys

import numpy as np
import pytest

import srviewer
from srviewer.imaging.planes import TO_YCBCR
from srviewer.methods.common import estimate
from srviewer.methods.common.damage import Damage
from srviewer.methods.core.model import shipped_model
from srviewer.methods.neural.network import shipped_network


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="training neural needs the torch extra")


def stripes(seed):
    """Hard stripes, which only a model that has seen their like can make as hard again."""
    rows, columns = np.indices((96, 96)) + np.random.default_rng(seed).integers(50, size=(2, 1, 1))
    return np.where((rows + 2 * columns) % 13 < 4, 200, 70).astype(np.uint8)


def score(**options):
    return srviewer.psnr(srviewer.upscale(srviewer.degrade(stripes(9)), **options), stripes(9), 8)


@pytest.fixture
def model(torch):
    return srviewer.train(stripes(0), 2, "neural", effort="fast", steps=2)


def test_without_pytorch_the_message_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(srviewer.SrviewerError, match=r'pip install "\.\[torch\]"'):
        srviewer.train(stripes(0), 2, "neural")


def test_training_and_enlarging_run_the_same_network(torch, monkeypatch, photo):
    from srviewer.methods.neural.training import forward

    monkeypatch.setattr(forward, "PRECISION", torch.float32)
    network, patches = (
        shipped_network("large-repair"),
        np.moveaxis(photo[:96, :48].reshape(2, 48, 48, 3), -1, 1),
    )
    damages = [Damage(luma_noise=5), Damage(softness=0.5, jpeg=1)]
    weights = {name: torch.tensor(array) for name, array in network.weights.items()}
    layers = forward.folded(weights, torch.tensor(np.stack([damage.code for damage in damages])), 2)
    trained = forward.enlarge(layers, network.architecture.dilations, forward.to_ycbcr(patches), 2).numpy()
    for damage, patch, expected in zip(damages, patches, trained, strict=True):
        tuned = network.tuned(damage, 2).for_planes(3)
        found, rim = np.zeros((3, 96, 96), np.float32), 2 * (tuned.reach - 2)
        tuned.add_to(found, np.float32(patch / 255), tuned.reach)
        found = np.tensordot(TO_YCBCR, found[:, 4:-4, 4:-4], 1)
        np.testing.assert_allclose(found[:, rim:-rim, rim:-rim], expected[:, rim:-rim, rim:-rim], atol=1e-4)


def test_fine_tuning_learns_the_users_kind_of_picture(torch, tmp_path):
    srviewer.train([stripes(0), stripes(1)], 2, "neural", effort="fast", steps=300).save(
        tmp_path / "mine.srmodel"
    )
    assert score(model=tmp_path / "mine.srmodel") > score(effort="fast", input="clean") + 3


def test_training_from_scratch_passes_bicubic(torch):
    mine = srviewer.train(stripes(0), 2, "neural", effort="fast", start="scratch", steps=100)
    assert score(model=mine) > score(method="bicubic") + 3


def test_a_stopped_training_goes_on_from_its_checkpoint(torch, tmp_path, cancel_after):
    options = {"effort": "fast", "steps": 20, "checkpoint": tmp_path / "kept"}
    with pytest.raises(srviewer.Cancelled):
        srviewer.train(stripes(0), 2, "neural", progress=cancel_after(0.8), **options)
    with pytest.raises(srviewer.SrviewerError, match="kept is not a checkpoint of these images and settings"):
        srviewer.train(stripes(1), 2, "neural", **options)
    seen = []
    srviewer.train(stripes(0), 2, "neural", progress=seen.append, **options)
    assert min(done for done in seen if done > 0.3) > 0.8


def test_a_file_that_is_no_checkpoint_is_left_alone(torch, tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(srviewer.SrviewerError, match="is not a checkpoint"):
        srviewer.train(stripes(0), 2, "neural", effort="fast", steps=1, checkpoint=path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize("scale", ["1", "3"])
def test_the_command_leaves_only_the_model(torch, command, tmp_path, scale):
    srviewer.write_image(tmp_path / "sharp.png", stripes(0))
    settings = ["--set", "steps=2", "--set", "effort=fast", "--noise", "5", "-s", scale]
    assert command("train", ".", "-m", "neural", "-o", "mine.srmodel", *settings).code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.srmodel", "sharp.png"]
    assert srviewer.upscale(stripes(1), model=tmp_path / "mine.srmodel").shape == (96 * int(scale),) * 2


@pytest.mark.parametrize(
    "setting", [{"noise": 4}, {"kernel": "box"}, {"input": "jpeg"}, {"effort": "balanced"}], ids=str
)
def test_a_model_refuses_what_it_cannot_heed(model, setting):
    with pytest.raises(srviewer.SrviewerError, match="train"):
        srviewer.upscale(stripes(0), model=model, **setting)


def test_a_model_for_any_damage_takes_amounts(torch, photo):
    mine = srviewer.train(photo, 2, "neural", effort="fast", input="noisy", steps=2)
    results = [srviewer.upscale(photo[:40, :40], model=mine, noise=noise) for noise in (0, 20)]
    assert np.abs(results[0] - results[1].astype(int)).mean() > 0.5


def test_a_model_with_a_wrong_array_is_refused(model):
    broken = dataclasses.replace(model, arrays={**model.arrays, "body1": model.arrays["body1"][:3]})
    with pytest.raises(srviewer.SrviewerError, match="its body1 array is missing or wrong"):
        srviewer.upscale(stripes(0), model=broken)


def test_the_estimator_is_trained_as_it_is_run(torch, monkeypatch, photo):
    from srviewer.methods.core.engine import pose_problem
    from srviewer.methods.neural.training import estimator, forward

    monkeypatch.setattr(estimator, "PRECISION", torch.float32)
    monkeypatch.setattr(estimate, "_FEWEST_PIXELS", (0, 1))  # one square alone would be trusted less
    image = srviewer.degrade(photo, noise=12)[: estimate.SIDE, : estimate.SIDE]
    weights = {name: torch.tensor(array) for name, array in shipped_model("damage").arrays.items()}
    features = estimator.square_features(weights, forward.to_ycbcr(np.moveaxis(image, -1, 0)[None]))
    trained = Damage.from_code(estimate.conclude(weights, features[None], torch)[0, 2:].numpy())
    assert estimate.estimate_damage(pose_problem(image, 2)).damage.luma_noise == pytest.approx(
        trained.luma_noise, rel=1e-3
    )


def test_no_step_leaps_when_only_some_rows_have_a_gradient(torch):
    """As the rows of the scales have: a step trains one scale."""
    from srviewer.methods.neural.training.soap import Soap

    random, weight = np.random.default_rng(0), torch.zeros(4, 32)
    optimiser, longest = Soap([weight]), 0
    for _ in range(300):
        before, weight.grad = weight.clone(), torch.zeros(4, 32)
        row = random.choice(4, p=[0.02, 0.2, 0.08, 0.7])
        weight.grad[row] = torch.tensor(random.normal(size=32) * np.logspace(-6, 0, 32))
        optimiser.step(1)
        longest = max(longest, float((weight - before).norm()))
    assert longest <= weight.numel() ** 0.5 + 0.01
