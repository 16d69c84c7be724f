"""Lesson files, and whether what the shipped lessons say is true."""

import json

import numpy as np
import pytest

import srviewer
from srviewer.comparison.analysis.spectrum import radial_spectrum
from srviewer.comparison.persistence.comparison_file import save_comparison
from srviewer.comparison.setup import Setup, View
from srviewer.comparison.state import Comparison
from srviewer.errors import SrviewerError
from srviewer.imaging.files import write_image
from srviewer.imaging.tiling import Region
from srviewer.methods.vq.codebook import classify
from srviewer.teaching.lessons import load_lesson, shipped_lessons
from srviewer.teaching.pixel_story import pixel_story
from srviewer.teaching.steps import walk
from srviewer.teaching.survey import survey
from srviewer.workflows.sweep import sweep

WHOLE = Region(0, 0, 256, 256)


class Player(Comparison):
    def __init__(self, number):
        super().__init__()
        self.lesson = load_lesson(shipped_lessons()[number - 1])

    def go(self, number):
        self.step = self.lesson.steps[number - 1]
        self.restore(self.step.comparison.setup, self.step.comparison.view)

    def psnr(self, pane):
        return self.pane(pane).score.psnr

    def pixels(self, pane):
        return self.pane(pane).result.pixels.astype(float)

    def error(self, pane):
        return self.pixels(pane) - self.pixels("truth")

    def fitted(self, pane):
        return self.pane(pane).result.fitted

    def classes(self, pane):
        return self.pane(pane).spec.classes(self.fitted(pane))

    def story(self, pane):
        return pixel_story(self.pane(pane).method, self.fitted(pane), self.source.truth, self.step.cue.pixel)


def steepness(pixels):
    return np.hypot(*np.gradient(pixels))


def test_why_interpolation_blurs():
    play = Player(1)
    play.go(1)
    radius = np.hypot(*(np.indices((512, 512)) - [[[128]], [[130]]]))
    swings = [play.pixels("bicubic")[abs(radius - ring) < 4].std() for ring in (15, 40, 90)]
    assert swings == sorted(swings)
    play.go(2)
    swings = [play.pixels(pane)[play.step.frame.slices].std() for pane in ("bilinear", "bicubic", "truth")]
    assert swings == sorted(swings)
    play.go(3)
    flat = steepness(play.pixels("bilinear")) == 0
    assert np.square(play.error("bicubic")[play.step.frame.slices][flat[play.step.frame.slices]]).mean() < 0.1
    play.go(4)
    again = [srviewer.degrade(play.pane(pane).result.pixels) for pane in ("bicubic", "backprojection")]
    assert steepness(again[0].astype(float)).mean() < steepness(play.pixels("input")).mean()
    assert srviewer.psnr(again[1], play.source.input) > 40
    assert play.psnr("backprojection") > play.psnr("bicubic") + 1
    play.go(5)
    truth = play.source.truth
    missed = [
        radial_spectrum(play.pane(pane).result.pixels, Region.whole(truth.shape), truth)
        for pane in ("gmm", "bicubic")
    ]
    beyond = (missed[0].frequencies > 0.25) & (missed[0].frequencies < 0.4)
    assert (missed[0].decibels - missed[1].decibels)[beyond].mean() < -1


def test_what_a_codebook_is():
    play = Player(2)
    play.go(2)
    found = survey(play.classes("vq"), None, WHOLE)
    label = found.label_at(*play.step.cue.pixel)
    assert len(found.tiles) == 16
    assert abs(found.orientations[label] - 90) < 10
    assert (found.labels[165:215, 148] == label).mean() > 0.3
    play.go(3)
    _, frames, (distortion, _) = play.classes("vq").replay(lambda done: None)
    assert sorted({len(frame.tiles) for frame in frames}) == [1, 2, 4, 8, 16]
    assert distortion.y[-1] < 0.7 * distortion.y[0]
    play.go(4)
    assert len({contribution.vote.label for contribution in play.story("vq").contributions}) > 1
    play.go(5)
    pane = play.pane("vq")
    trials = sweep(play.source, pane.spec, "classes", [1, 49, 108, 512], play.protocol)
    one, dozens, hundred, most = (trial.psnr - play.baseline.psnr for trial in trials)
    assert 0.75 * most < one < dozens - 0.1
    assert abs(most - hundred) < 0.1


