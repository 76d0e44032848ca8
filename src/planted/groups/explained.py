"""How many of a graph's triangles each null accounts for."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from planted.counting.triangles import count_triangles
from planted.data import Graph
from planted.engine import Run
from planted.nulls import Ensemble
from planted.nulls.fitted import Fitted
from planted.results import Explained

_EDGES_DRAWN, _DRAWS = 2e5, (2, 40)
"""A mean count is taken over draws that hold about so many edges in all, within these limits."""

_CLEAR_EXCESS, _MOST_SHARE = 5, 1.1
"""Shares are of an excess of at least so many standard deviations, and none is given above this one."""


def expected_triangles(null: Fitted, run: Run) -> float:
    """The mean triangle count of a few draws: more for small graphs, whose counts vary most."""
    stage = f"triangles from {null.name}"
    if not isinstance(null, Ensemble):
        null = Ensemble.shuffling(null.name, null.data, null.blocks, run.stream(f"start of {stage}"))
    draws = _draws(null.observed.m)
    return float(np.mean(list(run.replicate(partial(_count_of_a_draw, null), stage, draws))))


def triangles_of(draw: Callable[[np.random.Generator], Graph], edges: int, run: Run) -> float:
    """The mean count in networks drawn from a fitted geometry, or from known distances."""
    counts = run.replicate(partial(_count_in_space, draw), "triangles from geometry", _draws(4 * edges))
    return float(np.mean(list(counts)))


def _draws(edges: int) -> int:
    return int(np.clip(_EDGES_DRAWN / max(edges, 1), *_DRAWS))


def _count_in_space(draw: Callable[[np.random.Generator], Graph], rng: np.random.Generator) -> int:
    return count_triangles(draw(rng))


def _count_of_a_draw(null: Ensemble, rng: np.random.Generator) -> int:
    return count_triangles(null.draw(rng))


def explain(graph: Graph, triangles: int, expected: dict[str, float]) -> list[Explained]:
    """Density first, then each null in `expected`, with its share of the excess over density.

    There is no share where that excess is within noise, or where a null expects clearly more triangles than
    there are: fitted communities do that to a graph that has none.
    """
    pairs, q = math.comb(graph.n, 2), graph.density
    base = math.comb(graph.n, 3) * math.perm(graph.m, 3) / max(math.perm(pairs, 3), 1)
    excess = triangles - base
    noise = math.sqrt(math.comb(graph.n, 3) * (q * (1 - q)) ** 3 + 1)

    def share(count: float) -> float | None:
        ratio = (count - base) / excess if excess > _CLEAR_EXCESS * noise else math.inf
        return min(max(ratio, 0.0), 1.0) if ratio < _MOST_SHARE else None

    return [Explained(name, count, share(count)) for name, count in {"density": base, **expected}.items()]
