"""The null that known distances and the degrees explain a network.

    log odds = a_i + a_j + f(distance) + g(distance) (hub_i + hub_j) + h(lesser rank) + k(greater rank)

The curves are free, so f holds a sharp threshold, an exponential decay, a gravity law and the S^D models alike, and g
lets hubs matter more at some distances than at others: hub_i is the log of the degree over twice the mean, if that is
positive. A pair has two ranks, each end's place among the other's nearest (Liben-Nowell et al., 2005), which let edges
be longer where vertices are few. It is a logistic regression, on the edges and a weighted sample of the absent pairs.

The fit allows for a few stray edges beyond those that are there. Otherwise, where no other edge is long, the members'
activities could stand in for a distant group at no cost, and one wrong place would be overwhelming evidence.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import optimize, sparse, special
from scipy.spatial import KDTree

from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.data.graph import Vertices
from planted.models.link import squared_distances
from planted.models.near_pairs import near_pairs
from planted.runtime import checkpoint


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/geometry.py coordinates` measures the level and power that they give."""

    knots: int = 10  # So many at quantiles of the edges' lengths, and as many again spread evenly.
    bend: float = 0.05  # The precision of the normal prior on each step of the curve.
    stray: float = 0.5  # The fit takes each vertex to have so many more edges, to random partners.
    absent_per_edge: int = 6
    rounds: int = 4  # The precision of that on the a_i is fitted in so many rounds,
    iterations: int = 18  # each of so many steps.
    ranks: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32)  # Beyond these, ranks are told by doubling.


SCHEDULE = Schedule()

_MOST_PAIRS = 1_000_000
_NEAR = 8
"""A vertex's own scale of distance is that to so many others."""


class _Places(NamedTuple):
    """Distances are straight lines between `points`, and `blur` joins their squares. `levels` are log(degree / mean).

    f and g are linear in log distance between the `knots`. Row r of `radii` has the squared distance at which each
    vertex's rank passes its r-th step.
    """

    points: Vector
    blur: float
    radii: Vector
    knots: Vector
    levels: Vector

    @property
    def curves(self) -> list[int]:
        """The number of values of f, g, h and k."""
        return [len(self.knots), len(self.knots), len(self.radii) + 1, len(self.radii) + 1]

    def design(self, u: Indices, v: Indices) -> Any:
        """One row a pair. The columns are for the values of the curves, and then for the a_i."""
        squares, (g, h, k, a) = squared_distances(self.points, u, v), np.cumsum(self.curves)
        along = np.interp(np.log(squares + self.blur) / 2, self.knots, np.arange(g))
        left, share = np.divmod(along.clip(max=g - 1 - 1e-9), 1)
        ranks = np.zeros((2, len(u)), np.int8)
        for radii in self.radii:
            ranks += np.array([radii[u], radii[v]]) < squares
        hubs = np.maximum(self.levels - math.log(2), 0)
        lesser, greater, level = ranks.min(axis=0), ranks.max(axis=0), hubs[u] + hubs[v]
        columns = np.column_stack((left, left + 1, g + left, g + left + 1, h + lesser, k + greater, a + u, a + v))
        values = np.ones((len(u), 8))
        values[:, :4] = np.column_stack((1 - share, share, (1 - share) * level, share * level))
        entries = values.ravel(), columns.astype(np.int32).ravel(), np.arange(0, values.size + 1, 8)
        return sparse.csr_array(entries, shape=(len(u), a + len(self.points)))


