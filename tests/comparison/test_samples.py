from srviewer.comparison.samples import SAMPLES, is_sample
from srviewer.imaging.files import list_images, read_image
from srviewer.locations import SAMPLE_IMAGES


def test_every_sample_is_listed_and_credited(tmp_path):
    assert {sample.path for sample in SAMPLES} == set(list_images(SAMPLE_IMAGES))
    credits = (SAMPLE_IMAGES / "CREDITS.md").read_text("utf-8")
    assert all(sample.path.name in credits and is_sample(sample.path) for sample in SAMPLES)
    assert not is_sample(tmp_path / SAMPLES[0].path.name)
    assert read_image(SAMPLES[0].path).pixels.shape == (512, 512, 3)
