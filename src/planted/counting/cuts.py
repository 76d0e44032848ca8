"""The triangles that straddle the boundary of each of many sets, in time that grows with the sets' own edges."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from planted.counting.residual import Indices, Vector
from planted.counting.triangles import orient
from planted.data import Graph
from planted.data.graph import Offsets, Vertices
from planted.runtime import checkpoint, kernel

_INSIDE, _OUTSIDE = 1, 2


def boundary_counts(graph: Graph, sets: Sequence[Indices]) -> Vector:
    """Six rows, with a column for each set. Each is a sum over its members, of pairs of the member's neighbours:

    the pairs with one inside and one outside that are joined, that the degrees would join, and that there are; and the
    same for the pairs with both outside.
    """
    rank, starts, heads = orient(graph)
    counts, inside, marks = np.zeros((len(sets), 6)), np.zeros(graph.n, np.int32), np.zeros(graph.n, np.uint8)
    for members, sums in zip(sets, counts, strict=True):
        checkpoint()
        _count(*graph.csr, rank, starts, heads, members, inside, marks, sums)
    return counts.T


@kernel
def _count(
    offsets: Offsets,
    indices: Vertices,
    rank: Vertices,
    starts: Offsets,
    heads: Vertices,
    members: Indices,
    leaving: Vertices,
    marks: NDArray[np.uint8],
    sums: Vector,
) -> None:
    """`leaving` is 1 more than a member's edges out of the set, and 0 elsewhere. `marks` go by `rank`."""
    for i in members:
        leaving[i] = 1
    for i in members:
        for at in range(offsets[i], offsets[i + 1]):
            leaving[i] += leaving[indices[at]] == 0
    for i in members:
        others, fellows_leaving, spare, squares = leaving[i] - 1.0, 0.0, 0.0, 0.0
        for at in range(offsets[i], offsets[i + 1]):
            j = indices[at]
            marks[rank[j]], ends = _INSIDE if leaving[j] else _OUTSIDE, offsets[j + 1] - offsets[j] - 1.0
            if leaving[j]:
                fellows_leaving += leaving[j] - 1
            else:
                spare, squares = spare + ends, squares + ends * ends
        across = beyond = 0
        for at in range(offsets[i], offsets[i + 1]):
            j = rank[indices[at]]
            for far in range(np.uint64(starts[j]), np.uint64(starts[j + 1])):
                both = marks[j] * marks[np.uint32(heads[far])]
                across, beyond = across + (both == _INSIDE * _OUTSIDE), beyond + (both == _OUTSIDE * _OUTSIDE)
        for at in range(offsets[i], offsets[i + 1]):
            marks[rank[indices[at]]] = 0
        sums[0] += across
        sums[1] += fellows_leaving * spare / len(indices)
        sums[2] += (offsets[i + 1] - offsets[i] - others) * others
        sums[3] += beyond
        sums[4] += (spare * spare - squares) / len(indices) / 2
        sums[5] += others * (others - 1) / 2
    for i in members:
        leaving[i] = 0
