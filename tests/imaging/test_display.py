import struct

import numpy as np
import pytest
from PIL import Image, ImageCms

from srviewer.imaging.display import to_display
from srviewer.imaging.files import Metadata, read_image, write_image
from srviewer.imaging.planes import Levels

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
RED_IS_BLUE = SRGB.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
FULL = Levels(0, 255)


def profile(kind, space, connection, tag, content):
    header = SRGB[4:8] + b"\2\x10\0\0" + kind + space + connection + SRGB[24:128]
    return (
        struct.pack(">I", 144 + len(content))
        + header
        + struct.pack(">I4sII", 1, tag, 144, len(content))
        + content
    )


def test_levels_become_black_and_white_and_alpha_keeps_its_own():
    pixels = np.array([[[-5, 1], [15, 0.2], [99, 0], [np.nan, 1]]], np.float32)
    assert to_display(pixels, Levels(10, 20)).tolist() == [[[0, 255], [128, 51], [255, 0], [0, 255]]]


@pytest.mark.parametrize("harmless", [None, SRGB, SRGB[:200], b"junk"])
def test_ordinary_pixels_are_shown_as_they_are(photo, harmless):
    assert to_display(photo, FULL, harmless) is photo


def test_a_profile_is_applied(photo):
    assert np.abs(to_display(photo, FULL, RED_IS_BLUE) - photo[..., ::-1].astype(int)).max() <= 1


def test_a_grey_profile_is_applied():
    linear = profile(b"mntr", b"GRAY", b"XYZ ", b"kTRC", b"curv" + bytes(8))
    assert to_display(np.full((2, 2), 55, np.uint8), FULL, linear)[0, 0] == pytest.approx(128, abs=1)


def test_a_format_without_profiles_gets_the_right_colours(tmp_path, photo):
    notes = write_image(tmp_path / "a.bmp", photo, Metadata(RED_IS_BLUE))
    assert np.abs(read_image(tmp_path / "a.bmp").pixels - photo[..., ::-1].astype(int)).max() <= 1
    assert "sRGB" in notes[0]


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_cmyk_goes_through_the_profile_of_its_inks(tmp_path, monkeypatch, suffix, orientation):
    # A press on which any ink prints black.
    identity, ramp = struct.pack(">9i", *(65536 * np.eye(3, dtype=int).ravel())), bytes(range(256))
    table = bytes([255, 128, 128] + [0, 128, 128] * 15)
    lut = b"mft1" + bytes(4) + bytes([4, 3, 2, 0]) + identity + ramp * 4 + table + ramp * 3
    inks = Image.new("CMYK", (32, 16))
    inks.paste((255, 0, 0, 0), (0, 0, 16, 16))
    (exif := Image.Exif())[0x0112] = orientation
    inks.save(
        path := tmp_path / f"a.{suffix}",
        icc_profile=profile(b"prtr", b"CMYK", b"Lab ", b"A2B0", lut),
        exif=exif,
    )
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)  # Pillow's limit is not ours
    picture = read_image(path)
    expected = np.rot90(np.tile(np.repeat([0, 255], 16), (16, 1)), {1: 0, 3: 2, 6: -1}[orientation])
    assert np.abs(picture.pixels - expected[..., None]).max() <= 3
    assert picture.metadata.icc_profile is None
