"""The `planted` command. Each subcommand is the `command` of the module that bears its name."""

from importlib import import_module
from typing import Any

import click

from planted import __version__
from planted.cli.interrupt import stopping_on_interrupt
from planted.errors import InputError
from planted.text import printable

# The summaries stand here so that `planted --help` imports none of the commands.
_COMMANDS = {
    "demo": "Hide a group in a graph, find it, and compare with the truth.",
    "detect": "Test a network, table, matrix or tensor, and say who is in what it finds.",
    "embed": "Give every vertex a position, and say whether a geometry describes the network.",
    "sample": "Draw data from a model, with the truth beside it.",
    "theory": "Give a model's thresholds, moments and regime.",
    "power": "Measure a test's level and power on a model.",
    "sweep": "Measure power over a grid of parameters.",
    "reproduce": "Redraw the papers' figures.",
}


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"planted.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        with stopping_on_interrupt():
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise  # Click ends quietly when the reader has gone.
            except InputError as error:
                raise _Refusal(printable(error)) from error
            except OSError as error:
                cause = f"{error.filename}: {error.strerror}" if error.filename else error
                raise _Refusal(printable(cause)) from error
            except MemoryError as error:
                raise _Refusal(f"this machine has too little memory for the job. {error}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="planted")
def main() -> None:
    """Find hidden structure in networks, matrices and tensors.

    Start with `planted demo`, then `planted detect FILE`.
    """
