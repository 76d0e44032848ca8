"""A result on its way out: to stdout, and to the files that were asked for."""

import shutil
import sys
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import click

from planted.cli.console import note

if TYPE_CHECKING:
    from planted.results import Result

bold = partial(click.style, bold=True)


def show(result: "Result", outputs: Mapping[str, str], *, as_json: bool = False) -> None:
    """Print `result`, and write each path of `outputs` with the `Result.write_*` method of its key.

    Neither a closed pipe nor a file that cannot be written costs the other kind of output.
    """
    from planted.report.terminal import summary

    try:
        echo(result.to_json() if as_json else summary(result, width=text_width(), emphasis=bold))
    finally:
        for name, path in outputs.items():
            getattr(result, f"write_{name}")(path)
            rows = {"members": result.groups, "events": result.groups, "factors": result.components}.get(name, True)
            note(f"Wrote {path}" + ("." if rows else f", with a header alone: there are no {name} to list."))


def text_width() -> int:
    return min(max(shutil.get_terminal_size((97, 24)).columns - 1, 50), 96)


def echo(text: str) -> None:
    """Print to stdout. A letter that its encoding lacks is spelled as an escape."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding))
