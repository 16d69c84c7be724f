import tracemalloc
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageSequence

from srviewer import SrviewerError, degrade, read_image, upscale, upscale_file, write_image
from srviewer.imaging.files import open_image

ANIMATED = ["gif", "png", "webp"]


def played(path):
    """As Pillow sees it, with nothing under alpha 0."""
    with Image.open(path) as image:
        frames = [
            (np.array(frame.convert("RGBA")), frame.info["duration"])
            for frame in ImageSequence.Iterator(image)
        ]
        loop = image.info.get("loop")
    return (
        [pixels * (pixels[..., 3:] > 0) for pixels, _ in frames],
        [duration for _, duration in frames],
        loop,
    )


@pytest.fixture
def bouncing():
    """A square that moves over a clear ground."""
    frames = np.zeros((4, 20, 30, 4), np.uint8)
    for number, frame in enumerate(frames):
        frame[3:9, 1 + 5 * number : 8 + 5 * number] = (200, 60 * number, 30, 255)
        frame[15:] = (0, 0, 200, 255)
    return frames


def animate(path, frames, **settings):
    first, *rest = map(Image.fromarray, frames)
    usual = {"lossless": True, "disposal": 2 if path.suffix == ".gif" else 0, "loop": 0, "duration": 50}
    first.save(path, save_all=True, append_images=rest, **usual | settings)
    return path


@pytest.mark.parametrize("source", ANIMATED)
@pytest.mark.parametrize("output", ANIMATED)
@pytest.mark.parametrize("plays", [0, 1, 3])
def test_every_frame_keeps_its_timing_loop_and_transparency(tmp_path, bouncing, source, output, plays):
    def loop(suffix):
        """GIF counts the repeats, and has no count for none."""
        return {0: 0, 1: None, 3: 2}[plays] if suffix == "gif" else plays

    path = animate(tmp_path / f"in.{source}", bouncing, duration=[50, 100, 300, 20], loop=loop(source))
    assert upscale_file(path, tmp_path / f"out.{output}", 2, "nearest") == []
    frames, *timing = played(tmp_path / f"out.{output}")
    np.testing.assert_array_equal(frames, bouncing.repeat(2, 1).repeat(2, 2))
    assert timing == [[50, 100, 300, 20], loop(output)]


@pytest.mark.parametrize("output", [*ANIMATED, "avif"])
def test_frames_that_repeat_are_not_merged(tmp_path, photo, output):
    frames = np.stack([photo] * 3)
    frames[1, 0, 0] ^= 1  # so that Pillow writes them all; shrinking loses the difference
    upscale_file(animate(tmp_path / "in.png", frames), tmp_path / f"out.{output}", 0.25, "nearest")
    assert played(tmp_path / f"out.{output}")[1] == [50] * 3


@pytest.mark.parametrize("disposal", [0, 1, 2])
@pytest.mark.parametrize("blend", [0, 1])
def test_patches_are_put_together_as_pillow_does_it(tmp_path, bouncing, disposal, blend):
    bouncing[1:, ..., 3] //= 2
    path = animate(tmp_path / "a.png", bouncing, disposal=disposal, blend=blend)
    expected = played(path)[0]
    with open_image(path) as file:
        for index in (0, 1, 3, 2, 2, 0):
            np.testing.assert_allclose(file.read(index).pixels, expected[index], atol=1)


@pytest.mark.parametrize("suffix", ANIMATED)
def test_bookmarks_lead_to_the_same_frames(tmp_path, suffix):
    frames = np.zeros((20, 4, 40, 3), np.uint8)
    for number in range(20):
        frames[number:, :, 2 * number] = 255
    path, bookmarks = animate(tmp_path / f"a.{suffix}", frames, disposal=int(suffix == "gif")), {}
    for index in (19, 9, 8, 0, 12, 3):
        with open_image(path, bookmarks) as file:
            np.testing.assert_array_equal(file.read(index).pixels, frames[index])
    assert len(bookmarks) > 3


def test_transparency_that_begins_late_in_a_gif_is_kept(tmp_path, bouncing):
    bouncing[0] = (9, 9, 9, 255)
    with open_image(animate(tmp_path / "a.gif", bouncing)) as file:
        np.testing.assert_array_equal([file.read(index).pixels for index in range(4)], bouncing)


