"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from srviewer.errors import SrviewerError

if TYPE_CHECKING:
    from srviewer.imaging.degradation import Degradation
    from srviewer.methods.core.interface import Method
    from srviewer.workflows.upscaling import Recipe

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


def choose_recipes(
    names: list[str] | None, settings: list[str] | None, scale: int | None
) -> tuple[list["Recipe"], int | None]:
    """The methods to compare, and the scale if it is given or a model has one."""
    from srviewer.imaging.resizing import Size
    from srviewer.methods.core.engine import check_scale
    from srviewer.methods.core.registry import choose_method, get_method
    from srviewer.workflows.upscaling import Recipe

    names = names or ["bicubic", choose_method(None, parse_settings(settings).get("model")).name]
    methods = [get_method(name) for name in dict.fromkeys(names)]
    size = None if scale is None else Size(check_scale(scale))
    recipes = [
        Recipe.named(method.name, values, size)
        for method, values in zip(methods, _share_settings(methods, settings), strict=True)
    ]
    of_models = (
        int(recipe.size.scale or 2) for recipe in recipes if getattr(recipe.parameters, "model", None)
    )
    return recipes, scale or next(of_models, None)


def _share_settings(methods: list["Method"], settings: list[str] | None) -> list[dict[str, str]]:
    """Each method's values. A setting goes to all that have it, and ``vq.classes`` to ``vq`` alone."""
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
        for place in [place for place in meant if _takes(methods[place], name, value)] or [fullest]:
            shares[place][name] = value
    return shares


def _takes(method: "Method", name: str, value: str) -> bool:
    if name == "preset":
        try:
            method.configure(preset=value)
        except SrviewerError:
            return False
        return True
    is_network = value.lower().endswith(".onnx")
    return any(
        field.name == name and (field.kind != "file" or field.file_pattern.endswith(".onnx") == is_network)
        for field in method.fields
    )


def degradation_from(**options: Any) -> "Degradation":
    """From the options that were given. A width alone means the Gaussian kernel."""
    from srviewer.imaging.degradation import Degradation

    given = {name: value for name, value in options.items() if value is not None}
    if "sigma" in given and given.setdefault("kernel", "gaussian") != "gaussian":
        raise SrviewerError("--sigma is the width of --kernel gaussian, and no other kernel has one.")
    return Degradation(**given)
