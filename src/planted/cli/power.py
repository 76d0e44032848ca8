"""`planted power`."""

import json
from typing import Any

import click

from planted.cli.console import progress_bar
from planted.cli.experiment_options import DETECTOR_HELP, measuring
from planted.cli.parameters import PerModel


@click.command("power")
@click.option("--detector", "--test", default="auto", metavar="NAME", help=DETECTOR_HELP)
@click.option("--threshold", type=float, help="Reject above this, not above the null draws' quantile.")
@measuring
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the ROC curve and raw statistics.")
def _power(model: Any, parameters: dict[str, Any], as_json: bool, **options: Any) -> None:
    """Measure a test's level, power, risk and recovery on a model, by simulation.

    \b
    planted power planted-geometry --n 1000 --k 100 --d 8
    planted power hidden-clique --n 1000 --k 30 --detector message-passing --draws 100
    """
    from planted.experiments import power

    with progress_bar() as progress:
        result = power(model(**parameters), progress=progress, **options)
    click.echo(json.dumps(result.to_dict(), allow_nan=False) if as_json else result)


command = PerModel(_power)
