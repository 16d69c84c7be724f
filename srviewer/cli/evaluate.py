"""``srviewer evaluate``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from srviewer.cli import options
from srviewer.cli.output import note, print_json, print_table, progress_bar
from srviewer.errors import SrviewerError


def evaluate(
    folder: Annotated[Path, Argument(help="Truths, or a folder that holds input and truth folders.")],
    names: options.Methods = None,
    scale: Annotated[
        int | None, Option("-s", "--scale", metavar="2|3|4", help="[default: the model's, the pairs', or 2]")
    ] = None,
    settings: options.Settings = None,
    inputs: Annotated[Path | None, Option(metavar="FOLDER", help="Ready-made inputs for the truths.")] = None,
    kernel: options.ShrinkKernel = None,
    sigma: options.Sigma = None,
    noise: options.Noise = None,
    jpeg: options.Jpeg = None,
    seed: options.Seed = None,
    blind: Annotated[bool, Option("--blind", help="Do not tell the methods the kernel.")] = False,
    border: options.Border = None,
    channel: options.Channel = "y",
    as_json: options.Json = False,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the table as CSV.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Score methods on a folder of images."""
    from srviewer.imaging.metrics import Protocol
    from srviewer.methods.core.engine import check_scale
    from srviewer.runtime.atomic import require_writable, write_text
    from srviewer.workflows import evaluation
    from srviewer.workflows.datasets import find_dataset

    specs, scale = options.choose_specs(names, settings, scale)
    degradation = options.degradation_from(kernel=kernel, sigma=sigma, noise=noise, jpeg=jpeg, seed=seed)

    with progress_bar("Evaluating") as progress:
        dataset = find_dataset(folder, scale, inputs)
        if csv is not None:
            images = [path for case in dataset.cases for path in (case.truth, case.input) if path]
            models = [path for spec in specs.values() for path in spec.files.values()]
            require_writable(csv, overwrite=overwrite, inputs=images + models)
        if dataset.is_paired and (noise or jpeg):
            raise SrviewerError(
                "These inputs are ready-made. For --noise or --jpeg, name the folder of truths."
            )
        scale = check_scale(scale or dataset.pair_scale() or 2)
        known = not blind and (not dataset.is_paired or (kernel, sigma) != (None, None))
        protocol = Protocol(scale if border is None else border, channel)
        found = evaluation.evaluate(
            dataset, specs, evaluation.Conditions(scale, protocol, degradation, known), progress
        )

    if as_json:
        print_json(found.as_dict())
    else:
        print_table(found.table())
    if csv is not None:
        write_text(csv, found.table().to_csv(), overwrite=overwrite)
    note(found.notes)
    note(found.skipped, "Skipped")
    raise Exit(1 if found.skipped else 0)
