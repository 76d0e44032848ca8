"""Likelihood ratios for a dense set, and each vertex's odds of belonging to it, in time linear in the set's edges.

Two codes are used. The *overlay* fills a share f of the set's pairs on top of the null, q = f + (1 - f) P, as an
added ring or clique does. The *community* multiplies the odds inside, across and outside the set by a factor each.
Given the degrees, the number x of edges inside fixes the other counts, and by Hoeffding (1963) the log ratio is at
least the sum over those cells of N KL(observed / N, expected / N), for N pairs.

Given the degrees, the mean of q / p is Q(degrees) / P(degrees). By the local limit theorem that is about the product
over vertices of sqrt(v_P / v_Q) at most, for degrees of variance v, and each ratio here is divided by it. The
degrees are not independent, chiefly because they fix the members' sum, so that sum is counted as one more.

A network is handled as a table of ordered pairs, so that its sums count every pair twice.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from planted.counting.residual import Indices, Vector
from planted.data import Graph, Table
from planted.data.graph import Offsets, Vertices
from planted.models.pairs import PairProbabilities
from planted.runtime import kernel

_LEAST_LOGIT, _LOGIT_STEP = -12.0, 0.25
SHARES = 81
"""The overlay's f has one of so many evenly spaced logits."""

_OBSERVED, _EXPECTED, _PAIRS = range(3)


class Background(NamedTuple):
    """A graph and its null, as kernels take them. A network has one side, and `rows` is all of its vertices."""

    offsets: Offsets
    indices: Vertices
    classes: Indices
    tables: Vector  # P, V = P (1 - P) and P V, between classes,
    totals: Vector  # and their sums over all the partners of a vertex of each class.
    class_sizes: Vector
    class_sides: Indices
    ranks: Indices  # The vertices on its side that are at least as busy, where the null fixes the degrees.
    named_from: Indices  # The vertices on each side that could be members.
    everything: Vector  # Edges, expected edges and pairs.
    rows: int
    fixed_degrees: bool

    @classmethod
    def of(cls, data: Graph | Table, probabilities: PairProbabilities, *, fixed_degrees: bool) -> Self:
        graph, rows = (data.graph, data.rows) if isinstance(data, Table) else (data, data.n)
        classes, table = probabilities.classes, probabilities.table
        sizes, sides = np.bincount(classes).astype(np.float64), np.zeros(len(table), np.intp)
        sides[classes[rows:]] = 1
        tables = np.array([table, table * (1 - table), table * table * (1 - table)])
        totals = tables @ sizes - tables.diagonal(axis1=1, axis2=2)
        by_side = np.split(graph.degrees if fixed_degrees else np.ones(graph.n, np.intp), [rows])
        ranks = np.concatenate([np.cumsum(np.bincount(side)[::-1])[::-1][side] for side in by_side])
        pairs = rows * (graph.n - rows if rows < graph.n else rows - 1)
        everything = np.array([graph.degrees[:rows].sum(), totals[0] @ (sizes * (sides == 0)), pairs], np.float64)
        nameable = np.array([np.count_nonzero(side) for side in by_side])
        return cls(*graph.csr, classes, tables, totals, sizes, sides, ranks, nameable, everything, rows, fixed_degrees)


class Scratch(NamedTuple):
    """Working space for one thread. `measure` leaves a set's sums in it, and `clear` removes them."""

    links: Vertices  # Each vertex's edges to the set.
    inside: NDArray[np.uint8]
    touched: Vertices  # The members, and then the others that have such an edge.
    counts: Vector  # The members of each class.
    sums: Vector  # Each of the `tables` summed over the members, for a vertex of each class.
    cells: Vector  # Edges, expected edges and pairs, by whether the row and the column are members.

    @classmethod
    def of(cls, background: Background) -> Self:
        n, classes = len(background.classes), len(background.class_sizes)
        vertices = np.zeros(n, np.int32), np.zeros(n, np.uint8), np.zeros(n + 1, np.int32)
        return cls(*vertices, np.zeros(classes), np.zeros((3, classes)), np.zeros((3, 2, 2)))


class Assessment(NamedTuple):
    """What is known of one set. The ratios are in nats, with no setting paid for."""

    edges: float
    expected: float
    pairs: float
    overlay: float
    community: float
    contrast: float  # The log ratio for a higher density inside the set than across, whatever the degrees.
    naming: float
    correction: float  # What any other code for the pairs inside must pay because the degrees are fixed.


