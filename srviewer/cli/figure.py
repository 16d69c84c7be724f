"""``srviewer figure``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from srviewer.cli import options
from srviewer.cli.output import note, progress_bar, say
from srviewer.errors import SrviewerError


def figure(
    source: Annotated[
        Path, Argument(help="A truth; an input, with --truth; a dataset's folder; or a saved comparison.")
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help="A .pdf, .png or .svg file.")],
    names: options.Methods = None,
    results: Annotated[
        list[str] | None,
        Option(
            "--results",
            "--result",
            metavar="[TITLE=]PATH",
            help="A result made elsewhere, or a folder of them.",
        ),
    ] = None,
    scale: Annotated[
        int | None, Option("-s", "--scale", metavar="2|3|4", help="[default: the model's, the files', or 2]")
    ] = None,
    crops: Annotated[
        list[str] | None,
        Option(
            "--crop",
            metavar="[IMAGE:]X,Y,W,H",
            help="In pixels of the result. [default: where methods differ]",
        ),
    ] = None,
    wins: Annotated[
        str | None,
        Option(metavar="METHOD", help="Crop where it most beats the baseline. [default: the last]"),
    ] = None,
    baseline: options.Baseline = None,
    rows: Annotated[int, Option(metavar="N", help="How many wins to show.")] = 3,
    columns: Annotated[
        list[str] | None,
        Option(
            "--column", metavar="[TITLE=]PANE", help="Show only these, in this order, under these titles."
        ),
    ] = None,
    hidden: Annotated[
        list[str] | None, Option("--hide", metavar="PANE", help="Leave out a column, such as input or truth.")
    ] = None,
    width: Annotated[
        str | None, Option(metavar="LENGTH", help="Such as 17cm or 85mm. [default: 7in]")
    ] = None,
    crop_scores: Annotated[
        bool, Option("--crop-scores", help="Score each crop, not the whole image.")
    ] = False,
    settings: options.Settings = None,
    truth: Annotated[Path | None, Option(metavar="FILE", help="The truth for a ready-made input.")] = None,
    kernel: options.ShrinkKernel = None,
    sigma: options.Sigma = None,
    noise: options.Noise = None,
    jpeg: options.Jpeg = None,
    seed: options.Seed = None,
    border: options.Border = None,
    channel: Annotated[str | None, options.CHANNEL] = None,
    peak: options.Peak = None,
    run_python: Annotated[
        bool, Option("--run-python", help="Let a saved comparison run the Python files that it names.")
    ] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Make a paper figure: each image with boxes, and each method's crops with their scores."""
    from srviewer.runtime.atomic import require_writable
    from srviewer.workflows.evaluation.entrants import titled
    from srviewer.workflows.figures import making
    from srviewer.workflows.figures.drawing import figure_format

    figure_format(output)
    require_writable(output, overwrite=overwrite)
    shrinking = {"kernel": kernel, "sigma": sigma, "noise": noise, "jpeg": jpeg, "seed": seed}
    shrinks = any(value is not None for value in shrinking.values())
    with progress_bar("Drawing") as progress:
        made = making.figure(
            source,
            scale,
            names,
            results=results,
            crops=map(_crop, crops or ()),
            wins=wins,
            baseline=baseline,
            rows=rows,
            columns={pane: title for title, pane in titled(columns)},
            hide=hidden or (),
            width=width,
            crop_scores=crop_scores,
            truth=truth,
            settings=options.parse_settings(settings),
            degradation=options.degradation_from(**shrinking) if shrinks else None,
            border=border,
            channel=channel,
            peak=peak,
            run_python=run_python,
            progress=progress,
        )
        made.save(output, overwrite)
    note(made.notes)
    used = (":".join([*crop[:-4], ",".join(map(str, crop[-4:]))]) for crop in made.crops)
    say(f"Wrote {output} with {' '.join(f'--crop {crop}' for crop in used)}")


def _crop(text: str) -> tuple[str | int, ...]:
    image, _, numbers = text.rpartition(":")
    try:
        left, top, width, height = map(int, numbers.split(","))
    except ValueError:
        raise SrviewerError(
            f"--crop takes X,Y,W,H in whole pixels, such as 40,60,48,48, not {text!r}."
        ) from None
    return *filter(None, [image]), left, top, width, height
