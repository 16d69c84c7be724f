"""Functions, Python files, installed packages, the models folder and PyTorch weights."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import srviewer
from srviewer.comparison.persistence.comparison_file import from_document
from srviewer.errors import SrviewerError
from srviewer.methods.core import registry

MINE = "def upscale(image, scale):\n    return image.repeat(scale, 0).repeat(scale, 1) // {}\n"


def repeated(image, scale):
    return image.repeat(scale, 0).repeat(scale, 1)


@pytest.fixture
def fresh_registry():
    before = dict(registry.METHODS)
    registry.add_installed.cache_clear()
    yield
    registry.METHODS.clear()
    registry.METHODS.update(before)
    registry.add_installed.cache_clear()


@pytest.mark.parametrize("shape", [(1100, 9, 3), (7, 5)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_function_gets_the_whole_image_once_and_its_pixels_are_kept(shape, dtype):
    image, calls = np.random.default_rng(0).integers(0, 200, shape).astype(dtype), []

    def flipped(given, scale):
        calls.append(given)
        return repeated(given[::-1], scale)

    np.testing.assert_array_equal(srviewer.upscale(image, 3, flipped), repeated(image[::-1], 3))
    assert len(calls) == 1 and calls[0].dtype == dtype


@pytest.mark.parametrize("white", [1, 255])
def test_floats_may_come_back_on_either_scale(photo, white):
    result = srviewer.upscale(photo, 2, lambda image, scale: repeated(image, scale) * (white / 255))
    np.testing.assert_array_equal(result, repeated(photo, 2))


def test_a_function_reaches_any_size_and_keeps_alpha(photo):
    assert srviewer.upscale(np.dstack([photo, photo[..., 0]]), 5, repeated).shape == (480, 600, 4)


def test_a_file_is_reloaded_and_enlarges_a_batch(command, photo, tmp_path):
    (tmp_path / "in").mkdir()
    for name in "ab":
        srviewer.write_image(tmp_path / "in" / f"{name}.png", photo)
    for divisor in (1, 2):
        (tmp_path / "mine.py").write_text(MINE.format(divisor))
        assert "with mine" in command("upscale", "in", "-o", f"out{divisor}", "-m", "mine.py").out
        np.testing.assert_array_equal(
            srviewer.read_image(f"out{divisor}/b.png").pixels, repeated(photo, 2) // divisor
        )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("def upscale(image, scale):\n    return 1 / 0", "mine.py failed at line 2: ZeroDivisionError"),
        ("def upscale(:", "SyntaxError"),
        ("raise SystemExit(2)", "failed at line 1"),
        ("def other(): pass", "no function upscale"),
        ("def upscale(image, scale): pass", "returned nothing"),
        ("upscale = lambda image, scale: image", "returned 120×96 pixels, and ×2 of its input is 240×192"),
        ("upscale = lambda image, s: image.repeat(s, 0).repeat(s, 1) * 300.0", "on the input's scale"),
    ],
)
def test_a_faulty_file_is_told_why(photo, tmp_path, text, reason):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(SrviewerError, match=reason):
        srviewer.upscale(photo, 2, tmp_path / "mine.py")


@pytest.mark.parametrize(
    "entries",
    [
        {"methods": ["bicubic", "python"], "parameters": {"python": {"file": "mine.py"}}},
        {"methods": ["bicubic"], "parameters": {"python": {"file": "mine.py"}}, "method": "python"},
        {"methods": ["bicubic"], "extras": [{"method": "python", "parameters": {"file": "mine.py"}}]},
    ],
)
def test_a_document_names_its_python_files_and_leaves_them_out(tmp_path, entries):
    (tmp_path / "mine.py").write_text(MINE.format(1))
    document = {"image": {"sample": "cat.png"}} | entries
    saved = from_document(document, tmp_path)
    assert saved.scripts == (tmp_path / "mine.py",) and "mine.py" in saved.warnings[0]
    assert (saved.setup.methods, saved.setup.specs, saved.setup.extras) == (("bicubic",), {}, ())
    assert from_document(document, tmp_path, run_python=True).setup != saved.setup


def test_a_document_cannot_name_a_python_file_as_a_method(tmp_path):
    with pytest.raises(SrviewerError, match="no method"):
        from_document({"image": {"sample": "cat.png"}, "methods": ["mine.py"]}, tmp_path)


def test_a_package_adds_methods_and_a_broken_one_harms_no_other(
    command, photo, tmp_path, monkeypatch, fresh_registry
):
    (tmp_path / "lab_methods.py").write_text(MINE.format(1))
    (info := tmp_path / "lab-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[srviewer.methods]\nbroken = absent:upscale\nblocky = lab_methods:upscale\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    np.testing.assert_array_equal(srviewer.upscale(photo, 2, "blocky"), repeated(photo, 2))
    run = command("methods")
    assert "blocky: From lab 1.0." in run.out and "broken, from lab 1.0, fails to load" in run.err


def test_our_own_methods_never_import_pytorch():
    code = "import sys, numpy, srviewer; srviewer.evaluate; srviewer.upscale(numpy.zeros((9, 9), 'u1'))"
    code += "; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.fixture
def spandrel():
    pytest.importorskip("torch")
    from srviewer.methods.external.torch_network import import_spandrel

    return import_spandrel()


def spandrels_own(spandrel, path, image):
    import torch

    batch = torch.from_numpy(np.float32(image / 255)).permute(2, 0, 1)[None]
    return spandrel.ModelLoader().load_from_file(path)(batch)[0].permute(1, 2, 0).numpy() * 255


@pytest.mark.parametrize("suffix", [".pth", ".safetensors"])
def test_weights_in_the_models_folder_give_spandrels_pixels(
    spandrel, command, photo, tmp_path, monkeypatch, fresh_registry, suffix
):
    import torch
    from safetensors.torch import save_file
    from spandrel.architectures.Compact import Compact

    torch.manual_seed(0)
    weights, path = Compact(num_feat=4, num_conv=2, upscale=3).state_dict(), tmp_path / f"tiny{suffix}"
    torch.save({"params_ema": weights}, path) if suffix == ".pth" else save_file(weights, path)
    monkeypatch.setenv("SRVIEWER_MODELS", str(tmp_path))
    assert "tiny" in [entry["name"] for entry in json.loads(command("methods", "--json").out)]
    image = np.tile(photo[:9], (1, 3, 1))  # wider than a tile
    np.testing.assert_allclose(
        srviewer.upscale(image, method="tiny"), spandrels_own(spandrel, path, image), atol=0.501
    )


def test_a_published_network_gives_spandrels_pixels(spandrel, public_data, photo):
    path, image = public_data.parent / "peers" / "realesr-general-x4v3.pth", photo[:24, :31]
    np.testing.assert_allclose(
        srviewer.upscale(image, model=path), spandrels_own(spandrel, path, image), atol=0.501
    )


def test_pickled_code_is_not_run(spandrel, photo, tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "net.pth").write_bytes(pickle.dumps(Marker()))
    with pytest.raises(SrviewerError, match="holds more than weights"):
        srviewer.upscale(photo, model=tmp_path / "net.pth")
    assert not (tmp_path / "ran").exists()
