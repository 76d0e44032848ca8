"""A part of a large graph that has the shape of the whole, on which the descriptions can be compared cheaply."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from planted.counting.residual import Indices
from planted.data import Graph
from planted.shapes.starts import overlaps

_LEAST_DEGREE = 16
"""Vertices are taken at random if they keep this mean degree. Otherwise they are taken from one neighbourhood."""


class Part(NamedTuple):
    """The subgraph on `vertices`, none of them isolated. `rows` of them are a table's rows.

    A part that `is_patch` shows the whole's intrinsic dimension, but not whether it closes up into a sphere.
    """

    graph: Graph
    rows: int
    vertices: Indices
    is_patch: bool = False

    @property
    def pairs(self) -> int:
        return self.rows * (self.graph.n - self.rows) if self.rows else math.comb(self.graph.n, 2)

    @property
    def density(self) -> float:
        return self.graph.m / max(self.pairs, 1)

    @property
    def partners(self) -> int:
        """About how many pairs a vertex is in, on the side that has fewer."""
        return min(self.rows, self.graph.n - self.rows) if self.rows else self.graph.n


def part_of(graph: Graph, rows: int, edges: float, rng: np.random.Generator) -> Part:
    """All vertices that have edges, or if there are more than so many `edges`, a sample that has about that many."""
    whole = _among(graph, rows, np.arange(graph.n))
    if graph.m <= edges:
        return whole
    share = math.sqrt(edges / graph.m)
    if share * graph.m / max(whole.rows, whole.graph.n - whole.rows) * (1 if rows else 2) >= _LEAST_DEGREE:
        return random_part(graph, rows, share, rng)
    pieces = csgraph.connected_components(graph.to_scipy(), directed=False)[1]
    centre = rng.choice(np.flatnonzero(pieces == np.bincount(pieces).argmax()))
    order = np.lexsort((pieces, csgraph.dijkstra(overlaps(graph).power(-2), indices=centre)))
    rank = np.argsort(order)
    last = np.partition(np.maximum(*(rank[ends] for ends in graph.pairs)), int(edges))[int(edges)]
    return _among(graph, rows, np.sort(order[: last + 1]))._replace(is_patch=True)


def random_part(graph: Graph, rows: int, share: float, rng: np.random.Generator) -> Part:
    """Each vertex is taken with this chance."""
    return _among(graph, rows, np.flatnonzero(rng.random(graph.n) < share))


def _among(graph: Graph, rows: int, vertices: Indices) -> Part:
    inside = graph.subgraph(vertices) if len(vertices) < graph.n else graph
    if not inside.degrees.all():
        vertices, inside = vertices[inside.degrees > 0], inside.subgraph(np.flatnonzero(inside.degrees))
    return Part(inside, int(np.count_nonzero(vertices < rows)), vertices)
