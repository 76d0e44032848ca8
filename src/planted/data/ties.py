"""A network with one value on each joined pair: a weight, a sign or a direction."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from planted.data.entries import Entries
from planted.data.graph import Graph
from planted.data.table import Table
from planted.errors import InputError
from planted.text import some

Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]

FORWARD, BACKWARD, MUTUAL = 1.0, -1.0, 0.0
"""The values of a directed pair (u, v) with u < v."""


class Incidence(NamedTuple):
    """Vertex i has the places `offsets[i]:offsets[i + 1]`. Each has a `tie`, and a `mirror` at its far end."""

    offsets: Numbers
    tie: Numbers
    mirror: Numbers


@dataclass(frozen=True, eq=False)
class Ties:
    """Distinct pairs in order, with u < v."""

    n: int
    u: Numbers
    v: Numbers
    values: Floats

    @classmethod
    def summed(cls, n: int, u: Any, v: Any, values: Any) -> Self:
        """The values of a pair's entries are added up, in either direction. Self-loops are dropped."""
        u, v = np.minimum(u, v).astype(np.int64), np.maximum(u, v).astype(np.int64)
        keys, pair = np.unique((u << 32 | v)[u != v], return_inverse=True)
        sums = np.bincount(pair, np.asarray(values)[u != v], len(keys)).astype(np.float64)
        return cls(n, keys >> 32, keys & 0xFFFFFFFF, sums)

    @classmethod
    def of_arcs(cls, n: int, u: Any, v: Any) -> Self:
        arcs = np.unique(np.asarray(u, np.int64) << 32 | np.asarray(v, np.int64))
        u, v = arcs >> 32, arcs & 0xFFFFFFFF
        return cls.summed(n, u, v, np.where(u < v, FORWARD, BACKWARD))

    @classmethod
    def weights_of(cls, data: Graph | Table) -> Self:
        """Each pair's total weight or, without weights, its number of entries. A total of 0 is no tie."""
        graph = data if isinstance(data, Graph) else data.graph
        entries = graph.entries or Entries(*graph.pairs)
        weights = entries.columns.get("weight", np.ones(len(entries.u)))
        if len(bad := np.flatnonzero(~np.isfinite(weights) & (entries.u != entries.v))):
            a, b = entries.u[bad[:1]], entries.v[bad[:1]]
            ends = (
                data.names(np.r_[a, b]) if isinstance(data, Graph) else data.names(0, a) + data.names(1, b - data.rows)
            )
            raise InputError(f"every edge needs a finite number as its weight; the edge {some(ends)} has none")
        ties = cls.summed(graph.n, entries.u, entries.v, weights)
        return ties.where(ties.values != 0)

    @classmethod
    def arcs_of(cls, data: Graph | Table) -> Self:
        if not isinstance(data, Graph) or data.entries is None or data.entries.directed is False:
            raise InputError("directed (--directed) needs a one-mode network with direction, and this one has none")
        return cls.of_arcs(data.n, data.entries.u, data.entries.v)

    def __len__(self) -> int:
        return len(self.u)

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return type(self)(self.n, self.u[keep], self.v[keep], self.values[keep])

    def with_values(self, values: Floats) -> Self:
        """The same pairs, which keep what was derived from them."""
        ties = type(self)(self.n, self.u, self.v, values)
        ties.__dict__.update(degrees=self.degrees, incidence=self.incidence, upward=self.upward)
        return ties

    def inside(self, members: NDArray[Any]) -> NDArray[np.bool_]:
        """Which ties join two of `members`."""
        chosen = np.zeros(self.n, bool)
        chosen[members] = True
        return np.asarray(chosen[self.u] & chosen[self.v])

    def per_vertex(self, values: Any = None) -> Floats:
        return np.asarray(np.bincount(self.u, values, self.n) + np.bincount(self.v, values, self.n), np.float64)

    @cached_property
    def degrees(self) -> Floats:
        return self.per_vertex()

    @cached_property
    def incidence(self) -> Incidence:
        order = np.argsort(np.r_[self.u, self.v], kind="stable")
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        offsets = np.r_[0, np.cumsum(self.degrees)].astype(np.int64)
        return Incidence(offsets, order % max(len(self), 1), np.roll(place, len(self))[order])

    @cached_property
    def upward(self) -> tuple[Numbers, Numbers, Numbers]:
        """Each tie listed at its end of lower degree: the vertices' offsets, the ties, and their other ends."""
        turned = self.degrees[self.u] > self.degrees[self.v]
        order = np.argsort(low := np.where(turned, self.v, self.u), kind="stable")
        return np.searchsorted(low[order], np.arange(self.n + 1)), order, np.where(turned, self.u, self.v)[order]

    def arcs(self) -> tuple[Numbers, Numbers]:
        """The tails and heads of a directed network's arcs."""
        forward, backward = self.values != BACKWARD, self.values != FORWARD
        return np.r_[self.u[forward], self.v[backward]], np.r_[self.v[forward], self.u[backward]]

    def as_graph(self, labels: Any = None, *, directed: bool = False) -> Graph:
        graph = Graph.from_edges(self.n, self.u, self.v, labels)
        graph.entries = (
            Entries(*self.arcs(), True) if directed else Entries(self.u, self.v, False, {"weight": self.values})
        )
        return graph
