"""``srviewer methods``."""

import shutil
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from srviewer.cli.options import Json
from srviewer.cli.output import note, print_json

if TYPE_CHECKING:
    from srviewer.methods.core.method import Method


def methods(
    names: Annotated[list[str] | None, Argument(metavar="[METHOD]...", help="Only these.")] = None,
    as_json: Json = False,
) -> None:
    """List the methods and their parameters."""
    from srviewer.methods.core.registry import DEFAULT_METHOD, METHODS, add_installed, get_method

    note(() if names else add_installed())
    entries = [_describe(get_method(name), name == DEFAULT_METHOD) for name in names or METHODS]
    if as_json:
        print_json(entries)
        return
    for entry in entries:
        marks = [mark for mark in ("default", "trainable") if entry[mark]]
        name = f"{entry['name']} ({', '.join(marks)})" if marks else entry["name"]
        _print_wrapped(f"{name}: {entry['summary']}", 0)
        if len(entry["presets"]) > 1:
            _print_wrapped(f"preset={entry['presets'][0]}: one of {', '.join(entry['presets'])}.", 4)
        for field in entry["parameters"]:
            default = str(field["default"]).lower()
            use = " (for train)" if field["only_for_training"] else ""
            _print_wrapped(f"{field['name']}={default}{use}: {field['allowed']}. {field['help']}", 4)


def _describe(method: "Method", is_default: bool) -> dict[str, Any]:
    from srviewer.methods.core.parameters import describe

    return {
        "name": method.name,
        "summary": method.summary,
        "default": is_default,
        "trainable": method.training is not None,
        "presets": [name.lower().replace(" ", "-") for name in method.presets],
        "parameters": [
            {
                "name": field.name,
                "default": field.default,
                "allowed": field.allowed,
                "help": field.help,
                "only_for_training": field not in method.fields,
            }
            for field in describe(method.parameters)
        ],
    }


def _print_wrapped(text: str, indent: int) -> None:
    width = max(shutil.get_terminal_size((110, 0)).columns, 40)
    print(textwrap.fill(text, width, initial_indent=" " * indent, subsequent_indent=" " * 8))
