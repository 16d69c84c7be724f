import dataclasses
import json
import tracemalloc

import numpy as np
import pytest

import srviewer
from srviewer.comparison.samples import SAMPLES
from srviewer.errors import Cancelled
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.files import read_image, write_image

QUICK = {"vq": {"classes": 12}, "cascade": {"effort": "fast", "patches": 0.2}}


@pytest.fixture(scope="module", params=list(QUICK))
def model(request):
    others = [read_image(sample.path).pixels[:256, :256] for sample in SAMPLES[1:]]
    return srviewer.train(others, 2, request.param, **QUICK[request.param])


def test_a_saved_model_brings_its_settings_and_beats_bicubic_on_another_image(model, photo, tmp_path):
    path = tmp_path / "modèle.srmodel"
    model.save(path)
    small = srviewer.degrade(photo)
    result = srviewer.upscale(small, model=path)
    np.testing.assert_array_equal(
        result, srviewer.upscale(small, 2, model.method, model=model, **QUICK[model.method])
    )
    assert srviewer.psnr(result, photo) > srviewer.psnr(srviewer.upscale(small, 2, "bicubic"), photo) + 1
    with pytest.raises(srviewer.SrviewerError, match="exists"):
        model.save(path)


def test_a_model_for_something_else_is_refused_by_name(model, photo, tmp_path):
    path = tmp_path / "mine.srmodel"
    model.save(path)
    with pytest.raises(srviewer.SrviewerError, match=r"mine\.srmodel.*×2"):
        srviewer.upscale(photo, 3, model=path)
    with pytest.raises(srviewer.SrviewerError, match=rf"mine\.srmodel is a {model.method} model"):
        srviewer.upscale(photo, 2, next(name for name in QUICK if name != model.method), model=path)


def test_a_damaged_file_is_refused_by_name(model, photo, tmp_path):
    model.save(tmp_path / "whole.srmodel")
    whole = (tmp_path / "whole.srmodel").read_bytes()
    middle = len(whole) // 2
    for index, content in enumerate(
        [b"", b"text", whole[:middle], whole[:middle] + bytes(64) + whole[middle + 64 :]]
    ):
        path = tmp_path / f"bad{index}.srmodel"
        path.write_bytes(content)
        with pytest.raises(srviewer.SrviewerError, match=rf"bad{index}\.srmodel is damaged"):
            srviewer.upscale(photo, model=path)


def test_arrays_of_the_wrong_shape_never_reach_a_kernel(model, photo):
    for name in model.arrays.keys() - {"pairs", "pair_steps"}:
        broken = dataclasses.replace(model, arrays={**model.arrays, name: model.arrays[name][..., :-1]})
        with pytest.raises(srviewer.SrviewerError, match="damaged"):
            srviewer.upscale(photo, model=broken)


def test_a_model_from_the_future_says_so(tmp_path):
    header = json.dumps({"format": "srviewer model", "version": 99}).encode()
    np.savez(tmp_path / "new.npz", header=np.frombuffer(header, np.uint8))
    with pytest.raises(srviewer.SrviewerError, match="newer srviewer"):
        srviewer.load_model(tmp_path / "new.npz")


def test_unusable_files_are_named_and_subfolders_searched(photo, tmp_path):
    (tmp_path / "deep").mkdir()
    write_image(tmp_path / "deep" / "good.png", photo)
    write_image(tmp_path / "tiny.png", photo[:5, :5])
    (tmp_path / "cut.png").write_bytes(b"\x89PNG")
    cut, tiny = srviewer.train(tmp_path, classes=4).skipped
    assert "cut.png" in cut
    assert "tiny.png is too small" in tiny
    with pytest.raises(srviewer.SrviewerError, match=r"no image to train on.*cut\.png"):
        srviewer.train(tmp_path / "cut.png")


@pytest.mark.parametrize("method", list(QUICK))
def test_flat_images_train_a_harmless_model(method, photo):
    flat = srviewer.train([np.full((24, 24), 90, np.uint8)], 2, method, **QUICK[method])
    small = photo / 255
    assert np.abs(srviewer.upscale(small, model=flat) - srviewer.upscale(small, 2, "bicubic")).mean() < 0.02


@pytest.mark.parametrize("method", list(QUICK))
def test_training_can_be_cancelled(method, photo, cancel_after):
    with pytest.raises(Cancelled):
        srviewer.train([photo], 2, method, progress=cancel_after(0.5), **QUICK[method])


def test_a_model_for_damaged_inputs_does_not_restore_the_damage(photo):
    model = srviewer.train([photo], degradation=Degradation(jpeg=50), classes=4)
    assert model.degradation["jpeg"] == 50
    assert model.settings["constraint"] == "none"


def test_memory_does_not_grow_with_the_number_of_images():
    def peak(count):
        tracemalloc.start()
        srviewer.train([SAMPLES[0].path] * count, classes=4, augment=False)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(1)
    assert peak(24) < 1.2 * peak(3)
