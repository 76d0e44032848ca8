"""Is a group's inside a sphere's, and of what dimension?

The members are compared with simulated spheres that give every pair its own probability. The dimension is
the one whose spheres have the group's signed triangles (or four-cycles, if it is very dense). The group is
geometric only if those spheres also have its other signed cycles and its clustering, and if blocks do not
explain its triangles away.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.counting.residual import Vector
from planted.data import Graph
from planted.models.pairs import PairProbabilities
from planted.models.sphere import sphere_points, thresholds_for
from planted.searches.louvain import as_blocks, fit_communities
from planted.shapes.circle import circular_order
from planted.shapes.positions import Sphere
from planted.theory.counting import log_choose
from planted.theory.sphere import cap_density, cap_threshold, signed_triangle_moment

_SAMPLE = 500
"""Larger groups are judged on a random sample of this many members, or of up to three times as many if sparse."""

_FLAT = 10**12


def fit_sphere(
    graph: Graph, null: PairProbabilities, members: NDArray[Any], error_rate: float | None, rng: np.random.Generator
) -> Sphere | None:
    """The group's dimension with a 95% interval, by the method of simulated moments, or None if it is not geometric.

    `error_rate` is the share of the members that may be wrong, which widens the interval. It is None for a set that
    was named beforehand; any other must have more triangles than picking it could have given it.
    """
    inside, found = graph.subgraph(members), len(members)
    size = int(np.clip(12 / max(inside.density, 1e-9), _SAMPLE, 3 * _SAMPLE))
    if len(members) > size:
        members = np.sort(rng.choice(members, size, replace=False))
        inside = graph.subgraph(members)
    if inside.n < 12 or min(inside.density, 1 - inside.density) * inside.n < 4:
        return None
    spheres = _Spheres(inside, null.among(members), rng)
    draws = int(np.clip(3e8 / inside.n**3, 6, 80))
    observed = spheres.features(inside.to_numpy())
    picking = 0.0 if error_rate is None else math.sqrt(2.4 * log_choose(graph.n, found) * (inside.n / found) ** 3)
    if min(observed[0], spheres.left_by(inside, None)) < max(5, picking) * spheres.noise:
        return None
    flat = spheres.simulate(_FLAT, draws // 3)
    base = flat.mean(axis=0) * [1, 1, 1, 0, 0]
    observed -= base
    if observed[0] < 6 * spheres.noise:
        return None

    # The moment of a uniform sphere gives the curve, and simulation its height for these probabilities.
    q = inside.density
    length = 3 if q < 0.6 else 4  # In denser spheres triangles no longer fall steadily with the dimension.
    lead = length - 3
    scale, dimension, fitted = float(math.perm(inside.n, length)), 0, np.empty((0, 5))
    for count in (max(draws // 20, 1), draws // 3, draws):
        guess = round(_invert(observed[lead] / scale, q, length))
        kept = fitted if guess == dimension else fitted[:0]
        dimension, fitted = guess, np.vstack((kept, spheres.simulate(guess, count - len(kept)) - base))
        if min(fitted[:, lead].min(), observed[lead]) <= 0:
            return None
        if count == draws // 3 and not _same_shape(observed, fitted, dimension, length, 2.0):
            return None
        scale = fitted[:, lead].mean() / _cycle_moment(q, dimension, length)
    stands_out = fitted[:, 1].mean() > 4 * spheres.cycle_noise
    if not (
        stands_out and _same_shape(observed, fitted, dimension, length, 1.0) and spheres.beat_blocks(inside, dimension)
    ):
        return None
    spread = 1.1 * special.stdtrit(draws - 1, 0.975) * fitted[:, lead].std(ddof=1)
    margins = np.array([0, 1, -1]) * math.hypot(spread, (error_rate or 0) * observed[lead])
    best, low, high = (round(_invert(total / scale, q, length)) for total in observed[lead] + margins)
    return Sphere(best, (low, high))


def _same_shape(observed: Vector, fitted: Vector, dimension: int, length: int, leniency: float) -> bool:
    """Whether every feature is the spheres', to within their noise and a tolerance for a few wrong members."""
    # Between near dimensions each feature goes as a power of the cycles matched, so that much is no misfit.
    lead = length - 3
    powers, tolerance = np.array([3, 4, 5, 2.1, 2.1]) / length, np.array([0.25, 0.12, 0.3, 0.1, 0.12])
    powers[lead], tolerance[lead] = 0, 0.25
    if lead:  # Where most pairs are joined, clustering is the density's doing.
        powers[3:] = 0
    if dimension == 2 and observed[lead] > fitted[:, lead].mean():  # No lower dimension could account for more.
        powers[3:] = 0
    shapes, shape = fitted / fitted[:, [lead]] ** powers, observed / observed[lead] ** powers
    slack = np.hypot(np.array([3.5, 3.5, 3.5, 3.5, 2.4]) * shapes.std(axis=0, ddof=1), tolerance * shapes.mean(axis=0))
    return bool((np.abs(shape - shapes.mean(axis=0)) <= leniency * slack).all())


