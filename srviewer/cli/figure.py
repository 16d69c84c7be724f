"""``srviewer figure``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from srviewer.cli import options
from srviewer.cli.output import note, say
from srviewer.errors import SrviewerError


def figure(
    image: Annotated[Path, Argument(help="The truth; or the input, with --truth; or a saved comparison.")],
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help="A .pdf, .png or .svg file.")],
    names: options.Methods = None,
    scale: Annotated[
        int | None, Option("-s", "--scale", metavar="2|3|4", help="[default: the model's, the pair's, or 2]")
    ] = None,
    crops: Annotated[
        list[str] | None,
        Option(
            "--crop", metavar="X,Y,W,H", help="In pixels of the result. [default: where the methods differ]"
        ),
    ] = None,
    settings: options.Settings = None,
    results: Annotated[
        list[Path] | None,
        Option("--result", metavar="FILE", help="A result made elsewhere, as another column."),
    ] = None,
    truth: Annotated[Path | None, Option(metavar="FILE", help="The truth for a ready-made input.")] = None,
    hidden: Annotated[
        list[str] | None, Option("--hide", metavar="PANE", help="Leave out a column, such as input or truth.")
    ] = None,
    crop_scores: Annotated[
        bool, Option("--crop-scores", help="Score each crop, not the whole image.")
    ] = False,
    kernel: options.ShrinkKernel = None,
    sigma: options.Sigma = None,
    noise: options.Noise = None,
    jpeg: options.Jpeg = None,
    seed: options.Seed = None,
    border: options.Border = None,
    channel: Annotated[
        str | None, Option(metavar="y|rgb", help="Score luma, or all colours. [default: y]")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make a paper figure: the image with boxes, and each method's crops with their scores."""
    from dataclasses import replace

    from srviewer.comparison.outside_files import pair_scale
    from srviewer.comparison.persistence.comparison_file import COMPARISON_SUFFIX, load_comparison
    from srviewer.comparison.setup import Mode, Outside, Setup, View
    from srviewer.comparison.state import Comparison
    from srviewer.imaging.tiling import Region
    from srviewer.runtime.atomic import require_writable
    from srviewer.workflows.figures.content import Content
    from srviewer.workflows.figures.drawing import figure_format, save_figure

    figure_format(output)
    require_writable(output, overwrite=overwrite)
    boxes = tuple(Region(*_edges(crop)) for crop in crops or ())
    shrinking = {"kernel": kernel, "sigma": sigma, "noise": noise, "jpeg": jpeg, "seed": seed}
    shrinks = any(value is not None for value in shrinking.values())
    if image.suffix.lower() == COMPARISON_SUFFIX:
        if names or scale is not None or settings or truth or shrinks:
            raise SrviewerError("A saved comparison sets its own methods, scale, truth and shrinking.")
        setup, _, warnings = load_comparison(image)
        note(warnings)
    elif truth and shrinks:
        raise SrviewerError("With --truth the input is ready-made, so it cannot be shrunk or damaged.")
    else:
        scale = pair_scale(image, truth) if truth and scale is None else scale
        mode, degradation = Mode.ENLARGE if truth else Mode.SCORE, options.degradation_from(**shrinking)
        specs, scale = options.choose_specs(names, settings, scale)
        setup = Setup(image, truth, mode, scale or 2, degradation, methods=tuple(specs), specs=specs)
    scoring: dict[str, Any] = {"border": border, "channel": channel}
    added = (Outside(f"result-{number}", path) for number, path in enumerate(results or (), 1))
    setup = replace(
        setup,
        protocol=replace(setup.protocol_in_use, **{key: v for key, v in scoring.items() if v is not None}),
        extras=(*setup.extras, *added),
        boxes=boxes or setup.boxes,
    )

    comparison = Comparison()
    comparison.restore(setup, View())
    pane_ids = [pane.id for pane in comparison.panes]
    for pane_id in set(hidden or ()) - set(pane_ids):
        raise SrviewerError(f"There is no column {pane_id!r} to hide. Choose from: {', '.join(pane_ids)}.")
    content = Content.of(comparison, hidden or (), crop_scores)
    save_figure(content, output, overwrite=overwrite)
    note(content.source.picture.notes)
    used = " ".join(f"--crop {box.left},{box.top},{box.shape[1]},{box.shape[0]}" for box in content.boxes)
    say(f"Wrote {output} with {used}")


def _edges(crop: str) -> tuple[int, int, int, int]:
    try:
        left, top, width, height = map(int, crop.split(","))
    except ValueError:
        raise SrviewerError(
            f"--crop takes X,Y,W,H in whole pixels, such as 40,60,48,48, not {crop!r}."
        ) from None
    return top, left, top + height, left + width