def test_predicting_averaging_or_pasting():
    play = Player(3)
    play.go(1)
    lead = play.psnr("vq") - play.psnr("vq-lookup")
    assert min(lead, play.psnr("vq") - play.psnr("search-paste")) > 1
    misses = []
    for number, pane in ((2, "search-paste"), (3, "vq-lookup"), (4, "vq")):
        play.go(number)
        story = play.story(pane)
        total = story.pixel.sum_card
        misses.append(abs(total.total - dict(total.references)["True luma"]))
        assert story.contributions[0].vote.predictor.any() == (pane == "vq")
    assert misses[2] < min(misses[:2])
    play.go(5)
    assert 0 < play.psnr("vq") - play.psnr("vq-lookup") < lead / 2


def test_why_the_training_set_matters():
    play = Player(4)
    play.go(1)
    assert play.psnr("self") > max(play.psnr("general"), play.psnr("faces")) + 0.5
    blocks = play.fitted("self").enlarger.examples.features[::50]
    own, general = (
        np.square(blocks - model.codebook[classify(blocks, model.codebook)]).mean()
        for model in (play.fitted("self").enlarger, play.fitted("general").enlarger)
    )
    assert own < general
    play.go(4)
    assert play.psnr("self") < play.psnr("general") < play.psnr("faces")
    assert steepness(play.pixels("input")).mean() > steepness(play.pixels("truth")).mean()
    assert steepness(play.pixels("self")).mean() > steepness(play.pixels("faces")).mean()


def test_self_similarity_and_where_psnr_misleads():
    play = Player(5)
    play.go(1)
    story = play.story("gmm")
    vote = story.contributions[story.largest].vote
    assert all(np.corrcoef(match, vote.features)[0, 1] > 0.8 for match in vote.details["matches"])
    play.go(2)
    steps = walk(play.pane("gmm").result, play.source, play.protocol, WHOLE)
    gains = np.diff([step.psnr for step in steps if step.title.endswith("image step")])
    assert gains.argmax() == 0
    play.go(3)
    tripod, grass = (
        np.square(play.error("gmm")[area]).sum() / np.square(play.error("bicubic")[area]).sum()
        for area in (np.s_[320:400, 255:340], np.s_[420:500, 420:500])
    )
    assert tripod == pytest.approx(2 / 3, abs=0.07)
    assert grass > 0.85
    play.go(4)
    plain, crisp = (np.percentile(steepness(play.pixels(pane)), 99) for pane in ("backprojection", "gmm"))
    assert crisp > max(plain, np.percentile(steepness(play.pixels("truth")), 99))
    assert play.psnr("gmm") < play.psnr("backprojection")
    play.go(5)
    assert round(play.psnr("bicubic") - play.psnr("gmm")) == 2
    assert max(np.abs(play.error(pane)).mean() for pane in ("bicubic", "gmm")) < 1


def write_lesson(folder, steps, encoding="utf-8", newline="\n", **entries):
    lesson = {"format": "srviewer lesson", "version": 1, "title": "Café 拡大", "steps": steps}
    text = json.dumps(
        lesson | {"comparison": {"image": {"sample": "cat.png"}}} | entries, indent=1, ensure_ascii=False
    )
    (folder / "own.srlesson").write_text(text, encoding, newline=newline)
    return folder / "own.srlesson"


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_lesson_survives_being_saved_again(tmp_path, encoding, newline):
    lesson = load_lesson(write_lesson(tmp_path, [{"text": "Voilà"}], encoding, newline))
    assert (lesson.title, lesson.steps[0].text) == ("Café 拡大", "Voilà")


def test_a_lesson_builds_on_saved_comparisons(tmp_path):
    image = tmp_path / "slides" / "é.png"
    image.parent.mkdir()
    write_image(image, np.zeros((8, 8), np.uint8))
    save_comparison(image.with_name("a.srcompare"), Setup(image, scale=3), View())
    steps = [{"text": "a", "comparison": {"scale": 4}}, {"text": "b", "comparison": "slides/a.srcompare"}]
    lesson = load_lesson(write_lesson(tmp_path, steps, comparison="slides/a.srcompare"))
    assert [(step.comparison.setup.image, step.comparison.setup.scale) for step in lesson.steps] == [
        (image, 4),
        (image, 3),
    ]


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([], "has 0"),
        ([{}], '"text" is missing from step 1'),
        ([{"text": "a"}, {"text": "b", "show": {"view": "codbook"}}], "step 2.*codebook"),
        ([{"text": "a", "show": {"x": 3}}], "both"),
        ([{"text": "a", "fram": {}}], "fram"),
        ([{"text": "a", "comparison": {"image": "gone.png"}}], "gone.png is missing"),
        ([{"text": "a", "comparison": "gone.srcompare"}], "gone.srcompare"),
        ([{"text": "a" * 601}], "Split"),
    ],
)
def test_a_mistake_is_named(tmp_path, steps, cause):
    with pytest.raises(SrviewerError, match=f"own.srlesson.*{cause}"):
        load_lesson(write_lesson(tmp_path, steps))
