"""The extreme eigenvalues or singular values of a matrix with unit noise variance, and their null law."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import eigsh

from planted.arrays.multilinear import Reals, unit_columns
from planted.theory.tracy_widom import goe_scaling, tracy_widom, wishart_scaling

_DENSE = 2500
"""The longest side at which the whole spectrum is found."""


@dataclass(frozen=True)
class Edge:
    """Noise's most extreme value is `centre + scale * F1`, on each of `tails` sides of the spectrum."""

    centre: float
    scale: float
    tails: int = 1

    def z(self, value: float) -> float:
        return ((value - self.centre) / self.scale + 1.2065336) / 1.2679831  # F1's mean and spread.

    def pvalue(self, value: float) -> float:
        return min(1.0, max(self.tails * float(tracy_widom.sf((value - self.centre) / self.scale)), 1e-300))

    def threshold(self, alpha: float) -> float:
        return self.centre + self.scale * _critical(alpha / self.tails)


@cache
def _critical(alpha: float) -> float:
    return float(tracy_widom.isf(alpha))


def gaussian_edge(sides: list[int], symmetric: bool) -> Edge:
    """The edge of the paper's noise."""
    if symmetric:
        centre, scale = goe_scaling(sides[0])
        return Edge(centre * math.sqrt(sides[0]), scale * math.sqrt(sides[0]), 2)
    return Edge(*wishart_scaling(*sides))


def balanced_edge(sides: list[int], symmetric: bool) -> Edge:
    """The edge of noise in which every row and column has been given its expected sum of squares.

    Balancing costs each side a dimension, and heavy tails lower the edge further, so this errs high. Rows of
    p skewed cells are slightly correlated by it, which shows in a very long matrix, so noise is allowed a
    spike of 1/p.
    """
    edge = gaussian_edge([max(length - 1, 1) for length in sides], symmetric)
    short, long = sorted(sides)
    if short**3 >= long:
        return edge
    allowed = math.sqrt((1 + 1 / short) * (long + short**2))
    return replace(edge, centre=max(edge.centre, allowed))


def ends_in_gap(sizes: Reals, count: int) -> bool:
    """Whether the `count` largest sizes stand well apart from the next, as a continuum's never do."""
    return bool(0 < count < len(sizes) and sizes[count - 1] > 1.2 * sizes[count])


def spectrum(matrix: Reals, symmetric: bool, most: int) -> Reals:
    """Eigenvalues, or singular values, largest first. Of a large matrix, only the `most` extreme ones."""
    square = matrix if symmetric else _gram(matrix)
    if len(square) <= max(_DENSE, most + 1):
        values = linalg.eigvalsh(square, check_finite=False)
    else:
        values = extreme_pairs(square, most)[0]
    values = np.sort(values.astype(np.float64))[::-1]
    return values if symmetric else np.sqrt(np.maximum(values, 0))


def leading_factors(matrix: Reals, symmetric: bool, count: int) -> list[Reals]:
    """The left and right vectors of the `count` largest singular values."""
    vectors = extreme_pairs(matrix if symmetric else _gram(matrix), count)[1]
    if symmetric:
        return [vectors, vectors]
    if len(matrix) <= matrix.shape[1]:
        return [vectors, unit_columns(matrix.T @ vectors)]
    return [unit_columns(matrix @ vectors), vectors]


def extreme_pairs(square: Reals, count: int) -> tuple[Reals, Reals]:
    """The eigenvalues of largest size, in that order, and their vectors."""
    if len(square) < 200 + 4 * count:
        values, vectors = np.linalg.eigh(square)
    else:
        start = np.random.default_rng(0).standard_normal(len(square)).astype(square.dtype)
        values, vectors = eigsh(square, count, v0=start, tol=1e-4)
    order = np.argsort(-np.abs(values))[:count]
    return values[order], vectors[:, order]


def _gram(matrix: Reals) -> Reals:
    wide = matrix if len(matrix) <= matrix.shape[1] else matrix.T
    return np.asarray(wide @ wide.T)