def assess(background: Background, members: Indices, scratch: Scratch) -> Assessment:
    return Assessment(*_assess(background, members.astype(np.int32), scratch))


def member_log_odds(background: Background, members: Indices, scratch: Scratch, *, community: bool) -> Vector:
    """Each member's log odds of belonging, given the others."""
    odds = np.empty(len(background.classes) + 1)
    clear(scratch, log_odds(background, members.astype(np.int32), community, scratch, odds))
    return odds[: len(members)].copy()


@register_jitable  # type: ignore[untyped-decorator]
def _divergence(observed: float, expected: float, pairs: float) -> float:
    """The binomial log likelihood ratio, pairs KL(observed / pairs, expected / pairs)."""
    total = 0.0
    for count, mean in ((observed, expected), (pairs - observed, pairs - expected)):
        if count > 1e-6:
            total += count * math.log(count / max(mean, 1e-9))
    return total


@register_jitable  # type: ignore[untyped-decorator]
def _odds_factor(cells: Vector, row: int, column: int, smoothing: float) -> float:
    observed, expected, pairs = cells[0, row, column], cells[1, row, column], cells[2, row, column]
    above = (observed + smoothing) / (max(expected, 0.0) + smoothing)
    return float(above * (max(pairs - expected, 0.0) + smoothing) / (pairs - observed + smoothing))


@register_jitable  # type: ignore[untyped-decorator]
def _narrowing(variance: float, under_q: float) -> float:
    """The log of how much likelier a degree can be under Q than it is under P.

    The peak of a Poisson law lies above or below the normal one's by a share of up to about 1 / (6 v) in all. A degree
    with no spread left is certain, and under P its chance is at least about 1 / sqrt(2 pi v + e^2 - 2 pi).
    """
    excess = max((variance + 1e-9) / max(under_q, 1e-9) - 1, 0.0)
    normal = (math.log1p(excess) if excess > 0.01 else excess) / 2
    total = normal + min(normal, 1 / (6 * max(under_q, 1e-9)))
    return min(total, _certainty(variance)) if excess > 0.01 else total


@register_jitable  # type: ignore[untyped-decorator]
def _certainty(variance: float) -> float:
    return math.log(2 * math.pi * (variance - 1) + math.e**2) / 2


@register_jitable  # type: ignore[untyped-decorator]
def _tilted_variance(variance: float, weighted: float, factor: float) -> float:
    """At most the variance of a sum of pairs whose odds are multiplied by `factor`, by Jensen's inequality."""
    if variance < 1e-12:
        return 0.0
    return variance * factor / (1 + min(max(weighted / variance, 0.0), 1.0) * (factor - 1)) ** 2


@kernel
def measure(background: Background, members: Vertices, scratch: Scratch, tables: np.int64) -> int:
    """Fill `scratch` for this set, with so many of the `tables`, and return the number of vertices that it touches."""
    offsets, ends, classes = background.offsets, background.indices.view(np.uint32), background.classes
    links, inside, touched, counts, sums, cells = scratch
    count, two_mode = len(members), background.rows < len(classes)
    for at in range(count):
        touched[at], inside[members[at]] = members[at], 1
        counts[classes[members[at]]] += 1
    for i in members:
        for edge in range(np.uint64(offsets[i]), np.uint64(offsets[i + 1])):
            j = ends[edge]
            touched[np.uint64(count)] = j
            count += (links[j] | inside[j]) == 0
            links[j] += 1
    sums[:tables].fill(0)
    sizes = np.zeros(2)
    for c in range(len(counts)):
        if counts[c]:
            sizes[background.class_sides[c]] += counts[c]
            for table in range(tables):
                row, into, weight = background.tables[table, c], sums[table], counts[c]
                for d in range(len(counts)):
                    into[d] += weight * row[d]
    cells.fill(0)
    for i in members:
        c, row = classes[i], int(i < background.rows)
        partners = len(classes) - background.rows if two_mode and row else background.rows - (not two_mode)
        cells[_OBSERVED, row, 1 - row] += offsets[i + 1] - offsets[i]
        cells[_EXPECTED, row, 1 - row] += background.totals[0, c]
        cells[_PAIRS, row, 1 - row] += partners
        if row:
            cells[_OBSERVED, 1, 1] += links[i]
            cells[_EXPECTED, 1, 1] += sums[0, c] - background.tables[0, c, c]
    cells[_PAIRS, 1, 1] = sizes[0] * (sizes[1] if two_mode else sizes[0] - 1)
    for kind in range(3):
        cells[kind, 1, 0] -= cells[kind, 1, 1]
        cells[kind, 0, 1] = cells[kind, 0, 1] - cells[kind, 1, 1] if two_mode else cells[kind, 1, 0]
        cells[kind, 0, 0] = background.everything[kind] - cells[kind, 1, 1] - cells[kind, 1, 0] - cells[kind, 0, 1]
    return count


