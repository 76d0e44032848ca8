"""A fitted latent-space model, and what it predicts."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.models.link import Link, squared_distances
from planted.models.space import Space

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(7)


@dataclass(frozen=True, eq=False)
class Geometry:
    """Each vertex's posterior centre, the standard deviation along each axis, its reach, and its weight in the floor.

    `bound` is a lower bound on the log probability of the graph, taken by sampling, with the standard error `error`.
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
