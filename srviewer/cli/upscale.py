"""``srviewer upscale``."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from srviewer.cli.options import Overwrite, Settings, Sigma, degradation_from, parse_settings
from srviewer.cli.output import note, progress_bar, say
from srviewer.errors import SrviewerError

if TYPE_CHECKING:
    from srviewer.workflows.batch import Outcome


def upscale(
    sources: Annotated[list[Path], Argument(metavar="IN...", help="Images, or folders of them.")],
    output: Annotated[
        str,
        Option("-o", "--output", metavar="OUT", help="A file, whose ending gives the format, or a folder."),
    ],
    method: Annotated[
        str | None,
        Option(
            "-m", "--method", metavar="METHOD", help="See srviewer methods; or a .py, .onnx or .pth file."
        ),
    ] = None,
    scale: Annotated[
        float | None,
        Option("-s", "--scale", metavar="SCALE", help="Any factor. [default: 2, or the model's]"),
    ] = None,
    width: Annotated[
        str | None,
        Option(metavar="LENGTH", help="Enlarge to this width instead: pixels, or 29.7cm, 210mm or 6in."),
    ] = None,
    height: Annotated[
        str | None, Option(metavar="LENGTH", help="Or to this height; with both, fit inside.")
    ] = None,
    long_side: Annotated[
        str | None, Option(metavar="LENGTH", help="Or the longer side to this length.")
    ] = None,
    paper: Annotated[
        str | None,
        Option(metavar="NAME", help="Or to fit a paper: A0 to A6, Letter, Legal, Tabloid, 4x6, 5x7, 8x10."),
    ] = None,
    dpi: Annotated[
        float | None,
        Option(
            "--dpi",
            metavar="DPI",
            help="The resolution in print, which the file carries. [default: 300 for a print size]",
        ),
    ] = None,
    edges: Annotated[
        str, Option(metavar="mirror|wrap", help="Wrap keeps a tiling texture seamless.")
    ] = "mirror",
    strength: Annotated[float, Option(metavar="0..1", help="From bicubic, at 0, to the method, at 1.")] = 1,
    settings: Settings = None,
    kernel: Annotated[
        str | None,
        Option(metavar="NAME", help="What shrank the image, if you know: bicubic, box, lanczos or gaussian."),
    ] = None,
    sigma: Sigma = None,
    ending: Annotated[
        str | None,
        Option("--format", metavar="ENDING", help="Such as png, for a folder. [default: each source's]"),
    ] = None,
    quality: Annotated[
        int | None, Option(metavar="1..100", help="For JPEG [default: 95], AVIF [80], WebP and JPEG XL.")
    ] = None,
    lossless: Annotated[
        bool | None,
        Option(
            "--lossless/--lossy", help="For WebP and JPEG XL. [default: lossy for a lossy WebP, AVIF or HEIC]"
        ),
    ] = None,
    keep_gps: Annotated[bool, Option("--keep-gps", help="Keep the position in the metadata.")] = False,
    recursive: Annotated[
        bool, Option("-r", "--recursive", help="Take the images in subfolders too.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Enlarge images, keeping their frames, depth, colours and metadata."""
    from srviewer.imaging.files import SaveOptions, format_for, read_header

    if to_file := _names_a_file(output, sources):
        read_header(sources[0])  # a refusal need not wait for the methods to load

    from srviewer.imaging.sizes import Size
    from srviewer.methods.core.registry import resolve
    from srviewer.workflows.batch import enlarge_file, run_batch
    from srviewer.workflows.batch_plan import Item, plan_batch
    from srviewer.workflows.upscaling import Recipe

    shrinking = None if kernel is None and sigma is None else degradation_from(kernel=kernel, sigma=sigma)
    spec, known = resolve(method, parse_settings(settings)), shrinking.shrink_kernel if shrinking else None
    sides = {"width": width, "height": height, "long_side": long_side}
    size = Size.given(spec.checked_scale(None), scale=scale, **sides, paper=paper, dpi=dpi)
    recipe = Recipe.of(spec, size, strength, known, edges)
    suffix = None if ending is None else "." + ending.lstrip(".")
    wanted_format = None if suffix is None else format_for(f"*{suffix}")
    options = SaveOptions(quality, lossless, keep_gps)

    if to_file:
        if wanted_format not in (None, format_for(output)):
            raise SrviewerError(f"--format {ending} does not agree with the name {output}.")
        item = Item(sources[0], Path(output))
        with progress_bar("Enlarging") as progress:
            outcome = enlarge_file(item, recipe, overwrite=overwrite, options=options, progress=progress)
        say(_line(outcome))
        note(text if item.source.name in text else f"{item.source.name}: {text}" for text in outcome.notes)
        return
    items, passed_over = plan_batch(
        sources, Path(output), recipe.size.label, suffix=suffix, recursive=recursive, overwrite=overwrite
    )
    note((f"{path}: {reason}." for path, reason in passed_over), "Passed over")
    with progress_bar("Enlarging") as progress:
        outcomes = run_batch(
            items, recipe, overwrite=overwrite, options=options, progress=progress, on_outcome=_report
        )
    failures = [outcome.error for outcome in outcomes if outcome.error]
    if len(items) > 1:
        name = spec.title if spec.method.runs_files else spec.method.name
        say(f"Enlarged {len(items) - len(failures)} of {len(items)} images with {name}.")
    note(failures, "Error")
    raise Exit(1 if failures else 0)


def _names_a_file(output: str, sources: list[Path]) -> bool:
    from srviewer.imaging.files import is_image_name

    if not output:
        raise SrviewerError("-o needs the name of a file or a folder.")
    if output.endswith(("/", os.sep)) or os.path.isdir(output):  # noqa: PTH112  # these never raise
        return False
    if len(sources) == 1 and not os.path.isdir(sources[0]) and Path(output).suffix:  # noqa: PTH112
        return True
    if is_image_name(output) or os.path.exists(output):  # noqa: PTH110
        raise SrviewerError(f"-o must name a folder here, and {output} names a file.")
    return False


def _line(outcome: "Outcome") -> str:
    return f"{outcome.item.source} → {outcome.item.output} ({outcome.shape[1]}×{outcome.shape[0]})"


def _report(outcome: "Outcome") -> None:
    """One line for each file of a batch. A failure's comes at the end, where it is seen."""
    if not outcome.error:
        say(" ".join([_line(outcome), *outcome.notes]))
