"""Geometry as it occurs: on a sphere or in a cube, with a soft link, noise and hubs; whole or hidden."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from planted.data import Graph
from planted.errors import InputError, real_number, whole_number
from planted.models.background import HiddenGeometry
from planted.models.base import Model, Sample, Truth
from planted.models.graphs import ErdosRenyi, choose, implant
from planted.models.link import TOUCHING, Link, all_near_pairs, squared_distances
from planted.models.space import Space
from planted.models.sphere import Points, sphere_points
from planted.models.uniform import MOST_VERTICES, check_size, gnq

MOST_COORDINATES = 64
MOST_EDGES = 50_000_000

_HARD = 1e5
"""The slope that stands for a sharp threshold."""

_CALIBRATING_EDGES = 200_000


class _Latent(Model[Graph]):
    """The parameters that the latent-space models share."""

    d: int
    flat: bool
    beta: float | None
    noise: float

    def _check_space(self) -> None:
        self._set(d=whole_number("d", self.d, 1 if self.flat else 2, MOST_COORDINATES))
        self._set(noise=real_number("noise", self.noise, 0, 1))
        if self.beta is not None:
            self._set(beta=real_number("beta", self.beta, 1, 1e4, strict=True))

    @property
    def _space(self) -> Space:
        return Space("flat", self.d) if self.flat else Space("sphere", self.d - 1)

    @property
    def _slope(self) -> float:
        return _HARD if self.beta is None else self.beta * self._space.intrinsic

    def _points(self, k: int, rng: np.random.Generator) -> Points:
        if self.flat:
            return rng.random((k, self.d))
        points = sphere_points(k, self.d, rng)
        return np.pad(points, ((0, 0), (0, self.d - points.shape[1])))

    def _graph(self, k: int, p: float, gamma: float | None, rng: np.random.Generator) -> tuple[Graph, Points]:
        """k vertices at an expected density of about p. Their weights are the quantiles of a power law, or all 1."""
        points = self._points(k, rng)
        weights = np.ones(k) if gamma is None else ((rng.permutation(k) + 0.5) / k) ** (-1 / (gamma - 1))
        weights /= weights.mean()
        reach = np.log(weights) / self._space.intrinsic
        reach += self._log_radius(points, reach, p, rng) / 2
        # Redrawing a share of the pairs at density p is this floor and ceiling.
        link = Link(self._slope, (1 - self.noise) / (1 - self.noise * p), -math.log1p(-self.noise * p))
        return link.draw(points, reach, weights, rng), points

    def _log_radius(self, points: Points, reach: NDArray[Any], p: float, rng: np.random.Generator) -> float:
        """What to add to r_i + r_j so that the mean link is p, by importance sampling of the pairs."""
        some = min(len(points), math.ceil(math.sqrt(2 * _CALIBRATING_EDGES / p)))
        points, reach, wanted = points[:some], reach[:some], p * math.comb(some, 2)
        guess = math.log(self._space.radius_holding(p) / (math.sqrt(12) if self.flat else 1))
        power = min(self._slope, 2 * self._space.intrinsic)
        for _ in range(2):
            near = all_near_pairs(points, reach + (guess + math.log(2) / power) / 2, power, rng)
            u, v = near.ends.T
            nearness = reach[u] + reach[v] - np.log(squared_distances(points, u, v) + TOUCHING) / 2
            arguments = nearness, 1 / near.chances, self._slope, wanted
            if _excess(guess - 20, *arguments) < 0 < _excess(guess + 20, *arguments):
                guess = optimize.brentq(_excess, guess - 20, guess + 20, arguments, xtol=1e-4)
        return guess


def _excess(shift: float, nearness: NDArray[Any], counts: NDArray[Any], slope: float, wanted: float) -> float:
    return float(counts @ special.expit(slope * (nearness + shift))) - wanted


def _check_edges(k: int, p: float, gamma: float | None) -> None:
    if gamma is not None:
        real_number("gamma", gamma, 2, strict=True)
    if p * math.comb(k, 2) > MOST_EDGES:
        raise InputError(f"the geometry may have at most {MOST_EDGES:,} edges; got about {p * math.comb(k, 2):,.0f}")


@dataclass(frozen=True)
class LatentGeometry(_Latent):
    """n points on the unit sphere of R^d, or in its unit cube if `flat`, joined when near, at this mean `degree`.

    The odds of an edge fall as distance^(-beta D) in D intrinsic dimensions; without `beta` the threshold is sharp.
    With `gamma`, expected degrees follow a power law of that exponent, which makes it the S^D hyperbolic model. A share
    `noise` of the pairs is redrawn whatever their distance.

    >>> sample = LatentGeometry(n=500, d=2, degree=16, beta=2.5, gamma=2.7).sample(rng=0)
    >>> sample.truth.positions.shape, round(2 * sample.data.m / 500)
    ((500, 2), 16)
    """

    name = "latent"
    n: int
    d: int
    degree: float
    flat: bool = False
    beta: float | None = None
    gamma: float | None = None
    noise: float = 0.0

    def __post_init__(self) -> None:
        self._set(n=whole_number("n", self.n, 2, MOST_VERTICES))
        self._set(degree=real_number("degree", self.degree, 0, self.n - 1, strict=True))
        self._check_space()
        _check_edges(self.n, self.degree / (self.n - 1), self.gamma)

    def null(self) -> Model[Graph]:
        """The same expected degrees with every pair redrawn."""
        if self.gamma is None:
            return ErdosRenyi(self.n, self.degree / (self.n - 1))
        return replace(self, d=2, flat=False, beta=None, noise=1.0)

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        graph, points = self._graph(self.n, self.degree / (self.n - 1), self.gamma, rng)
        truth = Truth(np.arange(self.n), dimension=self.d, positions=points) if self.noise < 1 else Truth()
        return Sample(graph, truth)


@dataclass(frozen=True)
class PlantedLatentGeometry(_Latent):
    """G(n,q) in which k random vertices form a `LatentGeometry` of density p (by default q)."""

    name = "planted-latent"
    n: int
    k: int
    d: int
    q: float = 0.5
    p: float | None = None
    flat: bool = False
    beta: float | None = None
    gamma: float | None = None
    noise: float = 0.0

    def __post_init__(self) -> None:
        self._set(n=whole_number("n", self.n, 2, MOST_VERTICES), q=real_number("q", self.q, 0, 1))
        self._set(k=whole_number("k", self.k, 2, self.n))
        check_size(self.n, self.q)
        self._check_space()
        _check_edges(self.k, real_number("q" if self.p is None else "p", self._inside, 0, 1, strict=True), self.gamma)

    @property
    def _inside(self) -> float:
        return self.q if self.p is None else self.p

    def null(self) -> ErdosRenyi:
        return ErdosRenyi(self.n, self.q)

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        inside, points = self._graph(self.k, self._inside, self.gamma, rng)
        members = choose(self.n, self.k, rng)
        graph = implant(gnq(self.n, self.q, rng), members, inside, consume=True)
        return Sample(graph, Truth(members, dimension=self.d, positions=points))


@dataclass(frozen=True)
class HiddenLatentGeometry(HiddenGeometry, _Latent):
    """`HiddenGeometry` with the `flat`, `beta` and `noise` of a `LatentGeometry`. The background supplies the hubs.

    Pairs are ranked by their log distance plus logistic noise, and a pair is joined when the share of pairs ahead of it
    is below its own probability.
    """

    name = "hidden-latent"
    flat: bool = False
    beta: float | None = None
    noise: float = 0.0

    def _check_dimension(self) -> None:
        self._check_space()

    def null(self) -> HiddenGeometry:
        return HiddenGeometry(self.background, 0, 2, self.redraw, blocks=self.blocks)

    def _inside(self, chances: NDArray[np.float64], rng: np.random.Generator) -> tuple[Graph, Points]:
        points = self._points(self.k, rng)
        u, v = np.triu_indices(self.k, 1)
        scores = self._slope * np.log(squared_distances(points, u, v) + TOUCHING) / 2 + rng.logistic(size=len(u))
        ahead = (np.argsort(np.argsort(scores)) + rng.random(len(u))) / max(len(u), 1)
        joined = np.where(rng.random(len(u)) < self.noise, rng.random(len(u)), ahead) < chances[u, v]
        return Graph.from_edges(self.k, u[joined], v[joined]), points
