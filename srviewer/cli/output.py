"""Results go to standard output; progress, notes and failures go to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from srviewer.workflows.tables import Table


def say(text: str, *, aside: bool = False) -> None:
    """Print a line. A control character in a file's name must not reach the terminal."""
    shown = "".join(c if c >= " " and not "\x7f" <= c <= "\x9f" else repr(c)[1:-1] for c in text)
    print(shown, file=sys.stderr if aside else sys.stdout, flush=True)


def note(messages: Iterable[str], kind: str = "Note") -> None:
    for message in messages:
        say(f"{kind}: {message}", aside=True)


def print_json(document: Any) -> None:
    """JSON has no infinity, which is the PSNR of identical images, so that becomes "Infinity"."""
    strict = json.loads(json.dumps(document, default=str), parse_constant=str)
    print(json.dumps(strict, indent=2))


def print_table(table: "Table") -> None:
    for line in table.to_lines():
        say(line)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """A progress callback. On a terminal it draws a bar with the time left."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(title, total=1)
        yield lambda done: bar.update(task, completed=done)
