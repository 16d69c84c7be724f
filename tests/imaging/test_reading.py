import os
import struct
import sys
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps, PngImagePlugin

from srviewer import degrade
from srviewer.errors import SrviewerError
from srviewer.imaging import limits
from srviewer.imaging.files import list_images, read_header, read_image, write_image


def test_every_kind_of_png_has_the_right_pixels(public_data):
    paths = list_images(public_data / "pngsuite")
    assert len(paths) > 150
    for path in paths:
        pixels = np.atleast_3d(read_image(path).pixels)
        with Image.open(path) as reference:
            if reference.mode == "I;16":
                np.testing.assert_array_equal(pixels[..., 0], np.asarray(reference), path.name)
                continue
            expected = np.asarray(reference.convert("RGBA"))
        assert pixels.itemsize == 1 + path.stem.endswith("16"), path.name
        pixels = pixels >> 8 * (pixels.itemsize - 1)  # Pillow keeps only the high byte
        colours = [0, 0, 0] if pixels.shape[2] < 3 else [0, 1, 2]
        np.testing.assert_array_equal(pixels[..., colours], expected[..., :3], path.name)
        if pixels.shape[2] in (2, 4) and path.stem not in ("tbbn0g04", "tbbn2c16", "tbgn2c16"):
            np.testing.assert_array_equal(pixels[..., -1], expected[..., 3], path.name)


def test_camera_files_open_upright(public_data):
    for path in list_images(public_data / "exif-orientation"):
        with Image.open(path) as reference:
            assert read_header(path).shape[1::-1] == ImageOps.exif_transpose(reference).size
            np.testing.assert_array_equal(
                read_image(path).pixels, ImageOps.exif_transpose(reference), path.name
            )


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(tmp_path, photo, suffix, orientation):
    image = Image.fromarray(photo)
    image.getexif()[0x0112] = orientation
    image.save(path := tmp_path / f"a.{suffix}", exif=image.getexif().tobytes(), lossless=True)
    picture = read_image(path)
    np.testing.assert_array_equal(picture.pixels, ImageOps.exif_transpose(image))
    assert read_header(path).shape == picture.pixels.shape
    write_image(again := tmp_path / "again.jpg", picture.pixels, picture.metadata)
    with Image.open(again) as written:
        assert written.getexif().get(0x0112, 1) == 1


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        ("P", "png"),
        ("P", "tif"),
        ("P", "bmp"),
        ("P", "gif"),
        ("1", "png"),
        ("1", "tif"),
        ("1", "pbm"),
        ("1", "bmp"),
        ("CMYK", "tif"),
        ("CMYK", "jpg"),
        ("YCbCr", "jpg"),
    ],
)
def test_other_colour_models_look_right(tmp_path, photo, mode, suffix):
    Image.fromarray(photo).convert(mode).save(path := tmp_path / f"a.{suffix}")
    pixels = np.atleast_3d(read_image(path).pixels).astype(int)
    with Image.open(path) as reference:
        assert np.abs(pixels[..., :3] - np.asarray(reference.convert("RGB"))).max() <= 1


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_tiff_with_white_at_zero_is_not_a_negative(tmp_path, dtype):
    tifffile.imwrite(tmp_path / "a.tif", np.full((4, 5), 5, dtype), photometric="miniswhite")
    assert (read_image(tmp_path / "a.tif").pixels == np.iinfo(dtype).max - 5).all()


@pytest.mark.parametrize(("kind", "colour"), [("assocalpha", 100), ("unassalpha", 20)])
def test_tiff_alpha_comes_out_straight(tmp_path, kind, colour):
    pixels = np.full((4, 5, 4), (20, 20, 20, 51), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric="rgb", extrasamples=[kind])
    assert (read_image(tmp_path / "a.tif").pixels == (colour, colour, colour, 51)).all()


@pytest.mark.parametrize(
    "options",
    [{"byteorder": ">"}, {"tile": (32, 32)}, {"bigtiff": True}, {"compression": "zlib"},
     {"planarconfig": "separate"}],
)  # fmt: skip
@pytest.mark.parametrize("factor", [np.uint16(251), np.float32(0.1), np.float64(0.1)])
def test_tiff_layouts(tmp_path, photo, options, factor):
    pixels = photo * factor
    stored = np.moveaxis(pixels, 2, 0) if "planarconfig" in options else pixels
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", **options)
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif").pixels, pixels)


@pytest.mark.parametrize(("photometric", "colours"), [("minisblack", 1), ("rgb", 3)])
def test_a_further_band_is_not_taken_for_alpha(tmp_path, photometric, colours):
    pixels = np.ones((8, 8, colours + 1), np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric=photometric, extrasamples=[0])
    picture = read_image(tmp_path / "a.tif")
    assert np.atleast_3d(picture.pixels).shape[2] == colours
    assert f"{colours + 1} bands" in picture.notes[0]


