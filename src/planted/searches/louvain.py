"""Fitted communities, by Louvain's moves at the resolution that the planted-partition likelihood prefers.

The moves (Blondel et al., 2008) raise the modularity Q = sum over pairs in one community of A_ij - r d_i d_j / 2m.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph
from planted.data.graph import Offsets, Vertices
from planted.intrinsics import prefetch
from planted.runtime import checkpoint, kernel

Partition = NDArray[np.intp]

_AHEAD = np.uint64(12)


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/graph_groups.py blocks` and `graph_speed.py` measure what they give together."""

    blocks: int = 40  # Fitted blocks are so many of the largest communities, and one more for all that is left.
    least_cover: float = 0.9  # A finer partition is kept only while those hold this share of the edge ends,
    least_rise: float = 1.15  # and tried only if the resolution rises by this factor.
    small: int = 100_000  # With fewer edges the resolution is raised twice.
    large: int = 500_000  # With more it is not raised, and vertices move in their order in memory.
    vertex_sweeps: int = 8
    community_sweeps: int = 3
    settled_one_in: int = 40  # Sweeps end when no more than one unit in so many moves.


SCHEDULE = Schedule()


def fit_communities(graph: Graph, rng: np.random.Generator) -> Partition:
    """A community number for each vertex, largest community first.

    Plain modularity merges small communities. The resolution r is therefore raised to (a - b) / log(a / b), where a
    and b are the observed over the expected edges within and between communities. There Q is the likelihood of the
    partition just found (Newman, 2016).
    """
    communities, resolution = louvain(graph, 1.0, rng), 1.0
    for _ in range(2 if graph.m < SCHEDULE.small else 1 if graph.m <= SCHEDULE.large else 0):
        inside, expected = (part.sum() for part in inside_edges(graph, communities))
        if not expected < inside < graph.m:
            break
        within, between = inside / expected, (graph.m - inside) / (graph.m - expected)
        better = (within - between) / math.log(within / between)
        if better < SCHEDULE.least_rise * resolution:
            break
        finer = louvain(graph, better, rng)
        if graph.degrees[finer < SCHEDULE.blocks].sum() < SCHEDULE.least_cover * 2 * graph.m:
            break
        communities, resolution = finer, better
    return communities


def as_blocks(communities: Partition) -> Partition:
    return np.minimum(communities, SCHEDULE.blocks)


def inside_edges(graph: Graph, communities: Partition) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each community, the edges inside it, and about how many its degrees alone would put there."""
    u, v = (communities[ends] for ends in graph.pairs)
    ends, squares = (np.bincount(communities, graph.degrees**power) for power in (1, 2))
    return np.bincount(u[u == v], minlength=len(ends)), (ends**2 - squares) / (4 * max(graph.m, 1))


def louvain(graph: Graph, resolution: float, rng: np.random.Generator) -> Partition:
    """Move vertices, then whole communities while that merges any, then vertices once more."""
    alone, price = np.arange(graph.n), resolution / max(2 * graph.m, 1)

    def move(units: Partition, start: Partition) -> Partition:
        count = int(units.max()) + 1
        members = np.argsort(units, kind="stable")
        bounds = np.searchsorted(units[members], np.arange(count + 1))
        moved, totals = start.astype(np.int32), np.bincount(start, graph.degrees, graph.n)
        scratch = np.zeros((2, graph.n + 2), np.int32)
        order = np.arange(count) if graph.m > SCHEDULE.large else rng.permutation(count)
        for _ in range(SCHEDULE.vertex_sweeps if count == graph.n else SCHEDULE.community_sweeps):
            checkpoint()
            moves = _move(*graph.csr, members, bounds, order, moved, totals, price, scratch)
            if moves <= count // SCHEDULE.settled_one_in:
                break
        rank = np.argsort(np.argsort(-np.bincount(moved, graph.degrees + 1e-9), kind="stable"))
        return np.asarray(rank[moved])

    communities, count = move(alone, alone), graph.n
    while communities.max() + 1 < (count if graph.m <= SCHEDULE.large else count / 2):
        count = communities.max() + 1
        communities = move(communities, communities)
    return move(alone, communities)


@kernel
def _move(
    offsets: Offsets,
    indices: Vertices,
    members: Partition,
    bounds: Partition,
    order: Partition,
    community: Vertices,
    totals: NDArray[Any],
    price: float,
    scratch: Vertices,
) -> int:
    """Move each unit (`members[bounds[u]:bounds[u + 1]]`) to the community that gains most, and count the moves."""
    links, touched, last = scratch[0], scratch[1], np.uint64(len(indices) - 1)
    moves = 0
    for unit in order:
        home, ends, count = community[members[bounds[unit]]], 0, 0
        for at in range(bounds[unit], bounds[unit + 1]):
            community[members[at]] = len(community)  # Aside, so that the unit's own edges count for nobody.
        for at in range(bounds[unit], bounds[unit + 1]):
            i = members[at]
            prefetch(offsets, np.uint64(members[min(at + 8, len(members) - 1)]))
            prefetch(indices, np.uint64(offsets[members[min(at + 4, len(members) - 1)]]))
            ends += offsets[i + 1] - offsets[i]
            for edge in range(np.uint64(offsets[i]), np.uint64(offsets[i + 1])):
                prefetch(community, np.uint64(indices[min(edge + _AHEAD, last)]))
                other = np.uint32(community[np.uint32(indices[edge])])
                prefetch(totals, other)
                touched[np.uint64(count)] = other
                count += links[other] == 0
                links[other] += 1
        totals[home] -= ends
        best, most = home, links[home] - price * ends * totals[home] + 1e-9
        for at in range(count):
            rival = touched[at]
            if rival < len(community):
                gain = links[rival] - price * ends * totals[rival]
                if gain > most or (gain == most and rival < best):  # The order of edges must not break ties.
                    best, most = rival, gain
            links[rival] = 0
        totals[best] += ends
        moves += best != home
        for at in range(bounds[unit], bounds[unit + 1]):
            community[members[at]] = best
    return moves
