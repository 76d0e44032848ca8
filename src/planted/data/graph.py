"""A simple undirected graph, held as bit rows or as an edge list, whichever it was given as."""

import copy
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planted.data import bits as bit_rows
from planted.data.bits import Bits
from planted.data.entries import Columns, Entries
from planted.data.reading import Labels, Reading, checked_labels, names, unused
from planted.errors import InputError, whole_number
from planted.runtime import kernel

Vertices = NDArray[np.int32]
Offsets = NDArray[np.int64]

DENSE_ABOVE = 1 / 64
"""From this density on, bit rows take no more memory than adjacency lists, and count faster."""

USE_DIRECTION = "directed=True (--directed) tests it."

_CHUNK = 1 << 15

_SEARCH_STEPS = 8
"""Looking a vertex up in a short sorted list costs about so many steps of a pass over all the edges."""


class Graph:
    """Vertices 0..n-1 with optional labels. The other layouts are derived on first use and then kept.

    Build one with `from_edges` or `from_matrix`, or with `planted.read`. A graph that was read also keeps what
    the input said beside the pairs: its `entries`, the vertices' `attributes`, and their `ids` in a graph format.
    """

    entries: Entries | None = None
    attributes: Columns = MappingProxyType({})
    ids: Labels = None

    def __init__(self, n: int, labels: Labels = None, **layout: Any) -> None:
        """Wrap a trusted layout, given as `bits=` or `pairs=`."""
        self.n = n
        self.labels = labels
        self.reading = Reading()
        self.__dict__.update(layout)

    @classmethod
    def from_edges(cls, n: int, u: ArrayLike, v: ArrayLike, labels: Labels = None) -> Self:
        """Build from the ends of each edge. Self-loops are dropped and repeats merged; both are counted."""
        n, u, v = whole_number("n", n, 0, 2**31 - 1), np.asarray(u), np.asarray(v)
        labels = checked_labels(labels, n)
        if u.shape != v.shape or u.ndim != 1:
            raise InputError(f"u and v must be flat and equally long; got shapes {u.shape} and {v.shape}")
        for end in (u, v):
            check_indices("the ends of an edge", end, n)
        keys = np.empty(len(u), np.int64)
        for at in range(0, len(u), _CHUNK):  # In pieces that stay in the cache.
            a, b = (end[at : at + _CHUNK].astype(np.int64) for end in (u, v))
            keys[at : at + _CHUNK] = np.minimum(a, b) << 32 | np.maximum(a, b)
        keys.sort()
        first, second = np.empty((2, len(keys)), np.int32)
        kept, loops = _split_distinct(keys, first, second)
        graph = cls(n, labels, pairs=(first[:kept], second[:kept]))
        graph.reading = Reading(self_loops=loops, repeats=len(keys) - kept - loops)
        return graph

    @classmethod
    def from_matrix(cls, matrix: NDArray[np.bool_], labels: Labels = None) -> Self:
        """Build from a square boolean matrix. A pair is joined if either of its two cells is set."""
        matrix = np.asarray(matrix)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"an adjacency matrix must be square; got shape {matrix.shape}")
        if matrix.dtype.kind not in "biu":
            raise InputError(f"an adjacency matrix must be boolean; got dtype {matrix.dtype}, which planted.read takes")
        n, labels = len(matrix), checked_labels(labels, len(matrix))
        bits = bit_rows.pack(matrix)
        loops = np.flatnonzero(matrix.diagonal())
        bits[loops, loops >> 6] ^= bit_rows.ONE << (loops & 63).astype(np.uint64)
        mirror = bit_rows.transpose(bits)
        one_way = 0 if np.array_equal(bits, mirror) else int(np.bitwise_count(bits ^ mirror).sum()) // 2
        graph = cls(n, labels, bits=bits | mirror if one_way else bits)
        notes = (one_way_note(one_way),) if one_way else ()
        graph.reading = Reading(self_loops=len(loops), notes=notes)
        return graph

    def with_reading(self, reading: Reading) -> Self:
        graph = copy.copy(self)
        graph.reading = reading
        return graph

    @cached_property
    def bits(self) -> Bits:
        """Symmetric bit rows, padded as `planted.data.bits.blank` says."""
        bits = bit_rows.blank(self.n)
        bit_rows.set_edges(*self.pairs, bits)
        return bits

    @cached_property
    def pairs(self) -> tuple[Vertices, Vertices]:
        """The two ends of every edge, each edge once."""
        rows = np.repeat(np.arange(self.n, dtype=np.int32), self.degrees)
        columns = self.csr[1]
        upper = rows < columns
        return rows[upper], columns[upper]

    @cached_property
    def csr(self) -> tuple[Offsets, Vertices]:
        """Adjacency lists, in no particular order: vertex i has `indices[offsets[i]:offsets[i + 1]]`."""
        offsets = np.concatenate(([0], np.cumsum(self.degrees)))
        indices = np.empty(offsets[-1], np.int32)
        if "pairs" in self.__dict__:
            _fill_lists(*self.pairs, offsets[:-1].copy(), indices)
        else:
            bit_rows.list_columns(self.bits, indices)
        return offsets, indices

    @cached_property
    def degrees(self) -> NDArray[np.int64]:
        if "pairs" not in self.__dict__:
            counts: NDArray[np.int64] = np.bitwise_count(self.bits[: self.n]).sum(axis=1, dtype=np.int64)
            return counts
        counts = np.zeros(self.n, np.int64)
        _count_ends(*self.pairs, counts)
        return counts

    @cached_property
    def m(self) -> int:
        """The number of edges."""
        return len(self.pairs[0]) if "pairs" in self.__dict__ else int(self.degrees.sum()) // 2

    @property
    def density(self) -> float:
        return 2 * self.m / (self.n * (self.n - 1)) if self.n > 1 else 0.0

    @property
    def is_dense(self) -> bool:
        return self.density >= DENSE_ABOVE

    def subgraph(self, vertices: NDArray[Any]) -> "Graph":
        """The unlabelled graph on `vertices`, renumbered in the order given."""
        if self.is_dense:
            return Graph(len(vertices), bits=bit_rows.select(self.bits, vertices, vertices))
        if "csr" in self.__dict__ and (ends := int(self.degrees[vertices].sum())) * _SEARCH_STEPS < self.m:
            order = np.argsort(vertices).astype(np.int32)
            u, v = np.empty((2, ends // 2), np.int32)
            kept = _edges_among(*self.csr, np.asarray(vertices, np.int32)[order], order, u, v)
            return Graph(len(vertices), pairs=(u[:kept], v[:kept]))
        number = np.full(self.n, -1, np.int32)
        number[vertices] = np.arange(len(vertices))
        u, v = np.empty((2, self.m + 1), np.int32)
        kept = _renumber(*self.pairs, number, u, v)
        return Graph(len(vertices), pairs=(u[:kept], v[:kept]))

    def names(self, indices: ArrayLike) -> list[Any]:
        """The user's labels for these vertex numbers."""
        return names(self.labels, indices)

    def to_numpy(self) -> NDArray[np.bool_]:
        """The adjacency matrix."""
        return bit_rows.unpack(self.bits[: self.n], self.n)

    def to_scipy(self) -> Any:
        """The adjacency matrix as a `scipy.sparse.csr_array`."""
        from scipy.sparse import csr_array

        offsets, indices = self.csr
        ones = np.ones(len(indices), np.int32)
        return csr_array((ones, indices, offsets), shape=(self.n, self.n), copy=True)

    def to_networkx(self) -> Any:
        """A `networkx.Graph` on the labels. NetworkX must be installed."""
        import networkx

        graph = networkx.empty_graph(self.names(np.arange(self.n)))
        graph.add_edges_from(zip(*map(self.names, self.pairs), strict=True))
        return graph

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.to_numpy(), dtype=dtype)

    def __repr__(self) -> str:
        return f"Graph({self.n:,} vertices, {self.m:,} edges)"


def one_way_note(pairs: int) -> str:
    return unused("direction", f"Direction was ignored: {pairs:,} pairs are joined one way only; {USE_DIRECTION}")


def check_indices(name: str, indices: NDArray[Any], count: int) -> None:
    if not indices.size:
        return
    if indices.dtype.kind not in "iu":
        raise InputError(f"{name} must be whole numbers between 0 and {count - 1}; got dtype {indices.dtype}")
    for extreme in (indices.min(), indices.max()):
        if not 0 <= extreme < count:
            raise InputError(f"{name} must be whole numbers between 0 and {count - 1}; got {extreme}")


@kernel
def _split_distinct(keys: NDArray[np.int64], first: Vertices, second: Vertices) -> tuple[int, int]:
    kept = loops = 0
    last = -1
    for key in keys:
        low, high = key >> 32, key & 0xFFFFFFFF
        if low == high:
            loops += 1
        elif key != last:
            first[kept], second[kept] = low, high
            kept += 1
        last = key
    return kept, loops


@kernel
def _count_ends(u: Vertices, v: Vertices, counts: NDArray[np.int64]) -> None:
    for e in range(len(u)):
        counts[np.uint32(u[e])] += 1
        counts[np.uint32(v[e])] += 1


@kernel
def _fill_lists(u: Vertices, v: Vertices, cursor: Offsets, indices: Vertices) -> None:
    for e in range(len(u)):
        a, b = np.uint32(u[e]), np.uint32(v[e])
        indices[np.uint64(cursor[a])] = b
        indices[np.uint64(cursor[b])] = a
        cursor[a] += 1
        cursor[b] += 1


@kernel
def _edges_among(
    offsets: Offsets, indices: Vertices, ordered: Vertices, number: Vertices, u: Vertices, v: Vertices
) -> int:
    kept = 0
    for at in range(len(ordered)):
        for edge in range(offsets[ordered[at]], offsets[ordered[at] + 1]):
            low, high = 0, at if indices[edge] < ordered[at] else 0
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if ordered[middle] < indices[edge] else (low, middle)
            if low < at and ordered[low] == indices[edge]:
                u[kept], v[kept] = number[low], number[at]
                kept += 1
    return kept


@kernel
def _renumber(u: Vertices, v: Vertices, number: Vertices, new_u: Vertices, new_v: Vertices) -> int:
    kept = 0
    for e in range(len(u)):
        a, b = number[np.uint32(u[e])], number[np.uint32(v[e])]
        new_u[kept], new_v[kept] = a, b
        kept += (a | b) >= 0
    return kept
