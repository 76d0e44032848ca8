"""`planted detect`."""

import os
from dataclasses import fields
from typing import Any

import click

from planted import registry
from planted.cli.console import progress_bar
from planted.cli.output import show
from planted.errors import InputError
from planted.io.atomic import check_output
from planted.io.options import FORMATS, KINDS, LAYOUTS, ReadOptions
from planted.report.files import FILE_OPTIONS

HEADINGS = {
    "null": "What to test",
    "dimension": "The model, if you know it",
    "as_json": "Output",
    "kind": "Reading the file (worked out from it unless given)",
    "alpha": "The run",
}
_NULLS = ", ".join(registry.nulls_for("graph"))
_TESTS = " ".join(
    f"For a {plan.noun}: {', '.join(registry.tests_for(kind))}."
    for kind, plan in registry.PLANS.items()
    if registry.tests_for(kind)
)
_WRITERS = ("members", "events", "factors", "denoised", "report", "graphml")


class Sectioned(click.Command):
    """Starts a new heading in the help at each option that `headings` names."""

    headings = HEADINGS

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: list[tuple[str, list[tuple[str, str]]]] = []
        for option in self.get_params(ctx):
            if option.name in self.headings:
                sections.append((self.headings[option.name], []))
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections[-1][1].append(record)
        for heading, records in sections:
            with formatter.section(heading):
                formatter.write_dl(records, col_max=28)


