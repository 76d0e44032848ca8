"""`planted sweep`."""

from typing import Any

import click

from planted.cli.console import note, progress_bar
from planted.cli.experiment_options import DETECTOR_HELP, measuring
from planted.cli.parameters import PerModel

_MOST_ROWS = 40


@click.command("sweep")
@click.option("-o", "--output", required=True, metavar="FILE", help="The Parquet table to write or resume.")
@click.option("--detector", "--test", "detectors", multiple=True, metavar="NAME", help=f"{DETECTOR_HELP} Repeatable.")
@click.option("--find", metavar="PARAMETER", help="Bisect between this parameter's two values.")
@click.option("--target", type=float, help="The power that --find looks for.  [default: 0.9]")
@measuring
def _sweep(model: Any, grid: dict[str, Any], detectors: tuple[str, ...], target: float | None, **options: Any) -> None:
    """Measure power over a grid of parameters, or find where it crosses a target.

    A parameter takes a list (2,8,32), a range (50:150:10) or a geometric range (2:128:x4).
    Give the same command again to resume after an interruption.

    \b
    planted sweep planted-geometry --n 1000 --k 60:140:20 --d 2,8,32 -o grid.parquet
    planted sweep planted-geometry --n 1000 --k 20,400 --d 2,8,32 --find k -o reach.parquet
    """
    from planted.experiments import sweep

    if target is not None:
        if options["find"] is None:
            raise click.UsageError("--target goes with --find")
        options["target"] = target
    with progress_bar() as progress:
        table = sweep(model, grid, detectors or "auto", progress=progress, **options)
    click.echo(_shown(table))
    note(f"The whole table, with intervals, is in {options['output']} (seed {table['seed'][0]}).")
    if options["find"] and table["found"].has_nulls():
        note("Where found is null, power does not cross the target in the range; the nearer end is shown.")


def _shown(table: Any) -> str:
    import polars as pl

    varying = [name for name in table.columns[: table.columns.index("detector")] if table[name].n_unique() > 1]
    found = [name for name in table.columns if name.startswith("found")]
    measured = [name for name in ("f1", "overlap") if table[name].count()]
    rounded = pl.col("level", "power", "power_low", "power_high", *measured).round(3)
    with pl.Config(
        tbl_formatting="NOTHING",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
        tbl_rows=_MOST_ROWS,
        tbl_cols=-1,
        tbl_width_chars=1000,
        fmt_str_lengths=60,
    ):
        return str(table.select(*varying, "detector", *found, rounded))


command = PerModel(_sweep, lists=True)
