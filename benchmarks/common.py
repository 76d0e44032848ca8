"""What the benchmarks share."""

import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

import planted

DATA = Path(os.environ.get("PLANTED_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
"""The folder of public data sets, which belong to others. docs/data.md names their sources."""


class Setting(NamedTuple):
    """`planted.detect(draw(rng), **options)` tests one null draw. A dict is drawn as `data` and other keywords."""

    name: str
    draw: Callable[[np.random.Generator], Any]
    options: dict[str, Any]


@cache
def network(name):
    return planted.read(DATA / "networks" / name)


def sampled(model, rng):
    return model.sample(rng=rng).data


def f1(found, truth):
    return 2 * len(np.intersect1d(found, truth)) / max(len(found) + len(truth), 1)


def rate(count, trials):
    """Three table cells: the count, the rate and its exact 95% interval."""
    low, high = binomtest(int(count), trials).proportion_ci()
    return f"{count} of {trials} | {count / trials:.3f} | {low:.3f} to {high:.3f}"


def best_time(function, seconds=1.0, warm=True):
    """The shortest wall time of the calls that fit in `seconds`, after one call to warm up."""
    if warm:
        function()
    times = []
    while sum(times) < seconds:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def to_igraph(graph):
    import igraph

    return igraph.Graph(n=graph.n, edges=np.column_stack(graph.pairs))
