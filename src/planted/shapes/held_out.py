"""How well a geometry predicts edges that it has not seen."""

import math

import numpy as np

from planted.counting.residual import Indices, Vector
from planted.data import Graph, Table
from planted.models.space import Space
from planted.shapes.describe import IN_EMBED
from planted.shapes.ladder import Ladder
from planted.shapes.sample import part_of

_SHARE = 0.1
_ABSENT_PAIRS = 50_000


def held_out_auc(data: Graph | Table, space: Space, rng: np.random.Generator) -> float | None:
    """Hide a share of the edges, fit `space` afresh, and rank the hidden edges among uniformly drawn absent pairs."""
    graph, rows = (data.graph, data.rows) if isinstance(data, Table) else (data, 0)
    seen, hidden, absent = split(graph, rows, rng)
    if not (hidden.size and absent.size):
        return None
    part = part_of(seen, rows, math.inf, rng)
    fit = Ladder(part.graph, part.rows, space.coordinates, IN_EMBED.steps, rng, 1).fit([space])
    fit = fit.among(graph.n, part.vertices, rng)
    return area_under_curve(fit.probability(*hidden), fit.probability(*absent))


def split(graph: Graph, rows: int, rng: np.random.Generator) -> tuple[Graph, Indices, Indices]:
    """The graph without the hidden edges, the two ends of those, and the two ends of a sample of absent pairs."""
    hidden, kept = np.split(rng.permutation(np.array(graph.pairs), axis=1), [int(_SHARE * graph.m)], axis=1)
    u, v = rng.integers(rows or graph.n, size=_ABSENT_PAIRS), rng.integers(rows, graph.n, size=_ABSENT_PAIRS)
    absent = (u != v) & (graph.to_scipy()[u, v] == 0)
    return Graph.from_edges(graph.n, *kept), hidden, np.array([u[absent], v[absent]])


def area_under_curve(edges: Vector, absent: Vector) -> float:
    """The chance that an edge's score beats an absent pair's. A tie counts half."""
    ordered = np.sort(absent)
    return float(np.mean(np.searchsorted(ordered, edges) + np.searchsorted(ordered, edges, "right")) / 2 / len(absent))
