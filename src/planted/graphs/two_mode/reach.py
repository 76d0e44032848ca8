"""Roughly, the smallest groups that the default search finds nine times in ten.

The constants are fitted to simulations on random tables; `benchmarks/two_mode_reach.py` checks them.
"""

import math
from collections.abc import Callable

from planted.graphs.residual import surprise
from planted.results import Reach
from planted.theory.counting import log_choose
from planted.theory.harmonics import cycle_moment

DIMENSIONS = (2, 8)


def smallest_ring(rows: int, columns: int, q: float) -> int | None:
    """The side of a complete square ring that outscores noise's best, and that the search is led to."""

    def is_found(k: int) -> bool:
        # The null takes the ring's own cells for degree, which makes them look likelier.
        chance = min((q + k * (1 - q) / rows) * (q + k * (1 - q) / columns) / q, 1)
        saving = -k * k * math.log(chance) - log_choose(rows, k) - log_choose(columns, k)
        return bool(saving > 8 and k > 1.35 * (rows * columns) ** 0.25 * math.sqrt(q / (1 - q)))

    return _first(is_found, min(rows, columns) // 2)


def smallest_geometry(rows: int, columns: int, q: float, d: int, *, search: bool = True) -> int | None:
    """The side of a square geometric block whose signed four-cycles stand out, or lead the search to it."""
    moment, variance = cycle_moment(q, d, 4), (q * (1 - q)) ** 4
    everywhere, jump = math.comb(rows, 2) * math.comb(columns, 2) * variance, max(1 - 2 * q, 0.02) ** 4

    def is_found(k: int) -> bool:
        cycles = math.comb(k, 2) ** 2
        total = surprise(cycles * moment, everywhere, jump)
        inside = surprise(cycles * moment, cycles * variance, jump) ** 2
        stands_out = inside > 6 * (log_choose(rows, k) + log_choose(columns, k))
        return bool(total > 4.5 or (search and stands_out and total > 2.2))

    return _first(is_found, min(rows, columns))


def _first(holds: Callable[[int], bool], most: int) -> int | None:
    size = 2
    while size <= most and not holds(size):
        size += 1 + size // 40
    return size if size <= most else None


def table_reach(rows: int, columns: int, q: float, tests: tuple[str, ...]) -> Reach:
    """What `tests` would have found in a table of this shape and density."""
    sizes = {"ring": smallest_ring(rows, columns, q)} if "ring" in tests else {}
    if tests != ("ring",):
        for d in DIMENSIONS:
            sizes[f"geometric, d={d}"] = smallest_geometry(rows, columns, q, d, search="geometry" in tests)
    limits: dict[str, float] = {name: size for name, size in sizes.items() if size}
    if not limits:
        return Reach("A table this small or this sparse could hide a group without showing it.", {})
    found = [
        f"a complete ring of about {size:,} rows by {size:,} columns"
        if name == "ring"
        else f"a geometry of about {size:,} by {size:,} in dimension {name.split('=')[1]}"
        for name, size in limits.items()
    ]
    return Reach(f"This run would probably have found {', or '.join(found)} (heuristic, for average degrees).", limits)
