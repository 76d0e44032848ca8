"""From a candidate of the search to the members of one group, with their number inferred.

None of this changes a verdict: it starts from sets that are already significant.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.data.bits import unpack
from planted.graphs.motifs import EDGES, Motif, Tally
from planted.graphs.residual import Residual, Vector
from planted.theory.counting import log_choose

Vertices = NDArray[np.intp]

_STEP = 0.8


def indicator(n: int, vertices: NDArray[Any] | np.intp) -> Vector:
    weights = np.zeros(n)
    weights[vertices] = 1
    return weights


def outside(n: int, vertices: NDArray[Any]) -> Vertices:
    """The others of n vertices, in order."""
    return np.flatnonzero(indicator(n, vertices) == 0)


def score(residual: Residual, motif: Motif, members: Vertices) -> float:
    """The surprise of the signed motifs among `members`."""
    return motif.total(residual.restrict(members))[1] if len(members) >= motif.order else 0.0


def is_dense(residual: Residual, members: Vertices) -> bool:
    """Whether the set's excess of edges is more than picking it from all sets of its size would give."""
    return bool(max(score(residual, EDGES, members), 0) ** 2 / 2 > 0.8 * log_choose(residual.n, len(members)))


def membership(
    residual: Residual, motif: Motif, start: Vertices, *, among: int | None = None, with_edges: bool = False
) -> Vector:
    """Each vertex's chance of being a member, by expectation-maximisation from the set `start`.

    The group's size and strength are re-estimated at every step. If the residual is only the part of a graph
    where members may be, `among` is the size of that graph. `with_edges` lets a group of triangles be dense too.
    """
    chances, before, slope = indicator(residual.n, start), np.zeros(residual.n), np.zeros(residual.n)
    if len(start) < 3:
        return chances
    # Members are first allowed to differ widely, or a start on one side of a sphere would stay there.
    for leeway in np.geomspace(0.4, 0.03, 8 if residual.is_large else 20):
        prior = special.logit(min(chances.sum() / (among or residual.n), 1 - 0.5 / residual.n))
        if motif == EDGES:
            new = special.expit(prior + _edge_log_ratio(residual, chances))
        else:
            tally = motif.tally(residual, chances)
            sums = tally.sums - before * motif.echo(residual, slope, before * chances)
            if with_edges:  # With what density alone gives taken out of the triangles, the two ratios add.
                edges = EDGES.tally(residual, chances)
                sums -= chances @ edges.sums / chances.sum() ** 2 * (edges.sums**2 - edges.variance) / 2
                prior = prior + _edge_log_ratio(residual, chances)
            log_ratio = _triangle_log_ratio(tally._replace(sums=sums), chances, leeway)
            step = np.sqrt(tally.given) / 2
            new, up, down = (special.expit(prior + log_ratio(sums + by)) for by in (0, step, -step))
            before, slope = chances, _STEP * np.maximum(up - down, 0) / (2 * step)
        new[new < 0.02] = 0
        if new.sum() < 3:
            break
        chances = np.where(new > 0, _STEP * new + (1 - _STEP) * chances, 0)
    return chances


def _triangle_log_ratio(tally: Tally, weights: Vector, leeway: float) -> Callable[[Vector], Vector]:
    """The log likelihood ratio of member to outsider, as a function of each vertex's sum.

    A member's sum is about a fixed multiple of its null variance, with a Student spread fitted here. An
    outsider's is a quadratic form in its edges, whose upper tail the group's eigenvalues make exponential.
    """
    given, jump = tally.given, tally.jump
    mean = max(float(weights @ tally.sums / (weights @ given)), 1e-12) * given
    plain = given + jump * mean
    extra = weights @ ((tally.sums - mean) ** 2 / plain - 1) / (weights @ (mean**2 / plain))
    spread = plain + max(float(extra), leeway) * mean**2
    tail = 2 * mean / weights.sum() + jump / 4

    def log_ratio(sums: Vector) -> Vector:
        u = np.maximum(sums, 0) * tail / given
        outsider = -given / tail**2 * (u - np.log1p(u)) - np.log1p(u)
        short, negative = np.minimum(sums - mean, 0), np.minimum(sums, 0)
        member = -8.5 * np.log1p((short**2 - negative**2) / (16 * spread)) - np.log(spread / given) / 2
        return np.asarray(member - outsider)

    return log_ratio


def _edge_log_ratio(residual: Residual, weights: Vector) -> Vector:
    # Binomial, with the odds of a member's pairs raised by one factor.
    others = np.maximum(weights.sum() - weights, 1e-9)
    expected = np.clip(residual.expected_edges(weights) / others, 1e-12, 1 - 1e-6)
    joined = residual.edges(weights) + expected * others
    pairs = weights @ others
    lift = special.logit(np.clip(weights @ joined / pairs, 1e-12, 0.98)) - special.logit(
        weights @ (expected * others) / pairs
    )
    lift = min(max(lift, 1e-6), 30)
    return np.asarray(joined * lift - others * np.log1p(expected * math.expm1(lift)))


def strongest_component(residual: Residual, vertices: Vertices) -> Vertices:
    """The connected component, among `vertices`, that has the most edges."""
    inside = residual.graph.subgraph(vertices)
    if inside.m == 0:
        return vertices[:1]
    if inside.is_dense:  # Edge lists would take far more memory than a search from the busiest vertex.
        reached, frontier = np.zeros(inside.n, bool), np.arange(inside.n) == inside.degrees.argmax()
        while frontier.any():
            reached |= frontier
            frontier = unpack(np.bitwise_or.reduce(inside.bits[: inside.n][frontier])[None], inside.n)[0] & ~reached
        if inside.degrees[reached].sum() >= inside.m:
            return np.asarray(vertices[reached])
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    once = coo_array((np.ones(inside.m), inside.pairs), shape=(inside.n, inside.n))
    component = connected_components(once, directed=False)[1]
    return np.asarray(vertices[component == np.bincount(component, inside.degrees).argmax()])
