"""The latent-space model's probability of an edge, and graphs drawn from it.

    1 - P_ij = exp(-noise w_i w_j) (1 - ceiling logistic(slope (r_i + r_j - log distance_ij)))

Two vertices are near when their distance is below exp(r_i + r_j), so the reach r_i is a vertex's activity. The first
factor is a floor, which joins pairs by their weights w whatever their distance. With no floor, a ceiling of 1 and a
slope of beta D on the D-sphere, it is the S^D model of Serrano, Krioukov and Boguna (2008), with chords for arcs.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.data import Graph
from planted.models.near_pairs import NearPairs, near_pairs

TOUCHING = 1e-12
"""Added to squared distances, so that points may coincide."""


class Link(NamedTuple):
    slope: float
    ceiling: float
    noise: float

    def probability(self, squares: Any, reach: Any, mass: Any) -> NDArray[np.float64]:
        """P_ij at these squared distances, where `reach` is r_i + r_j and `mass` is w_i w_j."""
        near = self.ceiling * special.expit(self.slope * (reach - np.log(squares + TOUCHING) / 2))
        return np.asarray(near - (1 - near) * np.expm1(-self.noise * mass))

    def draw(self, points: NDArray[Any], reach: NDArray[Any], weights: NDArray[Any], rng: np.random.Generator) -> Graph:
        """Join each pair independently, in time that grows with the edges where the slope exceeds the dimension."""
        near = all_near_pairs(points, reach, self.slope, rng)
        u, v = near.ends.T
        log_odds = self.slope * (reach[u] + reach[v] - np.log(squared_distances(points, u, v) + TOUCHING) / 2)
        kept = rng.random(len(u)) * near.chances < self.ceiling * special.expit(log_odds)
        total = weights.sum()
        loose = rng.choice(len(points), (2, rng.poisson(self.noise * total**2 / 2)), p=weights / total)
        return Graph.from_edges(len(points), np.r_[u[kept], loose[0]], np.r_[v[kept], loose[1]])


def squared_distances(points: NDArray[Any], u: Any, v: Any) -> NDArray[Any]:
    gaps = points.take(u, axis=0) - points.take(v, axis=0)
    return np.asarray(np.einsum("...i,...i->...", gaps, gaps))


def all_near_pairs(points: NDArray[Any], reach: NDArray[Any], power: float, rng: np.random.Generator) -> NearPairs:
    """`near_pairs` with as much room as it needs. Every try makes the same draw, so that none is favoured."""
    room, seed = 16 * len(points), rng.integers(2**63)
    while (near := near_pairs(points, reach, power, room, np.random.default_rng(seed))).covered < 1:
        room *= 4
    return near
