"""`planted reproduce`."""

from typing import Any

import click

from planted.cli.console import progress_bar
from planted.cli.experiment_options import workers
from planted.text import printable


@click.command("reproduce")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="Where the figures and tables go.")
@click.option("--only", multiple=True, metavar="FIGURE", help="Make just this figure. Repeatable.")
@click.option("--quick", is_flag=True, help="Use small models and few draws, for a first look.")
@click.option("--seed", "rng", type=int, default=0, show_default=True)
@workers
def command(output: str, only: tuple[str, ...], **options: Any) -> None:
    """Measure the papers' results afresh, as figures (PDF and PNG) and tables (CSV).

    It takes a few minutes. Give the same command again to resume after an interruption.

    \b
    phase-diagram          Figure 1 of the geometry paper, with measured power
    dimension-transition   geometry is lost at d ~ n^3 when k = n
    tensor-thresholds      the spectral paper's table
    eigenvalue-transition  the top eigenvalue leaves the noise at beta = 1
    hidden-clique          message passing succeeds below L = sqrt(n); eigenvalues do not
    """
    from planted.experiments.papers import FIGURES, reproduce

    with progress_bar() as progress:
        paths = reproduce(output, only or FIGURES, progress=progress, **options)
    click.echo("\n".join(map(printable, paths)))
