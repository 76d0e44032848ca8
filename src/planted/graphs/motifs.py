"""The two things that a group can have too many of: signed triangles, and edges."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from planted.graphs.residual import Residual, Vector, surprise


class Tally(NamedTuple):
    """Each vertex's signed sum over a soft set, and how that sum varies under the null.

    `variance` is before anything is seen. `given` is once the vertex's number of neighbours in the set is:
    a vertex with many has more chances of a triangle, which says nothing of geometry. `jump` is the step in
    which the sum moves upward.
    """

    sums: Vector
    variance: Vector
    given: Vector
    jump: Vector

    @property
    def evidence(self) -> Vector:
        """How surprising each sum is, in null standard deviations."""
        return np.asarray(surprise(self.sums, self.given, self.jump))


class Motif(ABC):
    """Signed copies of a graph of `order` vertices and so many `edges`. `test` names the scan for them."""

    test: str
    order: int
    edges: int

    def __eq__(self, other: object) -> bool:
        """Motifs hold no state, and a copy sent to another process is the same motif."""
        return type(self) is type(other)

    def __hash__(self) -> int:
        return hash(self.test)

    @abstractmethod
    def tally(self, residual: Residual, weights: Vector) -> Tally: ...

    @abstractmethod
    def echo(self, residual: Residual, slope: Vector, overlap: Vector) -> Vector:
        """How much of its own last weight comes back in each vertex's sum, through its neighbours' weights.

        `slope` is how each weight moved with its sum, and `overlap` is the last weights times the new.
        """

    def jump(self, residual: Residual) -> Vector:
        return np.asarray(np.maximum(residual.centring.lean, 0.02) ** self.edges)[residual.classes]

    def total(self, residual: Residual) -> tuple[float, float, Tally]:
        """For all the vertices together: the signed count, its surprise, and each vertex's part in it."""
        tally = self.tally(residual, np.ones(residual.n))
        count, variance = tally.sums.sum() / self.order, tally.given.sum()
        score = surprise(count, variance / self.order, tally.jump @ tally.given / variance)
        return float(count), float(score), tally


class _Edges(Motif):
    test, order, edges = "dense", 2, 1

    def tally(self, residual: Residual, weights: Vector) -> Tally:
        variance = residual.edge_variance(weights * weights)
        return Tally(residual.edges(weights), variance, variance, self.jump(residual) * _typical(weights))

    def echo(self, residual: Residual, slope: Vector, overlap: Vector) -> Vector:
        return np.asarray(residual.edge_variance(slope) * _crowding(residual, slope))


class _Triangles(Motif):
    test, order, edges = "scan", 3, 3

    def tally(self, residual: Residual, weights: Vector) -> Tally:
        squares, typical = weights * weights, _typical(weights) ** 2
        variance = residual.triangle_variance(squares, squares)
        alone = residual.lean**2 * typical / residual.edge_variance(squares)
        given = variance * pair_crowding(_crowding(residual, squares), alone)
        return Tally(residual.triangles(weights), variance, given, self.jump(residual) * typical)

    def echo(self, residual: Residual, slope: Vector, overlap: Vector) -> Vector:
        crowding = _crowding(residual, slope) * _crowding(residual, overlap)
        return np.asarray(2 * residual.triangle_variance(slope, overlap) * crowding)


TRIANGLES, EDGES = _Triangles(), _Edges()


def _typical(weights: Vector) -> float:
    squares = weights * weights
    return float(squares @ weights / squares.sum())


def _crowding(residual: Residual, a: Vector) -> Any:
    """The sum over j of a_j B_ij^2, over its null mean. It follows from B^2 = Var B + (1 - 2P) B."""
    if residual.centring.is_symmetric:
        return 1.0
    return np.maximum(1 + residual.lean * residual.edges(a) / residual.edge_variance(a), 0)


@register_jitable  # type: ignore[untyped-decorator]
def pair_crowding(crowding: Any, alone: Any) -> Any:
    """The same ratio for pairs of neighbours, where one neighbour `alone` makes that much and no pair."""
    return 0.05 + 0.95 * crowding * np.maximum(crowding - alone, 0.0)
