"""Roughly, the smallest groups that the default search finds nine times in ten.

The constants are fitted to simulations on G(n,q); `benchmarks/graph_reach.py` checks them.
"""

import math
from collections.abc import Callable

from planted.graphs.residual import surprise
from planted.results import Reach
from planted.theory.counting import log_choose
from planted.theory.sphere import signed_triangle_moment

DIMENSIONS = (2, 8, 32)


def smallest_geometric(n: int, q: float, d: int, *, search: bool = True) -> int | None:
    """The total must stand out, or else message passing must take off and the group outscore noise's best."""
    moment, v, jump = signed_triangle_moment(q, d), q * (1 - q), max(1 - 2 * q, 0.02) ** 3

    def is_found(k: int) -> bool:
        signal = math.comb(k, 3) * moment
        if surprise(signal, math.comb(n, 3) * v**3, jump) > (3.9 if search else 3.0):
            return True
        takes_off = k * k * moment / (n * math.sqrt(2 * v**3)) > 0.66
        return search and takes_off and surprise(signal, math.comb(k, 3) * v**3, jump) ** 2 > 5 * log_choose(n, k)

    return _first(is_found, n)


def smallest_clique(n: int, q: float) -> int | None:
    """Message passing must take off, and the clique outscore noise's best though it raises its own degrees."""

    def is_found(k: int) -> bool:
        odds = q / (1 - q) * (1 + k / (n * q)) ** 2 / (1 - k / n) ** 2
        evidence = math.comb(k, 2) * math.log1p(1 / odds)
        return k > 0.87 * math.sqrt(n * q / (1 - q)) and evidence > 1.2 * log_choose(n, k) + 3

    return _first(is_found, n // 2)


def _first(holds: Callable[[int], bool], n: int) -> int | None:
    size = 4
    while size < n and not holds(size):
        size += 1 + size // 50
    return min(size, n) if holds(min(size, n)) else None


def graph_reach(n: int, q: float, test: str) -> Reach:
    """What `test` would have found in a graph of this size and density."""
    geometric, search, dense = test != "dense", test != "triangles", test in ("auto", "dense")
    limits: dict[str, float] = {}
    if n >= 50 and min(q, 1 - q) * n >= 1:
        sizes = {f"geometric, d={d}": smallest_geometric(n, q, d, search=search) for d in DIMENSIONS * geometric}
        sizes |= {"clique": smallest_clique(n, q)} if dense else {}
        limits = {name: size for name, size in sizes.items() if size}
    if not limits:
        return Reach("A graph this small, sparse or full could hide a group of any size without showing it.", {})
    spheres = [f"{size:,} in dimension {name.split('=')[1]}" for name, size in limits.items() if name != "clique"]
    found = [f"a geometric group of about {', or '.join(spheres)}"] if spheres else []
    found += [f"a clique of about {limits['clique']:,}"] if "clique" in limits else []
    return Reach(
        f"This run would probably have found {'; or '.join(found)} (heuristic, for vertices of average degree).",
        limits,
    )
