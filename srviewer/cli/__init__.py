"""The command line. A command imports what it needs when it runs, so that ``--help`` answers at once."""

import sys
from typing import Any

import typer
from typer.core import TyperGroup

from srviewer.cli.evaluate import evaluate
from srviewer.cli.figure import figure
from srviewer.cli.methods import methods
from srviewer.cli.output import note
from srviewer.cli.score import score
from srviewer.cli.train import train
from srviewer.cli.upscale import upscale
from srviewer.cli.window import window
from srviewer.errors import SrviewerError


class _WindowByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, *ctx.help_option_names, "--version")
        return super().parse_args(ctx, args if named else ["window", *args])


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("srviewer", version("srviewer"))
        raise typer.Exit


app = typer.Typer(
    cls=_WindowByDefault,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


@app.callback()
def _srviewer(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, help="Show the version and exit."
    ),
) -> None:
    """Enlarge images with explainable super-resolution, and compare the methods.

    With no command, srviewer [FILE] [--screenshot OUT.png] opens the window.
    """


for command in (window, upscale, score, evaluate, train, figure, methods):
    app.command()(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # any file name, and ×, on any console
    try:
        app(prog_name="srviewer")
    except SrviewerError as error:
        _fail(str(error))
    except MemoryError:
        _fail("There is not enough memory. Use a smaller image or size.")


def _fail(message: str) -> None:
    note([message], "Error")
    sys.exit(1)
