"""``srviewer evaluate``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from srviewer.cli import options
from srviewer.cli.output import note, print_json, print_table, progress_bar, say
from srviewer.errors import SrviewerError


def evaluate(
    folders: Annotated[
        list[Path], Argument(metavar="FOLDER...", help="Datasets: truths, or input and truth folders.")
    ],
    names: options.Methods = None,
    results: options.Results = None,
    scales: Annotated[
        list[int] | None,
        Option(
            "-s",
            "--scale",
            metavar="2|3|4",
            help="Repeat it for more. [default: the model's, the files', or 2]",
        ),
    ] = None,
    metrics: options.Metrics = None,
    baseline: options.Baseline = None,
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
    peak: options.Peak = None,
    cache: Annotated[bool, Option(help="Use the scores of earlier runs where nothing has changed.")] = True,
    as_json: options.Json = False,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Also write every image's scores as CSV.")
    ] = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Also write the table as Markdown.")] = None,
    latex: Annotated[Path | None, Option(metavar="FILE", help="Also write the table as LaTeX.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Score methods on datasets, and make the paper's table."""
    from srviewer.imaging.files import is_image_name
    from srviewer.methods.core.model import MODEL_SUFFIX
    from srviewer.methods.core.registry import file_runner
    from srviewer.runtime.atomic import require_writable, write_text
    from srviewer.workflows import evaluation
    from srviewer.workflows.latex import as_file

    outputs = [path for path in (csv, markdown, latex) if path]
    for path in outputs:
        require_writable(path, overwrite=overwrite)
        if is_image_name(path) or file_runner(path) or path.suffix.lower() == MODEL_SUFFIX:
            raise SrviewerError(
                f"{path} is named like a source of the scores. Choose another name for the table."
            )
        if outputs.count(path) > 1:
            raise SrviewerError(f"Two tables would be written to {path}. Give each its own file.")
    degradation = options.degradation_from(kernel=kernel, sigma=sigma, noise=noise, jpeg=jpeg, seed=seed)

    with progress_bar("Evaluating") as progress:
        report = evaluation.evaluate(
            folders,
            scales or None,
            names,
            results=results,
            metrics=metrics or (),
            baseline=baseline,
            settings=options.parse_settings(settings),
            inputs=inputs,
            degradation=degradation if kernel or sigma or noise or jpeg else None,
            blind=blind,
            border=border,
            channel=channel,
            peak=peak,
            cache=cache,
            progress=progress,
        )

    if as_json:
        print_json(report.as_dict())
    else:
        tables = [report.per_image()] * (len(report.evaluations) == 1) + [report.table(), report.gains()]
        for number, table in enumerate(table for table in tables if table.rows):
            if number:
                say("")
            print_table(table)
    for target, text in (
        (csv, report.to_csv),
        (markdown, report.to_markdown),
        (latex, lambda: as_file(report.to_latex())),
    ):
        if target:
            write_text(target, text(), overwrite=overwrite)
    note(report.notes)
    note(report.skipped, "Skipped")
    raise Exit(1 if report.skipped else 0)
