"""The options that `power`, `sweep` and `reproduce` share."""

from collections.abc import Callable
from typing import Any

import click

from planted import registry

DETECTOR_HELP = (
    f"auto (the model's own standard test), {', '.join(registry.measurable())}, "
    "or detect with any of its options, as in detect:null=density,size=k."
)

_WORKERS = [
    click.option("--jobs", type=int, help="Local workers.  [default: all cores]"),
    click.option("--cluster", metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is here."),
]
_MEASURING = [
    click.option("--draws", type=int, help="Draws of each hypothesis.  [default: 1000; 100 for detect]"),
    click.option("--alpha", type=float, default=0.05, show_default=True, help="The level of the test."),
    click.option("--seed", "rng", type=int, help="Repeat an earlier run.  [default: a new one, which is shown]"),
]


def workers(function: Callable[..., Any]) -> Callable[..., Any]:
    return _with(_WORKERS, function)


def measuring(function: Callable[..., Any]) -> Callable[..., Any]:
    return _with(_MEASURING + _WORKERS, function)


def _with(options: list[Any], function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(options):
        function = option(function)
    return function
