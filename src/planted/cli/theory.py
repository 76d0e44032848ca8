"""`planted theory`."""

import json
import math
from collections.abc import Mapping
from typing import Any

import click

from planted.cli.parameters import PerModel


@click.command("theory")
@click.option("--json", "as_json", is_flag=True, help="Print JSON. A value too large to hold is null.")
def _theory(sheet: Any, parameters: dict[str, Any], as_json: bool) -> None:
    """Give a model's thresholds, moments, bounds and regime, each with how far it can be trusted.

    \b
    planted theory planted-geometry --n 1000 --k 100 --d 8
    planted theory planted-geometry --n 1000 --d 8 --power 0.8
    planted theory phase --alpha 1 --beta 0.6
    """
    facts = list(sheet(**parameters))
    if as_json:
        values = {fact.key: None if fact.value == math.inf else fact.value for fact in facts}
        about = {"schema": 1, "model": click.get_current_context().info_name, "parameters": parameters}
        click.echo(json.dumps(about | values | {"basis": {f.key: f.basis for f in facts}}, allow_nan=False))
        return
    width = max(len(fact.label) for fact in facts)
    for fact in facts:
        click.echo(f"{fact.label:<{width}}  {_shown(fact.value):<12}  ({fact.basis})")


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return "none" if value is None else f"{value + 0:.6g}" if isinstance(value, float) else str(value)


def _sheets() -> Mapping[str, Any]:
    from planted.experiments.theory_facts import SHEETS

    return SHEETS


command = PerModel(_theory, _sheets)
