import numpy as np
import PIL.Image
import pytest

import srviewer


@pytest.fixture
def small(photo, tmp_path):
    PIL.Image.fromarray(photo[:24, :36]).save(tmp_path / "a.png", dpi=(72, 72))
    return photo[:24, :36]


@pytest.mark.parametrize("ending", ["png", "jpg", "tif"])
@pytest.mark.parametrize(
    ("options", "size", "dpi"),
    [("--width 2.54cm --dpi 150", (150, 100), 150), ("--paper a6 --dpi 50", (291, 194), 50),
     ("--height 0.2in", (90, 60), 300), ("--long-side 108", (108, 72), 216), ("--dpi 600", (72, 48), 600)],
)  # fmt: skip
def test_the_file_has_the_size_and_the_dpi(command, small, ending, options, size, dpi):
    assert command("upscale", "a.png", "-o", f"b.{ending}", "-m", "bicubic", *options.split()).code == 0
    with PIL.Image.open(f"b.{ending}") as saved:
        assert saved.size == size
        assert tuple(map(float, saved.info["dpi"])) == pytest.approx((dpi, dpi), abs=0.05)


def test_python_and_the_command_line_take_the_same_names(command, small):
    assert command("upscale", "a.png", "-o", "b.png", "--long-side", "1cm", "--edges", "wrap").code == 0
    srviewer.upscale_file("a.png", "c.png", long_side="1cm", edges="wrap")
    for name in ("b.png", "c.png"):
        np.testing.assert_array_equal(
            srviewer.read_image(name).pixels, srviewer.upscale(small, width=118, edges="wrap")
        )


def test_a_tree_from_python(small, tmp_path):
    (tmp_path / "tree" / "shoes").mkdir(parents=True)
    (tmp_path / "a.png").rename(tmp_path / "tree" / "shoes" / "a.png")
    (tmp_path / "tree" / "b.png").write_text("this is not an image")
    options = {"long_side": 90, "format": "webp", "quality": 80, "recursive": True}
    failed, saved = srviewer.upscale_files(tmp_path / "tree", tmp_path / "out", **options)
    assert "b.png" in failed.error and not saved.error
    assert srviewer.read_image(tmp_path / "out" / "shoes" / "a.webp").pixels.shape == (60, 90, 3)


def test_a_batch_prints_one_line_for_each_file(command, small, tmp_path):
    PIL.Image.fromarray(np.dstack([small, small[..., 0]])).save("b.png")
    (tmp_path / "c.png").write_text("this is not an image")
    result = command("upscale", "a.png", "b.png", "c.png", "-o", "out", "--format", "jpg")
    lines = (result.out + result.err).splitlines()
    assert [sum(name in line for line in lines) for name in ("a.png", "b.png", "c.png")] == [1, 1, 1]
    assert len(lines) == 4 and "transparency" in lines[1]
