"""What is left of a network or a table as groups are set aside."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from planted.counting.residual import Indices, outside
from planted.data import Graph, Table
from planted.engine import Run
from planted.nulls.ensemble import Ensemble, canonical, graph_of
from planted.nulls.graphs import GraphNull


@dataclass(frozen=True, eq=False)
class Remainder:
    """A subgraph of `source`, with each vertex's number there. A table's rows stay ahead of its columns."""

    source: Graph | Table
    graph: Graph
    numbers: Indices

    @classmethod
    def in_random_order(cls, source: Graph | Table, run: Run) -> Self:
        """All of `source`, with no trace of the order that it came in.

        Real vertex numbers follow the edges (ids are given out as a network is crawled), while those of null draws
        do not, so a search that breaks ties by number would find structure in the numbering alone.
        """
        rng = run.stream("vertex order")
        if isinstance(source, Table):
            order = np.r_[rng.permutation(source.rows), source.rows + rng.permutation(source.columns)]
        else:
            order = rng.permutation(source.n)
        return cls(source, canonical(graph_of(source).subgraph(order)), order)

    @property
    def data(self) -> Graph | Table:
        if isinstance(self.source, Table):
            return Table(self.graph, int(np.count_nonzero(self.numbers < self.source.rows)))
        return self.graph

    def places(self, numbers: Any) -> Indices:
        """Where those of the vertices with these numbers in `source` that are left are here, in order."""
        places = self._places[np.asarray(numbers, np.intp)]
        return np.unique(places[places >= 0])

    @cached_property
    def _places(self) -> Indices:
        places = np.full(graph_of(self.source).n, -1)
        places[self.numbers] = np.arange(self.graph.n)
        return places

    def held_by(self, members: Indices) -> Indices:
        """What a listed group sets aside: its members, but not a table's columns, which other groups may share."""
        return members[self.numbers[members] < self.source.rows] if isinstance(self.source, Table) else members

    def without(self, members: Indices) -> "Remainder":
        return self.only(outside(self.graph.n, members))

    def only(self, keep: Indices) -> "Remainder":
        return Remainder(self.source, self.graph.subgraph(keep), self.numbers[keep])

    def fit(self, null: GraphNull, run: Run, stage: str) -> Ensemble:
        return null.fit_among(self.data, self.numbers, run.stream(f"start of {stage}"))
