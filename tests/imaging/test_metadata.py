import io
import json
import re
import struct

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, IptcImagePlugin, PngImagePlugin
from PIL.TiffImagePlugin import IFDRational

from srviewer import read_image, upscale_file, write_image
from srviewer.imaging.files.metadata.exif import Exif
from srviewer.imaging.profiles import to_srgb

WITH_BLOCKS = ["jpg", "png", "tif", "webp", "avif", "jxl"]
XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:e="e" xmlns:dc="d" xmlns:tiff="t" xmlns:drone="r"
 tiff:Orientation="6" tiff:ImageWidth='120'
 drone:GpsLatitude="+12.5125" drone:Longitude='+12.5125'>
<e:GPSLongitude>12.5125E</e:GPSLongitude><e:GPSAltitude/>
<dc:title>Tabby</dc:title><e:FocalLength>500/10</e:FocalLength></rdf:Description></rdf:RDF></x:xmpmeta>"""
IPTC = b"\x1c\x02\x19\x00\x08whiskers\x1c\x02\x78\x00\x07At rest"
MAKER_NOTE = b"a maker's own bytes\x01\x02"


def segment(marker, data):
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


@pytest.fixture
def catalogued(tmp_path, photo):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: b"Zo\xeb", 282: 300, 283: 150, 296: 2})
    exif.get_ifd(0x8769).update({0x920A: IFDRational(500, 10), 0x927C: MAKER_NOTE, 0xA002: 120, 0xA003: 96})
    exif.get_ifd(0x8825).update({1: "N", 2: (12, 30, 45), 18: "a datum"})
    resources = b"Photoshop 3.0\0" + struct.pack(">4sHHI", b"8BIM", 0x0404, 0, len(IPTC)) + IPTC
    path = tmp_path / "in.jpg"
    Image.fromarray(photo).save(path, exif=exif, xmp=XMP, extra=segment(0xED, resources), comment="A remark")
    return path


def enlarge(source, name, **options):
    notes = upscale_file(source, output := source.with_name(name), 2, "bicubic", **options)
    return output, " ".join(notes)


def blocks(path):
    """Exif and XMP, as Pillow finds them."""
    if path.suffix == ".jxl":
        data, exif = path.read_bytes(), Image.Exif()
        exif.load(data[data.index(b"Exif") + 8 :])
        return dict(exif), exif.get_ifd(0x8769), exif.get_ifd(0x8825), data
    with Image.open(path) as image:
        exif = image.getexif()
        return dict(exif), exif.get_ifd(0x8769), exif.get_ifd(0x8825), image.info["xmp"]


@pytest.mark.parametrize("suffix", WITH_BLOCKS)
@pytest.mark.parametrize("keep_gps", [False, True])
def test_only_what_enlarging_makes_wrong_is_changed(catalogued, suffix, keep_gps):
    output, _ = enlarge(catalogued, f"out.{suffix}", keep_gps=keep_gps)
    again, _ = enlarge(output, "again.jpg", keep_gps=keep_gps)
    for path, factor in ((output, 2), (again, 4)):
        main, photo, gps, xmp = blocks(path)
        assert (main.get(0x0112, 1), main[0x013B], main[282], main[283]) == (
            1,
            "Zoë",
            150 * factor,
            300 * factor,
        )
        assert (photo[0x920A], photo[0x927C]) == (50, MAKER_NOTE)
        assert (photo[0xA002], photo[0xA003]) == (96 * factor, 120 * factor)
        assert b"""tiff:Orientation="1" tiff:ImageWidth='%d'""" % (96 * factor) in xmp
        assert b"<dc:title>Tabby</dc:title><e:FocalLength>500/10</e:FocalLength>" in xmp
        assert [bool(gps), *(sign in path.read_bytes() for sign in (b"a datum", b"12.5125"))] == [
            keep_gps
        ] * 3


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_iptc_travels(catalogued, suffix):
    with Image.open(enlarge(enlarge(catalogued, f"out.{suffix}")[0], "again.jpg")[0]) as image:
        assert IptcImagePlugin.getiptcinfo(image) == {(2, 25): b"whiskers", (2, 120): b"At rest"}


@pytest.mark.parametrize(
    ("suffix", "lost"), [("jpg", ""), ("webp", "IPTC, comment"), ("bmp", "Exif, XMP, IPTC, comment")]
)
def test_what_is_dropped_is_named(catalogued, suffix, lost):
    assert enlarge(catalogued, f"out.{suffix}")[1].partition(": the ")[2].rstrip(".") == lost


@pytest.mark.parametrize("grows", [False, True])
def test_a_maker_note_stays_where_its_own_offsets_expect_it(catalogued, grows):
    with Image.open(catalogued) as image:
        block = image.info["exif"][6:]
    exif = Exif.parse(block).with_defaults({270: b"long" * 200 * grows})
    assert bytes(exif).index(MAKER_NOTE) == block.index(MAKER_NOTE)
    assert enlarge(catalogued, "out.tif")[0].read_bytes().index(MAKER_NOTE) == block.index(MAKER_NOTE)
    theirs = Image.Exif()
    theirs.load(bytes(exif))
    assert theirs.get_ifd(0x8769)[0x927C] == MAKER_NOTE


@pytest.mark.parametrize("suffix", WITH_BLOCKS)
def test_a_long_profile_keeps_its_bytes(tmp_path, photo, suffix):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = (70_000).to_bytes(4) + profile[4:] + np.random.default_rng(0).bytes(70_000 - len(profile))
    Image.fromarray(photo).save(source := tmp_path / "in.jpg", icc_profile=profile)
    output, _ = enlarge(source, f"out.{suffix}")
    with Image.open(enlarge(output, "again.jpg")[0] if suffix == "jxl" else output) as image:
        assert image.info["icc_profile"] == profile


@pytest.mark.parametrize("suffix", [*WITH_BLOCKS, "bmp"])
@pytest.mark.parametrize("quality", [None, 90])
def test_adobe_rgb_that_only_exif_names_looks_the_same_in_every_format(tmp_path, suffix, quality):
    exif = Image.Exif()
    exif.get_ifd(0x8769).update({0xA001: 0xFFFF, 0xA005: {1: "R03"}})
    Image.new("RGB", (32, 32), (100, 160, 80)).save(source := tmp_path / "in.jpg", exif=exif, quality=100)
    for path in (source, enlarge(source, f"out.{suffix}", quality=quality)[0]):
        picture = read_image(path)
        # By the matrices of the two standards.
        np.testing.assert_allclose(
            to_srgb(picture.pixels, picture.metadata.profile)[9, 9], (54, 161, 73), atol=4
        )


def png_with(path, photo, *chunks):
    Image.fromarray(photo).save(path)
    file = io.BytesIO()
    for chunk in chunks:
        PngImagePlugin.putchunk(file, *chunk)
    path.write_bytes(path.read_bytes()[:33] + file.getvalue() + path.read_bytes()[33:])
    return path


def test_png_chunks_are_kept_byte_for_byte(tmp_path, photo):
    chunks = [(b"cICP", bytes([9, 16, 0, 1])), (b"cLLI", bytes(8)), (b"tEXt", b"parameters\0caf\xe9, seed 7")]
    chunks += [(b"iTXt", b"Title\0\0\0fr\0Titre\0\xe7\x8c\xab")]
    source = png_with(tmp_path / "in.png", photo, *chunks, (b"prVt", b"?"))
    output, notes = enlarge(source, "out.png")
    assert all(kind + data in output.read_bytes() for kind, data in chunks)
    assert b"sRGB" not in output.read_bytes()
    assert notes == "Left out of in.png: its prVt chunk."
    for suffix in ("avif", "jxl"):
        assert read_image(enlarge(source, f"out.{suffix}")[0]).metadata.cicp[:2] == bytes([9, 16])
    assert "HDR" in enlarge(source, "out.jpg")[1]


def test_a_position_in_the_text_of_a_png_is_removed_too(tmp_path, photo, catalogued):
    with Image.open(catalogued) as image:
        raw = b"Raw profile type exif\0\nexif\n 300\n" + image.info["exif"].hex("\n", 36).encode()
    source = png_with(tmp_path / "in.png", photo, (b"tEXt", raw), (b"tEXt", b"exif:GPSLatitude\0" + b"12/1"))
    with Image.open(enlarge(source, "out.png")[0]) as image:
        assert (image.text, image.getexif().get_ifd(0x8825), image.getexif()[0x013B]) == ({}, {}, "Zoë")


def test_a_gain_map_is_named_and_nothing_points_to_it(tmp_path, photo):
    xmp = (
        b'<rdf:Description hdrgm:Version="1.0"><Container:Directory>x</Container:Directory></rdf:Description>'
    )
    image = Image.fromarray(photo)
    image.save(
        source := tmp_path / "in.jpg", "MPO", save_all=True, append_images=[image.convert("L")], xmp=xmp
    )
    output, notes = enlarge(source, "out.jpg")
    assert notes == "Left out of in.jpg: its gain map."
    assert not re.search(b"hdrgm|Directory|MPF", output.read_bytes())


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp", "webp", "avif"])
def test_a_chosen_dpi_is_written(tmp_path, photo, suffix):
    write_image(source := tmp_path / "in.png", photo)
    with Image.open(enlarge(source, f"out.{suffix}", dpi=300)[0]) as image:
        assert float((image.info.get("dpi") or [image.getexif()[282]])[0]) == pytest.approx(300, abs=0.01)


def ground(tags, column, row):
    """Of a place in pixels from the corner, by the GeoTIFF standard."""
    half = 0.5 * (tags["GTRasterTypeGeoKey"] == 2)
    if "ModelTransformation" in tags:
        return (np.array(tags["ModelTransformation"]) @ (column - half, row - half, 0, 1))[:2]
    (i, j, _, x, y, _), scale = tags["ModelTiepoint"], tags["ModelPixelScale"]
    return x + (column - half - i) * scale[0], y - (row - half - j) * scale[1]


@pytest.mark.parametrize("raster_type", [1, 2])
@pytest.mark.parametrize(
    "transform",
    [
        {33550: (10, 20, 0), 33922: (3, 5, 0, 5e5, 4e6, 0)},
        {34264: (8, 6, 0, 5e5, 6, -8, 0, 4e6, *[0] * 7, 1)},
    ],
)
def test_a_map_stays_on_the_same_ground(tmp_path, photo, raster_type, transform):
    tags = [(tag, "d", len(numbers), numbers) for tag, numbers in transform.items()]
    tags.append((34735, "H", 12, (1, 1, 0, 2, 1025, 0, 1, raster_type, 3072, 0, 1, 32632)))
    tifffile.imwrite(source := tmp_path / "in.tif", photo, extratags=tags, byteorder=">")
    upscale_file(source, tmp_path / "out.tif", method="bicubic", width=277)
    with tifffile.TiffFile(source) as old, tifffile.TiffFile(tmp_path / "out.tif") as new:
        height, width = new.pages.first.shape[:2]
        for x, y in ((0, 0), (1, 0), (1, 1)):
            before = ground(old.geotiff_metadata, 120 * x, 96 * y)
            np.testing.assert_allclose(
                ground(new.geotiff_metadata, width * x, height * y), before, rtol=1e-12
            )
        assert json.loads(new.pages.first.description)["shape"] == [height, width, 3]
    assert "georeferencing" in enlarge(source, "out.png")[1]


def test_the_holes_of_a_map_neither_spread_nor_close(tmp_path, photo):
    heights = photo[..., 0].astype(np.int16) + 1000
    heights[20:40, 30:50] = -9999
    tifffile.imwrite(source := tmp_path / "in.tif", heights, extratags=[(42113, "s", 0, "-9999")])
    result = tifffile.imread(enlarge(source, "out.tif")[0])
    np.testing.assert_array_equal(result == -9999, np.kron(heights == -9999, np.ones((2, 2), bool)))
    assert result[result != -9999].min() > 950
