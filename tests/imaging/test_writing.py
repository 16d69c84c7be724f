import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, PngImagePlugin

from srviewer.errors import Cancelled, SrviewerError
from srviewer.imaging.files import FORMATS, read_image, write_image
from srviewer.imaging.files.metadata import held_type

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
LOSSLESS = [
    (entry.suffixes[0], dtype, channels)
    for entry in FORMATS
    for dtype in entry.types
    if held_type(dtype) == dtype
    for channels in entry.channels
    if entry.lossless and entry.name != "GIF"
]


def noise(dtype, channels, shape=(37, 21)):
    values = np.random.default_rng(0).random(shape if channels == 1 else (*shape, channels))
    return (values * 900 - 300 if "float" in dtype else values * np.iinfo(dtype).max + 1).astype(dtype)


@pytest.mark.parametrize(("suffix", "dtype", "channels"), LOSSLESS)
@pytest.mark.parametrize("shape", [(1, 1), (37, 21)])
def test_what_a_format_holds_comes_back_exactly(tmp_path, suffix, dtype, channels, shape):
    pixels = noise(dtype, channels, shape)
    assert write_image(tmp_path / f"a{suffix}", pixels) == []
    np.testing.assert_array_equal(read_image(tmp_path / f"a{suffix}").pixels, pixels, strict=True)


@pytest.mark.parametrize("suffix", [entry.suffixes[0] for entry in FORMATS])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_any_image_goes_into_any_format(tmp_path, photo, suffix, dtype, channels):
    grey = photo[..., 1] / 255
    planes = [grey] * (1 if channels < 3 else 3) + [np.ones_like(grey)] * (channels in (2, 4))
    pixels = (np.dstack(planes) * (1 if dtype == "float32" else np.iinfo(dtype).max)).astype(dtype)
    notes = write_image(path := tmp_path / f"a{suffix}", pixels)
    back = np.atleast_3d(read_image(path).pixels)
    assert (
        np.abs(back[..., 0] / (1 if back.dtype.kind == "f" else np.iinfo(back.dtype).max) - grey).mean()
        < 0.01
    )
    assert back.dtype == dtype or notes


@pytest.mark.parametrize(
    ("suffix", "channels"), [("png", 2), ("png", 4), ("tif", 4), ("webp", 4), ("bmp", 3), ("ppm", 3)]
)
def test_another_reader_sees_the_same_pixels(tmp_path, suffix, channels):
    pixels = noise("uint8", channels, (1100, 520))  # more than one strip
    write_image(tmp_path / f"a.{suffix}", pixels)
    with Image.open(tmp_path / f"a.{suffix}") as written:
        np.testing.assert_array_equal(written, pixels)


def test_transparency_goes_on_white_in_a_jpeg(tmp_path):
    notes = write_image(tmp_path / "a.jpg", np.full((16, 16, 4), (0, 0, 0, 51), np.uint8))
    assert (read_image(tmp_path / "a.jpg").pixels == 204).all()
    assert "transparency" in notes[0]


def test_twelve_bits_are_not_black_in_a_jpeg(tmp_path, photo):
    notes = write_image(tmp_path / "a.jpg", photo * np.uint16(16))
    assert np.abs(read_image(tmp_path / "a.jpg").pixels - photo.astype(int)).mean() < 3
    assert "0 to 4095" in notes[0]


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp"])
@pytest.mark.parametrize("source", ["png", "jpg", "tif"])
def test_metadata_is_kept_and_the_resolution_scaled(tmp_path, photo, source, suffix):
    exif = Image.Exif()
    exif[0x8298] = "(c) The owner"
    exif.get_ifd(0x8769)[0x9003] = "2019:01:02 03:04:05"
    Image.fromarray(photo).save(
        tmp_path / f"in.{source}", icc_profile=PROFILE, exif=exif.tobytes(), dpi=(300, 150)
    )
    picture = read_image(tmp_path / f"in.{source}")
    assert write_image(tmp_path / f"out.{suffix}", picture.pixels, picture.metadata.scaled(2)) == []
    with Image.open(tmp_path / f"out.{suffix}") as written:
        exif = written.getexif()
        assert written.info["icc_profile"] == PROFILE
        assert "srgb" not in written.info
        assert list(map(float, written.info.get("dpi") or (exif[282], exif[283]))) == pytest.approx(
            [600, 300], abs=0.1
        )
        assert exif[0x8298] == "(c) The owner"
        assert exif.get_ifd(0x8769)[0x9003] == "2019:01:02 03:04:05"


@pytest.mark.parametrize("gamma", [1.0, 1.8, 2.5])
def test_a_png_keeps_its_gamma(tmp_path, photo, gamma):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", round(1e5 / gamma).to_bytes(4))
    Image.fromarray(photo).save(tmp_path / "in.png", pnginfo=chunks)
    write_image(tmp_path / "a.png", photo, read_image(tmp_path / "in.png").metadata)
    with Image.open(tmp_path / "a.png") as written:
        assert written.info == {"gamma": pytest.approx(1 / gamma, abs=1e-5)}


def test_a_microscope_keeps_its_calibration_and_signed_values(tmp_path):
    pixels = np.arange(-600, 600, dtype=np.int16).reshape(30, 40)
    tifffile.imwrite(tmp_path / "in.tif", pixels, imagej=True, resolution=(2.5, 2.5), metadata={"unit": "um"})
    picture = read_image(tmp_path / "in.tif")
    write_image(tmp_path / "out.tif", picture.pixels, picture.metadata.scaled(2))
    with tifffile.TiffFile(tmp_path / "out.tif") as written:
        np.testing.assert_array_equal(written.asarray(), pixels, strict=True)
        assert written.imagej_metadata["unit"] == "um"
        assert written.pages[0].resolution == (5, 5)


def test_a_format_too_small_for_the_image(tmp_path):
    with pytest.raises(SrviewerError, match="16383"):
        write_image(tmp_path / "a.webp", np.zeros((1, 17000), np.uint8))


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "bmp", "ppm"])
def test_a_cancel_harms_nothing(tmp_path, cancel_after, suffix):
    (path := tmp_path / f"a.{suffix}").write_text("before")
    with pytest.raises(Cancelled):
        write_image(path, np.zeros((1200, 1000, 3), np.uint8), overwrite=True, progress=cancel_after(0))
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "before"


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "bmp", "ppm"])
@pytest.mark.parametrize(("rows", "lacking"), [(10, 1), (10, 9000), (3000, 300_000)])
def test_running_out_of_room_harms_nothing(tmp_path, suffix, rows, lacking):
    resource = pytest.importorskip("resource")
    pixels = noise("uint8", 3, (rows, 1000))
    write_image(path := tmp_path / f"a.{suffix}", pixels)
    before = path.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) - lacking, limits[1]))
    try:
        with pytest.raises(SrviewerError, match="too large"):
            write_image(path, pixels, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before
