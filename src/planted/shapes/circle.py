"""Dimension 2, where geometry can be read off: around the circle, each member's neighbours are one arc.

That finds the members whom signed triangles miss, which are those on thinly peopled stretches of the circle.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.counting.residual import Indices
from planted.data import Graph
from planted.data.bits import unpack

_SIZES = range(16, 300)
"""Fewer members say nothing by their order, and more leave no stretch thin."""


def circular_order(inside: Graph) -> Indices | None:
    """An order of the vertices in which most have their neighbours in one or two arcs, if it can be found."""
    if inside.n not in _SIZES:
        return None
    joined = inside.to_numpy() | np.eye(inside.n, dtype=bool)
    signs = 2 * joined.astype(np.float32) - 1
    alike, path = signs @ signs.T, [0]
    alike[:, 0] = -np.inf
    for _ in range(inside.n - 1):  # The path grows at whichever end has the vertex most like it.
        end, vertex = divmod(int(alike[[path[0], path[-1]]].argmax()), inside.n)
        path.insert(end * len(path), vertex)
        alike[:, vertex] = -np.inf
    order = np.array(path)
    return order if np.mean(_arcs(joined[:, order]) <= 2) > 0.75 else None


def completed_circle(graph: Graph, members: Indices) -> Indices:
    """`members`, and if they form a circle, every vertex whose neighbours on it make too few arcs for chance."""
    order = circular_order(graph.subgraph(members)) if graph.is_dense and len(members) in _SIZES else None
    if order is None:
        return members
    joined = unpack(graph.bits[members[order]], graph.n).T
    k, count, arcs = len(members), joined.sum(axis=1), np.maximum(_arcs(joined), 1)
    # The ways to choose `count` of k places on a circle in so many arcs (Whitworth's count of circular runs).
    ways = k / arcs * special.binom(np.maximum(count - 1, 0), arcs - 1)
    ways *= special.binom(np.maximum(k - count - 1, 0), arcs - 1)
    few = arcs < count * (k - count) / k
    return np.union1d(members, np.flatnonzero(few & (ways / special.binom(k, count) < 0.02 / graph.n)))


def _arcs(rows: NDArray[np.bool_]) -> NDArray[Any]:
    return np.asarray((rows & ~np.roll(rows, 1, axis=1)).sum(axis=1))
