"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from srviewer.errors import SrviewerError

if TYPE_CHECKING:
    from srviewer.imaging.degradation import Degradation

Settings = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="NAME=VALUE", help="A parameter, preset=NAME or model=FILE. See srviewer methods."
    ),
]
Methods = Annotated[
    list[str] | None,
    Option(
        "-m",
        "--method",
        metavar="[TITLE=]METHOD",
        help="A name, or a .py, .onnx or .pth file. Repeat it for more. [default: bicubic and the default]",
    ),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that exist.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
CHANNEL = Option(metavar="y|rgb|basicsr", help="Score luma, all three colours, or BasicSR's unrounded luma.")
Channel = Annotated[str, CHANNEL]
Peak = Annotated[
    float | None, Option(metavar="VALUE", help="The value of white, such as 4095. [default: the type's]")
]
Metrics = Annotated[
    list[str] | None,
    Option("--metric", metavar="NAME", help="Also ms-ssim, lpips or dists. Repeat it for more."),
]
Results = Annotated[
    list[str] | None,
    Option("--results", metavar="[TITLE=]FOLDER", help="Another method's results. Repeat it for more."),
]
Baseline = Annotated[
    str | None, Option(metavar="METHOD", help="What gains are measured from. [default: the first method]")
]
Border = Annotated[
    int | None, Option(metavar="N", help="Pixels to leave out at each edge. [default: the scale]")
]
ShrinkKernel = Annotated[
    str | None,
    Option("--kernel", metavar="NAME", help="How inputs are shrunk: bicubic, box, lanczos or gaussian."),
]
Sigma = Annotated[
    float | None, Option(metavar="PIXELS", help="The width of the gaussian kernel. [default: 1]")
]
Noise = Annotated[
    float | None, Option(metavar="SIGMA", help="Add noise to the inputs, on a scale of 0 to 255.")
]
Jpeg = Annotated[int | None, Option(metavar="QUALITY", help="Compress the inputs as JPEG, from 1 to 100.")]
Seed = Annotated[int | None, Option(metavar="N", help="The seed of the noise. [default: 0]")]


def parse_settings(settings: list[str] | None) -> dict[str, str]:
    values = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not (name.strip() and equals):
            raise SrviewerError(f"--set takes NAME=VALUE, such as classes=32, not {setting!r}.")
        values[name.strip()] = value
    return values


def degradation_from(**options: Any) -> "Degradation":
    """From the options that were given. A width alone means the Gaussian kernel."""
    from srviewer.imaging.degradation import Degradation

    given = {name: value for name, value in options.items() if value is not None}
    if "sigma" in given and given.setdefault("kernel", "gaussian") != "gaussian":
        raise SrviewerError("--sigma is the width of --kernel gaussian, and no other kernel has one.")
    return Degradation(**given)
