"""A graph less what its null expects, B = A - P, and the signed sums that searches ask of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from planted.counting import bit_sums, list_sums
from planted.data import Graph
from planted.models.pairs import PairProbabilities
from planted.runtime import checkpoint

Vector = NDArray[np.float64]
Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

_TINY = 1e-12
_MEAN_TOLERANCE, _VARIANCE_TOLERANCE = 0.004, 0.02
"""Eigenvalues below these shares of the largest are left out of the low-rank forms."""


@dataclass(frozen=True, eq=False)
class LowRank:
    """A table over classes as `factors @ diag(signs) @ factors.T`."""

    factors: Floats
    signs: Floats

    @classmethod
    def of(cls, table: Vector, sizes: NDArray[Any], tolerance: float, most: int) -> Self:
        """Keep the directions that matter: at most `most`, each above `tolerance` of the strongest.

        Rows are scaled by their sums first, so that quiet classes are matched as well as busy ones.
        """
        scale = np.sqrt(sizes / np.maximum(table @ sizes, _TINY))
        scaled = table * np.outer(scale, scale)
        basis = np.eye(len(table))
        if len(table) > 2 * most + 16:  # The spectrum falls fast, so a random range finder gets its top.
            basis = np.random.default_rng(0).standard_normal((len(table), most + 8))
            for _ in range(2):
                basis = np.linalg.qr(scaled @ basis)[0]
        values, vectors = np.linalg.eigh(basis.T @ scaled @ basis)
        order = np.argsort(-np.abs(values))[:most]
        keep = order[np.abs(values[order]) >= tolerance * np.abs(values).max()]
        factors = basis @ vectors[:, keep] * np.sqrt(np.abs(values[keep])) / scale[:, None]
        return cls(factors.astype(np.float32), np.where(values[keep] < 0, -1, 1).astype(np.float32))


@dataclass(frozen=True, eq=False)
class Centring:
    """A null's pair means P and variances P(1-P) in low-rank form, shared by all of its draws.

    `skew` is, for each class, sum E B^3 / sum E B^2 over its pairs, a mean of 1 - 2P: 1 where edges are rare events
    with a Poisson tail, near 0 where their sums are Gaussian, and below 0 where most pairs are joined.
    """

    probabilities: PairProbabilities
    mean: LowRank
    variance: LowRank
    skew: Vector

    @classmethod
    def of(cls, probabilities: PairProbabilities, most: int) -> Self:
        table, sizes = probabilities.table, np.bincount(probabilities.classes)
        variance = table * (1 - table)
        skew = (variance * (1 - 2 * table)) @ sizes / np.maximum(variance @ sizes, _TINY)
        mean = LowRank.of(table, sizes, _MEAN_TOLERANCE, most)
        return cls(probabilities, mean, LowRank.of(variance, sizes, _VARIANCE_TOLERANCE, most), skew)

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether every P is near 1/2, so that B^2 hardly varies."""
        return bool(np.abs(self.skew).max() < 0.2)


