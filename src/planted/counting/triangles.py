"""Exact triangle counts, and the signed-triangle statistic that follows from them."""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from planted.data import Graph
from planted.data.bits import ONE, Bits
from planted.data.graph import Offsets, Vertices
from planted.intrinsics import prefetch, tile_overlap
from planted.runtime import in_parts, kernel


def count_triangles(graph: Graph, jobs: int = 1) -> int:
    """tr(A^3) / 6: O(n^3 / 64) on bit rows, O(edges^1.5) at worst on ordered lists (Chiba and Nishizeki, 1985)."""
    return count_on_bits(graph, jobs) if graph.is_dense else count_on_lists(graph, jobs)


def signed_triangles(graph: Graph, q: float, jobs: int = 1, triangles: int | None = None) -> float:
    """The sum over all triples of (A_ij - q)(A_jk - q)(A_ki - q): eq. 6 of the geometry paper.

    The terms nearly cancel, so they are combined in whole numbers. Pass `triangles` if it is known.
    """
    count = count_triangles(graph, jobs) if triangles is None else triangles
    wedges = int(graph.degrees @ (graph.degrees - 1)) // 2
    a, b = float(q).as_integer_ratio()
    return (count * b**3 - a * (wedges * b**2 - a * ((graph.n - 2) * graph.m * b - a * math.comb(graph.n, 3)))) / b**3


def count_on_bits(graph: Graph, jobs: int = 1) -> int:
    bits = graph.bits
    return sum(in_parts(lambda part, parts: _count_tiles(bits, graph.n, part, parts), graph.n**3 / 1.2e4, jobs))


def count_on_lists(graph: Graph, jobs: int = 1) -> int:
    _, offsets, heads = orient(graph)
    work = graph.m * (5 + 2 * graph.m / max(graph.n, 1))
    return sum(in_parts(lambda part, parts: _count_lists(offsets, heads, part, parts), work, jobs))


def disjoint_triangles(graph: Graph) -> NDArray[np.int64]:
    """Triangles that share no edge, taken greedily. Each is counted at its vertex of highest degree."""
    rank, offsets, heads = orient(graph)
    tops = np.zeros(graph.n, np.int64)
    _pack(offsets, heads, tops)
    return tops[rank]


def orient(graph: Graph) -> tuple[Vertices, Offsets, Vertices]:
    """Renumber by falling degree, and list each edge at its end of lower degree, which keeps lists short.

    Returns each vertex's new number, and the lists as offsets and heads in the new numbers.
    """
    rank = np.empty(graph.n, np.int32)
    offsets = np.zeros(graph.n + 2, np.int64)
    heads = np.zeros(graph.m + _AHEAD, np.int32)
    places = np.zeros(graph.degrees.max(initial=0) + 2, np.int64)
    _orient(*graph.pairs, graph.degrees, places, rank, offsets, heads)
    return rank, offsets[:-1], heads


_TILE_WORDS = 56

_AHEAD = 16
"""How many edges ahead the list kernels fetch."""


@kernel
def _count_tiles(bits: Bits, n: int, part: int, parts: int) -> int:
    # Triangles k < j < i. A tile holds 64 rows j, word by word, cut off at the diagonal. It is narrow enough
    # for the first-level cache, and in a large graph the rows i that meet it are few enough for the second.
    spare = np.empty(64 * _TILE_WORDS + 8, np.uint64)
    tile = spare[(-(spare.ctypes.data >> 3)) & 7 :]  # Aligned to a cache line.
    total, height = 0, n if n < 6000 else 1024
    for top in range(0, n, max(height, 1)):
        bottom = min(top + height, n)
        for left in range(0, (bottom + 63) >> 6, _TILE_WORDS):
            for band in range(left, (bottom + 63) >> 6):
                turn = band % (2 * parts)
                if min(turn, 2 * parts - 1 - turn) != part:
                    continue
                words = min(band + 1 - left, _TILE_WORDS)
                for j in range(64):
                    for word in range(words):
                        tile[64 * word + j] = bits[64 * band + j, left + word]
                    if left + words > band:
                        tile[64 * (words - 1) + j] &= (ONE << np.uint64(j)) - ONE
                for i in range(max(64 * band, top), bottom):
                    chosen = bits[i, band]
                    if i >> 6 == band:
                        chosen &= (ONE << np.uint64(i & 63)) - ONE
                    total += tile_overlap(tile, bits[i, left:], words, chosen)
    return total


@kernel
def _orient(
    u: Vertices,
    v: Vertices,
    degrees: NDArray[np.int64],
    places: NDArray[np.int64],
    rank: Vertices,
    offsets: Offsets,
    heads: Vertices,
) -> None:
    top = len(places) - 2
    for degree in degrees:
        places[top - degree + 1] += 1
    for at in range(top + 1):
        places[at + 1] += places[at]
    for i in range(len(degrees)):
        rank[i] = places[top - degrees[i]]
        places[top - degrees[i]] += 1
    for e in range(len(u)):
        offsets[np.uint32(max(rank[np.uint32(u[e])], rank[np.uint32(v[e])]) + 2)] += 1
    for i in range(len(degrees)):
        offsets[i + 2] += offsets[i + 1]
    for e in range(len(u)):
        a, b = rank[np.uint32(u[e])], rank[np.uint32(v[e])]
        tail = np.uint32(max(a, b) + 1)
        heads[np.uint64(offsets[tail])] = min(a, b)
        offsets[tail] += 1


@register_jitable  # type: ignore[untyped-decorator]
def fetch_ahead(starts: Any, ends: Any, at: Any) -> None:
    """In `orient`'s lists, start to load the lists of the heads that come after position `at`."""
    prefetch(starts, ends[at + np.uint64(_AHEAD - 1)])
    prefetch(ends, starts[ends[at + np.uint64(_AHEAD // 2)]])


@kernel
def _count_lists(offsets: Offsets, heads: Vertices, part: int, parts: int) -> int:
    # Unsigned indices spare Numba's check for negative ones in the inner loop.
    n = len(offsets) - 1
    starts, ends = offsets.view(np.uint64), heads.view(np.uint32)
    marked = np.zeros(n, np.uint8)
    total = 0
    for first in range(64 * part, n, 64 * parts):
        for i in range(first, min(first + 64, n)):
            low, high = starts[i], starts[i + 1]
            if high - low < 2:
                continue
            for at in range(low, high):
                marked[ends[at]] = 1
            for at in range(low, high):
                fetch_ahead(starts, ends, at)
                j = ends[at]
                for far in range(starts[j], starts[j + ONE]):
                    total += marked[ends[far]]
            for at in range(low, high):
                marked[ends[at]] = 0
    return total


@kernel
def _pack(offsets: Offsets, heads: Vertices, tops: NDArray[np.int64]) -> None:
    starts, ends = offsets.view(np.uint64), heads.view(np.uint32)
    used, free_edge_to = np.zeros(len(ends), np.uint8), np.zeros(len(tops), np.uint8)
    for i in range(len(tops) - 1, -1, -1):
        low, high = starts[i], starts[i + 1]
        if high - low < 2:
            continue
        for at in range(low, high):
            free_edge_to[ends[at]] = 1 - used[at]
        for at in range(low, high):
            fetch_ahead(starts, ends, at)
            j = ends[at]
            if free_edge_to[j]:
                for far in range(starts[j], starts[j + ONE]):
                    if free_edge_to[ends[far]] and not used[far]:
                        used[far], free_edge_to[j], free_edge_to[ends[far]] = 1, 0, 0
                        tops[ends[far]] += 1
                        break
        for at in range(low, high):
            free_edge_to[ends[at]] = 0
