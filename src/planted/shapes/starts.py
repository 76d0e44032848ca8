"""First positions for the fit, which must have the right shape on the large scale: its steps cannot unfold a ring.

An edge counts as short when its ends share many neighbours, so that edges across the space, and those of hubs, count
little. From those lengths come two sets of axes: classical scaling of path lengths from a few pivots (Brandes and Pich,
2007), and the slowest modes of the random walk (Belkin and Niyogi, 2003), found on a coarse graph and then smoothed.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse import csgraph

from planted.data import Graph
from planted.data.graph import Offsets, Vertices
from planted.runtime import checkpoint, kernel
from planted.shapes.space import Space
from planted.shapes.variational import E

Points = NDArray[np.float64]


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/geometry.py` measures what they give together."""

    cells: int = 200  # The coarse graph's vertices.
    pivots: int = 24
    smoothing: int = int(E("sm", 20))  # Steps of the random walk.
    chance_overlap: float = E("co", 0.3)  # Added to the number of neighbours that an edge's ends share.


SCHEDULE = Schedule()


class Starts:
    """Starts of up to `most` coordinates. Vertices outside the largest component begin at random, a piece together."""

    def __init__(self, graph: Graph, most: int, rng: np.random.Generator) -> None:
        self.most, self.n = most, graph.n
        self.walk_rng, self.path_rng = rng.spawn(2)
        self.pieces = csgraph.connected_components(graph.to_scipy(), directed=False)[1]
        self.main = np.flatnonzero(self.pieces == np.bincount(self.pieces).argmax())
        self.scatter = rng.standard_normal((graph.n, most))
        self.graph = graph.subgraph(self.main) if len(self.main) < graph.n else graph
        (u, v), degrees = self.graph.pairs, self.graph.degrees
        shared = np.zeros(2 * self.graph.m, np.int32)
        _count_shared(*self.graph.csr, np.full(self.graph.n, -1, np.int32), shared)
        common = self._matrix(shared + SCHEDULE.chance_overlap)
        common = sparse.csr_array(common.maximum(common.T)).tocoo()
        jaccard = common.data / (degrees[common.row] + degrees[common.col] - common.data)
        self.affinity = sparse.csr_array((jaccard ** E("jp", 2), (common.row, common.col)), shape=common.shape)
        self.lengths = sparse.csr_array((jaccard ** -E("jl", 1), (common.row, common.col)), shape=common.shape)

    def _matrix(self, values: NDArray[Any]) -> Any:
        offsets, indices = self.graph.csr
        return sparse.csr_array((values, indices.copy(), offsets), shape=(self.graph.n, self.graph.n))

    def of(self, space: Space) -> list[Points]:
        return [self.placed(axes, space) for axes in (self.modes, self.scaled_paths)]

    def placed(self, axes: Points, space: Space) -> Points:
        """The leading `axes`, put in `space` at the prior's scale."""
        count = space.coordinates
        points = self.scatter[self.pieces, :count] + 0.05 * self.scatter[:, :count]
        leading = axes[:, :count] - axes[:, :count].mean(axis=0)
        points[self.main, : leading.shape[1]] = leading / max(math.sqrt(np.mean(leading**2)), 1e-300)
        points += 1e-3 * self.scatter[::-1, :count]
        if space.intrinsic == 1:  # Only the order matters, and even spacing would take many steps to reach.
            place = np.arctan2(*points.T) if space.is_sphere else points[:, 0]
            even = (np.argsort(np.argsort(place)) + 0.5) / self.n - 0.5
            turn = 2 * math.pi * even
            return np.column_stack((np.sin(turn), np.cos(turn))) if space.is_sphere else math.sqrt(12) * even[:, None]
        return points / np.linalg.norm(points, axis=1, keepdims=True) if space.is_sphere else points

    @cached_property
    def modes(self) -> Points:
        n = self.graph.n
        seeds = self.walk_rng.permutation(n)[: max(SCHEDULE.cells, 4 * self.most)]
        nearest = csgraph.dijkstra(self.lengths, indices=seeds, min_only=True, return_predecessors=True)[2]
        cell = np.unique(nearest, return_inverse=True)[1]
        gather = sparse.csr_array((np.ones(n), (cell, np.arange(n))))
        strength = self.affinity.sum(axis=1)
        coarse, mass = (gather @ self.affinity @ gather.T).toarray(), gather @ strength
        kept = min(self.most + 4, len(seeds))
        modes = linalg.eigh(coarse, np.diag(mass), subset_by_index=(len(seeds) - kept, len(seeds) - 1))[1][cell]
        for _ in range(SCHEDULE.smoothing if len(seeds) < n else 0):
            checkpoint()
            modes += 2 * (self.affinity @ modes) / strength[:, None]
            modes /= 3
        basis = linalg.orth(modes * np.sqrt(strength)[:, None]) / np.sqrt(strength)[:, None]
        modes = basis @ np.linalg.eigh(basis.T @ (self.affinity @ basis))[1][:, -2::-1]
        return np.asarray(modes)

    @cached_property
    def scaled_paths(self) -> Points:
        pivots = self.path_rng.permutation(self.graph.n)[: max(SCHEDULE.pivots, 3 * self.most)]
        squares = csgraph.dijkstra(self.lengths, indices=pivots).T ** 2
        squares -= squares.mean(axis=0)
        squares -= squares.mean(axis=1, keepdims=True)
        left, values, _ = np.linalg.svd(squares, full_matrices=False)
        return np.asarray(left * np.sqrt(values))


@kernel
def _count_shared(offsets: Offsets, indices: Vertices, marks: Vertices, shared: Vertices) -> None:
    """For each edge, the neighbours that its ends share. It is written in the list of the busier end alone."""
    for i in range(len(marks)):
        for edge in range(offsets[i], offsets[i + 1]):
            marks[indices[edge]] = i
        for edge in range(offsets[i], offsets[i + 1]):
            j, count = indices[edge], 0
            if offsets[j + 1] - offsets[j] <= offsets[i + 1] - offsets[i]:
                for other in range(np.uint64(offsets[j]), np.uint64(offsets[j + 1])):
                    count += marks[np.uint32(indices[other])] == i
            shared[edge] = count
