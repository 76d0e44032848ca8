"""Networks whose true shape is known, for the geometry benchmarks."""

from functools import partial
from itertools import combinations
from typing import NamedTuple

import networkx as nx
import numpy as np
import polars as pl
from common import DATA
from scipy.spatial import Delaunay, KDTree
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

import planted
from planted import Graph
from planted.models import BlockModel, LatentGeometry

PAIRS = 200_000


class Placed(NamedTuple):
    """Straight lines between the `points` are in the order of the true distances."""

    graph: Graph
    points: np.ndarray
    intrinsic: int


def agreement(fitted, true):
    """Spearman's correlation of the distances between two sets of points, over random pairs."""
    u, v = np.random.default_rng(0).integers(len(true), size=(2, PAIRS))
    u, v = u[u != v], v[u != v]
    return spearmanr(*(np.linalg.norm(points[u] - points[v], axis=1) for points in (fitted, true))).statistic


def latent(n, rng, d, degree=16, flat=False, **link):
    sample = LatentGeometry(n, d, degree, flat=flat, **link).sample(rng=rng)
    return Placed(sample.data, sample.truth.positions, d - (not flat))


def nearest(points, intrinsic, k):
    others = KDTree(points).query(points, k + 1)[1][:, 1:]
    return Placed(Graph.from_edges(len(points), np.arange(len(points)).repeat(k), others.ravel()), points, intrinsic)


def watts_strogatz(n, rng, rewired, degree=16):
    graph, turn = nx.watts_strogatz_graph(n, degree, rewired, int(rng.integers(2**31))), np.arange(n) * 2 * np.pi / n
    return Placed(Graph.from_edges(n, *np.array(graph.edges).T), np.c_[np.cos(turn), np.sin(turn)], 1)


def by_kernel(points, intrinsic, kernel, rng, degree=16):
    """Pairs are joined with probability kernel(distance / scale), at the scale that gives this mean degree."""
    n, distances = len(points), pdist(points).astype(np.float32)
    some, low, high = rng.choice(distances, 400_000), 1e-6, 10.0
    for _ in range(25):
        scale = np.sqrt(low * high)
        low, high = (scale, high) if kernel(some / scale).mean() * (n - 1) < degree else (low, scale)
    joined = rng.random(len(distances), np.float32) < kernel(distances / np.float32(scale))
    return Placed(Graph.from_edges(n, *(ends[joined] for ends in np.triu_indices(n, 1))), points, intrinsic)


def on_sphere(n, d, rng):
    points = rng.standard_normal((n, d))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def in_disc(n, rng):
    return on_sphere(n, 2, rng) * np.sqrt(rng.random((n, 1)))


