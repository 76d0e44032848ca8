"""The extreme eigenvalues or singular values of a matrix with unit noise variance, and their null law."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from planted.lowrank.multilinear import Reals, unit_columns
from planted.lowrank.storage import Dense, Matrix
from planted.theory.tracy_widom import goe_scaling, tracy_widom, wishart_scaling

_DENSE = 2500
"""The longest side at which the whole spectrum is found."""
_SMALL = 300
"""The longest side at which a Gram matrix is quicker than iteration."""
_F1_MEAN, _F1_SPREAD = -1.2065336, 1.2679831
_FULL_EIGENVECTORS = 200
_FEWEST_MIRRORED = 20
_NEGLIGIBLE = 0.1
"""A shift of the spectrum's edge, in its own spreads."""
_GAP = 1.2
"""The ratio of two neighbouring sizes that no continuum has."""


@dataclass(frozen=True)
class Edge:
    """Noise's most extreme value is `centre + scale * F1`, on each of `tails` sides of the spectrum."""

    centre: float
    scale: float
    tails: int = 1

    @property
    def spread(self) -> float:
        return _F1_SPREAD * self.scale

    def z(self, value: float) -> float:
        return (value - self.centre - _F1_MEAN * self.scale) / self.spread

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


def negligible(shape: tuple[int, int]) -> float:
    """A squared correlation between rows, or a relative variance of their scales, too small to matter.

    To first order, x of either moves the spectrum's edge by x (1 + p/n) min(n, p)^(2/3) of its own spread.
    """
    n, p = shape
    return float(_NEGLIGIBLE / ((1 + p / n) * min(n, p) ** (2 / 3)))


def ends_in_gap(sizes: Reals, count: int) -> bool:
    """Whether the `count` largest sizes stand well apart from the next, as a continuum's never do."""
    return bool(0 < count < len(sizes) and sizes[count - 1] > _GAP * sizes[count])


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
    if len(square) < _FULL_EIGENVECTORS + 4 * count:
        values, vectors = np.linalg.eigh(square)
    else:
        start = np.random.default_rng(0).standard_normal(len(square)).astype(square.dtype)
        values, vectors = eigsh(square, count, v0=start, tol=1e-4)
    order = np.argsort(-np.abs(values))[:count]
    return values[order], vectors[:, order]


def is_mirrored(values: Reals) -> bool:
    """Whether cells resemble their mirror images, which widens the top singular value's law."""
    return len(values) == values.shape[1] >= _FEWEST_MIRRORED and bool(
        np.vdot(values, values.T) > np.vdot(values, values) / 2
    )


def largest_singular_value(matrix: Matrix) -> float:
    if isinstance(matrix, Dense) and min(matrix.shape) <= _SMALL:
        last = min(matrix.shape) - 1
        top = linalg.eigvalsh(_gram(matrix.cells), subset_by_index=(last, last), check_finite=False)[0]
        return math.sqrt(max(top, 0))
    return float(singular_pairs(matrix, 1)[0][0])


def singular_pairs(matrix: Matrix, count: int) -> tuple[Reals, Reals]:
    """The `count` largest singular values, and their right vectors."""
    n, p = matrix.shape
    short = min(n, p)
    inner, outer = (matrix.transposed_times, matrix.times) if n < p else (matrix.times, matrix.transposed_times)
    if isinstance(matrix, Dense) and short <= max(_SMALL, 8 * count):
        squares, vectors = np.linalg.eigh(_gram(matrix.cells.T if n >= p else matrix.cells))
    elif short <= 2 * count + 1:
        squares, vectors = np.linalg.eigh(outer(inner(np.eye(short))))
    else:
        gram = LinearOperator((short, short), lambda vector: outer(inner(vector)), dtype=np.float64)
        start = np.random.default_rng(0).standard_normal(short)
        squares, vectors = eigsh(gram, count, which="LA", v0=start, ncv=min(max(2 * count + 1, 30), short), tol=1e-3)
    order = np.argsort(-squares)[:count]
    vectors = vectors[:, order].astype(np.float64)
    sizes = np.sqrt(np.maximum(squares[order].astype(np.float64), 0))
    return sizes, unit_columns(inner(vectors).astype(np.float64)) if n < p else vectors


def singular_triplets(matrix: Matrix, start: Reals) -> tuple[Reals, Reals, Reals]:
    """Left vectors, singular values and right vectors, by two steps of subspace iteration from the right ones."""
    right = start
    if not start.shape[1]:
        return np.empty((matrix.shape[0], 0)), np.empty(0), start
    for _ in range(2):
        left = np.linalg.qr(matrix.times(right))[0]
        right = np.linalg.qr(matrix.transposed_times(left))[0]
    left, sizes, turn = np.linalg.svd(matrix.times(right), full_matrices=False)
    return left, sizes, right @ turn.T


def _gram(matrix: Reals) -> Reals:
    wide = matrix if len(matrix) <= matrix.shape[1] else matrix.T
    return np.asarray(wide @ wide.T)
