import dataclasses
import json
import unicodedata

import numpy as np
import pytest
from PIL import Image
from skimage import data

from srviewer.comparison.camera import Camera
from srviewer.comparison.persistence.comparison_file import (
    from_document,
    load_comparison,
    save_comparison,
    to_document,
)
from srviewer.comparison.samples import SAMPLES
from srviewer.comparison.setup import Layout, Mode, Pasted, Setup, View
from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.imaging.degradation import Degradation
from srviewer.imaging.files import read_image
from srviewer.imaging.metrics import Protocol
from srviewer.imaging.tiling import Region
from srviewer.methods.core.registry import METHODS, resolve
from srviewer.methods.core.spec import MethodSpec


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "study"
    (folder / "images").mkdir(parents=True)
    Image.fromarray(data.astronaut()[60:120, 150:222]).save(folder / "images" / "café 猫.png")
    Image.fromarray(data.astronaut()[61:121, 150:222]).save(folder / "theirs.png")
    return folder


@pytest.fixture
def original(folder):
    comparison = Comparison()
    comparison.open(
        folder / "images" / "café 猫.png",
        mode=Mode.SCORE,
        scale=3,
        methods=("bilinear", "vq"),
        specs={"vq": resolve("vq", {"training": "self", "classes": 4})},
        degradation=Degradation("gaussian", 1.3, noise=2, seed=7),
        protocol=Protocol(5, "rgb"),
        boxes=(Region(3, 4, 23, 34),),
    )
    comparison.pin("vq")
    comparison.set_parameters("vq", classes=2)
    comparison.add_outside(folder / "theirs.png")
    comparison.look(
        layout=Layout.WIPE, selected="pinned-1", other="truth", wipe=0.3, camera=Camera(20.5, 9, 6)
    )
    save_comparison(folder / "a.srcompare", comparison.setup, comparison.view)
    return comparison


def reopened(path):
    comparison = Comparison()
    comparison.restore(*load_comparison(path)[:2])
    return comparison


def numbers(comparison):
    return {pane.id: (pane.title, pane.score) for pane in comparison.panes}


def test_it_reopens_to_the_same_numbers_after_its_folder_has_moved(original, folder):
    path = folder.rename(folder.with_name("moved")) / "a.srcompare"
    again = reopened(path)
    assert numbers(again) == numbers(original)
    assert len({pane.score.psnr for pane in again.panes if pane.is_scored}) == 4
    assert (again.view, again.setup.boxes) == (original.view, original.setup.boxes)
    assert load_comparison(path).warnings == ()
    assert path.stat().st_size < 2000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_it_survives_being_saved_again_by_an_editor(original, folder, encoding, line_end):
    path = folder / "a.srcompare"
    before = load_comparison(path)
    path.write_text(path.read_text(encoding="utf-8"), encoding=encoding, newline=line_end)
    assert load_comparison(path) == before


def test_accents_may_be_composed_or_not(original, folder):
    path = folder / "a.srcompare"
    path.write_text(unicodedata.normalize("NFD", path.read_text(encoding="utf-8")), encoding="utf-8")
    assert load_comparison(path).setup.image.samefile(original.setup.image)


def test_changed_and_missing_files_are_named(original, folder):
    image = folder / "images" / "café 猫.png"
    Image.open(image).rotate(180).save(image)
    (folder / "theirs.png").unlink()
    changed, missing = load_comparison(folder / "a.srcompare").warnings
    assert "café 猫.png has changed" in changed and "theirs.png is missing" in missing
    assert [pane.id for pane in reopened(folder / "a.srcompare").panes if pane.error] == ["outside-1"]
    image.unlink()
    with pytest.raises(SrviewerError, match=r"café 猫\.png is missing"):
        load_comparison(folder / "a.srcompare")


def test_models_are_linked_relatively_and_samples_by_name(folder):
    specs = {"onnx": resolve("onnx", {"model": folder / "net.onnx"})}
    document = to_document(Setup(SAMPLES[0].path, methods=("onnx",), specs=specs), View(), folder)
    assert document["image"]["sample"] == SAMPLES[0].path.name
    saved = from_document(document, folder / "images")
    assert saved.setup.specs["onnx"].model == str(folder / "images" / "net.onnx")
    assert "net.onnx is missing" in saved.warnings[0]


def test_every_methods_presets_survive(folder):
    for method in METHODS.values():
        for preset in method.presets.values():
            setup = Setup(
                folder / "theirs.png", methods=(method.name,), specs={method.name: MethodSpec(method, preset)}
            )
            document = json.loads(json.dumps(to_document(setup, View(), folder)))
            assert from_document(document, folder).setup == setup


def test_a_pasted_image_is_kept_beside_the_file_and_replaces_nothing(folder):
    picture = read_image(folder / "theirs.png")
    (folder / "b-image.png").write_text("mine")
    save_comparison(folder / "b.srcompare", dataclasses.replace(Setup(), image=Pasted(picture)), View())
    np.testing.assert_array_equal(
        Image.open(load_comparison(folder / "b.srcompare").setup.image), picture.pixels
    )
    assert (folder / "b-image.png").read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"version": 2}, "newer srviewer"),
        ({"format": "other"}, "not a srviewer comparison"),
        ({"image": None}, '"image" is missing'),
        ({"scale": 5}, '"scale" .* from 2 to 4'),
        ({"scale": "two"}, "a whole number"),
        ({"sacle": 3}, 'no "sacle"'),
        ({"methods": ["magic"]}, "no method 'magic'"),
        ({"parameters": {"bicubic": {"x": 1}}}, "no parameter 'x'"),
        ({"degradation": {"kernel": "wobbly"}}, "wobbly"),
        ({"protocol": {"border": -1}}, "border"),
        ({"boxes": [[1, 2, 3, 4]]}, "A box must be"),
        ({"view": {"camera": {"x": 1, "y": float("nan"), "zoom": 1}}}, '"y" in the camera'),
        ({"extras": [{"id": "input", "method": "bicubic"}]}, "Two panes"),
    ],
)
def test_a_wrong_entry_is_named(folder, change, reason):
    document = {"format": "srviewer comparison", "version": 1, "image": "theirs.png"} | change
    (folder / "c.srcompare").write_text(json.dumps(document))
    with pytest.raises(SrviewerError, match=reason):
        load_comparison(folder / "c.srcompare")


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "not valid JSON"), ('{"é": 1}'.encode("cp1252"), "UTF-8"), (b" " * 2**21, "too large")],
    ids=["empty", "legacy encoding", "huge"],
)
def test_a_damaged_file_is_explained(tmp_path, content, reason):
    (tmp_path / "c.srcompare").write_bytes(content)
    with pytest.raises(SrviewerError, match=reason):
        load_comparison(tmp_path / "c.srcompare")
