"""The degree-corrected block model for a simple graph, which scores degrees, blocks and what cliques leave.

    P_ij = 1 - exp(-theta_i theta_j omega_rs)      for i in block r and j in block s

With this link (Norros and Reittu, 2006) the absent pairs' terms have a closed sum, so the likelihood is exact at any
density, and takes one pass over the edges.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.shapes.pooling import gamma_pooling, lognormal_pooling

_ROUNDS = 7
_ABSENT = 0.3
"""Every vertex and pair of blocks is given this much of an absent pair, so that a full one has a finite rate."""


class Rates(NamedTuple):
    """`marginal` is the log probability of the edges, given the blocks. The rates are shrunk towards their priors."""

    marginal: float
    activities: Vector
    mixing: Vector


def fit_rates(
    graph: Graph, rows: int, groups: Indices | None = None, covered: NDArray[np.bool_] | None = None
) -> Rates:
    """Fit to a graph without isolated vertices, or with `rows` to a table's. The `covered` edges are certain already.

    In a table, group g's rows are block 2g and its columns block 2g + 1.
    """
    groups = np.zeros(graph.n, np.intp) if groups is None else groups
    sides = (np.arange(graph.n) >= rows) if rows else np.zeros(graph.n, bool)
    blocks, count = (2 * groups + sides, 2 * groups.max() + 2) if rows else (groups, groups.max() + 1)
    number = np.arange(count)
    inside = number[:, None] // 2 == number // 2 if rows else number[:, None] == number
    allowed = (number[:, None] + number) % 2 == 1 if rows else np.ones((count, count), bool)
    u, v = (ends.astype(np.intp) for ends in graph.pairs)
    cells, is_open = blocks[u] * count + blocks[v], 1.0 if covered is None else 1.0 - covered

    def by_cell(values: Any) -> Vector:
        half = np.bincount(cells, values, count**2).reshape(count, count)
        return np.asarray(half + half.T - np.diag(half.diagonal()))

    def by_vertex(values: Any) -> Vector:
        return np.asarray(np.bincount(u, values, graph.n) + np.bincount(v, values, graph.n))

    def absent_by_cell() -> Vector:
        sums, squares = (np.bincount(blocks, activity**power, count) for power in (1, 2))
        return np.asarray(
            np.maximum((np.outer(sums, sums) - np.diag(sums**2 + squares) / 2) - by_cell(mass), 0) * allowed
        )

    ones = np.ones(graph.m)
    edges, degrees = by_cell(ones * is_open), by_vertex(ones * is_open)
    if not degrees.any():
        return Rates(0.0, degrees, edges)
    activity = degrees / np.maximum(np.bincount(blocks, degrees) / np.maximum(np.bincount(blocks), 1), 1e-9)[blocks]
    mass = activity[u] * activity[v]
    spare = _ABSENT * (edges > 0)
    mixing = np.log1p(edges / (absent_by_cell() + spare + 1e-9))
    for _ in range(_ROUNDS):
        rate = mass * mixing.ravel()[cells]
        absent = activity * (
            (mixing @ np.bincount(blocks, activity, count))[blocks] - mixing.diagonal()[blocks] * activity
        )
        absent = np.maximum(absent - by_vertex(rate), 0) + _ABSENT * by_vertex(rate) / graph.degrees
        slope, vertex_counts = (by_vertex(each * is_open) for each in _slopes(rate))
        activity = activity * _newton(slope, vertex_counts, absent) ** 0.7
        mass = activity[u] * activity[v]
        exposure = absent_by_cell()
        slope, cell_counts = (by_cell(each * is_open) for each in _slopes(mass * mixing.ravel()[cells]))
        mixing = mixing * _newton(slope, cell_counts, (exposure + spare) * mixing)
    rate = mass * mixing.ravel()[cells]
    marginal = float(np.sum(is_open * np.log(1e-300 - np.expm1(-rate))) - np.triu(exposure * mixing).sum())

    # A rate is as well known as that of a Poisson count with the same information.
    for side in np.unique(sides):
        own = np.flatnonzero(sides == side)
        typical = vertex_counts[own].sum() / activity[own].sum()
        exposures = np.where(degrees[own] > 0, vertex_counts[own] / np.maximum(activity[own], 1e-12), typical)
        cost, activity[own] = lognormal_pooling(vertex_counts[own], exposures)
        marginal -= cost
    exposure = np.where(edges > 0, cell_counts / np.maximum(mixing, 1e-300), exposure)
    shrunk = np.zeros_like(mixing)
    for family in (inside, ~inside):
        own = np.triu(family & (exposure > 0))
        cost, shrunk[own] = gamma_pooling(cell_counts[own], exposure[own])
        marginal -= cost
    return Rates(marginal, activity, np.maximum(shrunk, shrunk.T))


def _slopes(rate: Vector) -> tuple[Vector, Vector]:
    """Each edge's first derivative of log P in the log of its rate, and its share of the information."""
    rate = np.clip(rate, 1e-12, 30)
    slope = rate / np.expm1(rate)
    return slope, slope * (slope + rate)


def _newton(slope: Vector, information: Vector, absent: Vector) -> Vector:
    """The factor that brings the edges' pull level with the absent pairs'."""
    slope = slope + 1e-300
    step = np.log(slope / np.maximum(absent, 1e-300)) * slope / np.maximum(information, slope)
    return np.asarray(np.exp(np.clip(step, -1.5, 1.5)))
