"""Roughly, the smallest groups that the scans of a network or a table find nine times in ten.

A group is found if the total's z clears a bar, or if the search is led to it and its z^2 / 2 then outweighs the
cost of naming it, log C(n, k). The bars were fitted at level 0.05 on uniform backgrounds. At another level a z must
clear as much more as the normal quantile moves, and a log likelihood ratio log(0.05 / alpha) more.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from scipy import special

from planted.counting.motifs import LEAST_SKEW
from planted.counting.residual import poisson_z
from planted.data import Graph, Table
from planted.engine.effort import effort_for, network_work
from planted.results import Reach
from planted.theory.counting import log_choose
from planted.theory.harmonics import cycle_moment
from planted.theory.sphere import signed_triangle_moment


class Schedule(NamedTuple):
    """Fitted to simulations. `benchmarks/graph_reach.py` and `two_mode_reach.py` check them."""

    alpha: float = 0.05
    triangle_z_alone: float = 3.0
    triangle_z: float = 3.9  # Beside the scans, which the total must then pay for.
    triangle_signal: float = 0.66  # The first round's signal-to-noise ratio at which message passing takes off.
    restarts: int = 24  # With at least so many, message passing takes off
    restarted: tuple[float, float] = (0.92, 0.8)  # at this share of the signal for triangles, and for a clique.
    triangle_naming: float = 2.5  # Multiples of the cost of naming.
    clique_signal: float = 0.87  # In units of sqrt(n q / (1 - q)).
    clique_naming: float = 1.2
    clique_margin: float = 3
    cycle_z: float = 4.5
    cycle_z_to_peel: float = 2.2  # From here peeling is led to the block.
    cycle_naming: float = 3
    ring_signal: float = 1.35
    ring_margin: float = 8


SCHEDULE = Schedule()


def smallest_geometric(n: int, q: float, d: int, alpha: float = 0.05, *, search: bool = True) -> int | None:
    moment, v, step = signed_triangle_moment(q, d), q * (1 - q), max(1 - 2 * q, LEAST_SKEW) ** 3
    bar = (SCHEDULE.triangle_z if search else SCHEDULE.triangle_z_alone) + _more_z(alpha)

    def is_found(k: int) -> bool:
        total, inside = (poisson_z(math.comb(k, 3) * moment, math.comb(m, 3) * v**3, step) for m in (n, k))
        takes_off = k * k * moment / (n * math.sqrt(2 * v**3)) > SCHEDULE.triangle_signal * _restarted(n, q)[0]
        stands_out = inside**2 / 2 > SCHEDULE.triangle_naming * (log_choose(n, k) + _more_nats(alpha))
        return bool(total > bar or (search and takes_off and stands_out))

    return _smallest(is_found, 4, n)


def smallest_clique(n: int, q: float, alpha: float = 0.05) -> int | None:
    def is_found(k: int) -> bool:
        odds = q / (1 - q) * (1 + k / (n * q)) ** 2 / (1 - k / n) ** 2  # The clique raises its own degrees.
        bar = SCHEDULE.clique_naming * (log_choose(n, k) + _more_nats(alpha)) + SCHEDULE.clique_margin
        led_to = k > SCHEDULE.clique_signal * _restarted(n, q)[1] * math.sqrt(n * q / (1 - q))
        return led_to and math.comb(k, 2) * math.log1p(1 / odds) > bar

    return _smallest(is_found, 4, n // 2)


def smallest_ring(rows: int, columns: int, q: float, alpha: float = 0.05) -> int | None:
    """The side of a complete square ring."""

    def is_found(k: int) -> bool:
        chance = min((q + k * (1 - q) / rows) * (q + k * (1 - q) / columns) / q, 1)  # It raises its own degrees.
        score = -k * k * math.log(chance) - log_choose(rows, k) - log_choose(columns, k)
        led_to = k > SCHEDULE.ring_signal * (rows * columns) ** 0.25 * math.sqrt(q / (1 - q))
        return bool(led_to and score > SCHEDULE.ring_margin + _more_nats(alpha))

    return _smallest(is_found, 2, min(rows, columns) // 2)


def smallest_block(
    rows: int, columns: int, q: float, d: int, alpha: float = 0.05, *, search: bool = True
) -> int | None:
    """The side of a square geometric block."""
    moment, variance, step = cycle_moment(q, d, 4), (q * (1 - q)) ** 4, max(1 - 2 * q, LEAST_SKEW) ** 4

    def is_found(k: int) -> bool:
        cycles, everywhere = math.comb(k, 2) ** 2, math.comb(rows, 2) * math.comb(columns, 2)
        total, inside = (poisson_z(cycles * moment, count * variance, step) for count in (everywhere, cycles))
        naming = log_choose(rows, k) + log_choose(columns, k) + _more_nats(alpha)
        peeled = search and total > SCHEDULE.cycle_z_to_peel and inside**2 / 2 > SCHEDULE.cycle_naming * naming
        return bool(total > SCHEDULE.cycle_z + _more_z(alpha) or peeled)

    return _smallest(is_found, 2, min(rows, columns))


def network_reach(graph: Graph, test: str, alpha: float) -> Reach:
    """What `test` would have found in a graph of this size and density."""
    n, q, limits, found = graph.n, graph.density, dict[str, float](), []
    if n >= 50 and min(q, 1 - q) * n >= 1:
        dimensions = () if test == "dense" else (2, 8, 32)
        sizes = {d: k for d in dimensions if (k := smallest_geometric(n, q, d, alpha, search=test != "triangles"))}
        if sizes:
            limits |= {f"geometric, d={d}": k for d, k in sizes.items()}
            found.append(
                "a geometric group of about " + ", or ".join(f"{k:,} in dimension {d}" for d, k in sizes.items())
            )
        if test in ("auto", "dense") and (k := smallest_clique(n, q, alpha)):
            limits["clique"] = k
            found.append(f"a clique of about {k:,}")
    if not limits:
        return Reach("A graph this small, sparse or full could hide a group of any size without showing it.", {})
    text = f"This run would probably have found {'; or '.join(found)} (heuristic, for vertices of average degree)."
    return Reach(text, limits)


def table_reach(table: Table, test: str, alpha: float) -> Reach:
    """What `test` would have found in a table of this shape and density."""
    rows, columns, limits, found = table.rows, table.columns, dict[str, float](), []
    q = table.graph.m / (rows * columns)
    if test in ("auto", "ring") and (k := smallest_ring(rows, columns, q, alpha)):
        limits["ring"] = k
        found.append(f"a complete ring of about {k:,} rows by {k:,} columns")
    for d in () if test == "ring" else (2, 8):
        if k := smallest_block(rows, columns, q, d, alpha, search=test != "four-cycles"):
            limits[f"geometric, d={d}"] = k
            found.append(f"a geometry of about {k:,} by {k:,} in dimension {d}")
    if not limits:
        return Reach("A table this small or this sparse could hide a group without showing it.", {})
    return Reach(f"This run would probably have found {', or '.join(found)} (heuristic, for average degrees).", limits)


def _restarted(n: int, q: float) -> tuple[float, float]:
    restarts = effort_for(network_work(n, q * math.comb(n, 2))).restarts
    return SCHEDULE.restarted if restarts >= SCHEDULE.restarts else (1, 1)


def _more_z(alpha: float) -> float:
    return float(special.ndtri(SCHEDULE.alpha) - special.ndtri(alpha))


def _more_nats(alpha: float) -> float:
    return math.log(SCHEDULE.alpha / alpha)


def _smallest(is_found: Callable[[int], bool], size: int, most: int) -> int | None:
    """The first size that is found, in steps of about 2%."""
    while size < most and not is_found(size):
        size += 1 + size // 50
    return min(size, most) if most >= 2 and is_found(min(size, most)) else None
