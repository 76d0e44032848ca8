"""`planted embed`."""

from typing import Any

import click

from planted.cli import detect
from planted.cli.console import note, progress_bar
from planted.cli.output import bold, echo, text_width

_WRITERS = ("positions", "report", "graphml")
_READING = (
    *("kind", "two_mode", "format", "layout", "columns", "weight", "min_weight", "vertices", "header", "row_labels"),
    *("skip", "separator", "decimal", "encoding", "sheet", "variable"),
)


@click.command("embed", cls=detect.Sectioned)
@click.argument("file")
@click.option("--space", type=click.Choice(["sphere", "flat"]), help="The kind of space.  [default: by evidence]")
@click.option(
    "--dimension", type=int, metavar="D", help="Coordinates: 2 for a ring or a plane.  [default: by evidence]"
)
@click.option("--json", "as_json", is_flag=True, help="Print the whole fit as JSON, in place of the summary.")
@click.option("--report", metavar="OUT.html", help="Write a self-contained page with the map.")
@click.option("--positions", metavar="OUT.csv", help="Write each vertex's position and its uncertainty.")
@click.option("--graphml", metavar="OUT.graphml", help="Write the network with its positions, for Gephi.")
def command(file: str, as_json: bool, **options: Any) -> None:
    """Give every vertex of FILE a position, and say whether a geometry describes it.

    FILE is a network or a two-mode table; - reads standard input.

    \b
    planted embed routes.csv --report routes.html
    planted embed edges.csv --space sphere --dimension 3 --positions positions.csv
    """
    given = {name: value for name, value in options.items() if value is not None}
    outputs = {name: given.pop(name) for name in _WRITERS if name in given}
    detect.check_outputs(outputs, [file, *([given["vertices"]] if "vertices" in given else [])])
    with progress_bar():
        from planted.api import embed
        from planted.report.embedding import summary

        fit = embed(file, **given)
        text = fit.to_json() if as_json else summary(fit, width=text_width(), emphasis=bold)
    try:
        echo(text)
    finally:
        for name, path in outputs.items():
            getattr(fit, f"write_{name}")(path)
            note(f"Wrote {path}.")


command.params += [option for option in detect.command.params if option.name in (*_READING, "rng", "jobs")]
command.headings = {"space": "The geometry", "as_json": "Output", "kind": detect.HEADINGS["kind"], "rng": "The run"}
