"""First positions for the fit, which must be right on the large scale: its steps cannot unfold a ring.

No one start suits every network, so there are four, and the likelihood picks among them.

- The slowest modes of the random walk (Belkin and Niyogi, 2003), regularised so that they do not settle on a loosely
  tied fringe (Qin and Rohe, 2013). They suit networks with hubs.
- The same modes between cells of the network, where an edge counts by the Jaccard overlap of its ends' neighbourhoods
  and the cells' ties are then squared, which all but drops the edges across the space. They suit rings above all.
- Classical scaling of path lengths from a few pivots (Brandes and Pich, 2007), where an edge's length is the inverse of
  that overlap. It suits flat shapes, and long ones above all, whose slowest modes all run the same way.
- The same scaling where an edge's length is the root of its quieter end's degree, since only hubs are joined across
  long distances. It suits flights, and networks with few triangles.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse import csgraph

from planted.data import Graph
from planted.data.graph import Offsets, Vertices
from planted.models.space import Space
from planted.runtime import checkpoint, kernel

Points = NDArray[np.float64]


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/geometry.py` measures what they give together."""

    cells: tuple[int, int] = (160, 700)  # Modes are found between so many cells,
    cell: int = 100  # of about so many vertices,
    smoothing: int = 20  # and then smoothed by so many steps of the walk.
    regularisation: float = 0.2  # In mean degrees,
    regularised: int = 5000  # and less beyond so many vertices, since the modes are then slower.
    pivots: tuple[int, int] = (12, 64)  # Between these,
    pivot_edges: float = 1.5e6  # so that the searches from them read about so many edges.
    chance_overlap: float = 0.3  # Added to the number of neighbours that an edge's ends share.


SCHEDULE = Schedule()


