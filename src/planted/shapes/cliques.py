"""Overlapping cliques as a description: the way that co-authorship graphs arise (Young, Petri and Peixoto, 2021).

The graph is the union of cliques, whose members are drawn by their activity, and of loose edges that follow the
degrees. In a table a clique is a full block of rows and columns. One greedy cover gives a lower bound on the marginal
likelihood: log P(cover) + log P(loose edges).
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from planted.counting.residual import Indices
from planted.data import Graph
from planted.data.graph import Offsets, Vertices
from planted.runtime import checkpoint, kernel
from planted.shapes.pooling import lognormal_pooling
from planted.shapes.rates import fit_rates
from planted.shapes.starts import shared_neighbours

_TRIED, _COVERED = 1, 2


def clique_marginal(graph: Graph, rows: int) -> float:
    """The better of two covers, or minus infinity if no clique pays for its name.

    A clique is kept if naming it costs less than the loose edges that it saves. The first cover prices those at the
    graph's density, and the second at the density that the first one left.
    """
    offsets, indices = graph.csr
    owners = np.repeat(np.arange(graph.n, dtype=np.int32), graph.degrees)
    seeds = np.argsort(-shared_neighbours(graph), kind="stable")  # Edges of large cliques first.
    pairs = rows * (graph.n - rows) if rows else math.comb(graph.n, 2)
    log_factorials = special.gammaln(np.arange(graph.n + 1) + 1.0)
    best, loose = -math.inf, graph.m
    for _ in range(2):
        checkpoint()
        price = math.log((pairs - graph.m + loose + 1) / (loose + 0.5)) + 1
        state, listed = np.zeros(len(indices), np.int8), np.empty((2 * graph.m + graph.n, 2), np.int32)
        scratch = np.zeros((4, graph.n), np.int32)
        length = _cover(offsets, indices, owners, seeds, rows, price, log_factorials, state, listed, scratch)
        if not length:
            break
        covered = sparse.csr_array((state == _COVERED, indices, offsets), shape=(graph.n, graph.n))[graph.pairs]
        best = max(best, _log_prior(listed[:length], graph.n, rows) + fit_rates(graph, rows, None, covered).marginal)
        loose = graph.m - int(covered.sum())
        if loose > graph.m / 2:
            break
    return best


def _log_prior(listed: Vertices, n: int, rows: int) -> float:
    """The log probability of a set of cliques: their number, their sizes and then their members, side by side."""
    cliques, members = listed.T
    count = int(cliques[-1]) + 1
    total = math.lgamma(count + 1) - math.log(count * (count + 1))
    for low, high in ((0, rows), (rows, n)) if rows else ((0, n),):
        own = (low <= members) & (members < high)
        sizes = np.bincount(cliques[own], minlength=count)
        kinds, often = np.unique(sizes, return_counts=True)
        total += np.sum(often * np.log(often / count) - np.log(often) / 2 - np.log(np.diff(kinds, prepend=0) + 1.0))
        joins = np.bincount(members[own] - low, minlength=high - low).astype(np.float64)
        cost, activity = lognormal_pooling(joins, np.ones(high - low))
        total += special.gammaln(sizes + 1).sum() + special.xlogy(joins, joins / joins.sum()).sum() - cost
        # A clique's members are distinct, which makes each allowed choice likelier.
        total += np.sum(sizes * (sizes - 1) / 2) * np.sum(activity**2) / activity.sum() ** 2
    return float(total)


@kernel
def _cover(
    offsets: Offsets,
    indices: Vertices,
    owners: Vertices,
    seeds: Indices,
    rows: int,
    price: float,
    log_factorials: NDArray[np.float64],
    state: NDArray[np.int8],
    listed: Vertices,
    scratch: Vertices,
) -> int:
    """Grow a clique from each edge that no clique has touched, by the vertex with most uncovered edges to offer, less
    the candidates that it rules out.

    Writes a row (clique, member) of `listed` for each member, and returns their number.
    """
    n = len(offsets) - 1
    pool, is_pooled, is_near, inside = scratch[0], scratch[1], scratch[2], scratch[3]
    length = cliques = turn = 0
    for seed in seeds:
        if state[seed]:
            continue
        size = waiting = size_rows = 0
        for end in (owners[seed], indices[seed]):
            for edge in range(offsets[end], offsets[end + 1]):
                if not is_pooled[indices[edge]]:
                    pool[waiting], is_pooled[indices[edge]] = indices[edge], 1
                    waiting += 1
        while waiting:
            chosen, most, pooled_rows = owners[seed] if size == 0 else indices[seed], -2 * n, 0
            for at in range(waiting if size > 1 else 0):
                pooled_rows += pool[at] < rows
            for at in range(waiting if size > 1 else 0):
                vertex, fresh = pool[at], 0
                lost = waiting - 1 if not rows else waiting - pooled_rows if vertex < rows else pooled_rows
                for edge in range(np.uint64(offsets[vertex]), np.uint64(offsets[vertex + 1])):
                    other = np.uint32(indices[edge])
                    lost -= is_pooled[other]
                    fresh += (is_pooled[other] + 2 * inside[other]) * (state[edge] != _COVERED)
                if fresh - lost > most:
                    chosen, most = vertex, fresh - lost
                if lost == 0:
                    chosen = vertex
                    break
            listed[length + size, 0], listed[length + size, 1], inside[chosen] = cliques, chosen, 1
            size, size_rows, turn, kept = size + 1, size_rows + (chosen < rows), turn + 1, 0
            for edge in range(offsets[chosen], offsets[chosen + 1]):
                is_near[indices[edge]] = turn
            for at in range(waiting):
                vertex = pool[at]
                stays = vertex != chosen and (
                    is_near[vertex] == turn or (rows > 0 and (vertex < rows) == (chosen < rows))
                )
                pool[kept], is_pooled[vertex] = vertex, stays
                kept += stays
            waiting = kept
        new = held = 0
        for at in range(length, length + size):
            for edge in range(offsets[listed[at, 1]], offsets[listed[at, 1] + 1]):
                held += inside[indices[edge]]
                new += inside[indices[edge]] and state[edge] != _COVERED
        name = 1 - math.log(len(indices) / held)
        for among, picked in ((rows, size_rows), (n - rows, size - size_rows)):
            name += log_factorials[among] - log_factorials[picked] - log_factorials[among - picked]
        pays = held > 2 * (size - 1) and price * new / 2 > name and length + size + n <= len(listed)
        for at in range(length, length + size):
            for edge in range(offsets[listed[at, 1]], offsets[listed[at, 1] + 1]):
                if inside[indices[edge]]:
                    state[edge] = max(state[edge], _COVERED if pays else _TRIED)
        for at in range(length, length + size):
            inside[listed[at, 1]] = 0
        length, cliques = length + size * pays, cliques + pays
    return length
