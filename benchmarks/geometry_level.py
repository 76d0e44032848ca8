"""Spatial networks that hold nothing beyond their given coordinates, for `calibration.py`."""

from functools import partial

import numpy as np
from common import Setting
from geometry_families import Placed, by_kernel, delaunay, hyperbolic, latent, nearest, watts_strogatz, waxman
from scipy.spatial import KDTree

from planted import Graph


def towns(n, rng):
    """Points in clusters of very different sizes and widths."""
    town = rng.choice(20, n, p=rng.dirichlet(np.ones(20)))
    return rng.random((20, 2))[town] + rng.lognormal(-3.5, 0.7, 20)[town, None] * rng.standard_normal((n, 2))


def blurred(n, rng):
    """The given places are off by about half of an edge's length."""
    placed = latent(n, rng, 2, flat=True, beta=3)
    return placed._replace(points=placed.points + rng.normal(0, 0.8 / np.sqrt(n), (n, 2)))


def with_shortcuts(n, rng):
    """A sharp square, and 2n more edges that follow power-law weights whatever the distance."""
    placed, weights = latent(n, rng, 2, flat=True, degree=10), rng.pareto(1.5, n) + 1
    ends = np.hstack((placed.graph.pairs, rng.choice(n, (2, 2 * n), p=weights / weights.sum())))
    return placed._replace(graph=Graph.from_edges(n, *ends))


def grid(n, rng):
    side = round(n**0.5)
    points = np.column_stack(np.divmod(np.arange(n), side))
    return Placed(Graph.from_edges(n, *KDTree(points).query_pairs(1.5, output_type="ndarray").T), points, 2)


SPATIAL = {
    "a sharp square": partial(latent, d=2, flat=True, degree=12),
    "a soft cube with noise": partial(latent, d=3, flat=True, beta=2, noise=0.1),
    "a square with shortcuts between hubs": with_shortcuts,
    "S² with hubs": partial(latent, d=3, beta=2, gamma=2.3),
    "a hyperbolic disc": hyperbolic,
    "Watts-Strogatz at 0.1": partial(watts_strogatz, rewired=0.1),
    "a grid with diagonals": grid,
    "Waxman's disc": waxman,
    "a Delaunay triangulation": delaunay,
    "a gravity law among towns": lambda n, rng: by_kernel(towns(n, rng), 2, lambda x: 1 / (1 + x * x), rng),
    "10 nearest neighbours among towns": lambda n, rng: nearest(towns(n, rng), 2, 10),
    "a soft square with blurred places": blurred,
}


def _draw(family, n, rng):
    graph, points, _ = family(n, rng)
    return {"data": graph, "coordinates": points}


def settings():
    return [
        Setting(f"Given coordinates: {name}, n={n}", partial(_draw, family, n), {"max_groups": 0})
        for n in (300, 2000)
        for name, family in SPATIAL.items()
    ]
