"""From a candidate of the search to the members of one group rich in cycles, with their number inferred.

Evidence holds for any set, so nothing here can make a p-value wrong.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.counting import sequential
from planted.counting.motifs import EDGES, Motif, Tally
from planted.counting.residual import Indices, Residual, Vector, indicator
from planted.data import Graph, Table
from planted.data.bits import unpack
from planted.nulls.fitted import Fitted


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/graph_power.py` measures the recovery that they give together."""

    steps: int = 20
    large: int = 300_000  # Edges.
    steps_if_large: int = 8
    damping: float = 0.8  # The weight of each step's new chances.
    least_chance: float = 0.02  # Lower chances become 0, which shortens the sums.
    # The least squared coefficient of variation of members' sums falls over the steps. Members must first be
    # allowed to differ widely, or a start on one side of a sphere would stay there.
    first_cv2: float = 0.4
    last_cv2: float = 0.03
    polishing_steps: int = 12
    settled: float = 0.01  # Polishing ends when no more than this share of the members changes.
    most_cells: int = 1_000_000  # Of the vertices by the members, for polishing.
    student_degrees: int = 16
    most_density: float = 0.98  # So that one missing edge does not shut a vertex out of a clique.


SCHEDULE = Schedule()


def membership(residual: Residual, motif: Motif, start: Indices, *, with_edges: bool = False) -> Vector:
    """Each vertex's chance of being a member, by expectation-maximisation (Dempster et al., 1977) from `start`.

    A step sets w_i = expit(logit(sum w / n) + log L_i), where L_i is the likelihood ratio of member to outsider for
    the vertex's signed sum under the last w. The group's size and strength are re-estimated each time. `with_edges`
    lets a group of triangles be dense too.
    """
    chances, before, slope = indicator(residual.n, start), np.zeros(residual.n), np.zeros(residual.n)
    if len(start) < 3:
        return chances
    steps, damping = SCHEDULE.steps_if_large if residual.graph.m >= SCHEDULE.large else SCHEDULE.steps, SCHEDULE.damping
    for least_cv2 in np.geomspace(SCHEDULE.first_cv2, SCHEDULE.last_cv2, steps):
        prior = special.logit(min(chances.sum() / residual.n, 1 - 0.5 / residual.n))
        tally = motif.tally(residual, chances)
        sums = tally.sums - before * motif.onsager(residual, slope, before * chances)
        if with_edges:  # With what density alone gives taken out of the triangles, the two ratios add.
            edges = EDGES.tally(residual, chances)
            sums -= chances @ edges.sums / chances.sum() ** 2 * (edges.sums**2 - edges.variance) / 2
            prior = prior + _edge_log_ratio(residual, chances)
        log_ratio = _cycle_log_ratio(tally._replace(sums=sums), chances, least_cv2)
        step = np.sqrt(tally.conditional) / 2
        new, up, down = (special.expit(prior + log_ratio(sums + by)) for by in (0, step, -step))
        before, slope = chances, damping * np.maximum(up - down, 0) / (2 * step)
        new[new < SCHEDULE.least_chance] = 0
        if new.sum() < 3:
            break
        chances = np.where(new > 0, damping * new + (1 - damping) * chances, 0)
    return chances


def polished(null: Fitted, members: Indices) -> tuple[Indices, Vector] | None:
    """The members and their probabilities by how well the set predicts each vertex's edges to it, or None if too large.

    That uses longer cycles too, and so finds the members on thinly peopled stretches, which short cycles miss.
    """
    graph, data, table, classes = null.observed, null.data, null.probabilities.table, null.probabilities.classes
    if len(members) > sequential.SCHEDULE.most_vertices or len(members) * graph.n > SCHEDULE.most_cells:
        return None
    two_mode, chances = isinstance(data, Table), indicator(graph.n, members)
    sides = np.split(np.arange(graph.n), [data.rows] if isinstance(data, Table) else [])
    for _ in range(SCHEDULE.polishing_steps):
        before = chances > 0.5
        for side, other in zip(sides, sides[::-1], strict=True):
            inside, columns = np.flatnonzero(chances[side] > 0.5), other[chances[other] > 0.5]
            if min(len(inside), len(columns)) < 4 or len(columns) > sequential.SCHEDULE.most_vertices:
                return None
            block = _joined_to(graph, columns)[side]
            near = block.any(axis=1) | (chances[side] > 0.5)  # The others would not be connected to the set.
            probabilities, rows = table[:, classes[columns]][classes[side[near]]], np.cumsum(near)[inside] - 1
            ratios = sequential.row_log_ratios(block[near], probabilities, rows, two_mode=two_mode)
            chances[side] = 0
            chances[side[near]] = special.expit(ratios + special.logit((len(inside) + 0.5) / (len(side) + 1)))
        if np.count_nonzero(before != (chances > 0.5)) <= SCHEDULE.settled * len(members):
            break
    members = strongest_component(null.residual(), np.flatnonzero(chances > 0.5))
    return (members, chances[members]) if len(members) >= 4 else None


def _joined_to(graph: Graph, vertices: Indices) -> NDArray[np.bool_]:
    """These columns of the adjacency matrix."""
    (offsets, indices), rows = graph.csr, np.zeros((len(vertices), graph.n), bool)
    for row, vertex in zip(rows, vertices, strict=True):
        row[indices[offsets[vertex] : offsets[vertex + 1]]] = True
    return rows.T


def _cycle_log_ratio(tally: Tally, weights: Vector, least_cv2: float) -> Callable[[Vector], Vector]:
    """log L as a function of each vertex's sum of triangles or four-cycles.

    A member's sum is about a fixed multiple of its null variance, with Student's t around that. An outsider's is a
    quadratic form in its edges, taken as a gamma variable whose scale is the group's leading eigenvalue.
    """
    variance, nu = tally.conditional, SCHEDULE.student_degrees
    mean = max(float(weights @ tally.sums / (weights @ variance)), 1e-12) * variance
    poisson = variance + tally.step * mean
    cv2 = weights @ ((tally.sums - mean) ** 2 / poisson - 1) / (weights @ (mean**2 / poisson))
    spread = poisson + max(float(cv2), least_cv2) * mean**2
    scale = 2 * mean / weights.sum() + tally.step / 4

    def log_ratio(sums: Vector) -> Vector:
        u = np.maximum(sums, 0) * scale / variance
        outsider = -variance / scale**2 * (u - np.log1p(u)) - np.log1p(u)
        short, negative = np.minimum(sums - mean, 0), np.minimum(sums, 0)
        member = -(nu + 1) / 2 * np.log1p((short**2 - negative**2) / (nu * spread)) - np.log(spread / variance) / 2
        return np.asarray(member - outsider)

    return log_ratio


def _edge_log_ratio(residual: Residual, weights: Vector) -> Vector:
    """log L = x t - k log(1 + p (e^t - 1)) for x edges to k members, if a member's odds are e^t times the null's."""
    others = np.maximum(weights.sum() - weights, 1e-9)
    expected = np.clip(residual.expected_edges(weights) / others, 1e-12, 1 - 1e-6)
    joined = residual.edges(weights) + expected * others
    pairs = weights @ others
    density = np.clip(weights @ joined / pairs, 1e-12, SCHEDULE.most_density)
    null = weights @ (expected * others) / pairs
    lift = min(max(special.logit(density) - special.logit(null), 1e-6), 30)
    return np.asarray(joined * lift - others * np.log1p(expected * math.expm1(lift)))


def strongest_component(residual: Residual, vertices: Indices) -> Indices:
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
