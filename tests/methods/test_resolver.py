"""One resolver gives every way in the same settings."""

import inspect
from dataclasses import make_dataclass, replace

import numpy as np
import pytest

import srviewer
from srviewer.methods.core import registry
from srviewer.methods.core.parameters import parameter
from srviewer.methods.core.registry import METHODS, RESERVED_NAMES, resolve


@pytest.fixture(scope="module")
def noise_model(photo):
    return srviewer.train([photo], 3, degradation=srviewer.Degradation(noise=10), classes=4)


def test_a_model_goes_over_the_preset_and_values_go_over_both(noise_model):
    chosen = resolve(None, {"model": noise_model, "preset": "as-published", "classes": "9"})
    assert chosen.method.name == "vq"
    assert (chosen.values["constraint"], chosen.values["classes"]) == ("none", 9)


def test_choosing_a_model_brings_its_settings_and_dropping_it_takes_them_away(noise_model):
    before = resolve("vq", {"training": "self+general", "classes": 9})
    chosen = before.changed({"model": noise_model})
    assert chosen == resolve("vq", {"training": "self+general", "model": noise_model})
    assert chosen.changed({"classes": 2}).values == chosen.values | {"classes": 2}
    assert chosen.changed({"model": ""}) == resolve("vq", {"training": "self+general"})


def test_explain_takes_the_scale_from_the_model_as_upscale_does(noise_model, photo):
    small = photo[:20, :20, 1]
    explanation = srviewer.explain(small, (50, 55), model=noise_model)
    assert explanation.value == pytest.approx(srviewer.upscale(small, model=noise_model)[50, 55], abs=0.501)
    with pytest.raises(srviewer.SrviewerError, match="trained for ×3, not ×2"):
        srviewer.explain(small, (5, 5), 2, model=noise_model)


def test_a_parameter_that_a_keyword_would_swallow_is_refused():
    parameters = make_dataclass("P", [("strength", float, parameter(1.0, "", "", high=2))], frozen=True)
    with pytest.raises(srviewer.SrviewerError, match="cannot have a parameter 'strength'"):
        registry.add(replace(METHODS["bicubic"], name="strong", parameters=parameters))
    assert "strong" not in METHODS


@pytest.mark.parametrize("function", ["upscale", "upscale_file", "explain", "train"])
def test_every_keyword_is_reserved(function):
    keywords = inspect.signature(getattr(srviewer, function)).parameters.values()
    names = {keyword.name for keyword in keywords if keyword.kind is not keyword.VAR_KEYWORD}
    assert names - RESERVED_NAMES == ({"quality"} if function == "upscale_file" else set())


def test_a_methods_quality_is_not_taken_for_the_files(photo, tmp_path):
    srviewer.write_image(tmp_path / "in.png", photo)
    settings = {"input": "jpeg", "quality": 20}
    srviewer.upscale_file(tmp_path / "in.png", tmp_path / "out.png", 2, "cascade", settings=settings)
    written = srviewer.read_image(tmp_path / "out.png").pixels
    np.testing.assert_array_equal(written, srviewer.upscale(photo, 2, "cascade", **settings))
    assert (written != srviewer.upscale(photo, 2, "cascade", input="jpeg")).any()


def test_a_name_is_registered_once():
    with pytest.raises(srviewer.SrviewerError, match="already a method 'vq'"):
        registry.add(METHODS["vq"])


def test_a_method_keeps_to_its_own_scales(monkeypatch, photo):
    monkeypatch.setitem(METHODS, "doubler", replace(METHODS["backprojection"], name="doubler", scales=(2,)))
    twice = srviewer.upscale(srviewer.upscale(photo, 2, "doubler"), 2, "doubler")
    np.testing.assert_array_equal(srviewer.upscale(photo, 4, "doubler"), twice)
    with pytest.raises(srviewer.SrviewerError, match="must be 2, not 4"):
        srviewer.explain(photo, (0, 0), 4, "doubler")
