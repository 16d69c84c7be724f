"""The saved file's format and quality, with the size that they lead to."""

from contextlib import suppress

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout

from srviewer.comparison.source import Source
from srviewer.errors import SrviewerError
from srviewer.gui.settings import Settings
from srviewer.gui.widgets.controls import combo_box, describe, holding, label, row, set_style_flag
from srviewer.gui.widgets.editors import Slider, SpinBox
from srviewer.imaging.arrays import Image, has_alpha, type_white
from srviewer.imaging.files import FORMATS, Format, SaveOptions, format_for, output_suffix
from srviewer.runtime.parallel import Progress
from srviewer.runtime.scheduler import Latest, Scheduler
from srviewer.workflows.file_size import bytes_text, expected_bytes, sample_of
from srviewer.workflows.upscaling import Recipe

_EVERYDAY_FORMATS = 8
"""The first so many are listed. A typed ending chooses any other."""
_JPEG = format_for("a.jpg")


class FormatFields(QObject):
    """``for_many`` is for a batch, whose originals may be of any formats; ``source`` is then an example."""

    format_chosen = Signal()

    def __init__(
        self, form: QFormLayout, scheduler: Scheduler, settings: Settings, source: Source, for_many: bool
    ) -> None:
        super().__init__(form)
        self._form, self._settings, self._source, self._for_many = form, settings, source, for_many
        self._own_suffix, self._frames = output_suffix(source.name), max(len(source.frames), 1)
        self._own_format = format_for("a" + self._own_suffix)
        self._quality = settings.quality if settings.quality in range(1, 101) else None
        self._lossless = {"yes": True, "no": False}.get(settings.lossless)
        self._recipe: Recipe | None = None
        self._samples: dict[Recipe, Image] = {}
        self._estimate = Latest(scheduler, self._show_estimate, lambda _: self.estimate.setText("Unknown"))
        self.format = combo_box("Format", "The kind of file to write.")
        if for_many:
            self.format.addItem("The same as each original", "")
        else:
            is_own = source.name.endswith(self._own_suffix)
            self.format.addItem(
                f"{self._own_format.name}, {'like the original' if is_own else 'automatic'}", ""
            )
        for entry in FORMATS[:_EVERYDAY_FORMATS]:
            self.format.addItem(entry.name, entry.suffixes[0])
        self.format.setCurrentIndex(max(self.format.findData(settings.format), 0))
        if self._loss() and not for_many:  # last time's format must not spoil this picture unasked
            self.format.setCurrentIndex(0)
        self._format_is_new = False
        self.lossless = describe(
            QCheckBox("Lossless"), "Lossless", "Keep every pixel exactly. The file is larger."
        )
        tip = "Of the saved file. Higher is truer and larger."
        self.slider = describe(Slider(Qt.Orientation.Horizontal), "Quality", tip)
        self.quality = describe(SpinBox(decimals=0), "Quality", tip)
        for control in (self.slider, self.quality):
            control.setRange(1, 100)
            control.valueChanged.connect(self._take_quality)
        self._quality_row = holding(
            row(self.slider, self.quality, self.lossless, spacing=10, grows=self.slider)
        )
        self.estimate, self.caution = label(), label(wrap=True)
        self.caution.setObjectName("problem")
        form.addRow("Format", self.format)
        form.addRow("Quality", self._quality_row)
        form.addRow("File size", self.estimate)
        form.addRow("", self.caution)
        self.format.activated.connect(self._take_format)
        self.lossless.clicked.connect(self._take_lossless)
        self._show()

    @property
    def suffix(self) -> str | None:
        """None where each file of a batch keeps its own."""
        return self.format.currentData() or (None if self._for_many else self._own_suffix)

    @property
    def options(self) -> SaveOptions:
        if self.suffix is None:
            return SaveOptions(self._quality)
        return SaveOptions(lossless=True) if self._shown_quality is None else SaveOptions(self._shown_quality)

    def show_recipe(self, recipe: Recipe | None) -> None:
        """None is for pixels that no recipe makes from the original, whose file size is not estimated."""
        self._recipe = recipe
        self._show()

    def follow_name(self, name: str) -> None:
        """A typed ending chooses the format."""
        with suppress(SrviewerError):
            if (typed := format_for(name)) is not self._target:
                suffix = "" if typed is self._own_format else typed.suffixes[0]
                if self.format.findData(suffix) < 0:
                    self.format.addItem(typed.name, suffix)
                self.format.setCurrentIndex(self.format.findData(suffix))
                self._format_is_new = True
                self._show()

    def remember(self) -> None:
        settings = self._settings
        settings.format = self.format.currentData() if self._format_is_new else settings.format
        settings.quality = self._quality or 0
        settings.lossless = {True: "yes", False: "no", None: ""}[self._lossless]

    def stop(self) -> None:
        self._recipe = None
        self._estimate.forget()

    @property
    def _target(self) -> Format:
        return format_for("a" + (self.suffix or self._own_suffix))

    @property
    def _saved_frames(self) -> int:
        keeps_all = self._target.has_pages or (self._target.animates and self._own_format.animates)
        return self._frames if keeps_all else 1

    @property
    def _shown_quality(self) -> int | None:
        target = self._target if self.suffix else _JPEG
        lossless = self._lossless if target.lossless else None
        wish = SaveOptions(None if lossless else self._quality, lossless)
        return target.quality_for(wish, self._source.picture.metadata)

    def _take_format(self) -> None:
        self._format_is_new = True
        self._show()
        self.format_chosen.emit()

    def _take_quality(self, quality: float) -> None:
        self._quality, self._lossless = round(quality), False if self.lossless.isVisible() else self._lossless
        self._show()

    def _take_lossless(self) -> None:
        self._lossless = self.lossless.isChecked()
        self._show()

    def _loss(self) -> str:
        target, pixels = self._target, self._source.picture.pixels
        if self._saved_frames < self._frames:
            return f"{target.name} would hold only the picture on show, of {self._frames}."
        if (
            has_alpha(pixels)
            and 4 not in target.channels
            and pixels[..., -1].min() < type_white(pixels.dtype)
        ):
            return f"{target.name} holds no transparency, so the picture would be put on white."
        if pixels.itemsize > 1 and pixels.dtype.name not in target.types:
            return f"{target.name} holds fewer levels than the original has. TIFF keeps them all."
        return ""

    def _show(self) -> None:
        target, quality = self._target if self.suffix else _JPEG, self._shown_quality
        self._form.setRowVisible(self._quality_row, target.quality is not None)
        self.lossless.setVisible(target.lossless)
        self.lossless.setChecked(quality is None)
        for control in (self.slider, self.quality):
            if control.value() != (value := quality or self._quality or target.quality or 100):
                with QSignalBlocker(control):
                    control.setValue(value)
        set_style_flag(self.slider, "resting", quality is None)
        self.caution.setText(self._loss())
        self._form.setRowVisible(self.caution, bool(self.caution.text()))
        self._form.setRowVisible(self.estimate, self._recipe is not None)
        if self._recipe:
            self._ask_for_estimate(self._recipe, self._target, self.options)

    def _ask_for_estimate(self, recipe: Recipe, target: Format, options: SaveOptions) -> None:
        picture, samples = self._source.picture, self._samples
        frames = self._saved_frames
        height, width = recipe.size.of(picture.pixels.shape)[:2]

        def work(progress: Progress) -> int:
            if recipe not in samples:
                samples[recipe] = sample_of(
                    recipe.fit(picture.pixels, progress).render, (height, width), progress
                )
            return expected_bytes(samples[recipe], height * width * frames, target, picture.metadata, options)

        if self._estimate.request((recipe, target, options), work):
            self.estimate.setText("Working it out…")

    def _show_estimate(self, count: int) -> None:
        example = f" for {self._source.name}" if self._for_many else ""
        self.estimate.setText(f"About {bytes_text(count)}{example}")