def test_a_palette_whose_first_colour_is_solid_is_cleared_and_blended_by_colour(tmp_path):
    frames = [Image.new("P", (4, 4), index) for index in (0, 1, 2)]
    for frame in frames:
        frame.putpalette([255, 0, 0, 255, 255, 255, 0, 0, 255])
    settings = {"transparency": bytes([255, 51, 0]), "blend": 1, "disposal": [0, 1, 0]}
    frames[0].save(tmp_path / "a.png", save_all=True, append_images=frames[1:], **settings)
    with open_image(tmp_path / "a.png") as file:
        shown = [tuple(file.read(index).pixels[0, 0]) for index in range(3)]
    assert shown == [(255, 0, 0, 255), (255, 51, 51, 255), (0, 0, 0, 0)]


def test_the_colours_of_a_transparent_gif_hold_still(tmp_path, photo):
    frames = np.stack([np.dstack([photo, np.full(photo.shape[:2], 255, np.uint8)])] * 3)
    for number, frame in enumerate(frames):  # a moving hole, so that each frame is painted anew
        frame[:20, 20 * number : 20 * number + 20] = 0
    upscale_file(animate(tmp_path / "in.png", frames), tmp_path / "out.gif", 2, "nearest")
    first, *rest = (frame[40:] for frame in played(tmp_path / "out.gif")[0])
    np.testing.assert_array_equal(rest, [first] * 2)


def test_a_gif_keeps_its_comment(tmp_path, bouncing):
    upscale_file(
        animate(tmp_path / "in.gif", bouncing, comment="A" * 300), tmp_path / "out.gif", 2, "nearest"
    )
    with Image.open(tmp_path / "out.gif") as result:
        assert result.info["comment"] == b"A" * 300


def test_a_cut_animation_is_refused(tmp_path, photo):
    for suffix in ANIMATED:
        path = animate(tmp_path / f"a.{suffix}", [np.roll(photo, 9 * shift, 0) for shift in range(3)])
        path.write_bytes(path.read_bytes()[:-2000])
        with pytest.raises(SrviewerError, match="cut short"):
            upscale_file(path, tmp_path / "out.png", method="nearest")


@pytest.mark.parametrize(
    ("method", "output"), [("neural", "png"), ("neural", "gif"), ("cascade", "png"), ("gmm", "png")]
)
def test_what_stands_still_does_not_flicker(tmp_path, photo, method, output):
    """Each frame's right side would lead to another estimate, and to other examples."""
    wide = np.tile(photo[:48], (1, 2, 1))
    frames = np.stack([wide, degrade(wide, 1, noise=15), degrade(wide, 1, jpeg=15)])
    frames[:, :, :100] = wide[:, :100]
    alone = [upscale(frame, 2, method)[:, :40] for frame in frames[:2]]
    assert (alone[0] != alone[1]).any()
    upscale_file(animate(tmp_path / "in.png", frames), tmp_path / f"out.{output}", 2, method)
    first, *rest = (frame[:, :40].astype(int) for frame in played(tmp_path / f"out.{output}")[0])
    assert max(np.abs(frame - first).max() for frame in rest) <= (output == "png")


def test_a_format_that_holds_one_frame_says_so(tmp_path, bouncing):
    notes = upscale_file(animate(tmp_path / "a.gif", bouncing), tmp_path / "a.jpg", method="bicubic")
    assert "4 frames, but JPEG holds one picture" in notes[0]
    assert "timing" in upscale_file(tmp_path / "a.gif", tmp_path / "a.tif", method="bicubic")[0]
    assert "4 pages" in upscale_file(tmp_path / "a.tif", tmp_path / "a.png", method="bicubic")[0]


