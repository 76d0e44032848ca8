"""Random points on a sphere, and the graph that joins the near ones."""

import math

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph, bits
from planted.data.graph import DENSE_ABOVE
from planted.errors import InputError
from planted.theory.sphere import cap_threshold, cap_thresholds

Points = NDArray[np.float64]

MOST_COORDINATES = 500_000_000
_TREE_UP_TO = 8
"""A k-d tree beats comparing all pairs only in few dimensions."""


def sphere_points(k: int, d: int, rng: np.random.Generator) -> Points:
    """`k` uniform unit vectors of R^d, as rows.

    For d > k they come in a k-dimensional basis (Bartlett's factor), which has the same inner products in
    law, so d=1e12 costs what d=k does.
    """
    if k * min(k, d) > MOST_COORDINATES:
        raise InputError(f"k times min(k, d) must be at most {MOST_COORDINATES:,}; got k={k:,} and d={d:,}")
    points = rng.standard_normal((k, min(k, d)))
    if d > k:
        points = np.tril(points, -1)
        np.fill_diagonal(points, np.sqrt(rng.chisquare(float(d) - np.arange(k))))
    points /= np.sqrt(np.einsum("ij,ij->i", points, points))[:, None]
    return points


def join_near(points: Points, d: int, q: float) -> Graph:
    """The graph that joins two points when their inner product is in the top share `q` of its law."""
    k = len(points)
    threshold = cap_threshold(q, d) if 0 < q < 1 else (2.0 if q == 0 else -2.0)
    if 0 < q < DENSE_ABOVE and d <= _TREE_UP_TO:
        from scipy.spatial import KDTree

        near = KDTree(points).query_pairs(math.sqrt(2 - 2 * threshold), output_type="ndarray")
        return Graph.from_edges(k, near[:, 0], near[:, 1])
    step = max(1, min(256, 2**24 // k))
    bands = ((at, points[at : at + step] @ points[: at + step].T >= threshold) for at in range(0, k, step))
    lower = ((at, np.tril(band, at - 1)) for at, band in bands)
    if q < DENSE_ABOVE:
        ends = [np.add(np.nonzero(band), [[at], [0]]) for at, band in lower]
        return Graph.from_edges(k, *np.concatenate(ends, axis=1))
    rows = bits.blank(k)
    for at, band in lower:
        packed = np.packbits(band, axis=1, bitorder="little")
        rows.view(np.uint8)[at : at + len(band), : packed.shape[1]] = packed
    return Graph(k, bits=bits.mirror(rows))


_LOG_ODDS = np.linspace(-24, 24, 961)


def thresholds_for(log_odds: NDArray[np.float64], d: float) -> NDArray[np.float64]:
    """The cap threshold for each of many probabilities, given as log odds, interpolated from a fine grid."""
    grid = -np.sign(_LOG_ODDS) * cap_thresholds(1 / (1 + np.exp(np.abs(_LOG_ODDS))), d)
    return np.asarray(np.interp(log_odds, _LOG_ODDS, grid, left=2.0, right=-2.0))