@kernel
def clear(scratch: Scratch, count: int) -> None:
    for at in range(count):
        scratch.links[scratch.touched[at]], scratch.inside[scratch.touched[at]] = 0, 0
    scratch.counts.fill(0)


@kernel
def cell_log_ratio(background: Background, cells: Vector, community: bool | np.bool_) -> float:
    """For a measured set: the divergence of the cell inside, or with `community` of them all. 0 unless it is dense."""
    if cells[_OBSERVED, 1, 1] <= cells[_EXPECTED, 1, 1]:
        return 0.0
    total = 0.0
    for row in range(0 if community else 1, 2):
        for column in range(0 if community else 1, 2):
            total += _divergence(cells[0, row, column], cells[1, row, column], cells[2, row, column])
    return total if background.rows < len(background.classes) else total / 2


@kernel
def naming_cost(background: Background, members: Vertices) -> float:
    """-log of the set's prior: on each side, its size, and which of that many it is.

    Where the degrees are fixed they may guide the prior, so half of it goes to the busier half of the vertices, and so
    on: a set of hubs is cheap to name.
    """
    total = 0.0
    for side in range(2 if background.rows < len(background.classes) else 1):
        k = last = 0
        for i in members:
            if (i >= background.rows) == side:
                k, last = k + 1, max(last, background.ranks[i])
        if k < 2 or last > background.named_from[side]:
            return np.inf
        pool, cheapest, halvings = background.named_from[side], np.inf, int(background.fixed_degrees)
        while pool >= last:
            sets = math.lgamma(pool + 1.0) - math.lgamma(k + 1.0) - math.lgamma(pool - k + 1.0)
            pool, cheapest, halvings = pool // 2, min(cheapest, sets + halvings * math.log(2)), halvings + 1
        total += cheapest + math.log(k * (k + 1.0) / 2)
    return total


@kernel
def log_odds(background: Background, members: Vertices, community: bool, scratch: Scratch, odds: Vector) -> int:
    """Measure the set, and give each vertex that it touches its log odds of belonging.

    A vertex's pairs with the set have one mean probability, and so do its other pairs. Membership changes the factor
    on their odds; without `community`, only on the first.
    """
    count, cells, n = measure(background, members, scratch, np.int64(1)), scratch.cells, len(background.classes)
    two_mode, factors, sizes = background.rows < n, np.ones((2, 2)), np.zeros(2)
    for row in range(0 if community else 1, 2):
        for column in range(0 if community else 1, 2):
            factors[row, column] = _odds_factor(cells, row, column, 0.5)
    for i in members:
        sizes[int(i >= background.rows)] += 1
    terms = np.full((3, 2, len(scratch.counts)), np.nan)  # By class, and by whether the vertex is a member now.
    for at in range(count):
        i = scratch.touched[at]
        c, own = background.classes[i], int(at < len(members))
        if np.isnan(terms[0, own, c]):
            side = background.class_sides[c]
            other, t = (1 - side if two_mode else 0), factors.T if side else factors
            near = max(sizes[other] - own * (not two_mode), 1e-9)
            far = max((n - background.rows if other else background.rows) - (not two_mode) - near, 1e-9)
            expected = scratch.sums[0, c] - own * background.tables[0, c, c]
            p, q = min(expected / near, 1.0), min(max(background.totals[0, c] - expected, 0.0) / far, 1.0)
            prior = (sizes[side] - own + 0.5) / (max(background.named_from[side] - sizes[side] + own, 1) - 0.5)
            within = near * math.log((1 + p * (t[1, 1] - 1)) / (1 + p * (t[0, 1] - 1)))
            beyond = far * math.log((1 + q * (t[1, 0] - 1)) / (1 + q * (t[0, 0] - 1)))
            terms[0, own, c] = math.log(prior) - within - beyond
            terms[1, own, c], terms[2, own, c] = math.log(t[1, 1] / t[0, 1]), math.log(t[1, 0] / t[0, 0])
        x, degree = scratch.links[i], background.offsets[i + 1] - background.offsets[i]
        odds[at] = terms[0, own, c] + x * terms[1, own, c] + (degree - x) * terms[2, own, c]
    return count