@pytest.mark.parametrize(
    ("suffix", "words"),
    [
        ("tif", "3 pages"),
        ("png", "3 frames"),
        ("webp", "3 frames"),
        ("gif", "3 frames"),
        ("mpo", "2 further"),
    ],
)
def test_further_pages_are_mentioned(tmp_path, photo, suffix, words):
    first, *rest = (Image.fromarray(np.roll(photo, 9 * shift, 0)) for shift in range(3))
    first.save(path := tmp_path / f"a.{suffix}", save_all=True, append_images=rest, lossless=True)
    picture = read_image(path)
    assert words in picture.notes[0]
    assert np.abs(picture.pixels[..., :3] - photo.astype(int)).mean() < 5


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "bmp", "ppm", "gif", "avif"])
@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.97])
def test_a_cut_file_is_refused_by_name(tmp_path, photo, suffix, kept):
    Image.fromarray(photo).save(path := tmp_path / f"cut.{suffix}")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(SrviewerError, match=rf"cut\.{suffix}.*(damaged|empty)"):
        read_image(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<html>Not found</html>", "not a PNG"),
        (b"8BPS" + bytes(40), "Photoshop's format is not supported"),
        (b"FUJIFILMCCD-RAW " + bytes(40), "Develop it first"),
        (None, "no such file"),
    ],
)
def test_what_is_no_image_gets_its_cause(tmp_path, content, cause):
    if content:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(SrviewerError, match=cause):
        read_image(tmp_path / "a.jpg")


@pytest.mark.parametrize("name", ["mislabelled.jpg", "mislabelled.tif", "no ending", "é 写真 [1] 100%?.PNG"])
def test_the_name_does_not_matter(tmp_path, photo, name):
    name = name.replace("?", "") if sys.platform == "win32" else name
    Image.fromarray(photo).save(tmp_path / name, "PNG")
    np.testing.assert_array_equal(read_image(tmp_path / name).pixels, photo)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow only Unicode names.")
def test_a_name_that_is_not_unicode(tmp_path, photo):
    write_image(path := tmp_path / os.fsdecode(b"caf\xe9.png"), photo)
    np.testing.assert_array_equal(read_image(path).pixels, photo)


def test_stray_bytes_in_a_jpeg_do_no_harm_and_hide_no_cut(tmp_path, photo):
    Image.fromarray(photo).save(path := tmp_path / "a.jpg")
    clean = read_image(path).pixels
    path.write_bytes(path.read_bytes().replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1))
    np.testing.assert_array_equal(read_image(path).pixels, clean)
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(SrviewerError, match="cut short"):
        read_image(path)


def test_padding_in_a_bmp_is_not_transparency(tmp_path, photo):
    Image.fromarray(np.dstack([photo, np.zeros_like(photo[..., 0])])).save(tmp_path / "a.bmp")
    np.testing.assert_array_equal(read_image(tmp_path / "a.bmp").pixels, photo)


@pytest.mark.parametrize(
    "layout", [{"imagej": True, "truncate": True}, {"volumetric": True, "tile": (16, 16, 16)}]
)
def test_a_stack_in_one_page_is_mentioned(tmp_path, layout):
    tifffile.imwrite(tmp_path / "a.tif", np.ones((5, 32, 32), np.uint16), **layout)
    assert "5 pages" in read_image(tmp_path / "a.tif").notes[0]


def test_latin_1_text(tmp_path, photo):
    text = PngImagePlugin.PngInfo()
    text.add_text("Copyright", "© Zoë")
    Image.fromarray(photo).save(tmp_path / "a.png", pnginfo=text)
    assert read_image(tmp_path / "a.png").metadata.text[0].value.decode() == "© Zoë"


def claiming_size(path, width, height):
    Image.new("RGB", (1, 1)).save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    return path


@pytest.mark.parametrize("side", [16_000, 30_000, 200_000])
def test_too_large_an_image_is_refused_from_its_header(tmp_path, monkeypatch, side):
    monkeypatch.setattr(limits, "available_memory", lambda: 2**40)
    with pytest.raises(SrviewerError, match=r"limit is 250 megapixels: about 15811.* would fit"):
        read_image(claiming_size(tmp_path / "a.png", side, side))


def test_so_is_a_progressive_jpeg(tmp_path):
    Image.new("RGB", (8, 8)).save(path := tmp_path / "a.jpg", progressive=True)
    path.write_bytes(path.read_bytes().replace(b"\x08\0\x08\0\x08\x03", b"\x08" + b"\xc3\x50" * 2 + b"\x03"))
    with pytest.raises(SrviewerError, match=r"50000×50000.*would fit"):
        read_image(path)


def test_so_is_one_past_the_free_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 150_000_000)
    with pytest.raises(SrviewerError, match=r"free memory holds 25 megapixels: about 5000×5000"):
        read_image(claiming_size(tmp_path / "a.png", 10_000, 10_000))


def test_pillows_lower_limit_refuses_nothing_and_is_left_as_it_was(tmp_path, monkeypatch, photo):
    Image.fromarray(photo).save(stray := tmp_path / "stray.jpg")
    stray.write_bytes(stray.read_bytes().replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1))
    Image.fromarray(photo).save(tmp_path / "a.mpo", save_all=True, append_images=[Image.fromarray(photo)])
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert read_image(stray).pixels.shape == photo.shape
    assert "second picture" in read_image(tmp_path / "a.mpo").notes[0]
    assert degrade(photo, jpeg=75).shape == (48, 60, 3)
    assert Image.MAX_IMAGE_PIXELS == 10


def test_listing_a_folder(tmp_path):
    (tmp_path / "sub.png").mkdir()
    for name in ("b10.png", "B2.JPG", "._b2.jpg", "notes.txt", "sub.png/c.tif"):
        (tmp_path / name).touch()
    assert [path.name for path in list_images(tmp_path)] == ["B2.JPG", "b10.png"]
    assert list_images(tmp_path, recursive=True)[-1].name == "c.tif"