def _cycle_moment(q: float, d: float, length: int) -> float:
    """The signed triangle exactly, or the signed four-cycle from its first two harmonics, at any real d."""
    if length == 3:
        return signed_triangle_moment(q, d)
    t = cap_threshold(q, d)
    return float((cap_density(t, d) * (1 - t * t) / (d - 1)) ** 4 * (d + (d + 2) * (d - 1) / 2 * t**4))


def _invert(moment: float, q: float, length: int) -> float:
    """The dimension, not rounded and from 2 to 1e12, whose signed cycle at density q has this mean."""
    low, high = math.log(2), math.log(_FLAT)
    for _ in range(18):
        middle = (low + high) / 2
        low, high = (middle, high) if _cycle_moment(q, math.exp(middle), length) > moment else (low, middle)
    return math.exp(low)


class _Spheres:
    """Geometric graphs on the group's vertices, with the group's number of edges and the null's unevenness."""

    def __init__(self, inside: Graph, null: Vector, rng: np.random.Generator) -> None:
        k, q = inside.n, inside.density
        if inside.degrees.var() < 1.5 * k * q * (1 - q):  # The null's unevenness is then only fitted noise.
            null = np.full((k, k), q)
        odds = np.clip(null, 1e-12, 1 - 1e-9)
        odds /= 1 - odds
        np.fill_diagonal(odds, 1e-30)
        for _ in range(8):
            mean = (odds / (1 + odds)).sum() / (k * (k - 1))
            odds *= q / (1 - q) * (1 - mean) / mean
        self.rng, self.log_odds, self.ends = rng, np.log(odds), 2 * inside.m
        self.mean = (odds / (1 + odds)).astype(np.float32)
        variance = self.mean * (1 - self.mean)
        paths = variance @ variance
        self.noise = math.sqrt(6 * float(np.sum(paths * variance)))
        self.cycle_noise = math.sqrt(8 * float(np.sum(paths * paths)))
        self.direction = variance.sum(axis=1) / np.linalg.norm(variance.sum(axis=1))
        self.thresholds: dict[int, Vector] = {}

    def draw(self, d: int) -> NDArray[np.bool_]:
        if d not in self.thresholds:
            self.thresholds[d] = thresholds_for(self.log_odds, d)
        points = sphere_points(len(self.mean), d, self.rng)
        nearness = (points @ points.T - self.thresholds[d]).astype(np.float32)
        np.fill_diagonal(nearness, -np.inf)
        cut = nearness.size - self.ends
        return np.asarray(nearness >= np.partition(nearness, cut, axis=None)[cut])

    def simulate(self, d: int, count: int) -> Vector:
        return np.array([self.features(self.draw(d)) for _ in range(count)]).reshape(count, 5)

    def features(self, adjacency: NDArray[np.bool_]) -> Vector:
        """Signed closed walks of lengths 3, 4 and 5, and two measures of clustering.

        The walks have degrees projected out, and leave out those that double back. The random walk's returns
        after three steps weigh vertices of low degree most, and the squared overlaps of joined vertices'
        neighbourhoods weigh twins most. Both tell a sphere from cliques strung together.
        """
        joined = adjacency.astype(np.float32)
        degrees, common = joined.sum(axis=1), joined @ joined
        walk = joined / np.maximum(degrees, 1)
        overlaps = joined * common / np.maximum(degrees + degrees[:, None] - common - 1, 1)
        clustering = np.sum(walk @ walk * walk.T), np.sum(overlaps * overlaps)
        centred = adjacency - self.mean
        along = centred @ self.direction
        along -= self.direction * (along @ self.direction) / 2
        centred -= np.outer(along, self.direction)
        centred -= np.outer(self.direction, along)
        square = centred @ centred
        cube = square @ centred
        two, three = square.diagonal().astype(float), cube.diagonal().astype(float)
        four, five = (np.einsum("ij,ij->i", square, power).sum(dtype=float) for power in (square, cube))
        return np.array([three.sum(), four - 2 * two @ two, five - 5 * two @ three, *clustering])

    def beat_blocks(self, inside: Graph, d: int) -> bool:
        """Whether fitted blocks leave the group many signed triangles, about as many as they leave a sphere."""
        graphs = [inside, *(Graph.from_matrix(self.draw(d)) for _ in range(2 if inside.n > 150 else 6))]
        left, *usual = (self.left_by(graph, as_blocks(fit_communities(graph, self.rng))) for graph in graphs)
        if d == 2 and inside.n <= 150:
            # A few cliques in a chain have a small circle's moments, so its arcs must be seen. Where they are,
            # only perfect blocks fit as well.
            return circular_order(inside) is not None and bool(left > 0.08 * np.mean(usual))
        return bool(left > max(self.noise, 0.5 * np.mean(usual)))

    @staticmethod
    def left_by(graph: Graph, blocks: NDArray[Any] | None) -> float:
        """The signed closed walks of length 3 that the graph's own degrees, and these blocks, do not explain."""
        centred = (graph.to_numpy() - PairProbabilities.fit(graph, blocks).among(np.arange(graph.n))).astype(np.float32)
        return float(np.sum(centred @ centred * centred))
