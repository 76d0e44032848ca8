"""The two things that a group can have too many of: signed triangles, and edges."""

from abc import ABC, abstractmethod

import numpy as np

from planted.graphs.residual import Residual, Vector, surprise


class Motif(ABC):
    """Signed copies of a small complete graph on `order` vertices, counted at each vertex of a soft set."""

    test: str
    order: int

    @abstractmethod
    def sums(self, residual: Residual, weights: Vector) -> Vector: ...

    @abstractmethod
    def covariance(self, residual: Residual, a: Vector, b: Vector) -> Vector:
        """The null variance of `sums`, with `a` for the squared weight of one partner and `b` for the other's."""

    def variance(self, residual: Residual, weights: Vector) -> Vector:
        squares = weights * weights
        return self.covariance(residual, squares, squares)

    def jump(self, residual: Residual) -> Vector:
        """The step in which each vertex's sum moves upward."""
        return residual.lean if self.order == 2 else residual.lean**3

    def evidence(self, residual: Residual, weights: Vector) -> Vector:
        """How surprising each vertex's sum is, in null standard deviations."""
        sums, variance = self.sums(residual, weights), self.variance(residual, weights)
        return np.asarray(surprise(sums, variance, self.jump(residual)))

    def total(self, residual: Residual) -> tuple[float, float, Vector]:
        """For all the vertices together: the signed count, its surprise, and each vertex's evidence."""
        ones = np.ones(residual.n)
        sums, variance, jump = self.sums(residual, ones), self.variance(residual, ones), self.jump(residual)
        count = sums.sum() / self.order
        score = surprise(count, variance.sum() / self.order, jump @ variance / variance.sum())
        return float(count), float(score), surprise(sums, variance, jump)


class _Triangles(Motif):
    test, order = "scan", 3

    def sums(self, residual: Residual, weights: Vector) -> Vector:
        return residual.triangles(weights)

    def covariance(self, residual: Residual, a: Vector, b: Vector) -> Vector:
        return residual.triangle_variance(a, b)


class _Edges(Motif):
    test, order = "dense", 2

    def sums(self, residual: Residual, weights: Vector) -> Vector:
        return residual.edges(weights)

    def covariance(self, residual: Residual, a: Vector, b: Vector) -> Vector:
        return residual.edge_variance(a)


TRIANGLES, EDGES = _Triangles(), _Edges()
