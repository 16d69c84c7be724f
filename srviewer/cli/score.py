"""``srviewer score``."""

import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from srviewer.cli.options import Border, Channel, Json, Metrics, Peak
from srviewer.cli.output import note, print_json, progress_bar, say
from srviewer.errors import SrviewerError


def score(
    result: Annotated[Path, Argument(help="The enlarged image.")],
    truth: Annotated[Path, Argument(help="What it should have been.")],
    scale: Annotated[
        int | None,
        Option(
            "-s",
            "--scale",
            metavar="SCALE",
            help="Score as papers do: crop the truth to it, and leave out a border.",
        ),
    ] = None,
    border: Border = None,
    channel: Channel = "y",
    peak: Peak = None,
    asked: Metrics = None,
    as_json: Json = False,
) -> None:
    """Measure PSNR, SSIM and MSE of a result against its truth."""
    from srviewer.imaging import metrics
    from srviewer.imaging.arrays import type_white
    from srviewer.imaging.files import read_image

    if scale is not None and scale < 1:
        raise SrviewerError(f"The scale must be a whole number from 1 up, not {scale}.")
    protocol = metrics.Protocol((scale or 0) if border is None else border, channel, peak)
    names = metrics.metrics_with(asked or ())
    with progress_bar("Scoring") as progress:
        ours, true = read_image(result), read_image(truth)
        note(ours.notes + true.notes)
        matched = metrics.match_truth(true.pixels, ours.pixels.shape, scale or 1)
        found = metrics.score(ours.pixels, matched, protocol, progress, only=names)
    protocol = dataclasses.replace(protocol, peak=peak or type_white(matched.dtype))
    description = protocol.describe() + metrics.describe_metrics(names)
    if as_json:
        details = {"description": description, **dataclasses.asdict(protocol)}
        print_json(found | {"protocol": details})
    else:
        shown = [(name, metrics.METRICS[name]) for name in names]
        say("  ".join(f"{m.title} {found[name]:.{m.decimals}f} {m.unit}".rstrip() for name, m in shown))
        say(f"Protocol: {description}")
