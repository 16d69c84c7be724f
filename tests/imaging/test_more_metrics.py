"""The peak, BasicSR's luma, and the metrics that are measured on request, against their references."""

import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tifffile
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import srviewer
from srviewer.comparison.samples import SAMPLES
from srviewer.errors import SrviewerError
from srviewer.imaging.metrics import Protocol, score

WANG = {"gaussian_weights": True, "use_sample_covariance": False}


@pytest.fixture(scope="module")
def pair(photo):
    return srviewer.upscale(srviewer.degrade(photo), 2, "bilinear"), photo


@pytest.mark.parametrize(
    ("dtype", "factor", "offset", "peak"),
    [
        ("f4", 1, 0, 255),
        ("u2", 16, 0, 4095),
        ("i2", 16, -1000, 4095),
        ("i8", 1, 0, 255),
        ("f8", 2 / 255, -1, 2),
    ],
)
def test_an_unknown_white_is_refused_until_the_peak_is_given(pair, dtype, factor, offset, peak):
    ours, true = ((image[..., 1] * float(factor) + offset).astype(dtype) for image in pair)
    with pytest.raises(SrviewerError, match="Set the peak"):
        srviewer.psnr(ours, true)
    found, (true, ours) = score(ours, true, Protocol(peak=peak)), np.float64([true, ours])
    assert found.psnr == pytest.approx(peak_signal_noise_ratio(true, ours, data_range=peak), abs=1e-4)
    assert found.ssim == pytest.approx(structural_similarity(true, ours, data_range=peak, **WANG), abs=1e-4)


def test_a_result_on_another_scale_than_its_truth_is_refused(pair):
    ours, true = (image[..., 1] for image in pair)
    for result, truth in [
        (ours * 1.0, true),
        (ours * 1.0, true / 255),
        (ours * np.uint16(16), true * np.uint16(257)),
    ]:
        with pytest.raises(SrviewerError, match="not on one scale"):
            srviewer.psnr(result, truth)
    for result in (ours * 1.0, ours / 255):
        assert srviewer.psnr(result, true, peak=255) == pytest.approx(srviewer.psnr(ours, true))


def test_the_command_states_the_peak_of_a_signed_tiff(command, pair):
    for name, image in zip(("a.tif", "b.tif"), pair, strict=True):
        tifffile.imwrite(name, image[..., 1].astype(np.int16) * 4)
    assert "Set the peak" in command("score", "a.tif", "b.tif").err
    out = command("score", "a.tif", "b.tif", "--peak", 1020).out
    assert f"PSNR {srviewer.psnr(*(image[..., 1] for image in pair)):.2f}" in out and "peak 1020" in out


@pytest.mark.parametrize("grey", [False, True])
def test_basicsr_does_not_round_and_reads_grey_as_colour(pair, grey):
    images = [image[..., 1] for image in pair] if grey else pair
    ours, true = (
        np.atleast_3d(image) / 255 * np.ones(3) @ [65.481, 128.553, 24.966] + 16 for image in images
    )
    found = score(*images, Protocol(channel="basicsr"))
    assert found.psnr == pytest.approx(peak_signal_noise_ratio(true, ours, data_range=255), abs=1e-4)
    assert found.ssim == pytest.approx(structural_similarity(true, ours, data_range=255, **WANG), abs=1e-5)


def batches(*images):
    torch = pytest.importorskip("torch")
    return [torch.from_numpy(np.float32(image / 255)).permute(2, 0, 1)[None] for image in images]


@pytest.mark.parametrize("shape", [(176, 288), (163, 277)])
def test_ms_ssim_equals_pytorch_msssim(shape):
    reference = pytest.importorskip("pytorch_msssim")
    truth = srviewer.read_image(SAMPLES[0].path).pixels
    images = [
        i[: shape[0], : shape[1]]
        for i in (srviewer.upscale(srviewer.degrade(truth, 4), 4, "bilinear"), truth)
    ]
    found = score(*images, Protocol(channel="rgb"), only=["ms-ssim"])
    assert found["ms-ssim"] == pytest.approx(
        float(reference.ms_ssim(*batches(*images), data_range=1)), abs=1e-5
    )


def test_ms_ssim_needs_five_scales(pair):
    with pytest.raises(SrviewerError, match="over 160 pixels"):
        score(*pair, Protocol(), only=["ms-ssim"])


@pytest.fixture
def reference_backbone(monkeypatch, tmp_path):
    """Gives the reference packages the VGG-16 that we use, with random weights that need no download."""
    torch = pytest.importorskip("torch")
    from safetensors.torch import save_file

    from srviewer.imaging.metrics import perceptual, vgg

    torch.manual_seed(0)
    layers, channels = [], 3
    for width, count in ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3)):
        for _ in range(count):
            layers += [torch.nn.Conv2d(channels, width, 3, padding=1), torch.nn.ReLU()]
            torch.nn.init.kaiming_normal_(layers[-2].weight)
            channels = width
        layers.append(torch.nn.MaxPool2d(2))
    network = torch.nn.ModuleDict({"features": torch.nn.Sequential(*layers)})
    save_file(network.state_dict(), tmp_path / "vgg.safetensors")
    monkeypatch.setattr(vgg, "hf_hub_download", lambda *_: tmp_path / "vgg.safetensors")
    monkeypatch.setattr(perceptual, "_backbone", vgg.Vgg)
    models = SimpleNamespace(vgg16=lambda **_: network)
    monkeypatch.setitem(sys.modules, "torchvision", SimpleNamespace(models=models, transforms=None))
    return torch


@pytest.mark.filterwarnings("ignore")  # the reference packages' own
def test_lpips_and_dists_equal_their_authors_packages(reference_backbone, pair):
    import lpips
    from DISTS_pytorch import DISTS

    images, dists = [image[:41, :50] for image in pair], DISTS(load_weights=False)
    weights = reference_backbone.load(Path(find_spec("DISTS_pytorch").origin).with_name("weights.pt"))
    dists.alpha.data, dists.beta.data = weights["alpha"], weights["beta"]
    found = score(*images, Protocol(), only=["lpips", "dists"])
    assert found.lpips == pytest.approx(
        float(lpips.LPIPS(net="vgg")(*batches(*images), normalize=True)), abs=1e-5
    )
    assert found.dists == pytest.approx(float(dists(*batches(*images))), abs=1e-5)