def enlarged(tmp_path, data, **settings):
    tifffile.imwrite(tmp_path / "in.tif", data, **settings)
    assert upscale_file(tmp_path / "in.tif", tmp_path / "out.tif", 2, "nearest") == []
    return tifffile.TiffFile(tmp_path / "out.tif")


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize(
    "kind",
    [
        {"imagej": True},
        {"imagej": True, "truncate": True},
        {"imagej": True, "byteorder": ">"},
        {"ome": True},
        {},
    ],
)
def test_a_hyperstack_keeps_every_plane_and_its_axes(tmp_path, dtype, kind):
    stack = np.random.default_rng(0).integers(0, 250, (2, 5, 2, 7, 9)).astype(dtype)
    with enlarged(tmp_path, stack, metadata={"axes": "TZCYX"}, **kind) as file:
        assert (file.series[0].axes, file.series[0].dtype) == ("TZCYX", dtype)
        np.testing.assert_allclose(file.asarray(), stack.repeat(2, 3).repeat(2, 4), atol=1e-4)
    with open_image(tmp_path / "in.tif") as file:
        assert [frame.channel for frame in file.frames] == ["Channel 1", "Channel 2"] * 10


def test_imagej_keeps_its_calibration_and_labels(tmp_path):
    fields = {
        "axes": "ZYX",
        "unit": "um",
        "spacing": 0.5,
        "xorigin": 3,
        "Labels": ["a", "b"],
        "Info": "Notes",
    }
    with enlarged(
        tmp_path, np.ones((2, 6, 8), np.uint16), imagej=True, resolution=(10, 10), metadata=fields
    ) as file:
        found = {name: file.imagej_metadata.get(name) for name in fields}
        assert found == fields | {"axes": None, "xorigin": 6}
        assert [page.aspage().resolution for page in file.pages] == [(20, 20)] * 2


def test_each_image_of_an_ome_file_keeps_its_size_in_the_world(tmp_path):
    with tifffile.TiffWriter(source := tmp_path / "in.ome.tif") as file:
        fields = {
            "axes": "CYX",
            "PhysicalSizeX": 0.2,
            "PhysicalSizeZ": 3.0,
            "Channel": {"Name": ["DAPI", "GFP"]},
        }
        for width in (10, 20):
            file.write(np.ones((2, 10, width), np.uint16), metadata=fields)
    with open_image(source) as file:
        assert [frame.channel for frame in file.frames] == ["Channel 1 (DAPI)", "Channel 2 (GFP)"] * 2
    upscale_file(source, tmp_path / "out.ome.tif", method="bicubic", width=40)
    with tifffile.TiffFile(tmp_path / "out.ome.tif") as file:
        assert [series.shape for series in file.series] == [(2, 40, 40), (2, 20, 40)]
        images = ElementTree.fromstring(file.ome_metadata).iterfind(".//{*}Pixels")
        assert [(each.get("PhysicalSizeX"), each.get("PhysicalSizeZ")) for each in images] == [
            ("0.05", "3.0"),
            ("0.1", "3.0"),
        ]


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_one_plane_saved_alone_does_not_claim_to_be_a_stack(tmp_path, kind):
    fields = {"axes": "ZYX", "unit": "um"} if kind == "imagej" else {"axes": "ZYX", "PhysicalSizeX": 0.2}
    tifffile.imwrite(tmp_path / "in.tif", np.ones((5, 6, 8), np.uint16), metadata=fields, **{kind: True})
    picture = read_image(tmp_path / "in.tif")
    write_image(tmp_path / "out.tif", upscale(picture.pixels, 2, "bicubic"), picture.metadata.scaled(2))
    with tifffile.TiffFile(tmp_path / "out.tif") as file:
        assert (file.series[0].kind, file.series[0].shape) == (kind, (12, 16))
        assert {"imagej": "unit=um", "ome": 'PhysicalSizeX="0.1"'}[kind] in file.pages.first.description


def test_pages_of_any_size_and_kind_keep_their_order(tmp_path, photo):
    pages = [Image.fromarray(photo), Image.fromarray(photo[:30, :20, 0]), Image.fromarray(photo[::-1])]
    pages[0].save(tmp_path / "in.tif", save_all=True, append_images=pages[1:], dpi=(200, 200))
    upscale_file(tmp_path / "in.tif", tmp_path / "out.tif", 2, "nearest")
    with Image.open(tmp_path / "out.tif") as result:
        for page, frame in zip(pages, ImageSequence.Iterator(result), strict=True):
            np.testing.assert_array_equal(frame, np.array(page).repeat(2, 0).repeat(2, 1))
            assert frame.info["dpi"] == (400, 400)


