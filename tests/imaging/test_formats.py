"""Every type and channel count through every format, against other decoders."""

import io
import struct
import sys

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.color import rgb2lab

from srviewer import SrviewerError, read_image, upscale_file, write_image
from srviewer.imaging.files import FORMATS, SaveOptions, encode_image, format_for, read_header, read_thumbnail

EXACT = [entry for entry in FORMATS if entry.lossless and entry.name != "GIF"]


def by_pillow(data):
    with Image.open(io.BytesIO(data)) as image:
        return np.array(image)


def by_hand(data, pixels):
    return np.frombuffer(data[-pixels.nbytes :], pixels.dtype.newbyteorder(">"))


def other_decoder(entry, data, pixels):
    if entry.name == "TIFF":
        return imagecodecs.tiff_decode(data)  # libtiff
    if entry.name == "JPEG XL":
        return imagecodecs.jpegxl_decode(data)
    if entry.name == "PNG" and pixels.dtype == np.uint16:
        return imagecodecs.png_decode(data)
    return by_hand(data, pixels) if entry.module == "pnm" else by_pillow(data)


@pytest.mark.parametrize(
    ("entry", "dtype"),
    [pytest.param(entry, dtype, id=f"{entry.name}-{dtype}") for entry in EXACT for dtype in entry.types],
)
@given(data=st.data(), height=st.integers(1, 40), width=st.integers(1, 40), seed=st.integers(0, 99))
def test_what_is_written_is_what_others_read(tmp_path, entry, dtype, data, height, width, seed):
    shape, random = (height, width, data.draw(st.sampled_from(entry.channels))), np.random.default_rng(seed)
    if "float" in dtype:
        pixels = (random.normal(size=shape) * 300).astype(dtype)
    else:
        low, high = max(np.iinfo(dtype).min, -(2**52)), min(np.iinfo(dtype).max, 2**52)
        pixels = random.integers(low, high, shape, dtype, endpoint=True)
    path = tmp_path / f"a{entry.suffixes[0]}"
    assert write_image(path, pixels, overwrite=True) == []
    decoded = other_decoder(entry, path.read_bytes(), pixels)
    assert decoded.dtype.name == dtype
    np.testing.assert_array_equal(decoded.reshape(shape), pixels)
    picture = read_image(path)
    assert (picture.metadata.sample_type, read_header(path).shape) == (dtype, shape)
    np.testing.assert_array_equal(picture.pixels.reshape(shape), pixels)
    assert encode_image(picture.pixels, entry, picture.metadata) == path.read_bytes()


