"""The things that a group in a network can have too many of: signed triangles, and edges."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from planted.counting.residual import Indices, Residual, Vector, poisson_z

LEAST_SKEW = 0.02
"""Where pairs are joined half the time or more, sums still get a small Poisson step."""

_FLOOR = 0.05
"""The share of its variance that a triangle sum keeps at a vertex with no two neighbours in the set."""


class Tally(NamedTuple):
    """Each vertex's signed sum over a soft set, and how that sum varies under the null.

    `conditional` is its variance given the vertex's number of neighbours in the set: a vertex with many has more
    chances of a triangle, which says nothing of geometry. `step` is the size in which the sum moves upward.
    """

    sums: Vector
    variance: Vector
    conditional: Vector
    step: Vector

    @property
    def z(self) -> Vector:
        return np.asarray(poisson_z(self.sums, self.conditional, self.step))


class Motif(ABC):
    """Signed copies of a graph of `order` vertices and so many `edges`. `test` names the scan for them."""

    test: str
    order: int
    edges: int

    def __eq__(self, other: object) -> bool:
        """A copy sent to another process is the same motif."""
        return type(self) is type(other)

    def __hash__(self) -> int:
        return hash(self.test)

    @abstractmethod
    def tally(self, residual: Residual, weights: Vector) -> Tally: ...

    @abstractmethod
    def onsager(self, residual: Residual, slope: Vector, overlap: Vector) -> Vector:
        """Onsager's reaction term: how much of a vertex's last weight comes back in its sum, through the others'.

        `slope` is the derivative of each weight by its sum, and `overlap` is the last weights times the new.
        """

    def step(self, residual: Residual) -> Vector:
        """E X^3 / E X^2 for one signed copy X, which is the skew to the power of its edges."""
        return np.asarray(np.maximum(residual.centring.skew, LEAST_SKEW) ** self.edges)[residual.classes]

    def total(self, residual: Residual) -> tuple[float, float, Tally]:
        """For all the vertices together: the signed count, its z, and each vertex's part in it."""
        tally = self.tally(residual, np.ones(residual.n))
        count, variance = tally.sums.sum() / self.order, tally.conditional.sum()
        z = poisson_z(count, variance / self.order, tally.step @ tally.conditional / variance)
        return float(count), float(z), tally

    def z_among(self, residual: Residual, members: Indices) -> float:
        return self.total(residual.restrict(members))[1] if len(members) >= self.order else 0.0


class _Edges(Motif):
    test, order, edges = "dense", 2, 1

    def tally(self, residual: Residual, weights: Vector) -> Tally:
        variance = residual.edge_variance(weights * weights)
        return Tally(residual.edges(weights), variance, variance, self.step(residual) * _typical(weights))

    def onsager(self, residual: Residual, slope: Vector, overlap: Vector) -> Vector:
        return np.asarray(residual.edge_variance(slope) * _variance_ratio(residual, slope))


class _Triangles(Motif):
    test, order, edges = "scan", 3, 3

    def tally(self, residual: Residual, weights: Vector) -> Tally:
        squares, typical = weights * weights, _typical(weights) ** 2
        variance = residual.triangle_variance(squares, squares)
        one_edge = residual.skew**2 * typical / residual.edge_variance(squares)
        conditional = variance * triangle_variance_ratio(_variance_ratio(residual, squares), one_edge)
        return Tally(residual.triangles(weights), variance, conditional, self.step(residual) * typical)

    def onsager(self, residual: Residual, slope: Vector, overlap: Vector) -> Vector:
        ratio = _variance_ratio(residual, slope) * _variance_ratio(residual, overlap)
        return np.asarray(2 * residual.triangle_variance(slope, overlap) * ratio)


TRIANGLES, EDGES = _Triangles(), _Edges()


def _typical(weights: Vector) -> float:
    """sum w^3 / sum w^2: the weight of the vertices that make up the variance."""
    squares = weights * weights
    return float(squares @ weights / squares.sum())


def _variance_ratio(residual: Residual, a: Vector) -> Any:
    """r_i = sum_j a_j B_ij^2 over its null mean. It follows from B^2 = Var B + (1 - 2P) B."""
    if residual.centring.is_symmetric:
        return 1.0
    return np.maximum(1 + residual.skew * residual.edges(a) / residual.edge_variance(a), 0)


@register_jitable  # type: ignore[untyped-decorator]
def triangle_variance_ratio(ratio: Any, one_edge: Any) -> Any:
    """A triangle sum's conditional variance over its plain one: r (r - e) above a floor.

    r is `_variance_ratio`, and e is what one edge adds to it. It is the k (k - 1) of pairs among k neighbours.
    """
    return _FLOOR + (1 - _FLOOR) * ratio * np.maximum(ratio - one_edge, 0.0)