@dataclass(frozen=True, eq=False)
class Residual:
    """B on some vertices. Sums are weighted by w in [0, 1]: a soft set. They cover every vertex, in or out."""

    graph: Graph
    centring: Centring
    classes: Indices

    @classmethod
    def of(cls, graph: Graph, centring: Centring) -> Self:
        return cls(graph, centring, centring.probabilities.classes)

    def restrict(self, vertices: NDArray[Any]) -> "Residual":
        return Residual(self.graph.subgraph(vertices), self.centring, self.classes[vertices])

    @property
    def n(self) -> int:
        return self.graph.n

    @property
    def is_large(self) -> bool:
        """Whether a pass over the edges is so long that the steps which describe a group take fewer."""
        return self.graph.m >= 5e5

    @cached_property
    def on_bits(self) -> bool:
        """Whether bit rows are the faster layout for these sums."""
        return self.graph.density > 0.06 + self.n / 3e5 or (self.n < 400 and self.graph.is_dense)

    @cached_property
    def factors(self) -> Floats:
        return self.centring.mean.factors[self.classes]

    @cached_property
    def skew(self) -> Vector:
        return self.centring.skew[self.classes]

    def edges(self, weights: Vector) -> Vector:
        """At each vertex i, the sum over j of w_j B_ij."""
        checkpoint()
        w = weights.astype(np.float32)
        if self.on_bits:
            joined = bit_sums.multiply(self.graph.bits, w[None])[0, : self.n]
        else:
            joined = list_sums.multiply(self.graph, w[:, None])[:, 0]
        return np.asarray(joined - self.expected_edges(weights))

    def expected_edges(self, weights: Vector) -> Vector:
        """At each vertex i, the sum over j of w_j P_ij."""
        mean = self.centring.mean
        through = mean.factors @ (mean.signs * (self._by_class(weights) @ mean.factors))
        own = mean.factors**2 @ mean.signs
        return np.asarray(through[self.classes] - own[self.classes] * weights)

    def triangles(self, weights: Vector) -> Vector:
        """At each vertex i, the sum over pairs {j, k} of w_j w_k B_ij B_jk B_ki."""
        checkpoint()
        if self.on_bits:
            return bit_sums.triangle_sums(self.graph.bits, self.factors, self.centring.mean.signs, weights)
        plain = list_sums.plain_triangles(self.graph, weights)
        return plain + list_sums.low_rank_terms(self.graph, self.factors, self.centring.mean.signs, weights)

    def triangle_total(self, triangles: int) -> float:
        """tr(B^3) / 6 from the plain count of `triangles`, with one pass over the edges.

        B = A - L + D for L = F signs F' and D its diagonal, and every other term of the cube needs only A F.
        """
        factors, signs = self.factors.astype(np.float64), self.centring.mean.signs
        once, signed = list_sums.multiply(self.graph, self.factors).astype(np.float64), factors * signs
        own, gram = np.einsum("ir,ir->i", signed, factors), signed.T @ factors
        cube = 3 * np.trace(gram @ (signed.T @ once)) - 3 * np.einsum("ir,ir->r", once, once) @ signs
        square = self.graph.degrees + np.einsum("ir,ir->i", signed, factors @ gram - 2 * once)
        return float(triangles + (cube - np.trace(gram @ gram @ gram) + 3 * own @ square - 2 * own @ own**2) / 6)

    def edge_variance(self, a: Vector) -> Vector:
        """At each vertex i, the sum over j of a_j Var B_ij. With a = w^2 it is the null variance of `edges`."""
        variance = self.centring.variance
        sums = variance.factors @ (variance.signs * (self._by_class(a) @ variance.factors))
        return np.asarray(np.maximum(sums, _TINY)[self.classes])

    def triangle_variance(self, a: Vector, b: Vector) -> Vector:
        """At each vertex i, half the sum over j and k of a_j b_k Var B_ij Var B_jk Var B_ki."""
        factors = self.centring.variance.factors
        signed = factors * self.centring.variance.signs
        left = factors.T @ (signed * self._by_class(a)[:, None])
        right = left if b is a else factors.T @ (signed * self._by_class(b)[:, None])
        sums = np.einsum("cr,cr->c", signed @ (left @ right), factors) / 2
        return np.asarray(np.maximum(sums, _TINY)[self.classes])

    def matrices(self) -> tuple[Floats, Floats]:
        """B and the variances of its entries, in full and with exact probabilities. For few vertices."""
        mean = self.centring.probabilities.table[self.classes][:, self.classes].astype(np.float32)
        np.fill_diagonal(mean, 0)
        return self.graph.to_numpy() - mean, mean * (1 - mean)

    def _by_class(self, values: Vector) -> NDArray[Any]:
        return np.bincount(self.classes, values, len(self.centring.skew))


@register_jitable  # type: ignore[untyped-decorator]
def poisson_z(excess: Any, variance: Any, step: Any) -> Any:
    """The signed root deviance of a sum that lies `excess` above its mean and moves in Poisson steps of size `step`.

    With u = excess step / variance and h(u) = (1 + u) log(1 + u) - u, it is z = sqrt(2 variance h(u)) / step, so that
    exp(-z^2 / 2) is Bennett's (1962) tail bound. One triangle where a thousandth was expected scores 3.4 and not 32.
    For small steps, and below the mean, it is excess / sqrt(variance).
    """
    u = np.maximum(excess * step / variance, 1e-4)
    return excess / np.sqrt(variance) * np.sqrt(2 * ((1 + u) * np.log1p(u) - u)) / u


def indicator(n: int, vertices: NDArray[Any] | np.intp) -> Vector:
    weights = np.zeros(n)
    weights[vertices] = 1
    return weights


def outside(n: int, vertices: NDArray[Any]) -> Indices:
    """The others of n vertices, in order."""
    return np.flatnonzero(indicator(n, vertices) == 0)