@dataclass(frozen=True, eq=False)
class Distance:
    """`sampled` has the ends of the pairs that it was fitted on, and how many each stands for."""

    places: _Places
    parameters: Vector
    sampled: tuple[Indices, Indices, Vector]

    name = "distance"

    @classmethod
    def fit(cls, graph: Graph, coordinates: Mapping[str, Vector], rng: np.random.Generator) -> Self:
        points, intrinsic = _points(coordinates)
        distinct, at = np.unique(points, axis=0, return_inverse=True)
        nearest = KDTree(distinct).query(distinct, [2, min(_NEAR + 1, len(distinct))])[0][at]
        nearest = np.where((nearest > 0) & (nearest < np.inf), nearest, 1)  # All may share one place.
        blur = float(np.quantile(nearest[:, 0], 0.01)) ** 2
        # In the S^D model, i and j are near within the length that holds k_i k_j / mean(k) vertices.
        held = (graph.degrees + 1) / math.sqrt((graph.degrees.mean() + 1) * _NEAR)
        reach = np.log(nearest[:, 1]) / 2 + np.log(held) / intrinsic
        absent, counts = _absent_pairs(graph, points, reach, intrinsic, rng)
        u, v = np.concatenate((np.array(graph.pairs), absent.T), axis=1, dtype=np.intp)
        logs, grid = np.log(squared_distances(points, u, v) + blur) / 2, np.linspace(0, 1, SCHEDULE.knots)
        knots = np.unique(np.r_[np.quantile(logs[: graph.m], grid), logs.min() + grid * max(np.ptp(logs), 1)].round(4))
        places = _Places(points, blur, _radii(points, rng), knots, np.log(held / held.mean()))
        sampled = u, v, np.r_[np.ones(graph.m), counts]
        return cls(places, _regress(graph.m, places, *sampled), sampled)

    def probability(self, u: Any, v: Any) -> Vector:
        u, v = np.broadcast_arrays(u, v)
        chances = special.expit(self.places.design(u.ravel(), v.ravel()) @ self.parameters)
        return np.asarray(np.maximum(chances, SCHEDULE.stray / len(self.places.points)).reshape(u.shape))

    def degrees_among(self, members: Indices, rng: np.random.Generator) -> Vector:
        """Each member's expected edges to the others. In a large set it is summed over a sample of them."""
        some = rng.permutation(members)[: max(_MOST_PAIRS // len(members), 1)]
        chances = self.probability(members[:, None], some) * (members[:, None] != some)
        return np.asarray(chances.sum(axis=1) * len(members) / len(some))

    def draw(self, rng: np.random.Generator) -> Graph:
        """Roughly a network from the null: the pairs that it was fitted on, each kept by its weighted probability."""
        u, v, counts = self.sampled
        kept = rng.random(len(u)) < counts * self.probability(u, v)
        return Graph.from_edges(len(self.places.points), u[kept], v[kept])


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


def _radii(points: Vector, rng: np.random.Generator) -> Vector:
    """Low ranks are exact. Each halving of a random sample of the points doubles the last one."""
    radii, some = [KDTree(points).query(points, [rank + 1 for rank in SCHEDULE.ranks])[0].T], rng.permutation(points)
    while len(some := some[::2]) > 2 * SCHEDULE.ranks[-1]:
        radii.append(KDTree(some).query(points, SCHEDULE.ranks[-1:])[0].T)
    return np.asarray(np.vstack(radii) ** 2 * (1 + 1e-9))  # Rounding must not break ties.


def _regress(m: int, places: _Places, u: Indices, v: Indices, counts: Vector) -> Vector:
    """The posterior mode, with the activities' spread fitted too (MacKay, 1992). The first m pairs are the edges."""
    design, curves, levels = places.design(u, v), places.curves, places.levels
    n, size, across, squared = len(levels), sum(curves), design.T, (design * design).T
    joined = np.where(np.arange(len(counts)) < m, 1, counts * SCHEDULE.stray / n)
    edges, pairs = across @ joined, across @ counts
    by_distance = np.log((edges[: curves[0]] + 0.01) / ((pairs - edges)[: curves[0]] + 0.5))
    start = np.r_[by_distance, np.zeros(sum(curves[1:])), levels]
    bends = np.full(size - 1, SCHEDULE.bend)
    bends[np.cumsum(curves)[:-1] - 1] = 0

    def loss(steps: Vector, start: Vector, scale: Vector, precision: float) -> tuple[float, Vector]:
        log_odds = design @ (parameters := start + scale * steps)
        odds, rises, activities = np.exp(np.minimum(log_odds, 30)), np.diff(parameters[:size]), parameters[size:]
        value = counts @ (np.log1p(odds) + np.maximum(log_odds - 30, 0)) - joined @ log_odds
        value += (bends @ rises**2 + precision * activities @ activities) / 2
        prior = np.r_[-np.diff(bends * rises, prepend=0, append=0), precision * activities]
        return float(value), scale * (across @ (counts * odds / (1 + odds)) - edges + prior)

    information, precision = squared @ joined, 1 / (levels.var() + 1 / m)
    for _ in range(SCHEDULE.rounds):
        checkpoint()
        # About each parameter's standard error, so that all move alike.
        scale = 1 / np.sqrt(information + np.r_[np.ones(size), np.full(n, precision)])
        options = {"maxiter": SCHEDULE.iterations}
        found = optimize.minimize(loss, 0 * start, (start, scale, precision), "L-BFGS-B", True, options=options)
        start = start + scale * found.x
        chances = special.expit(design @ start)
        information = squared @ (counts * chances * (1 - chances))
        known = np.sum(information[size:] / (information[size:] + precision))
        precision = float((known + 1) / (start[size:] @ start[size:] + 1))
    return np.asarray(start)