class Starts:
    """Starts of up to `most` coordinates. Each piece outside the largest component begins at a random place."""

    def __init__(self, graph: Graph, most: int, rng: np.random.Generator) -> None:
        self.pieces = csgraph.connected_components(graph.to_scipy(), directed=False)[1]
        self.main = np.flatnonzero(self.pieces == np.bincount(self.pieces).argmax())
        self.scatter = rng.standard_normal((2, graph.n, most))
        graph = graph.subgraph(self.main) if len(self.main) < graph.n else graph
        overlap = overlaps(graph)
        lengths, order = overlap.power(-1), rng.permutation(graph.n)
        seeds = order[: max(int(np.clip(graph.n / SCHEDULE.cell, *SCHEDULE.cells)), 4 * most)]
        # A cell that took in the far end of one stray edge would short the whole space.
        nearest = csgraph.dijkstra(overlap.power(-3), indices=seeds, min_only=True, return_predecessors=True)[2]
        cells = np.unique(nearest, return_inverse=True)[1]
        pivots = order[: max(int(np.clip(SCHEDULE.pivot_edges / graph.m, *SCHEDULE.pivots)), 2 * most)]
        quieter, roots = overlap.copy(), np.sqrt(graph.degrees)
        quieter.data = np.minimum(roots[quieter.indices], np.repeat(roots, np.diff(quieter.indptr)))
        self.axes = (
            _modes(overlap.sign(), cells, most),
            _modes_of_cells(overlap, cells, most),
            _scaled_paths(lengths, pivots[: max(len(pivots) // 2, 2 * most)]),
            _scaled_paths(quieter, pivots),
        )

    @property
    def modes(self) -> Points:
        """The regularised walk's slowest modes, which are 0 outside the largest component."""
        modes = np.zeros((len(self.pieces), self.axes[0].shape[1]))
        modes[self.main] = self.axes[0]
        return modes

    def of(self, space: Space) -> list[Points]:
        return [self._placed(axes, space) for axes in self.axes]

    def _placed(self, axes: Points, space: Space) -> Points:
        """The leading `axes`, put in `space` at the prior's scale."""
        count, n = space.coordinates, len(self.pieces)
        apart, jitter = self.scatter[:, :, :count]
        points = apart[self.pieces] + 0.05 * jitter
        leading = axes[:, :count] - axes[:, :count].mean(axis=0)
        points[self.main, : leading.shape[1]] = leading / max(math.sqrt(np.mean(leading**2)), 1e-300)
        points += 1e-4 * jitter
        if space.intrinsic == 1:  # Only the order matters, and even spacing would take many steps to reach.
            place = np.arctan2(*points.T) if space.is_sphere else points[:, 0]
            even = (np.argsort(np.argsort(place)) + 0.5) / n - 0.5
            turn = 2 * math.pi * even
            return np.column_stack((np.sin(turn), np.cos(turn))) if space.is_sphere else math.sqrt(12) * even[:, None]
        return space.onto(points)


def shared_neighbours(graph: Graph) -> Vertices:
    """For each entry of the adjacency lists, the neighbours that its ends share; 0 in the less busy end's list."""
    shared = np.zeros(2 * graph.m, np.int32)
    _count_shared(*graph.csr, np.full(graph.n, -1, np.int32), shared)
    return shared


def overlaps(graph: Graph) -> Any:
    """The adjacency matrix, with each edge's Jaccard overlap in place of 1."""
    (offsets, indices), degrees = graph.csr, graph.degrees
    common = shared_neighbours(graph) + SCHEDULE.chance_overlap
    jaccard = common / (np.repeat(degrees, degrees) + degrees[indices] - common)
    halves = sparse.csr_array((jaccard, indices.astype(np.int32), offsets.astype(np.int32)), shape=(graph.n, graph.n))
    return halves.maximum(halves.T)


def _modes(affinity: Any, cells: NDArray[Any], most: int) -> Points:
    """The leading solutions of W x = lambda (D + tau) x after the first, by one coarse solve and subspace iteration."""
    strength = affinity.sum(axis=1)
    mass = strength + SCHEDULE.regularisation * min(1, SCHEDULE.regularised / len(cells)) * strength.mean()
    modes = _leading(_between(affinity, cells), np.bincount(cells, mass), most + 4)[cells]
    modes = _smoothed(modes, affinity, mass, SCHEDULE.smoothing if cells.max() + 1 < len(cells) else 0)
    root = np.sqrt(mass)[:, None]
    basis = np.linalg.qr(modes * root)[0] / root
    return np.asarray(basis @ np.linalg.eigh(basis.T @ (affinity @ basis))[1][:, -2::-1])


def _modes_of_cells(overlap: Any, cells: NDArray[Any], most: int) -> Points:
    """A cell's own edges are left out and its ties scaled to one, so that no tight cell has a slow mode to itself."""
    ties = _between(overlap, cells)
    np.fill_diagonal(ties, 0)
    ties = ties**2 / np.outer(ties.sum(axis=1), ties.sum(axis=1))
    modes, near = _leading(ties, ties.sum(axis=1), most + 1)[cells, -2::-1], overlap.power(2)
    return _smoothed(modes, near, near.sum(axis=1), SCHEDULE.smoothing // 2)


def _between(affinity: Any, cells: NDArray[Any]) -> Points:
    gather = sparse.csr_array((np.ones(len(cells)), (cells, np.arange(len(cells)))))
    return np.asarray((gather @ affinity @ gather.T).toarray())


def _leading(ties: Points, mass: NDArray[Any], count: int) -> Points:
    """The slowest mode comes last."""
    return np.asarray(linalg.eigh(ties, np.diag(mass), subset_by_index=(max(len(ties) - count, 0), len(ties) - 1))[1])


def _smoothed(modes: Points, affinity: Any, mass: Points, steps: int) -> Points:
    for _ in range(steps):
        checkpoint()
        modes = (modes + 2 * (affinity @ modes) / mass[:, None]) / 3
    return modes


def _scaled_paths(lengths: Any, pivots: NDArray[Any]) -> Points:
    squares = csgraph.dijkstra(lengths, indices=pivots).T ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    left, values, _ = np.linalg.svd(squares, full_matrices=False)
    return np.asarray(left * np.sqrt(values))


@kernel
def _count_shared(offsets: Offsets, indices: Vertices, marks: Vertices, shared: Vertices) -> None:
    for i in range(len(marks)):
        for edge in range(offsets[i], offsets[i + 1]):
            marks[indices[edge]] = i
        for edge in range(offsets[i], offsets[i + 1]):
            j, count = indices[edge], 0
            if offsets[j + 1] - offsets[j] <= offsets[i + 1] - offsets[i]:
                for other in range(np.uint64(offsets[j]), np.uint64(offsets[j + 1])):
                    count += marks[np.uint32(indices[other])] == i
            shared[edge] = count
