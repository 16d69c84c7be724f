import pytest

from srviewer import read_image, upscale
from srviewer.comparison.samples import SAMPLES
from srviewer.imaging.files import Metadata, SaveOptions, encode_image, format_for
from srviewer.workflows.file_size import bytes_text, expected_bytes, sample_of


@pytest.mark.parametrize(("name", "quality"), [("a.jpg", 95), ("a.jpg", 60), ("a.png", None), ("a.webp", 80)])
def test_the_expected_size_is_near_the_real_one(name, quality):
    result = upscale(read_image(SAMPLES[2].path).pixels, 3, "lanczos")
    (height, width), target, options = result.shape[:2], format_for(name), SaveOptions(quality)
    sample = sample_of(lambda region: result[region.slices], (height, width))
    expected = expected_bytes(sample, height * width, target, Metadata(), options)
    assert sample.size < result.size / 5
    assert expected == pytest.approx(len(encode_image(result, target, options=options)), rel=0.2)


def test_sizes_in_words():
    counts = (10, 1234, 86_400, 999_000, 2_140_000, 3 * 10**12)
    assert list(map(bytes_text, counts)) == ["1 kB", "1.2 kB", "86 kB", "1 MB", "2.1 MB", "3000 GB"]
