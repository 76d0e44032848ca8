"""Tells a piece of a geometry from a group that stands beside it.

A group is no piece, and stays on the list, if it adds evidence in one of three ways.

- It is laid over the geometry: its members' other neighbours cluster, but not with their fellow members. Its edges are
  left out of the fit, which would otherwise fold the space to bring it together.
- It has more edges than the geometry expects, after paying for its name.
- Its positions are bunched, apart from the rest, as a real community's are.
"""

import math

import numpy as np
from scipy import special

from planted.counting.cuts import boundary_counts
from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.engine.evidence import naming_cost
from planted.shapes.geometry import Geometry

_ON_A_CUT = 1 / 4
"""How often a pair of a vertex's neighbours is joined across a cut through a geometry, beside a pair on one side. It is
about a half on a flat cut, and less round a set that was chosen for its thin boundary."""

_UNEVEN = 1 / 4
"""A large fit keeps some of its start's uneven density, which lends a region up to so many nats a vertex."""

_PAIRS = 40_000
"""A larger group's expected edges are summed over so many random pairs."""


def places_among(some: Indices, members: Indices) -> Indices:
    """Where those of `some` that are among the sorted `members` stand."""
    places = np.searchsorted(members, some).clip(max=len(members) - 1)
    return np.asarray(places[members[places] == some])


def overlay_evidence(graph: Graph, sets: list[Indices]) -> Vector:
    """For each set, the log ratio of chance to a cut through a geometry, for its triangles with one outsider.

    Take a member and two of its neighbours. On a cut, one inside and one outside are joined, beyond chance, a fair
    share as often as two outside are. Chance goes by the degrees, and the count is taken as Poisson.
    """
    crossing, by_chance, pairs, outer, outer_by_chance, outer_pairs = boundary_counts(graph, sets)
    excess = _ON_A_CUT * np.maximum(outer - outer_by_chance, 0) / np.maximum(outer_pairs, 0.5) * pairs / 2
    return np.asarray(excess - special.xlog1py(crossing / 2, excess / (by_chance / 2 + 1e-9)))


def added_by(members: Indices, graph: Graph, geometry: Geometry, rng: np.random.Generator) -> tuple[float, float]:
    """The evidence in nats that a set adds, by its edges or by its positions, and that beyond the error of the fit."""
    if (k := len(members)) < 3:
        return math.inf, math.inf  # It lies outside the geometry.
    pairs, edges = math.comb(k, 2), graph.subgraph(members).m
    if pairs <= _PAIRS:
        u, v = np.triu_indices(k, 1)
    else:
        u = rng.integers(k, size=_PAIRS)
        v = (u + rng.integers(1, k, size=_PAIRS)) % k
    expected = min(pairs * float(geometry.probability(members[u], members[v]).mean()), edges)
    denser = special.rel_entr([edges, pairs - edges], [expected, pairs - expected]).sum() - naming_cost(graph.n, k)
    # Bunches take the place of the even spread together, so each pays only for its share of the vertices.
    bunched = _bunching(geometry, members) - k * math.log(graph.n / k)
    error = math.sqrt(k * geometry.space.intrinsic / 2)
    return max(float(denser), bunched), max(float(denser), bunched - 2 * error - _UNEVEN * k)


def _bunching(geometry: Geometry, members: Indices) -> float:
    """What the members' positions save under a normal law of their own, against points spread evenly."""
    space, k, free = geometry.space, len(members), geometry.space.intrinsic

    def log_volume(points: Vector, doubt: float) -> float:
        """Of the even spread that has the density of a fitted normal law at its mode."""
        variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(points.T)))[-free:] + doubt
        return float(np.log(2 * math.pi * variances).sum() / 2)

    even = (
        space.entropy + free / 2 * math.log(2 * math.pi * math.e)
        if space.is_sphere
        else log_volume(geometry.positions, 0)
    )
    saved = even - log_volume(geometry.positions[members], float(np.mean(geometry.widths[members] ** 2))) - free / 2
    return k * saved - free * (free + 3) / 4 * (math.log(k) + max(saved, 0))
