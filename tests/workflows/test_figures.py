import base64
import io
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from skimage import data
from skimage.metrics import peak_signal_noise_ratio

from srviewer.comparison.setup import FigureStyle, Mode, Outside
from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.imaging.metrics import Protocol
from srviewer.imaging.tiling import Region
from srviewer.workflows.figures.content import Content
from srviewer.workflows.figures.drawing import save_figure
from srviewer.workflows.figures.layout import lay_out

BOXES = (Region(11, 21, 41, 58), Region(40, 60, 93, 113))
ODD_TITLE = "$a_b$ <i>&é"


@pytest.fixture
def comparison(tmp_path):
    path = tmp_path / "photo.png"
    Image.fromarray(data.astronaut()[60:156, 150:278]).save(path)
    Image.open(path).point(lambda value: value // 16 * 16).save(tmp_path / "theirs.png")
    comparison = Comparison()
    extras = (Outside("theirs", tmp_path / "theirs.png", ODD_TITLE),)
    comparison.open(path, mode=Mode.SCORE, methods=("bicubic",), extras=extras, boxes=BOXES)
    return comparison


def assert_exact_crops(comparison, pictures):
    small = comparison.source.input.repeat(2, axis=0).repeat(2, axis=1)
    images = [small, *(pane.result.pixels for pane in comparison.panes[1:])]
    crops = [image[box.slices] for box in BOXES for image in images]
    for picture, crop in zip(pictures, crops, strict=True):
        zoom = len(picture) // len(crop)
        np.testing.assert_array_equal(picture, crop.repeat(zoom, axis=0).repeat(zoom, axis=1))


def rgb(file):
    return np.array(Image.open(file).convert("RGB"))


def caption(comparison, pane):
    score = comparison.pane(pane).score
    return f"{score.psnr:.2f}", f"{score.ssim:.4f}"


def test_png_holds_the_exact_pixels(comparison, tmp_path):
    content = Content.of(comparison)
    save_figure(content, tmp_path / "f.PNG")
    page, drawn = lay_out(content), rgb(tmp_path / "f.PNG")
    assert drawn.shape[:2] == (page.height, page.width)
    assert_exact_crops(comparison, [drawn[picture.place.slices] for picture in page.pictures[1:]])


def test_svg_has_real_text_and_exact_pixels(comparison, tmp_path):
    save_figure(Content.of(comparison), tmp_path / "f.svg")
    root = ElementTree.parse(tmp_path / "f.svg")
    texts = {element.text for element in root.iterfind(".//{*}text")}
    assert {"Bicubic", ODD_TITLE, *caption(comparison, "bicubic"), *caption(comparison, "theirs")} <= texts
    links = [element.get("{http://www.w3.org/1999/xlink}href") for element in root.iterfind(".//{*}image")]
    assert_exact_crops(comparison, [rgb(io.BytesIO(base64.b64decode(x.split(",")[1]))) for x in links[1:]])


@pytest.mark.skipif(not shutil.which("pdfimages"), reason="reading the PDF back needs poppler's tools")
def test_pdf_has_real_text_and_exact_pixels(comparison, tmp_path):
    save_figure(Content.of(comparison), tmp_path / "f.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "f.pdf", "-"], encoding="utf-8")
    assert all(part in text for part in (ODD_TITLE, *caption(comparison, "bicubic"), "2-pixel border"))
    subprocess.check_call(["pdfimages", "-png", tmp_path / "f.pdf", tmp_path / "part"])
    # They are stored bottom row first.
    assert_exact_crops(comparison, [rgb(path)[::-1] for path in sorted(tmp_path.glob("part*"))[1:]])


def test_the_best_of_each_measure_is_bold(comparison):
    bold = {text.text for text in lay_out(Content.of(comparison)).texts if text.bold}
    assert bold == {caption(comparison, "bicubic")[0], caption(comparison, "theirs")[1]}


def test_captions_can_score_each_crop(comparison):
    comparison.change(protocol=Protocol(0, "rgb"), figure=FigureStyle(hidden={"theirs"}, crop_scores=True))
    texts = [text.text for text in lay_out(Content.of(comparison)).texts]
    for box in BOXES:
        crops = (comparison.pane(pane).result.pixels[box.slices] for pane in ("truth", "bicubic"))
        assert f"{peak_signal_noise_ratio(*crops):.2f}" in texts
    assert ODD_TITLE not in texts and "each crop" in " ".join(texts[-2:])


@pytest.mark.parametrize("shape", [(2, 2), (3, 90, 4), (70, 9, 2)])
def test_without_truth_or_boxes_any_image_makes_a_figure_with_no_scores(tmp_path, shape):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, shape, np.uint8)).save(tmp_path / "in.png")
    comparison = Comparison()
    comparison.open(tmp_path / "in.png", mode=Mode.ENLARGE, methods=("nearest", "bicubic"))
    save_figure(Content.of(comparison), tmp_path / "f.svg")
    text = (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert "Nearest" in text and "PSNR" not in text


def test_bad_requests_are_explained_and_harm_nothing(comparison, tmp_path):
    before = (tmp_path / "photo.png").read_bytes()
    for name, reason in [("photo.png", "exists"), ("f.jpg", r"\.pdf, \.png or \.svg")]:
        with pytest.raises(SrviewerError, match=reason):
            save_figure(Content.of(comparison), tmp_path / name)
    assert (tmp_path / "photo.png").read_bytes() == before
    comparison.change(boxes=(Region(90, 0, 100, 10),))
    with pytest.raises(SrviewerError, match="0,90,10,10 does not lie inside the 128 × 96"):
        Content.of(comparison)
