"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from srviewer.errors import SrviewerError

if TYPE_CHECKING:
    from srviewer.imaging.degradation import Degradation
    from srviewer.methods.core.method import Method
    from srviewer.methods.core.spec import MethodSpec

Settings = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="NAME=VALUE", help="A parameter, preset=NAME or model=FILE. See srviewer methods."
    ),
]
Methods = Annotated[
    list[str] | None,
    Option("-m", "--method", metavar="METHOD", help="Repeat it for more. [default: bicubic and the default]"),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that exist.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Channel = Annotated[str, Option(metavar="y|rgb", help="Score luma, or all three colours.")]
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


def choose_specs(
    names: list[str] | None, settings: list[str] | None, scale: int | None
) -> tuple[dict[str, "MethodSpec"], int | None]:
    """The methods to compare, by name, and the scale if it is given or a model has one."""
    from srviewer.methods.core.registry import PLAIN_METHOD, get_method, resolve, usual_method

    names = names or [PLAIN_METHOD, usual_method(parse_settings(settings).get("model"))]
    methods = [get_method(name) for name in dict.fromkeys(names)]
    shares = zip(methods, _share_settings(methods, settings), strict=True)
    specs = {method.name: resolve(method.name, values) for method, values in shares}
    for spec in specs.values():
        if spec.model or scale is not None:
            scale = spec.checked_scale(scale)
    return specs, scale


def _share_settings(methods: list["Method"], settings: list[str] | None) -> list[dict[str, str]]:
    """Each method's values. A setting goes to all that have it, and ``vq.classes`` to ``vq`` alone."""
    from srviewer.methods.core.registry import takes_setting

    shares: list[dict[str, str]] = [{} for _ in methods]
    for key, value in sorted(parse_settings(settings).items(), key=lambda setting: "." in setting[0]):
        owner, _, name = key.rpartition(".")
        meant = [place for place, method in enumerate(methods) if owner in ("", method.name)]
        if not meant:
            raise SrviewerError(
                f"--set {key} is for {owner}, which is not among the methods. Add -m {owner}."
            )
        # If none has it, the method with the most parameters gets it, and says what it does take.
        fullest = max(meant, key=lambda place: len(methods[place].fields))
        for place in [place for place in meant if takes_setting(methods[place], name, value)] or [fullest]:
            shares[place][name] = value
    return shares


def degradation_from(**options: Any) -> "Degradation":
    """From the options that were given. A width alone means the Gaussian kernel."""
    from srviewer.imaging.degradation import Degradation

    given = {name: value for name, value in options.items() if value is not None}
    if "sigma" in given and given.setdefault("kernel", "gaussian") != "gaussian":
        raise SrviewerError("--sigma is the width of --kernel gaussian, and no other kernel has one.")
    return Degradation(**given)
