"""A fitted latent-space model, and what it predicts."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse, special
from scipy.sparse import csgraph

from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.models.link import Link, squared_distances
from planted.models.space import Space

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
_OUTLINE_POINTS = 4000
_PROBES, _POWERS = 4, 12


@dataclass(frozen=True, eq=False)
class Geometry:
    """Each vertex's posterior centre, the standard deviation along each axis, its reach, and its weight in the floor.

    `bound` is the variational estimate of the log probability of the graph, and `error` its standard error.
    """

    space: Space
    positions: Vector
    widths: Vector
    reach: Vector
    weights: Vector
    link: Link
    bound: float
    error: float

    @property
    def sharpness(self) -> float:
        """The S^D model's beta: the odds of an edge fall as distance^(-beta D)."""
        return self.link.slope / self.space.intrinsic

    def probability(self, u: Any, v: Any) -> Vector:
        """P_uv, averaged over the doubt in the two positions by quadrature along the line between them."""
        distance, variance = np.sqrt(squared_distances(self.positions, u, v)), self.widths[u] ** 2 + self.widths[v] ** 2
        across, reach = (self.space.intrinsic - 1) * variance, self.reach[u] + self.reach[v]
        mass, width = self.weights[u] * self.weights[v], np.sqrt(variance)
        terms = (self.link.probability((distance + z * width) ** 2 + across, reach, mass) for z in _NODES)
        return np.asarray(sum(weight * term for weight, term in zip(_WEIGHTS / _WEIGHTS.sum(), terms, strict=True)))

    def draw(self, rng: np.random.Generator) -> Graph:
        """A network from the posterior predictive law."""
        noise = rng.standard_normal(self.positions.shape)
        if self.space.is_sphere:
            noise -= self.positions * np.sum(noise * self.positions, axis=1, keepdims=True)
        return self.link.draw(
            self.space.onto(self.positions + self.widths[:, None] * noise), self.reach, self.weights, rng
        )

    def by_nearness(self, u: Any, v: Any) -> Vector:
        """The chance that nearness, and not the floor, made each of these edges."""
        squares = squared_distances(self.positions, u, v) + self.widths[u] ** 2 + self.widths[v] ** 2
        reach, mass = self.reach[u] + self.reach[v], self.weights[u] * self.weights[v]
        return self.link.probability(squares, reach, 0) / (self.link.probability(squares, reach, mass) + 1e-300)

    def gain_of_springs(self, graph: Graph, rng: np.random.Generator) -> float:
        """What the bound loses by taking neighbours' positions as independent, which matters where degrees are low.

        If edges are springs, the positions' precision is I - M in units of their widths, and Laplace's approximation
        has -log det(I - M) / 2 = sum of tr(M^k) / 2k more along each axis. The traces are Hutchinson's (1989).
        """
        (u, v), n = graph.pairs, graph.n
        springs = sparse.csr_array((self.by_nearness(u, v), (u, v)), shape=(n, n))
        springs = springs + springs.T
        scale = np.sqrt(np.maximum(1 - self.widths**2, 0) / (springs.sum(axis=1) + 1e-9))[:, None]
        walk, total = scale * (springs @ (scale * rng.choice([-1.0, 1.0], (n, _PROBES)))), 0.0
        for power in range(2, _POWERS, 2):
            before, walk = walk, scale * (springs @ (scale * walk))
            total += np.vdot(before, before) / power + np.vdot(before, walk) / (power + 1)
        return float(self.space.intrinsic * total / _PROBES / 2)

    def cut_open(self, graph: Graph) -> Vector | None:
        """A ring's positions along a line, unless its short edges lead all the way round.

        They do if they join a vertex to its own copy on a ring that is wound twice.
        """
        turns, n, (u, v) = np.arctan2(*self.positions.T) / (2 * math.pi), graph.n, graph.pairs
        wraps = np.rint(turns[u] - turns[v])
        short = (np.abs(turns[u] - turns[v] - wraps) < 1 / 4) & (self.by_nearness(u, v) > 1 / 2)
        ends = np.array([u, v + n * (wraps != 0)])[:, short]
        twice = Graph.from_edges(2 * n, *np.hstack((ends, (ends + n) % (2 * n))))
        first, second = csgraph.connected_components(twice.to_scipy(), directed=False)[1].reshape(2, n)
        if (first == second).any():
            return None
        order = np.argsort(turns := turns + (second < first))
        order = np.roll(order, -np.diff(turns[order], prepend=turns.max() - 2).argmax())
        return np.asarray(math.sqrt(12) * (np.argsort(order) / n - 0.5)[:, None])

    def gain_of_outline(self, rng: np.random.Generator) -> float:
        """What the bound of a flat fit gains if the prior is exp(-r^b) in an ellipsoid's radius r, and not normal.

        A large b spreads the points evenly up to an edge, as a sphere's prior does. The parameters are paid for.
        """
        (n, axes), powers = self.positions.shape, np.array([2, 4, 8, 16])
        noise = rng.standard_normal((math.ceil(_OUTLINE_POINTS / n), n, axes))
        points = (self.positions + self.widths[:, None] * noise).reshape(-1, axes)
        normal = (axes * math.log(2) + np.sum(points**2) / len(points)) / 2 + math.lgamma(axes / 2 + 1)
        left, scales, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        moments = np.mean(np.linalg.norm(left, axis=1)[:, None] ** powers, axis=0)
        shares = axes / powers
        fitted = special.gammaln(shares + 1) + shares * (np.log(moments / shares) + 1) + np.log(scales).sum()
        return max(float(n * (normal - fitted.min()) - axes * (axes + 3) / 4 * math.log(n) - math.log(len(powers))), 0)

    def among(self, n: int, fitted: Indices, rng: np.random.Generator) -> "Geometry":
        """On n vertices, of which these were `fitted`. The others have no edges, and keep their prior."""

        def spread(values: Vector, rest: Any) -> Vector:
            full = np.full((n, *values.shape[1:]), rest, np.float64)
            full[fitted] = values
            return full

        anywhere = self.space.onto(rng.standard_normal((n, self.space.coordinates)))
        return replace(
            self,
            positions=spread(self.positions, anywhere),
            widths=spread(self.widths, 1.0),
            reach=spread(self.reach, self.reach.min() - math.log(2) / self.space.intrinsic),
            weights=spread(self.weights, self.weights.min() / 2),
        )