def hyperbolic(n, rng, degree=16, gamma=2.6):
    """Krioukov et al.'s (2010) disc at zero temperature: the pairs at the least hyperbolic distances are joined."""
    points, alpha = on_sphere(n, 2, rng), (gamma - 1) / 2
    rim = 2 * np.log(8 * n * alpha**2 / (np.pi * degree * (2 * alpha - 1) ** 2))
    radii, (u, v) = np.arccosh(1 + rng.random(n) * (np.cosh(alpha * rim) - 1)) / alpha, np.triu_indices(n, 1)
    cosh = np.cosh(radii[u] - radii[v]) + np.sinh(radii)[u] * np.sinh(radii)[v] * pdist(points, "sqeuclidean") / 2
    joined = np.argpartition(cosh, n * degree // 2)[: n * degree // 2]
    return Placed(Graph.from_edges(n, u[joined], v[joined]), points, 1)


def delaunay(n, rng):
    points = rng.random((n, 2))
    corners = Delaunay(points).simplices
    return Placed(Graph.from_edges(n, corners.ravel(), np.roll(corners, 1, axis=1).ravel()), points, 2)


def waxman(n, rng):
    return by_kernel(in_disc(n, rng), 2, lambda x: np.exp(-x), rng)


WHOLE = {
    "Square": partial(latent, d=2, flat=True, degree=12),
    "Soft cube": partial(latent, d=3, flat=True, beta=3),
    "10 nearest neighbours in a square": lambda n, rng: nearest(rng.random((n, 2)), 2, 10),
    "14 nearest neighbours in a cube": lambda n, rng: nearest(rng.random((n, 3)), 3, 14),
    "S¹, power law": partial(latent, d=2, beta=2.5, gamma=2.7, degree=12),
    "S², power law": partial(latent, d=3, beta=2.5, gamma=2.7),
    "S³, power law": partial(latent, d=4, beta=2.5, gamma=2.7, degree=20),
    "Ring lattice": partial(watts_strogatz, rewired=0, degree=12),
    "Watts-Strogatz at 0.1": partial(watts_strogatz, rewired=0.1),
}

OUTSIDE_THE_MODEL = {
    "Waxman's exponential link in a disc": waxman,
    "Gaussian link on a 3 by 1 strip": lambda n, rng: by_kernel(
        rng.random((n, 2)) * (3, 1), 2, lambda x: 0.7 * np.exp(-x * x), rng
    ),
    "12 nearest neighbours in a normal cloud": lambda n, rng: nearest(rng.standard_normal((n, 2)), 2, 12),
    "12 nearest neighbours on a sphere": lambda n, rng: nearest(on_sphere(n, 3, rng), 2, 12),
    "Line": partial(latent, d=1, flat=True, degree=20, beta=3),
    "Hyperbolic disc": hyperbolic,
    "Watts-Strogatz at 0.3": partial(watts_strogatz, rewired=0.3, degree=20),
}


def cliques(rng, n, count, sizes, spread=0.0):
    """A union of cliques, whose members are drawn with lognormal weights."""
    weights = rng.lognormal(0, spread, n)
    teams = (rng.choice(n, rng.integers(*sizes), False, weights / weights.sum()) for _ in range(count))
    return Graph.from_edges(n, *np.array([pair for team in teams for pair in combinations(team, 2)]).T)


def blocks(rng, *arguments, **options):
    return BlockModel(*arguments, **options).sample(rng=rng).data


def from_networkx(rng, maker, *arguments, **options):
    return planted.read(nx.Graph(maker(*arguments, **options, seed=int(rng.integers(2**31))).edges))


def nested(rng):
    """Four blocks of three blocks each."""
    chances = 0.01 + np.kron(np.eye(4), np.full((3, 3), 0.08)) + 0.3 * np.eye(12)
    return from_networkx(rng, nx.stochastic_block_model, [35] * 12, chances.tolist())


def lfr(rng):
    limits = {"min_degree": 8, "max_degree": 50, "min_community": 55, "max_community": 120}
    return from_networkx(rng, nx.LFR_benchmark_graph, 1000, 2.5, 1.5, 0.2, **limits)


NO_GEOMETRY = {
    "2 blocks of 150": lambda rng: blocks(rng, 300, 2, 0.15, 0.03),
    "3 dense blocks of 80": lambda rng: blocks(rng, 240, 3, 0.7, 0.3),
    "8 blocks of 60": lambda rng: blocks(rng, 480, 8, 0.25, 0.01),
    "5 blocks of 100, uneven degrees": lambda rng: blocks(rng, 500, 5, 0.12, 0.012, spread=6),
    "40 blocks of 50": lambda rng: blocks(rng, 2000, 40, 0.25, 0.002),
    "4 blocks of 3 blocks": nested,
    "LFR, 1,000 vertices": lfr,
    "12 cliques of 15 to 25 among 150": partial(cliques, n=150, count=12, sizes=(15, 26)),
    "60 cliques of 8 among 300": partial(cliques, n=300, count=60, sizes=(8, 9)),
    "400 cliques of 3 to 7 among 500": partial(cliques, n=500, count=400, sizes=(3, 8)),
    "1,500 cliques of 2 to 8 among 2,000, uneven": partial(cliques, n=2000, count=1500, sizes=(2, 9), spread=0.8),
}


def real(name):
    """The largest component of `openflights` or `minnesota`, with its places as points of the unit sphere."""
    edges = pl.read_csv(DATA / "spatial" / f"{name}_edges.csv", infer_schema=False)
    places = pl.read_csv(DATA / "spatial" / f"{name}_coordinates.csv", schema_overrides={"vertex": pl.String})
    network = nx.Graph(edges.rows())
    kept = sorted(max(nx.connected_components(network), key=len))
    places = pl.DataFrame({"vertex": kept}).join(places, on="vertex", maintain_order="left")
    north, east = np.radians(places["latitude"].to_numpy()), np.radians(places["longitude"].to_numpy())
    points = np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    return Placed(Graph.from_edges(len(kept), *nx.to_scipy_sparse_array(network, kept).nonzero()), points, 2)