@kernel
def _assess(background: Background, members: Vertices, scratch: Scratch) -> Any:
    count, cells, classes = measure(background, members, scratch, np.int64(3)), scratch.cells, background.classes
    two_mode, tables, totals = background.rows < len(classes), background.tables, background.totals
    half = 1.0 if two_mode else 0.5
    edges, expected, pairs = cells[0, 1, 1], cells[1, 1, 1], cells[2, 1, 1]
    share = min(max((edges - expected) / max(pairs - expected, 1e-9), 1e-9), 1 - 1e-9)
    step = min(max(round((math.log(share / (1 - share)) - _LEAST_LOGIT) / _LOGIT_STEP), 0), SHARES - 1)
    odds = math.exp(_LEAST_LOGIT + _LOGIT_STEP * step)
    overlay, misfit, spread, columns = -half * pairs * math.log1p(odds), 0.0, 0.0, 0.0
    product = 1.0
    for i in members:
        c, degree = classes[i], background.offsets[i + 1] - background.offsets[i]
        columns += i >= background.rows
        if background.fixed_degrees:  # Vertices that share a class may not have quite its degree.
            misfit += (degree - totals[0, c]) ** 2 / (2 * totals[1, c] + 1e-3)
            spread += totals[1, c]
        for edge in range(background.offsets[i], background.offsets[i + 1]):
            j = background.indices[edge]
            if j > i and scratch.inside[j]:
                product *= 1 + odds / max(tables[0, c, classes[j]], 1e-12)
                if product > 1e200:
                    overlay, product = overlay + math.log(product), 1.0
    overlay += math.log(product)
    misfit += _certainty(spread) if background.fixed_degrees else 0.0
    community = cell_log_ratio(background, cells, np.bool_(True)) - misfit
    overlay, correction, f = overlay - misfit, misfit, odds / (1 + odds)
    factors = np.empty((2, 2))
    for row in range(2):
        for column in range(2):
            factors[row, column] = _odds_factor(cells, row, column, 1e-9)
    for c in range(len(scratch.counts) if background.fixed_degrees else 0):
        side, variance = background.class_sides[c], totals[1, c]
        t = factors.T if side else factors
        for own in range(2):
            vertices = scratch.counts[c] if own else background.class_sizes[c] - scratch.counts[c]
            if vertices == 0:
                continue
            near, weighted = scratch.sums[1, c] - own * tables[1, c, c], scratch.sums[2, c] - own * tables[2, c, c]
            tilted = _tilted_variance(near, weighted, t[own, 1])
            tilted += _tilted_variance(variance - near, totals[2, c] - weighted, t[own, 0])
            community -= vertices * _narrowing(variance, tilted)
            if own:
                partners = len(members) - 1.0 if not two_mode else len(members) - columns if side else columns
                absent = partners - scratch.sums[0, c] + tables[0, c, c]
                overlay -= vertices * _narrowing(variance, variance - near + (1 - f) * ((1 - f) * near + f * absent))
                correction += vertices * _narrowing(variance, variance - near)
    across, across_pairs = half * (cells[0, 1, 0] + cells[0, 0, 1]), half * (cells[2, 1, 0] + cells[2, 0, 1])
    edges, expected, pairs = half * edges, half * expected, half * pairs
    contrast = contrast_log_ratio(edges, pairs, across, across_pairs)
    clear(scratch, count)
    return edges, expected, pairs, overlay, community, contrast, naming_cost(background, members), correction


@register_jitable  # type: ignore[untyped-decorator]
def contrast_log_ratio(inside: float, inside_pairs: float, across: float, across_pairs: float) -> float:
    """The log ratio of two densities against one for both, or 0 unless the first is the higher."""
    if inside * across_pairs <= across * inside_pairs:
        return 0.0
    density = (inside + across) / (inside_pairs + across_pairs)
    within = _divergence(inside, density * inside_pairs, inside_pairs)
    return float(within + _divergence(across, density * across_pairs, across_pairs))