@click.command("detect", cls=Sectioned)
@click.argument("file")
@click.option("--null", metavar="NAME", help=f"What a network is compared with: auto, {_NULLS}.")
@click.option("--blocks", metavar="FILE", help="Known communities, as `vertex block` lines.")
@click.option("--coordinates", metavar="FILE", help="Seek groups beyond known places: lat, lon or x, y.")
@click.option("--test", metavar="NAME", help=f"One test in place of all that apply. {_TESTS}")
@click.option("--size", type=int, metavar="K", help="The size of the hidden group, if it is known.")
@click.option("--group", metavar="FILE", help="Test these labels, chosen without looking at the data.")
@click.option("--max-groups", type=int, metavar="N", help="The most groups or components to report.")
@click.option("--effort", type=float, metavar="X", help="Search a network or table X times as deep.  [default: 1]")
@click.option("--window", metavar="TIME", help="Events so close are together: 30s, 5min, 2h.  [default: the best]")
@click.option("--signed/--no-signed", default=None, help="Test the signs for factions.  [default: if there are any]")
@click.option("--weighted", is_flag=True, help="Test weights or counts against each vertex's strength.")
@click.option("--directed", is_flag=True, help="Test arcs against in-degrees, out-degrees and mutual pairs.")
@click.option("--samples", type=int, metavar="N", help="The independent samples behind a correlation matrix.")
@click.option("--independent", is_flag=True, help="A matrix's rows, or symmetric cells, are independent.")
@click.option("--variables", metavar="SIDE", help="Where a matrix has its variables: columns (default), rows or none.")
@click.option("--covariates", metavar="FILE", help="Numbers or categories to regress out, one row an observation.")
@click.option("--dimension", type=int, metavar="D", help="The dimension of the hidden geometry.")
@click.option("--density", type=float, metavar="Q", help="The null's edge probability.")
@click.option("--inside", type=float, metavar="P", help="The edge probability inside the group.")
@click.option("--beta", type=float, metavar="B", help="The strength of the spike.")
@click.option("--known-noise", is_flag=True, help="The noise is Gaussian, with variance 1/n: prepare nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON, in place of the summary.")
@click.option("--report", metavar="OUT.html", help="Write a self-contained page with pictures.")
@click.option("--members", metavar="OUT.csv", help="Write the groups' members, evidence and positions.")
@click.option("--events", metavar="OUT.csv", help="Write an event log's own rows behind each group.")
@click.option("--factors", metavar="OUT.csv", help="Write the components' factors.")
@click.option("--denoised", metavar="OUT.csv", help="Write the matrix or tensor without its noise.")
@click.option("--graphml", metavar="OUT.graphml", help="Write the network with its groups, for Gephi.")
@click.option("--as", "kind", type=click.Choice(KINDS), help="What the data are.")
@click.option("--two-mode/--one-mode", default=None, help="The first column lists accounts, the second items.")
@click.option("--format", metavar="NAME", help=f"{', '.join(FORMATS)}.")
@click.option("--layout", metavar="NAME", help=f"How a table is laid out: {', '.join(LAYOUTS)}.")
@click.option("--columns", metavar="A,B", help="The edges' two ends, or a matrix's columns: names or numbers from 1.")
@click.option("--drop", metavar="A,B", help="The columns to leave out of a matrix.")
@click.option("--weight", metavar="COLUMN", help="The column or attribute with the edges' weights.")
@click.option("--min-weight", type=float, metavar="W", help="Keep only the edges of at least this weight.")
@click.option("--time", metavar="COLUMN", help="The column with the events' times.  [default: found by itself]")
@click.option("--no-time", is_flag=True, help="Test a log as a plain table, without its times.")
@click.option("--day-first/--month-first", default=None, help="How a date such as 01/02/2024 starts.")
@click.option("--vertices", metavar="FILE", help="The network's vertices, those without edges included.")
@click.option("--header/--no-header", default=None, help="The first row names the columns.")
@click.option("--row-labels/--no-row-labels", default=None, help="A matrix's first column names its rows.")
@click.option("--skip", type=int, metavar="N", help="The number of lines above the table.")
@click.option("--separator", metavar="MARK", help="The character between cells, or tab, or space.")
@click.option("--decimal", metavar="MARK", help="The mark before the decimals: a point or a comma.")
@click.option("--encoding", metavar="NAME", help="The encoding of text that is not UTF-8.")
@click.option("--sheet", metavar="NAME", help="The worksheet, by name or number from 1.")
@click.option("--variable", metavar="NAME", help="The array in an .npz or .mat file that holds several.")
@click.option("--alpha", type=float, metavar="A", help="The largest chance of a false alarm.  [default: 0.05]")
@click.option("--resamples", type=int, metavar="B", help="Let up to B null draws decide.  [default: as needed]")
@click.option("--seed", "rng", type=int, metavar="S", help="Repeat an earlier run.  [default: new, and shown]")
@click.option("--jobs", type=int, metavar="J", help="Threads.  [default: all cores]")
@click.option("--cluster", metavar="ADDRESS", help="Run the searches and draws on the Dask cluster at this address.")
def command(file: str, as_json: bool, **options: Any) -> None:
    """Test FILE for hidden structure, and say who is in it.

    FILE is a network, a two-mode table, a matrix or a tensor; - reads standard input. The exit status is 0
    whatever the verdict, and 2 for bad input.

    \b
    planted detect edges.csv --report edges.html
    planted detect purchases.csv --two-mode --members rings.csv
    planted detect correlations.csv --samples 1200 --json
    """
    given = {name: value for name, value in options.items() if value is not None}
    if given.pop("no_time") and given.setdefault("time", False):
        raise InputError("--time and --no-time cannot go together")
    outputs = {name: given.pop(name) for name in _WRITERS if name in given}
    inputs = [file, *(given[name] for name in FILE_OPTIONS if name in given)]
    check_outputs(outputs, inputs)
    with progress_bar() as progress:
        from planted.api import detect

        if "graphml" in outputs and all(map(os.path.isfile, inputs)):  # A pipe cannot be read twice.
            _check_network(file, given)
        result = detect(file, progress=progress, **given)
    show(result, outputs, as_json=as_json)


def _check_network(file: str, given: dict[str, Any]) -> None:
    from planted.io.reader import load
    from planted.report.graphml import network_in

    reading = {field.name: given[field.name] for field in fields(ReadOptions) if field.name in given}
    network_in(load(file, ReadOptions(**reading)))


def check_outputs(outputs: dict[str, str], inputs: list[str]) -> None:
    """Refuse a bad output path now, not after a long run."""
    # The shell may have connected standard input to the very file that is to be written.
    protect = ["/dev/stdin" if name == "-" else os.path.expanduser(name) for name in inputs]
    flags: dict[object, str] = {}
    for name, path in outputs.items():
        if path == "-":
            raise InputError(f"--{name} needs a file's name; only --json writes to standard output")
        other = flags.setdefault(check_output(path, protect), name)
        if other != name:
            raise InputError(f"--{other} and --{name} both name {path}; give each a file of its own")