@pytest.mark.parametrize("suffix", ["jpg", "webp", "avif", "jxl", "gif"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_lossy_files_are_near_in_any_decoder(tmp_path, photo, suffix, channels):
    colours = photo[..., 1:2] if channels < 3 else photo
    alpha = np.where(np.indices(photo.shape[:2])[1] < 32, 0, 255).astype(np.uint8)
    pixels = np.dstack([colours, alpha][: 2 - channels % 2])
    write_image(path := tmp_path / f"a.{suffix}", pixels, quality=90)
    if suffix in ("avif", "jxl"):
        theirs = {"avif": imagecodecs.avif_decode, "jxl": imagecodecs.jpegxl_decode}[suffix](
            path.read_bytes()
        )
    else:
        with Image.open(path) as image:
            theirs = np.array(image.convert("RGBA" if image.has_transparency_data else "RGB"))
    for decoded in map(np.atleast_3d, (theirs, read_image(path).pixels)):
        assert np.abs(decoded[:, 40:, : colours.shape[2]] - colours[:, 40:].astype(int)).mean() < 3.5
        if channels % 2 == 0 and suffix != "jpg":
            assert np.abs(decoded[..., -1] - alpha.astype(int)).max() < 12


def test_a_lossy_source_gives_a_lossy_result_unless_told_otherwise(tmp_path, photo):
    sizes = {}
    for source, settings in {"a.webp": {}, "b.avif": {}, "c.webp": {"lossless": True}}.items():
        Image.fromarray(photo).save(tmp_path / source, **settings)
        for lossless in (None, True, False):
            upscale_file(
                tmp_path / source,
                out := tmp_path / "out.webp",
                2,
                "bicubic",
                lossless=lossless,
                overwrite=True,
            )
            assert (b"VP8L" in out.read_bytes()[:40]) == (
                source == "c.webp" if lossless is None else lossless
            )
            sizes[source, lossless] = out.stat().st_size
    assert sizes["a.webp", None] < 5 * (tmp_path / "a.webp").stat().st_size
    with pytest.raises(SrviewerError, match="always lossy"):
        write_image(tmp_path / "a.jpg", photo, lossless=True)


@pytest.mark.parametrize("quality", [None, 80])
def test_jpeg_xl_knows_whether_it_was_lossy(tmp_path, photo, quality):
    (path := tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode(photo, quality, lossless=not quality))
    assert format_for(path).quality_for(SaveOptions(), read_image(path).metadata) == (quality and 90)


def test_the_further_frames_of_a_jpeg_xl_are_mentioned(tmp_path, photo):
    (tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode(np.stack([photo, ~photo]), effort=1))
    assert "further frames" in read_image(tmp_path / "a.jxl").notes[0]


def test_too_large_a_jpeg_xl_is_refused_from_its_header(tmp_path):
    square = 2 << 1 | 19_999 << 3 | 1 << 21 | 1 << 24  # a height in 18 bits, the ratio 1:1, and all defaults
    (tmp_path / "a.jxl").write_bytes(b"\xff\x0a" + square.to_bytes(200, "little"))
    with pytest.raises(SrviewerError, match=r"20000×20000.*would fit"):
        read_image(tmp_path / "a.jxl")


@pytest.mark.parametrize("lossless", [False, True])
def test_an_animated_webp_knows_whether_it_was_lossy(tmp_path, photo, lossless):
    first, second = Image.fromarray(photo), Image.fromarray(~photo)
    first.save(tmp_path / "a.webp", save_all=True, append_images=[second], lossless=lossless)
    picture = read_image(tmp_path / "a.webp", 1)
    assert (picture.metadata.lossy, picture.notes) == (not lossless, [])


def test_tiff_is_compressed(tmp_path, photo):
    write_image(tmp_path / "a.tif", photo)
    assert (tmp_path / "a.tif").stat().st_size < 0.8 * photo.nbytes


@pytest.mark.parametrize(
    "compression", ["zstd", "lzma", "lzw", "packbits", "jpeg2000", "webp", "jpegxl", "jpeg"]
)
def test_compressions_inside_tiff(tmp_path, photo, compression):
    tifffile.imwrite(tmp_path / "a.tif", photo, compression=compression)
    assert (
        np.abs(read_image(tmp_path / "a.tif").pixels - photo.astype(int)).mean()
        < 4 * (compression == "jpeg") + 1
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("photometric", ["cielab", "icclab"])
def test_lab(tmp_path, photo, dtype, photometric):
    top = np.iinfo(dtype).max
    lab = (rgb2lab(photo) * (top / 100, (top + 1) / 256, (top + 1) / 256)).round().astype(int)
    lab[..., 1:] += (top + 1) // 2 * (photometric == "icclab")
    d65 = (318, 5, 2, (3127, 10000, 3290, 10000))
    tifffile.imwrite(tmp_path / "a.tif", lab.astype(dtype), photometric=photometric, extratags=[d65])
    assert np.abs(read_image(tmp_path / "a.tif").pixels * (255 / top) - photo).mean() < 1


def test_lab_under_d50_is_as_little_cms_has_it(tmp_path, photo):
    Image.fromarray(photo).convert("LAB").save(tmp_path / "a.tif")
    assert np.abs(read_image(tmp_path / "a.tif").pixels - photo.astype(int)).mean() < 1


def test_alpha_beside_a_palette_or_inks(tmp_path, photo):
    image = Image.fromarray(photo).quantize().convert("PA")
    image.putalpha(Image.fromarray(photo[..., 0]))
    image.save(tmp_path / "a.tif")
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif").pixels, image.convert("RGBA"))
    inks = np.dstack([~photo, 0 * photo[..., 0], photo[..., 0]])
    tifffile.imwrite(
        tmp_path / "b.tif", inks, photometric="separated", planarconfig="contig", extrasamples=[2]
    )
    np.testing.assert_array_equal(read_image(tmp_path / "b.tif").pixels, photo[..., [0, 1, 2, 0]])


@pytest.mark.parametrize(
    ("bits", "shifts"),
    [
        ((5, 6, 5), (11, 5, 0)),
        ((4, 4, 4, 4), (0, 4, 8, 12)),
        ((8, 8, 8), (24, 0, 8)),
        ((10, 10, 10), (20, 10, 0)),
    ],
)
def test_any_masks_in_a_bmp(tmp_path, bits, shifts):
    tops = 2 ** np.array(bits) - 1
    values, size = (
        np.random.default_rng(0).integers(0, tops + 1, (3, 6, len(bits))),
        2 if sum(bits) == 16 else 4,
    )
    masks = [*(tops << shifts), 0][:4]
    header = struct.pack("<2s8xIIiiHHI20x4I", b"BM", 70, 56, 6, 3, 1, 8 * size, 3, *masks)
    (path := tmp_path / "a.bmp").write_bytes(
        header + (values << shifts).sum(2)[::-1].astype(f"<u{size}").tobytes()
    )
    pixels = read_image(path).pixels
    np.testing.assert_allclose(pixels / np.iinfo(pixels.dtype).max, values / tops, atol=0.002)


def test_more_than_eight_bits_stay(tmp_path, photo):
    deep = photo * np.uint16(16)
    files = {
        "a.avif": imagecodecs.avif_encode(deep, 100, bitspersample=12, speed=10),
        "a.jxl": imagecodecs.jpegxl_encode(deep, lossless=True, bitspersample=12),
        "a.ppm": b"P6 # a remark\n120 96 4095\n" + deep.astype(">u2").tobytes(),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
        pixels = read_image(tmp_path / name).pixels
        assert pixels.dtype == np.uint16
        assert np.abs(pixels * (4095 / 65535) - deep).mean() < 1, name


def test_a_rare_kind_of_jpeg_is_refused_and_not_called_damaged(tmp_path, photo):
    deep, plain = photo * np.uint16(16), imagecodecs.jpeg8_encode(photo)
    for data in (
        imagecodecs.jpeg8_encode(deep, bitspersample=12),
        imagecodecs.jpeg8_encode(deep, lossless=True, bitspersample=12),
        imagecodecs.jpegls_encode(photo),
        plain.replace(b"\xff\xc0", b"\xff\xc5", 1),  # hierarchical
    ):
        (tmp_path / "a.jpg").write_bytes(data)
        with pytest.raises(SrviewerError, match="not supported"):
            read_image(tmp_path / "a.jpg")


@pytest.mark.parametrize("unused_table", [b"", b"\xff\xdb\0\x43\0" + b"\1" * 64])
def test_a_lossless_jpeg(tmp_path, photo, unused_table):
    data = imagecodecs.jpeg8_encode(photo, lossless=True)
    (tmp_path / "a.jpg").write_bytes(data[:2] + unused_table + data[2:])
    np.testing.assert_array_equal(read_image(tmp_path / "a.jpg").pixels, photo)
    assert read_thumbnail(tmp_path / "a.jpg", 10).shape == (8, 10, 3)


@pytest.mark.parametrize("stray", [b"", b"\0\0\0"])
def test_a_jpeg_with_a_piece_missing_is_not_shown_in_part(tmp_path, photo, stray):
    data = encode_image(photo, format_for("a.jpg")).replace(b"\xff\xdb", stray + b"\xff\xdb", 1)
    (tmp_path / "a.jpg").write_bytes(data[: len(data) // 2] + data[-200:])
    with pytest.raises(SrviewerError, match="damaged"):
        read_image(tmp_path / "a.jpg")


def test_heic_opens_upright_or_says_what_to_install(tmp_path, photo, monkeypatch):
    heif, exif = pytest.importorskip("pillow_heif"), Image.Exif()
    exif.update({0x0112: 6, 0x010F: "A maker"})
    heif.encode(
        "RGB", (120, 96), photo.tobytes(), path := tmp_path / "a.HEIC", quality=95, exif=exif.tobytes()
    )
    assert np.abs(read_image(path).pixels - np.rot90(photo, -1).astype(int)).mean() < 4
    upscale_file(path, tmp_path / "a.jpg", method="bicubic")
    with Image.open(tmp_path / "a.jpg") as result:
        assert (result.size, result.getexif().get(0x0112, 1), result.getexif()[0x010F]) == (
            (192, 240),
            1,
            "A maker",
        )
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(SrviewerError, match="-m pip install pillow-heif"):
        read_image(path)


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("renamed.tif", {"extratags": [(50706, 1, 4, (1, 4, 0, 0))]}, "Develop it first"),
        ("a.NEF", {}, "Develop it first"),
        ("complex.tif", {"dtype": np.complex64}, "not supported"),
    ],
)
def test_a_sound_file_that_is_refused_is_not_called_damaged(tmp_path, name, settings, cause):
    tifffile.imwrite(tmp_path / name, np.ones((8, 8), settings.get("dtype", np.uint8)), **settings)
    with pytest.raises(SrviewerError, match=cause):
        read_image(tmp_path / name)


def test_a_tiff_whose_last_page_leads_to_its_first(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", np.ones((2, 8, 8), np.uint8), metadata=None)
    with tifffile.TiffFile(path) as file:
        link, first = file.pages.next_page_offset, file.pages.first.offset
    data = path.read_bytes()
    path.write_bytes(data[:link] + first.to_bytes(4, "little") + data[link + 4 :])
    assert read_header(path).frames == 2


@pytest.mark.parametrize("suffix", [entry.suffixes[0] for entry in FORMATS])
@given(place=st.floats(0, 1, exclude_max=True), byte=st.integers(0, 255))
def test_a_wrong_byte_gives_a_picture_or_a_message(tmp_path, photo, suffix, place, byte):
    data = bytearray(encode_image(photo[:16, :16], format_for("a" + suffix)))
    data[int(place**2 * len(data))] = byte
    (path := tmp_path / f"a{suffix}").write_bytes(data)
    try:
        assert read_image(path).pixels.shape[:2] == read_header(path).shape[:2]
    except SrviewerError as error:
        assert path.name in str(error)