@pytest.mark.parametrize("layout", ["contig", "separate"])
@pytest.mark.parametrize(
    ("photometric", "extras"),
    [("rgb", (0,)), ("rgb", (2, 0, 0)), ("minisblack", (0,)), ("minisblack", (0,) * 12)],
)
def test_bands_are_enlarged_one_by_one(tmp_path, layout, photometric, extras):
    colours = (3 if photometric == "rgb" else 1) + (extras[0] == 2)
    bands = np.random.default_rng(0).integers(0, 256, (9, 11, colours + extras.count(0)), np.uint8)
    stored = np.moveaxis(bands, 2, 0) if layout == "separate" else bands
    settings = {"photometric": photometric, "planarconfig": layout, "extrasamples": extras}
    tifffile.imwrite(tmp_path / "in.tif", stored, **settings)
    upscale_file(tmp_path / "in.tif", tmp_path / "out.tif")
    with tifffile.TiffFile(tmp_path / "out.tif") as file:
        assert (len(file.pages), file.pages.first.extrasamples) == (1, extras)
        result = np.moveaxis(file.asarray(), 0, 2) if layout == "separate" else file.asarray()
    parts = [upscale(part) for part in np.split(bands, range(colours, bands.shape[2]), axis=2)]
    np.testing.assert_array_equal(result, np.dstack(parts))


def test_a_stack_of_200_needs_little_more_memory_than_one_of_10(tmp_path):
    peaks = []
    for count in (2, 10, 200):  # the first loads what is loaded once
        planes = np.random.default_rng(0).integers(0, 4000, (count, 256, 256), np.uint16)
        tifffile.imwrite(tmp_path / "in.tif", planes, imagej=True, metadata={"axes": "ZYX"})
        tracemalloc.start()
        upscale_file(tmp_path / "in.tif", tmp_path / "out.tif", 2, "bicubic", overwrite=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < planes.nbytes / 8


def test_levels_come_from_the_input(tmp_path, photo):
    twelve_bits = np.where(photo[..., 1] > 150, 4095, photo[..., 1] * np.uint16(16)).astype(np.uint16)
    tifffile.imwrite(tmp_path / "in.tif", twelve_bits)
    picture = read_image(tmp_path / "in.tif")
    write_image(tmp_path / "a.jpg", twelve_bits + np.uint16(40), picture.metadata)
    upscale_file(tmp_path / "in.tif", tmp_path / "b.jpg", method="lanczos")
    upscale_file(tmp_path / "in.tif", tmp_path / "c.tif", method="lanczos")
    upscale_file(tmp_path / "c.tif", tmp_path / "c.jpg", method="lanczos")
    for name in ("a.jpg", "b.jpg", "c.jpg"):
        assert read_image(tmp_path / name).pixels.mean() == pytest.approx(twelve_bits.mean() / 16, rel=0.03)


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "uint32", "int64"])
def test_whole_numbers_keep_their_type_and_values(tmp_path, photo, dtype):
    values = (photo[..., 0] // 2).astype(dtype) * (1 if dtype == "int8" else 200) + np.iinfo(
        dtype
    ).min // 2**20
    with enlarged(tmp_path, values) as file:
        np.testing.assert_array_equal(file.asarray(), values.repeat(2, 0).repeat(2, 1), strict=True)


@pytest.mark.parametrize("method", ["bicubic", "neural"])
@pytest.mark.parametrize("scale", [2, 2.5])
def test_colour_under_alpha_0_is_enlarged_and_never_shows(photo, method, scale):
    texture = np.dstack([photo, np.where(np.indices(photo.shape[:2])[1] < 60, 255, 0).astype(np.uint8)])
    blank = texture * (texture[..., 3:] > 0)
    result, plain = upscale(texture, scale, method), upscale(blank, scale, method)
    seen, far = result[..., 3] > 0, np.s_[:, int(65 * scale) :]
    np.testing.assert_array_equal(result[seen], plain[seen])
    assert not plain[far].any()
    assert np.abs(result[far][..., :3] - upscale(photo, scale, method)[far].astype(int)).mean() < 1
