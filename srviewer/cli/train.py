"""``srviewer train``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from srviewer.cli import options
from srviewer.cli.output import note, progress_bar, say


def train(
    folders: Annotated[
        list[Path], Argument(metavar="FOLDER...", help="Sharp images, searched to any depth.")
    ],
    output: Annotated[
        Path, Option("-o", "--output", metavar="MODEL", help="The file to write, such as mine.srmodel.")
    ],
    method: Annotated[
        str | None,
        Option("-m", "--method", metavar="METHOD", help="A method that can be trained. [default: vq]"),
    ] = None,
    scale: Annotated[int, Option("-s", "--scale", metavar="2|3|4", help="Or 1, for neural.")] = 2,
    settings: options.Settings = None,
    kernel: options.ShrinkKernel = None,
    sigma: options.Sigma = None,
    noise: options.Noise = None,
    jpeg: options.Jpeg = None,
    seed: options.Seed = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a model on your own images. Use it with --set model=MODEL."""
    from srviewer.methods.core.registry import DEFAULT_TRAINED_METHOD, resolve
    from srviewer.workflows import training

    values: dict[str, Any] = options.parse_settings(settings)
    method = method or DEFAULT_TRAINED_METHOD
    resolve(method, values)  # so that no setting is taken for one of train's own keywords
    degradation = options.degradation_from(kernel=kernel, sigma=sigma, noise=noise, jpeg=jpeg, seed=seed)
    with progress_bar("Training") as progress:
        model = training.train_to_file(
            folders,
            scale,
            method,
            output=output,
            overwrite=overwrite,
            degradation=degradation,
            progress=progress,
            **values,
        )
    note(model.skipped, "Skipped")
    say(f"Wrote {output}: {method} ×{scale}, for {degradation.describe()}.")
