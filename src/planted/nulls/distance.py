"""The null that known distances and the degrees explain a network.

    log odds of an edge = a_i + a_j + g(log distance_ij)

The curve g is piecewise linear and free, so the null holds a sharp threshold, an exponential decay, a gravity law and
the S^D models alike. It is fitted by logistic regression on the edges and a weighted sample of the absent pairs.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import optimize, special
from scipy.spatial import KDTree

from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.data.graph import Vertices
from planted.models.link import squared_distances
from planted.models.near_pairs import near_pairs


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/geometry.py coordinates` measures the level and power that they give."""

    knots: int = 10  # So many at quantiles of the edges' lengths, and as many again spread evenly.
    bend: float = 0.05  # The precision of the normal prior on each step of the curve,
    activity: float = 0.3  # and of that on each a_i.
    absent_per_edge: int = 6
    iterations: int = 60
    neighbours: int = 8  # A vertex's own scale of distance is that to so many others.


SCHEDULE = Schedule()

_MOST_PAIRS = 4_000_000


@dataclass(frozen=True, eq=False)
class Distance:
    """`curve` is g at the `knots`. Distances are straight lines between `points`; `blur` joins their squares."""

    points: Vector
    blur: float
    knots: Vector
    curve: Vector
    activities: Vector
    sampled: tuple[Indices, Indices, Vector]

    name = "distance"

    @classmethod
    def fit(cls, graph: Graph, coordinates: Mapping[str, Vector], rng: np.random.Generator) -> Self:
        points, intrinsic = _points(coordinates)
        places, at = np.unique(points, axis=0, return_inverse=True)
        nearest = KDTree(places).query(places, [2, min(SCHEDULE.neighbours + 1, len(places))])[0][at]
        nearest = np.where((nearest > 0) & (nearest < np.inf), nearest, 1)  # All may share one place.
        blur = float(np.quantile(nearest[:, 0], 0.01)) ** 2
        lengths = nearest[:, 1] * ((graph.degrees + 1) / SCHEDULE.neighbours) ** (1 / intrinsic)
        absent, counts = _absent_pairs(graph, points, np.log(lengths) / 2, intrinsic, rng)
        u, v = np.concatenate((np.array(graph.pairs), absent.T), axis=1, dtype=np.intp)
        logs = np.log(squared_distances(points, u, v) + blur) / 2
        grid = np.linspace(0, 1, SCHEDULE.knots)
        knots = np.unique(np.r_[np.quantile(logs[: graph.m], grid), logs.min() + grid * max(np.ptp(logs), 1)].round(4))
        sampled = u, v, np.r_[np.ones(graph.m), counts]
        return cls(points, blur, knots, *_regress(graph, *sampled, logs, knots), sampled)

    def probability(self, u: Any, v: Any) -> Vector:
        logs = np.log(squared_distances(self.points, u, v) + self.blur) / 2
        return np.asarray(
            special.expit(self.activities[u] + self.activities[v] + np.interp(logs, self.knots, self.curve))
        )

    def degrees_among(self, members: Indices, rng: np.random.Generator) -> Vector:
        """Each member's expected edges to the others. In a large set it is summed over a sample of them."""
        some = rng.permutation(members)[: max(_MOST_PAIRS // len(members), 1)]
        chances = self.probability(members[:, None], some) * (members[:, None] != some)
        return np.asarray(chances.sum(axis=1) * len(members) / len(some))

    def draw(self, rng: np.random.Generator) -> Graph:
        """Roughly a network from the null: the pairs that it was fitted on, each kept by its weighted probability."""
        u, v, counts = self.sampled
        kept = rng.random(len(u)) < counts * self.probability(u, v)
        return Graph.from_edges(len(self.points), u[kept], v[kept])


def _points(coordinates: Mapping[str, Vector]) -> tuple[Vector, int]:
    """Centred, at a spread of 1, with their intrinsic dimension. Places on the globe are taken as points in space."""
    if on_globe := "latitude" in coordinates:
        latitude, longitude = np.radians(coordinates["latitude"]), np.radians(coordinates["longitude"])
        axes = [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    else:
        axes = list(coordinates.values())
    points = np.column_stack(axes)
    points /= np.abs(points).max() or 1
    points -= points.mean(axis=0)
    return points / (points.std() or 1), 2 if on_globe else len(axes)


def _absent_pairs(
    graph: Graph, points: Vector, reach: Vector, power: int, rng: np.random.Generator
) -> tuple[Vertices, Vector]:
    """Pairs, and how many each stands for. With the dimension as `power`, every scale of distance has its share."""
    room, oversampling = SCHEDULE.absent_per_edge * (graph.m + graph.n) + 50_000, 4.0
    while True:
        widened = reach + math.log(max(oversampling, 1)) / power / 2
        near = near_pairs(points, widened, power, 2 * room, rng, but=graph, thinning=min(oversampling, 1))
        if near.covered == 1:
            return near.ends, 1 / near.chances.astype(np.float64)
        oversampling *= max(near.covered, 0.2) / 1.5


def _regress(
    graph: Graph, u: Indices, v: Indices, counts: Vector, logs: Vector, knots: Vector
) -> tuple[Vector, Vector]:
    """The posterior mode of the curve and the activities. The first m pairs are the edges."""
    n, m, size = graph.n, graph.m, len(knots)
    left, share = np.divmod(np.interp(logs, knots, np.arange(size)).clip(max=size - 1 - 1e-9), 1)
    left = left.astype(np.intp)

    def gathered(values: Vector) -> Vector:
        right = values * share
        on_curve = np.bincount(left, values - right, size) + np.bincount(left + 1, right, size)
        return np.asarray(np.r_[on_curve, np.bincount(u, values, n) + np.bincount(v, values, n)])

    is_edge = (np.arange(len(u)) < m).astype(np.float64)
    edges, pairs = gathered(is_edge), gathered(counts)
    start = np.r_[
        np.log((edges[:size] + 0.01) / (pairs - edges + 0.5)[:size]), np.log((graph.degrees + 1) / (2 * m / n + 1))
    ]
    scale = 1 / np.sqrt(edges + 1)  # About each parameter's standard error, so that all move alike.

    def loss(steps: Vector) -> tuple[float, Vector]:
        curve, activities = np.split(start + scale * steps, [size])
        rises = np.diff(curve)
        log_odds = activities[u] + activities[v] + curve[left] + share * rises[left]
        odds = np.exp(np.minimum(log_odds, 30))
        value = counts @ (np.log1p(odds) + np.maximum(log_odds - 30, 0)) - log_odds[:m].sum()
        value += (SCHEDULE.bend * rises @ rises + SCHEDULE.activity * activities @ activities) / 2
        prior = np.r_[-SCHEDULE.bend * np.diff(rises, prepend=0, append=0), SCHEDULE.activity * activities]
        return float(value), scale * (gathered(counts * odds / (1 + odds)) - edges + prior)

    steps = optimize.minimize(loss, 0 * start, jac=True, method="L-BFGS-B", options={"maxiter": SCHEDULE.iterations}).x
    curve, activities = np.split(start + scale * steps, [size])
    return curve, activities
